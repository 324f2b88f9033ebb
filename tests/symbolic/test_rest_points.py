"""Finding fixed points, and accepting or refusing a given one."""

import numpy as np
import pytest
import sympy

from gamenoise import Evolution, Game, GameNoiseError, Learning, games, symbolic

HALF, THIRD = sympy.Rational(1, 2), sympy.Rational(1, 3)


def fixed_points(model):
    return symbolic.derive(model).fixed_points()


def with_drift(gain, loss):
    return Evolution.from_rates(["X", "Y"], {("Y", "X"): gain, ("X", "Y"): loss})


def test_a_family_is_reported_as_one():
    game = Game.symmetric([[0, -1, 1, 1], [1, 0, -1, -1], [-1, 1, 0, 0], [-1, 1, 0, 0]])
    points = fixed_points(Evolution(game, selection=0.1))
    family = next(family for family in points.families if family.flat[0] == THIRD)
    (s,) = family.unknowns
    assert family.flat == (THIRD, THIRD, s, THIRD - s)
    assert family.conditions.as_set() == sympy.Interval(0, THIRD)
    assert all(1 in point.flat for point in points)
    assert points.complete


def test_a_family_outside_the_simplex_is_left_out():
    game = Game.symmetric([[1, 2, 2], [0, 0, 0], [0, 0, 0]])
    (family,) = fixed_points(Evolution(game, selection=0.1)).families
    assert family.flat[0] == 0


def test_the_game_of_zeros():
    game = Game.symmetric([[0, 0], [0, 0]])
    (family,) = fixed_points(Learning(game, alpha=0)).families
    assert len(family.unknowns) == 2
    (uniform,) = symbolic.derive(Learning(game), "continuous").fixed_points()
    assert uniform.flat == (HALF,) * 4
    assert uniform.eigenvalues == [-sympy.Symbol("alpha")] * 2


def test_signs_of_symbols_keep_points_inside_the_simplex():
    win, loss = sympy.symbols("w l", positive=True)
    assert len(fixed_points(Evolution(games.rock_paper_scissors(win, loss)))) == 4
    points = fixed_points(Evolution(games.rock_paper_scissors("w", "l")))
    inside = [sum(bool(p.conditions.subs({"w": 2, "l": l})) for p in points) for l in (1, -1)]  # noqa: E741
    assert inside == [4, 7]


def test_a_special_value_brings_a_family():
    points = fixed_points(with_drift("X*Y*(1 + a*Y)", "X*Y*(1 + a*X)"))
    (family,) = points.families
    assert {point.flat[0] for point in points} == {0, HALF, 1}
    assert family.special
    assert [bool(family.conditions.subs({"a": a, "X": 0.3})) for a in (0, 1)] == [True, False]


def test_a_singular_game_has_the_family_that_the_general_one_promised():
    general = fixed_points(Evolution(Game.symmetric([[0, 1, "a"], [1, 0, 1], [1, 1, 0]])))
    assert all(
        not family.conditions.subs("a", 5) for family in general.families if 0 in family.flat
    )
    game = Game.symmetric([[0, 1, "a"], [1, 0, 1], [0, 1, 0]])
    (family,) = [f for f in fixed_points(Evolution(game)).families if 0 not in f.flat]
    on_the_line = {"x_1": THIRD / 2, "x_2": HALF}
    assert [bool(family.conditions.subs(on_the_line | {"a": a})) for a in (0, 1)] == [True, False]


def test_a_root_needs_no_radicals():
    points = fixed_points(with_drift("X*Y*(X^5 + 1)", "3*X^2*Y"))
    assert [float(point.flat[0]) for point in points] == pytest.approx([0.3347341419, 1, 0])
    assert points[0].stability == "stable"


def test_a_group_game_has_all_its_interior_points():
    game = Game.group([[-3, "13/3", "-13/3", 3], [0, 0, 0, 0]])
    points = fixed_points(Evolution(game, "fermi"))
    assert {point.flat[0] * 4 for point in points} == {0, 1, 2, 3, 4}


def test_three_players_have_points_in_radicals():
    payoffs = np.random.default_rng(11).integers(-5, 6, (3, 2, 2, 2))
    theory = symbolic.derive(Learning(Game.from_arrays(*payoffs), alpha=0), "continuous")
    points = theory.fixed_points()
    assert points.complete
    assert any(not x.is_Rational for point in points for x in point.flat)
    for point in points:
        state = dict(zip(theory.variables, point.flat[::2], strict=True))
        assert abs(theory.equations.right_sides.subs(state).subs("beta", 1).evalf().norm()) < 1e-30


def test_hawk_dove_has_three_points_past_the_pitchfork():
    points = fixed_points(Learning(games.hawk_dove(), alpha=0.01, beta=0.1))
    assert points.complete
    assert points[0].flat == (HALF,) * 4
    expected = [0.5, 1 - 0.9928119358173284, 0.9928119358173284]
    assert [float(point.flat[0]) for point in points] == pytest.approx(expected, rel=1e-13)
    assert [point.stability for point in points] == ["unstable", "stable", "stable"]
    assert float(points[1].covariance[0, 0]) == pytest.approx(1.8356509587579897e-07, rel=1e-9)


def test_nothing_is_proved_at_the_pitchfork_itself():
    points = fixed_points(Learning(games.hawk_dove(), alpha=0.025, beta=0.1))
    assert [point.flat for point in points] == [(HALF,) * 4]
    assert points[0].stability == "marginal"


def test_probabilities_below_the_range_of_a_float_are_kept():
    (point,) = fixed_points(Learning(games.prisoners_dilemma(), alpha=0.001, beta=1))
    assert float(sympy.log(point.flat[0])) == pytest.approx(-1000)
    assert point.covariance[0, 0] > 0


def test_a_list_with_symbols_says_whether_it_is_complete():
    assert not fixed_points(Learning(games.hawk_dove())).complete
    (general,) = fixed_points(Learning(games.prisoners_dilemma()))
    assert general.implicit
    donation = fixed_points(Learning(Game.symmetric([["b - c", "-c"], ["b", 0]])))
    assert donation.complete
    share = donation[0].flat[0].subs({"alpha": 1, "beta": 2, "c": 3})
    assert float(share) == pytest.approx(1 / (1 + np.exp(6)))


def test_decimals_stand_for_the_nearby_point():
    theory = symbolic.derive(Learning(games.prisoners_dilemma(), alpha=0.5, beta=0.5))
    assert float(theory.at([0.2268, 0.7732]).flat[1]) == pytest.approx(0.773249355165652, rel=1e-14)
    assert symbolic.derive(Learning(games.rock_paper_scissors())).at([1 / 3] * 3).flat[0] == THIRD


@pytest.mark.parametrize(
    ("model", "state"),
    [
        (Learning(games.prisoners_dilemma(), alpha=0.5, beta=0.5), [0.22, 0.78]),
        (Learning(games.prisoners_dilemma()), [0.5, 0.5]),
        (Learning(games.hawk_dove(), alpha=1), [1, 0]),
        (Evolution(games.hawk_dove()), [0.4, 0.6]),
        (Evolution(games.hawk_dove(), mutation=0.1), [1, 0]),
    ],
)
def test_a_state_that_moves_is_refused(model, state):
    with pytest.raises(GameNoiseError, match="not a fixed point"):
        symbolic.derive(model).at(state)


def test_a_state_that_may_rest_says_when():
    centre = symbolic.derive(Learning(games.hawk_dove("b", "c"))).at([0.5, 0.5])
    assert [bool(centre.conditions.subs({"b": 1, "c": c})) for c in (2, 3)] == [True, False]


def test_memory_loss_drives_play_off_the_boundary():
    corner = symbolic.derive(Learning(games.hawk_dove(), alpha=0.1)).at([[1, 0], [0, 1]])
    assert corner.stability == "unstable"
    with pytest.raises(GameNoiseError, match="no Jacobian"):
        corner.jacobian  # noqa: B018


def test_no_family_is_listed_for_values_that_cannot_occur():
    assert fixed_points(Evolution(Game.symmetric([[4, 0], [3, "a"]]))).families == []


def test_a_probability_with_a_huge_exponent_is_found():
    (point,) = fixed_points(Learning(Game.symmetric([[10**9, 0], [0, 0]]), alpha=0.1, beta=0.1))
    assert float(sympy.log(point.state[0][1])) == pytest.approx(-1e9)


def test_a_point_without_a_derivative_is_refused():
    corner = symbolic.derive(with_drift("Y*sqrt(X)", "X")).at([0, 1])
    with pytest.raises(GameNoiseError, match="no finite derivative"):
        _ = corner.stability


def test_points_without_a_formula_keep_their_own_equations():
    game = Game.symmetric([[0, "a", -1], [-1, 0, 2], [3, -2, 0]])
    (point,) = fixed_points(Evolution(game, "moran", mutation="u"))
    assert point.unknowns == point.variables


def test_conditions_that_exclude_each_other_leave_a_point_unstable():
    points = fixed_points(Evolution(games.rock_paper_scissors("w", "l"), populations=2))
    assert [point.stability for point in points[:2]] == ["unstable"] * 2


def test_a_face_that_the_rates_always_leave_holds_no_point():
    rates = {
        ("S", "I"): "3*S*I*exp(-I) + S/50",
        ("I", "R"): "I*(1 + tanh(S))",
        ("R", "S"): "R*S + R/3",
    }
    (point,) = symbolic.derive(Evolution.from_rates(["S", "I", "R"], rates)).fixed_points()
    S, infected, R = map(float, point.flat)
    assert infected * (1 + np.tanh(S)) == pytest.approx(R * S + R / 3)

"""Critical values, against the papers and the eigenvalues on either side."""

import numpy as np
import pytest
import sympy
from sympy.abc import alpha, beta

from gamenoise import Evolution, Game, Learning, games, symbolic
from gamenoise.symbolic.algebra import satisfiability

CYCLE = Game.symmetric([[0, "-l", "w"], ["w", 0, "-l"], ["-l", "w", 0]])


def first_point(model, time=None):
    return symbolic.derive(model, time).fixed_points()[0]


def summary(thresholds):
    return [(threshold.value, threshold.kind) for threshold in thresholds]


@pytest.mark.parametrize("time", ["discrete", "continuous"])
@pytest.mark.parametrize(("name", "value"), [("alpha", beta / 4), ("beta", 4 * alpha), ("r", 0.25)])
def test_hawk_dove_has_a_pitchfork(name, value, time):
    centre = first_point(Learning(games.hawk_dove()), time)
    assert summary(centre.critical(name)) == [(sympy.nsimplify(value), "pitchfork")]


def test_a_parameter_with_a_value_is_freed():
    centre = first_point(Learning(games.hawk_dove(), alpha=0.05, beta=0.1))
    assert summary(centre.critical("alpha")) == [(sympy.Rational(1, 40), "pitchfork")]
    assert centre.critical("N") == []


def test_a_cycle_loses_stability_earlier_in_the_map_than_in_the_flow():
    model = Learning(games.rock_paper_scissors())
    (threshold,) = first_point(model).critical("alpha")
    assert threshold.kind == "neimark-sacker"
    assert sympy.simplify(threshold.value - 1 + sympy.sqrt(1 - beta**2 / 3)) == 0
    assert [bool(threshold.conditions.subs(beta, b)) for b in (1.7, 1.8)] == [True, False]
    (hopf,) = first_point(model, "continuous").critical("alpha")
    assert (hopf.value, hopf.kind, hopf.frequency) == (0, "hopf", beta / sympy.sqrt(3))


@pytest.mark.parametrize(("win", "loss"), [(2, 1), (1, 3), (1, 1)])
def test_one_formula_serves_any_win_and_loss(win, loss):
    (threshold,) = first_point(Learning(CYCLE)).critical("alpha")
    values, turn = {"w": win, "l": loss, "beta": 0.1}, 0.1 * (win + loss) / 12**0.5
    assert threshold.conditions.subs(values)
    expected = 1 + 0.1 * abs(win - loss) / 6 - np.sqrt(1 - turn**2)
    assert float(threshold.value.subs(values)) == pytest.approx(expected)
    assert float(threshold.frequency.subs(values)) == pytest.approx(np.arcsin(turn))


def test_matching_pennies_has_its_known_threshold():
    (threshold,) = first_point(Learning(Game.zero_sum([[1, -1], [-1, 1]]))).critical("beta")
    assert (threshold.value**2).expand() == 2 * alpha - alpha**2


def test_mutation_ends_a_cycle_at_the_known_hopf_point():
    beats = {("S", "R"): "R*S", ("R", "P"): "P*R", ("P", "S"): "S*P"}
    fitness = {"R": "(S - eps*P)", "P": "(R - eps*S)", "S": "(P - eps*R)"}
    rates = {
        (j, i): f"{i}*{j}*(1 + ({fitness[i]} - {fitness[j]})/2) + mu*{j}"
        for pair in beats
        for j, i in (pair, pair[::-1])
    }
    (threshold,) = first_point(Evolution.from_rates(["R", "P", "S"], rates)).critical("mu")
    eps = sympy.Symbol("eps")
    assert (threshold.value.expand(), threshold.kind) == ((eps - 1) / 18, "hopf")
    assert (threshold.frequency**2 - (1 + eps) ** 2 / 12).subs(eps, 3) == 0


def test_a_moving_point_meets_a_corner():
    model = Evolution(games.hawk_dove(1, 2), selection=0.1)
    assert summary(first_point(model).critical("c")) == [(1, "transcritical")]
    corner = symbolic.derive(Learning(games.prisoners_dilemma(), alpha=0, beta=1)).at([0, 1])
    assert [threshold.value for threshold in corner.critical("S")] == [1]


def test_two_points_of_a_group_game_end_in_a_fold():
    model = Evolution(Game.group([["-c", "1 - c", "-c"], [0, 0, 0]]), "fermi", selection=1)
    exact = {threshold.value: threshold.kind for threshold in first_point(model).critical("c")}
    assert exact[sympy.Rational(1, 2)] == "fold"
    found = first_point(model.subs(c=0.3)).critical("c")
    assert (float(found[-1].value), found[-1].kind) == (pytest.approx(0.5, rel=1e-9), "fold")


@pytest.mark.parametrize(
    ("a", "b", "value"),
    [
        (7, 1, 1.298077338004317),
        (1, 1, 0.5196867533273997),
        (1, 2, 0.8187137685585768),
        (1, 10, 2.887143951708123),
    ],
)
def test_the_threshold_of_best_shot_allows_for_the_moving_point(fig8_graph, a, b, value):
    model = Learning(games.best_shot(fig8_graph, a, b), r=4, beta=0.1)
    threshold = first_point(model).critical("r")[0]
    assert (float(threshold.value), threshold.kind) == (pytest.approx(value, 1e-11), "pitchfork")


def test_a_general_point_gives_a_number_once_the_other_symbols_have_values(fig8_graph):
    model = Learning(games.best_shot(fig8_graph, 1, 10), r="r")
    point = symbolic.derive(model, "continuous").at(["x", "1 - x"])
    (implicit,) = point.critical("r")
    assert implicit.implicit
    assert float(implicit.value.subs("x", 0.19079879393690774)) == pytest.approx(2.887143951708123)
    (number,) = point.subs(beta=0.1).critical("r")
    assert float(number.value) == pytest.approx(2.887143951708123, rel=1e-11)


def test_only_the_map_flips(fig8_graph):
    model = Learning(games.best_shot(fig8_graph), r=1.5, beta=0.1)
    assert summary(first_point(model).critical("beta")) == [(sympy.Rational(2, 3), "flip")]
    assert first_point(model, "continuous").critical("beta") == []


def test_a_side_branch_ends_at_the_pitchfork():
    side = symbolic.derive(Learning(games.hawk_dove(), 0.01, 0.1)).fixed_points()[1]
    (threshold,) = side.critical("alpha")
    assert (float(threshold.value), threshold.kind) == (pytest.approx(0.025, 1e-9), "pitchfork")


@pytest.mark.parametrize("time", ["discrete", "continuous"])
@pytest.mark.parametrize("seed", range(3))
def test_stability_changes_at_the_thresholds_and_nowhere_else(seed, time):
    """Rows and columns of equal sums keep the centre at rest, with factors of high degree."""
    rng, size = np.random.default_rng(seed), 3 + seed % 2
    mixes = [
        sum(k * np.eye(size, dtype=int)[rng.permutation(size)] for k in (1, -2, 3)) for _ in "AB"
    ]
    centre = symbolic.derive(Learning(Game.bimatrix(*mixes)), time).at([1 / size] * size)
    thresholds, drift = (
        centre.critical("alpha"),
        sympy.lambdify([alpha, beta], centre.drift_jacobian),
    )
    for b in (0.2, 1.1):
        grid = np.linspace(0.0005, 1, 400)
        rates = np.array([np.linalg.eigvals(drift(a, b)) for a in grid])
        stable = (abs(1 + rates) < 1 if time == "discrete" else rates.real < 0).all(-1)
        values = [float(t.value.subs(beta, b)) for t in thresholds if t.conditions.subs(beta, b)]
        changes = grid[1:][np.diff(stable)]
        assert sorted(v for v in values if v > grid[0]) == pytest.approx(changes, abs=0.003)
        for a, expected in zip(grid[::80], stable[::80], strict=True):
            assert bool(centre.stability.subs({alpha: a, beta: b})) == expected


def test_a_branch_that_only_comes_close_is_no_threshold():
    """Strategies that are almost never played break the symmetry of a pitchfork by 1e-7."""
    game = Game.bimatrix(
        [[-2, 0, -1], [-1, 0, 0], [-4, -4, -2]], [[1, 2, 4], [3, 3, -1], [1, 4, -4]]
    )
    assert first_point(Learning(game, alpha=0.2, beta=0.06)).critical("alpha") == []


def test_a_saddle_of_mutation_and_selection_ends_in_a_fold_alone():
    model = Evolution(Game.symmetric([[4, 0], [3, 2]]), "fermi", selection=3, mutation=0.001)
    _, saddle, node = symbolic.derive(model).fixed_points()
    (first,), (second,) = saddle.critical("mutation"), node.critical("mutation")
    assert first.kind == second.kind == "fold"
    assert float(first.value) == pytest.approx(float(second.value), rel=1e-9)


def test_a_general_point_has_the_fold_that_is_off_the_principal_branch():
    model = Learning(Game.symmetric([[4, 0], [3, 2]]), beta=0.1)
    (fold,) = symbolic.derive(model).at().critical("alpha")
    nearby = (model.subs(alpha=float(fold.value) * factor) for factor in (0.999, 1.001))
    assert fold.kind == "fold"
    assert [len(symbolic.derive(own).fixed_points()) for own in nearby] == [3, 1]


def test_the_side_branches_of_a_pitchfork_do_not_end_in_a_fold():
    model = Evolution(Game.symmetric([["a", 0], [0, "a"]]), mutation="u")
    points = symbolic.derive(model).fixed_points()
    assert [[threshold.kind for threshold in p.critical("u")] for p in points] == [
        ["pitchfork"]
    ] * 3


def test_a_threshold_that_holds_in_a_narrow_range_is_kept():
    game = Game.symmetric([[first, 0, 0, 0] for first in ("a", 100, "b", "199.99 - b")])
    thresholds = symbolic.derive(Evolution(game, "fermi")).at([1, 0, 0, 0]).critical("a")
    assert [t.value for t in thresholds if t.conditions.subs("b", 99.995)] == [100]


@pytest.mark.parametrize("name", ["alpha", "r"])
def test_rounding_makes_no_rotation_of_real_eigenvalues(name):
    point = symbolic.derive(Learning(Game.symmetric([[3, 0], ["T", 1]]))).at()
    assert {threshold.kind for threshold in point.critical(name)} == {"fold"}


def test_the_kind_is_read_off_where_the_point_rests():
    centre = symbolic.derive(Learning(games.hawk_dove("b", "c"))).at([0.5, 0.5])
    assert [threshold.kind for threshold in centre.critical("alpha")] == ["pitchfork"] * 2


def test_a_threshold_keeps_the_unknowns_of_the_user():
    point = symbolic.derive(Learning(Game.symmetric([[4, 0], [3, 2]]))).at(["p", "1 - p"])
    p = sympy.Symbol("p")
    assert [(t.value - 3 * p * (1 - p)).expand() for t in point.critical("r")] == [0]


@pytest.mark.parametrize("selection", [0.5, 2, 20])
def test_a_side_branch_is_followed_into_its_pitchfork(selection):
    model = Evolution(Game.symmetric([[1, 0], [0, 1]]), "fermi", selection=selection, mutation=0.01)
    (threshold,) = symbolic.derive(model).fixed_points()[1].critical("mutation")
    assert threshold.kind == "pitchfork"
    assert float(threshold.value) == pytest.approx(selection / (selection + 8), rel=1e-9)


def test_a_threshold_that_needs_an_equality_is_kept():
    """With win > loss the cycle attracts at any mutation, so only a = b leaves a Hopf point."""
    model = Evolution(games.rock_paper_scissors("1 + (a - b)^2", 1), selection=0.1, mutation="u")
    (hopf,) = symbolic.derive(model).at(["1/3"] * 3).critical("u")
    assert (hopf.kind, hopf.doubtful, hopf.value.subs({"a": 2, "b": 2})) == ("hopf", False, 0)
    assert [bool(hopf.conditions.subs({"a": 2, "b": b})) for b in (2, 2.001)] == [True, False]


@pytest.mark.parametrize(
    ("rival", "b", "c"),
    [("(b - c)^2", 3, 3), ("(b - 1e9)^2 + (c - 7)^2 - 1e-20", 10**9, 7), ("b^2 + (c - 2)^4", 0, 2)],
)
def test_a_threshold_on_a_thin_set_is_kept(rival, b, c):
    """At the corner the eigenvalues are the invaders' leads: a, and the rival's."""
    game = Game.symmetric([[lead, 0, 0] for lead in (0, "a", rival)])
    thresholds = symbolic.derive(Evolution(game, "fermi")).at([1, 0, 0]).critical("a")
    assert [(t.value, t.doubtful) for t in thresholds] == [(0, False)]
    assert thresholds[0].conditions.subs({"b": b, "c": c})
    assert not thresholds[0].conditions.subs({"b": b + 1, "c": c})


def test_a_threshold_that_can_never_hold_is_dropped():
    game = Game.symmetric([[lead, 0, 0] for lead in (0, "a", "b^2 - 2*b*c + 2*c^2 - c + 1")])
    assert symbolic.derive(Evolution(game, "fermi")).at([1, 0, 0]).critical("a") == []


def test_a_candidate_that_is_not_refuted_stays_as_doubtful(monkeypatch):
    monkeypatch.setattr(satisfiability, "PROOF_STEPS", 1)
    thresholds = first_point(Learning(games.hawk_dove())).critical("alpha")
    assert (thresholds[0].value, thresholds[0].doubtful) == (beta / 4, False)
    assert {threshold.doubtful for threshold in thresholds[1:]} == {True}
    assert repr(thresholds).endswith(f"and {len(thresholds) - 1} doubtful]")


def test_a_point_that_rests_at_special_payoffs_stays_put_as_beta_changes():
    centre = symbolic.derive(Learning(games.hawk_dove("b", "c"))).at([0.5, 0.5])
    values = {"b": 1, "c": 2}
    found = [t.value.subs(values) for t in centre.critical("beta") if t.conditions.subs(values)]
    assert found == [4 * alpha]


def holding(thresholds, values):
    return sorted(float(t.value.subs(values)) for t in thresholds if t.conditions.subs(values))


@pytest.mark.parametrize("time", ["discrete", "continuous"])
def test_conditions_are_false_where_the_formula_divides_by_zero(time):
    thresholds = first_point(Learning(CYCLE), time).critical("beta")
    assert holding(thresholds, {"w": 0, "l": 0, "alpha": 0.1}) == []
    expected = [(3 * 0.19) ** 0.5] if time == "discrete" else []
    assert holding(thresholds, {"w": 1, "l": 1, "alpha": 0.1}) == pytest.approx(expected)


@pytest.mark.parametrize("a", [2, sympy.Rational(2001, 1000)])
def test_a_threshold_is_kept_where_its_polynomial_loses_its_degree(a):
    """At a = 2 one mode does not depend on beta."""
    game = Game.symmetric([[0, 0, "a - 2"], [-2, "a", 0], ["a", -2, 0]])
    centre = symbolic.derive(Learning(game, alpha=0.4), "continuous").at(["1/3"] * 3)
    payoffs = np.array([[0, 0, a - 2], [-2, a, 0], [a, -2, 0]], float)
    rates = np.linalg.eigvals((np.eye(3) / 3 - 1 / 9) @ payoffs)
    expected = 0.4 / abs(rates.real).max()
    assert holding(centre.critical("beta"), {"a": a}) == pytest.approx([expected])


def test_one_implicit_value_replaces_a_list_of_doubtful_roots():
    """Rock-paper-scissors in which each player has a payoff of their own for a tie."""
    cycle = np.array([[0, -1, 1], [1, 0, -1], [-1, 1, 0]])
    ties = [sympy.Symbol(name) * np.eye(3, dtype=int) for name in "ef"]
    game = Game.bimatrix(cycle + ties[0], ties[1] - cycle)
    thresholds = symbolic.derive(Learning(game, beta=0.5)).at(["1/3"] * 3).critical("alpha")
    assert not any(threshold.doubtful for threshold in thresholds)
    for e, f in (0.5, -0.25), (1, 1), (2, 0):
        rate = 0.5 / 3 * np.sqrt((e + 3**0.5 * 1j) * (f + 3**0.5 * 1j))
        expected = 1 + rate.real - np.sqrt(1 - rate.imag**2)
        assert holding(thresholds, {"e": e, "f": f}) == pytest.approx([expected])


def test_a_point_outside_the_simplex_has_no_threshold():
    """At b = 1 the shares go as 2 a + 12, -2 a - 5 and 5 a + 16, so at a = -6 as 0, 7 and -14."""
    game = Game.symmetric([["-a - 3", "-a - 3", 2], [0, 1, 1], [1, -3, "-b"]])
    thresholds = first_point(Evolution(game, "fermi")).critical("a")
    assert [holding(thresholds, {"b": b}) for b in (1, 3)] == [[-2.5], [-2.75]]


def test_a_point_that_has_merged_with_a_corner_has_no_threshold():
    thresholds = first_point(Evolution(Game.symmetric([["b", "a"], [0, 0]]), "fermi")).critical("a")
    assert [holding(thresholds, {"b": b}) for b in (-1, 0, 1)] == [[0], [], [0]]

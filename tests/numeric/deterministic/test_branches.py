import pickle

import networkx
import numpy as np
import pytest
from numpy.testing import assert_allclose

from gamenoise import Evolution, Game, Learning, games, numeric
from gamenoise.errors import InputError
from gamenoise.numeric.deterministic.equations import models
from gamenoise.states import split

HALF, THIRD = [0.5, 0.5], [1 / 3] * 3
STAG = Game.symmetric([[4, 0], [3, 2]])


def summary(bifurcations):
    return [(b.kind, pytest.approx(b.value, rel=1e-9)) for b in bifurcations]


@pytest.mark.parametrize("alpha", [0, 0.01, 0.025, 0.5, 1])
def test_hawk_dove_threshold_from_anywhere(alpha):
    point = numeric.at(Learning(games.hawk_dove(), alpha, 0.1), HALF)
    assert summary(point.critical("alpha")) == [("pitchfork", 0.025)]
    assert summary(point.critical("r")) == [("pitchfork", 0.25)]


def test_a_side_branch_ends_at_the_pitchfork():
    side = numeric.fixed_points(Learning(games.hawk_dove(), 0.01, 0.1))[0]
    (threshold,) = side.critical("alpha")
    assert (threshold.kind, threshold.value) == ("pitchfork", pytest.approx(0.025, rel=1e-8))


def test_map_and_flow_turn_at_different_values():
    model = Learning(games.rock_paper_scissors(2, 1), 0.05, 0.1)
    wanted = 1 + 0.1 / 6 - np.sqrt(1 - 0.01 * 9 / 12)
    assert summary(numeric.at(model, THIRD).critical("alpha")) == [("neimark-sacker", wanted)]
    (hopf,) = numeric.at(model, THIRD, "continuous").critical("alpha")
    assert (hopf.kind, hopf.value) == ("hopf", pytest.approx(0.1 / 6))
    assert hopf.frequency == pytest.approx(0.3 / np.sqrt(12))
    pennies = Learning(Game.zero_sum([[1, -1], [-1, 1]]), 0.2, 0.1)
    assert summary(numeric.at(pennies, HALF).critical("beta")) == [("neimark-sacker", 0.6)]


def test_mutation_stops_the_cycles_of_rock_paper_scissors():
    names, beats = "RPS", {"P": "R", "S": "P", "R": "S"}
    pays = {s: f"({beats[s]} - eps*{beats[beats[s]]} + eps)" for s in names}
    rates = {(j, i): f"{i}*{j}*{pays[i]} + mu*{j}" for i in names for j in names if i != j}
    point = numeric.at(Evolution.from_rates(list(names), rates).subs(eps=2, mu=0.2), THIRD)
    (hopf,) = point.critical("mu")
    assert (hopf.kind, hopf.value) == ("hopf", pytest.approx(1 / 18))
    assert hopf.frequency == pytest.approx(3 / (2 * np.sqrt(3)))


@pytest.mark.parametrize(
    ("a", "b", "ratio", "share"),
    [
        (7, 1, 1.298077338004317, 0.5),
        (1, 1, 0.5196867533273997, 0.32400683269782393),
        (1, 2, 0.8187137685585768, 0.26792306087776513),
        (1, 10, 2.887143951708123, 0.19079879393690774),
    ],
)
def test_the_threshold_follows_the_moving_point(fig8_graph, a, b, ratio, share):
    (point,) = numeric.fixed_points(Learning(games.best_shot(fig8_graph, a, b), r=20, beta=0.01))
    (threshold,) = point.critical("r")
    assert threshold.value == pytest.approx(ratio, rel=1e-13)
    assert threshold.point.flat[0] == pytest.approx(share, rel=1e-9)


def test_flip(fig8_graph):
    point = numeric.at(Learning(games.best_shot(fig8_graph), r=1.3, beta=0.01), HALF)
    assert summary(point.critical("beta")) == [("flip", 2 / 2.8)]


@pytest.mark.parametrize("start", [1, 2])
def test_thresholds_of_a_large_graph(start):
    graph = networkx.random_regular_graph(3, 400, seed=0)
    lowest = np.linalg.eigvalsh(networkx.to_numpy_array(graph))[0]
    point = numeric.at(Learning(games.best_shot(graph), r=start, beta=0.01), HALF)
    assert [b.value for b in point.critical("r")] == [pytest.approx(-lowest / 2, rel=1e-10)]


def test_sparse_thresholds_do_not_jump_between_branches(monkeypatch):
    model = Learning(games.best_shot(networkx.gnm_random_graph(60, 120, 1)), r=4, beta=0.01)
    wanted = [b.value for b in numeric.fixed_points(model)[0].critical("r")]
    monkeypatch.setattr(models, "MAX_DENSE", 0)
    assert [b.value for b in numeric.fixed_points(model)[0].critical("r")] == pytest.approx(
        wanted[-1:]
    )


def test_pitchfork_and_its_branches():
    found = pickle.loads(
        pickle.dumps(numeric.branches(Learning(games.hawk_dove(), 1), "beta", (0, 10)))
    )
    assert summary(found.bifurcations) == [("pitchfork", 4), ("flip", 4)]
    shares = sorted(point.flat[0] for point in found.at(10))
    assert_allclose(shares, [0.0071880641826716, 0.5, 0.9928119358173284], rtol=1e-11)
    assert ((found[0].stability == "stable") == (found[0].values < 4)).all()


def test_a_disconnected_branch_is_born_in_a_fold():
    found = numeric.branches(Learning(STAG, 1), "beta", (0, 20), time="continuous")
    (fold,) = found.bifurcations
    x, odds = fold.point.flat[0], fold.point.coordinates[0]
    assert (fold.kind, len(found)) == ("fold", 2)
    assert_allclose([fold.value * (3 * x - 2), 3 * fold.value * x * (1 - x)], [odds, 1], rtol=1e-9)


def test_a_narrow_gap_is_not_jumped():
    game = Game.symmetric([[1.00001, 0], [0, 1]])
    found = numeric.branches(Learning(game, 1), "beta", (0, 6), time="continuous")
    assert [b.kind for b in found.bifurcations] == ["fold"]
    assert numeric.branches(Learning(game, 1), "beta", (0, 6), True)[0].states[-1, 0] > 0.99


def test_a_closed_branch():
    drift = "(1/100 - (A - 1/2)^2 - k^2)"
    model = Evolution.from_rates(
        ["A", "B"], {("B", "A"): f"A*B*(2 + {drift})", ("A", "B"): "2*A*B"}
    )
    found = numeric.branches(model, "k", (-0.5, 0.5))
    assert (len(found), summary(found.bifurcations)) == (3, [("fold", -0.1), ("fold", 0.1)])


def test_a_rest_point_enters_the_simplex():
    found = numeric.branches(Evolution(games.hawk_dove(), "fermi", selection=1), "c", (0.5, 3))
    assert summary(found.bifurcations) == [("transcritical", 1)]
    mixed = numeric.at(found.model.subs(c=2), HALF)
    assert summary(mixed.critical("c")) == [("transcritical", 1)]
    (inner,) = [branch for branch in found if np.ptp(branch.states[:, 0]) > 0.1]
    assert_allclose(inner.states[:, 0], 1 / inner.values)
    assert_allclose([inner.values.min(), inner.values.max()], [1, 3], rtol=1e-5)


def test_a_point_that_is_always_singular_is_a_branch():
    model = Evolution(Game.symmetric([["k", 1], [0, 1]]), "fermi", selection=1)
    assert [point.flat[0] for point in numeric.branches(model, "k", (1, 2)).at(1.5)] == [1, 0]


def test_a_side_branch_has_the_thresholds_of_its_pitchforks():
    points = numeric.fixed_points(
        Learning(Game.symmetric([[1.32, 1.91], [1.05, -5.12]]), 0.22, 0.35)
    )
    side, middle = ([b.value for b in point.critical("beta")] for point in points[:2])
    assert_allclose(side, middle, rtol=1e-8)
    assert len(side) == 2


def test_symmetry_makes_a_degenerate_branch_point():
    found = numeric.branches(
        Learning(Game.symmetric(np.eye(3)), 1), "beta", (0, 10), time="continuous"
    )
    assert [b.kind for b in found.bifurcations] == ["fold"] * 3 + ["branch point"]
    assert (found.bifurcations[-1].value, len(found.at(10))) == (pytest.approx(3), 7)


@pytest.mark.parametrize(
    ("game", "at_one", "limit"),
    [
        (STAG, [0.195846, 0.804154], [0, 1]),
        (
            Game.symmetric([[1, 0, 1], [0, 0, 0], [1, 5, 1]]),
            [0.303035, 0.126515, 0.57045],
            [0.5, 0, 0.5],
        ),
    ],
)
def test_principal_branches_of_logit_equilibria(game, at_one, limit):
    found = numeric.branches(Learning(game, 1), "beta", (0, 1e4), principal=True)
    assert_allclose(found.at(1)[0].state[0], at_one, atol=1e-6)
    assert_allclose(found[0].states[-1, : len(limit)], limit, atol=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_compiled_steps_follow_the_same_branch(seed):
    model = Learning(Game.bimatrix(*np.random.default_rng(seed).normal(size=(2, 5, 4))), beta=1)
    (principal,) = numeric.branches(model, "alpha", (0.02, 1), principal=True)
    first = numeric.branches(model, "alpha", (0.02, 1))[0]
    assert principal.values[[0, -1]].tolist() == [0.02, 1]
    assert_allclose(principal.states[[0, -1]], first.states[[0, -1]], atol=1e-10)


@pytest.mark.parametrize("name", ["alpha", "beta"])
def test_a_mixed_branch_stays_exact_as_choice_sharpens(name):
    A = [[1, -1, 9], [-1, 2, 9], [-5, -5, -9]]
    model, span = Learning(Game.zero_sum(A), 1, 1), (0, 1) if name == "alpha" else (0, 1e7)
    (branch,) = numeric.branches(model, name, span, principal=True)
    sharpest = branch.states[0 if name == "alpha" else -1]
    assert_allclose(sharpest, [0.6, 0.4, 0, 0.6, 0.4, 0], atol=1e-6)


def test_stability_boundary():
    model = Learning(games.rock_paper_scissors())
    found = numeric.stability_boundary(model, {"alpha": (0, 0.5), "beta": (0, 1)}, lines=5)
    alpha, beta = found.values.T
    assert_allclose(alpha, 1 - np.sqrt(1 - beta**2 / 3), atol=1e-12)
    assert set(found.kinds) == {"neimark-sacker"}
    assert networkx.is_connected(networkx.Graph(found.segments.tolist()))
    assert set(found.segments.flat) == set(range(len(alpha)))


@pytest.mark.parametrize(
    ("name", "span", "message"),
    [
        ("alpha", (0, 2), "memory loss"),
        ("alpha", (1, 0), "low < high"),
        ("alpha", 1, "pair"),
        ("alfa", (0, 1), "Did you mean 'alpha'"),
        ("N", (1, 9), "do not depend on N"),
    ],
)
def test_refusals(name, span, message):
    with pytest.raises(InputError, match=message):
        numeric.branches(Learning(games.hawk_dove(), 0.1, 0.1), name, span)


@pytest.mark.parametrize(("offset", "scale"), [(10**4, 1), (0, 1e9), (0, 1e-9)])
def test_a_fold_does_not_depend_on_the_origin_or_unit_of_payoffs(offset, scale):
    A, B = np.array([[[2, -1], [-1, 2], [-2, 0]], [[-1, -2], [1, 2], [1, -1]]])

    def fold(offset, scale):
        game = Game.bimatrix((A + offset) * scale, (B + offset) * scale)
        (found,) = numeric.branches(Learning(game, beta=0.1 / scale), "r", (0, scale)).bifurcations
        return found.value / scale

    assert fold(offset, scale) == pytest.approx(fold(0, 1), rel=1e-8)


def test_a_range_that_starts_at_a_pitchfork():
    found = numeric.branches(Learning(games.hawk_dove(), 0.01), "beta", np.array([0.04, 0.1]))
    assert [(b.kind, b.value) for b in found.bifurcations] == [("pitchfork", pytest.approx(0.04))]


def test_a_centre_of_the_flow_is_unstable_in_the_map_from_the_start():
    model = Learning(games.rock_paper_scissors(), alpha=0)
    assert numeric.branches(model, "beta", (0, 1), principal=True).bifurcations == []


def test_a_threshold_of_tiny_payoffs():
    model = Learning(games.hawk_dove(1e-9, 2e-9), 0.01, 1)
    (found,) = numeric.at(model, [0.5, 0.5]).critical("alpha")
    assert found.value == pytest.approx(2.5e-10, rel=1e-8, abs=0)


@pytest.mark.parametrize(
    "payoffs",
    [
        [[3, 3, 3], [-4, 3, 4], [-2, -3, "k"]],
        [[-1, 1, 1], [0, 1, 1], [1, -2, "k"]],
        [["k", 0, -1], [1, 1, 1], [1, 1, -1]],
    ],
)
def test_branches_on_which_an_absent_strategy_is_always_neutral(payoffs):
    model = Evolution(Game.symmetric(payoffs), "fermi", selection=1)
    found = numeric.branches(model, "k", (-3, 3.5))
    assert min(len(branch.values) for branch in found) > 5
    for k in (-2.6, 1.5, 3.2):
        wanted = [point.flat for point in numeric.fixed_points(model.subs(k=k))]
        assert np.array([point.flat for point in found.at(k)]) == pytest.approx(np.array(wanted))


def test_the_points_just_past_a_fold_are_found():
    found = numeric.branches(Learning(STAG, 1), "beta", (0, 20), time="continuous")
    (fold,) = found.bifurcations
    assert [len(found.at(fold.value * (1 + past))) for past in (-1e-7, 1e-7, 1e-5)] == [1, 3, 3]


def test_a_window_between_two_bifurcations_in_one_step_has_its_own_stability():
    # The centre gains one mode's stability at k = 1/2, and loses the other's just above.
    def rates(own, growth):
        return {
            ("C", own): f"C*{own}*(2 + ({growth})*({own} - 1/3) + {own}*C)",
            (own, "C"): f"C*{own}*(2 + {own}*C)",
        }

    model = Evolution.from_rates(["A", "B", "C"], rates("A", "1/2 - k") | rates("B", "k - 0.501"))
    (branch,) = numeric.branches(model, "k", (0, 1), principal=True)
    assert [part.stability for part in branch.stretches] == ["unstable", "stable", "unstable"]
    assert_allclose(branch.stretches[1].values[[0, -1]], [0.5, 0.501])
    found = numeric.at(model.subs(k=0.1), THIRD).critical("k")
    assert_allclose([threshold.value for threshold in found], [0.5, 0.501])


@pytest.mark.parametrize(
    "game",
    [
        Game.from_arrays(*np.random.default_rng(0).normal(size=(3, 2, 3, 2))),
        Game.from_arrays(*np.random.default_rng(1).normal(size=(4, 2, 1, 3, 2))),
        Game.group(np.random.default_rng(2).normal(size=(2, 4))),
        Game.from_arrays(*np.where(np.arange(24) % 7, np.arange(24) % 5, "k").reshape(3, 2, 2, 2)),
    ],
)
def test_compiled_branches_of_several_players_are_at_rest(game):
    name = "k" if game.symbols else "beta"
    model = Learning(game, alpha=0.3, beta=0.3)
    (branch,) = numeric.branches(model, name, (0, 3), principal=True)
    assert branch.values[[0, -1]].tolist() == [0, 3]
    for value, state in zip(branch.values[::4], branch.states[::4], strict=True):
        assert (
            abs(numeric.velocity(model.subs({name: value}), split(state, model.shape))).max() < 1e-9
        )


@pytest.mark.parametrize(
    ("payoffs", "value"),
    [([[1, 0, 0], [1, "k", 2], [0, 0, 0]], 0), ([[-1, -2, 2], [1, "k", 1], [-1, -2, 2]], -2)],
)
def test_rounding_on_a_family_makes_no_bifurcations(payoffs, value):
    model = Evolution(Game.symmetric(payoffs), "fermi", selection=1)
    found = numeric.branches(model, "k", (-3.3, 3.4)).bifurcations
    assert summary(found) == [("branch point", value)]


@pytest.mark.parametrize("scale", [1, 1e-6])
def test_a_jacobian_that_vanishes_whole_is_a_branch_point(scale):
    game = Game.symmetric(scale * (1 + np.eye(3)))
    centre = numeric.at(Evolution(game, "fermi", selection=3 / scale, mutation=0.1), THIRD)
    assert summary(centre.critical("mutation")) == [("branch point", 0.25)]


def test_a_very_unstable_map_has_no_further_bifurcations():
    found = numeric.branches(Learning(games.hawk_dove(), 0.01), "beta", (0, 1e20), principal=True)
    assert summary(found.bifurcations) == [("pitchfork", 0.04), ("flip", 7.96)]


def test_no_branch_is_followed_through_a_pole():
    model = Learning(Game.symmetric([["1/(k - 2)", 0], [0, 1]]), alpha=0.1, beta=0.1).subs(k=3)
    with pytest.raises(InputError, match="divides by 0 at k = 2"):
        numeric.branches(model, "k", (1, 3))
    # The pitchfork just below the pole belongs to another branch.
    assert len(numeric.branches(model, "k", (1, 1.99)).bifurcations) == 1
    assert numeric.fixed_points(model)[0].critical("k") == []

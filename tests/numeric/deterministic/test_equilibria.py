import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.special import expit

from gamenoise import Evolution, Game, Learning, games, numeric
from gamenoise.errors import LimitError
from gamenoise.numeric.deterministic.equations.derivatives import directional
from gamenoise.numeric.deterministic.equations.models import dynamics_of
from gamenoise.numeric.deterministic.equations.simplices import Simplices
from gamenoise.numeric.deterministic.zeros import jets, search
from gamenoise.numeric.deterministic.zeros.uniqueness import is_unique
from gamenoise.solvers.newton import distinct
from gamenoise.states import compositions

SEEDS = st.integers(0, 10**6).map(np.random.default_rng)


def firsts(points):
    return [point.flat[0] for point in points]


def test_hawk_dove_has_three_points_beyond_its_pitchfork():
    points = numeric.fixed_points(Learning(games.hawk_dove(), 0.01, 0.1))
    assert_allclose(firsts(points), [0.9928119358173284, 0.5, 0.0071880641826716], rtol=1e-12)
    assert [point.stability for point in points] == ["stable", "unstable", "stable"]
    assert (points.complete, points.index_sum) == (True, 1)
    assert len(numeric.fixed_points(Learning(games.hawk_dove(), 0.025, 0.1))) == 1
    assert len(numeric.fixed_points(Learning(games.hawk_dove(), 0.0249999, 0.1))) == 3


@given(SEEDS)
def test_two_by_two_games_are_solved_with_proof(rng):
    A, B = rng.normal(size=(2, 2, 2)) + 2 * np.eye(2)
    sharpness = 10 ** rng.uniform(-0.5, 2)
    odds = np.linspace(-10, 10, 200_001) * sharpness
    y = expit(sharpness * np.column_stack((expit(odds), expit(-odds))) @ B @ [1, -1])
    gap = sharpness * np.column_stack((y, 1 - y)) @ (A[0] - A[1]) - odds
    points = numeric.fixed_points(Learning(Game.bimatrix(A, B), 1, sharpness))
    assert points.complete
    assert len(points) == np.count_nonzero(np.diff(np.sign(gap)))


@given(SEEDS)
def test_uniqueness_is_never_claimed_of_several_points(rng):
    size = rng.integers(2, 4)
    table = rng.normal(size=(2, size, size)) / 3 + np.eye(size)
    flow = dynamics_of(Learning(Game.bimatrix(*table), 1, rng.uniform(0.5, 4, 2)), "continuous")
    starts = flow.coordinates(flow.space.random(rng, 50, 0.3))
    count = len(distinct(search.zeros_from(flow, starts)))
    assert count == 1 or not is_unique(flow)


def test_a_search_finds_what_many_newton_starts_find():
    rng = np.random.default_rng(3)
    model = Learning(Game.bimatrix(*rng.normal(size=(2, 30, 30))), 0.01, 0.1)
    flow, points = dynamics_of(model, "continuous"), numeric.fixed_points(model)
    starts = flow.space.relative(flow.push(flow.space.random(rng, 300, 0.3))) / 0.01
    reached = flow.state(search.zeros_from(flow, starts))
    found = np.array([point.flat for point in points])
    assert len(distinct(reached)) > 3
    assert abs(reached[:, np.newaxis] - found).max(-1).min(-1).max() < 1e-9
    assert points.index_sum == 1


def test_a_zero_sum_game_has_one_point_however_weak_the_memory_loss():
    game = Game.zero_sum(np.random.default_rng(0).normal(size=(8, 6)))
    points = numeric.fixed_points(Learning(game, [1e-4, 1e-3], 0.1))
    assert (len(points), points.complete) == (1, True)


def test_a_search_finds_all_points_of_coordination_but_does_not_say_so():
    points = numeric.fixed_points(Learning(Game.symmetric(np.eye(5)), 0.003, 0.1))
    assert (len(points), points.index_sum, points.complete) == (2**5 - 1, 1, False)


@given(SEEDS)
def test_intervals_hold_values_and_slopes(rng):
    def function(x, y, shares):
        return (
            (x * y - 3 / (2 + y**2)) * np.exp(-x)
            + np.tanh(y) ** 3
            - np.log(shares)
            + np.sqrt(shares)
        )

    low = rng.normal(size=(20, 2))
    high = low + rng.exponential(0.3, (20, 2))
    boxes = jets.Jet.variables(low, high)
    bounds = function(*boxes, jets.softmax(boxes)[1]).rows

    def plain(z):
        space = Simplices((3,))
        return function(z[..., :1], z[..., 1:], space.softmax(space.padded(z))[..., 1:2])

    z = rng.uniform(low, high)
    exact = np.hstack((plain(z), directional(plain, z, np.eye(2))[:, 0])).T
    assert ((bounds.low <= exact) & (exact <= bounds.high)).all()


@given(SEEDS)
def test_rest_points_rest(rng):
    model = Learning(Game.bimatrix(*rng.integers(-2, 3, (2, 3, 3))), 0, 1)
    points = numeric.fixed_points(model)
    states = [point.flat for point in points]
    states += [f.flat + 1e-3 * f.directions.sum(0) * (f.flat > 0) for f in points.families]
    assert abs(numeric.velocity(model, np.array(states))).max() < 1e-12


def test_rest_points_of_small_games():
    cycle = numeric.fixed_points(Evolution(games.rock_paper_scissors(2, 1), selection=0.1))
    assert (len(cycle), cycle.complete) == (4, True)
    assert len(numeric.fixed_points(Evolution(Game.symmetric(np.eye(8)), selection=1))) == 255
    quintic = {("B", "A"): "A*B*(A^5 + 1)", ("A", "B"): "3*A^2*B"}
    points = numeric.fixed_points(Evolution.from_rates(["A", "B"], quintic))
    assert firsts(points) == pytest.approx([0.3347341419, 1, 0])
    assert points.complete


def test_families():
    twice = [[0, -1, 1, 1], [1, 0, -1, -1], [-1, 1, 0, 0], [-1, 1, 0, 0]]
    points = numeric.fixed_points(Evolution(Game.symmetric(twice), selection=0.1))
    assert_allclose(
        [f.flat for f in points.families], [[1 / 3, 1 / 3, 1 / 6, 1 / 6], [0, 0, 0.5, 0.5]]
    )
    assert_allclose(abs(points.families[0].directions), [[0, 0, 0.5**0.5, 0.5**0.5]], atol=1e-12)
    assert len(points) == 4
    nothing = Learning(Game.symmetric(np.zeros((2, 2))), 0, 1)
    assert [family.dimension for family in numeric.fixed_points(nothing).families] == [2]
    (point,) = numeric.fixed_points(nothing.subs(alpha=0.2), "continuous")
    assert_allclose(point.eigenvalues, [-0.2, -0.2])
    neutral = numeric.fixed_points(Evolution(games.hawk_dove(), selection=0))
    assert [family.dimension for family in neutral.families] == [1]


def test_group_game_with_three_mixed_points():
    game = Game.group([[-3, "13/3", "-13/3", 3], [0, 0, 0, 0]])
    points = numeric.fixed_points(Evolution(game, "fermi", selection=1))
    assert firsts(points) == pytest.approx([0.75, 0.5, 0.25, 1, 0])
    assert points.complete


def test_public_goods_with_loners():
    def paid(strategy, c, d):
        return (
            1
            if strategy == 2 or c + d == 0
            else 3 * (c + 1 - strategy) / (c + d + 1) - 1 + strategy
        )

    others = compositions(4, 3).tolist()
    game = Game.group([{tuple(k): paid(s, *k[:2]) for k in others} for s in range(3)])
    points = numeric.fixed_points(Evolution(game, selection=0.25))
    (centre,) = [point for point in points if point.flat.all()]
    assert_allclose(centre.flat, [0.2693301183777911, 0.2693301183777911, 0.4613397632444178], 1e-9)
    assert centre.resonance / 0.25 == pytest.approx(0.3421468905630648, rel=1e-9)
    assert (centre.stability, len(points), points.families) == ("marginal", 4, ())


def test_a_close_pair_of_rest_points_is_not_lost():
    half = math.sqrt(1e-9)
    low, high = 0.3 - half, 0.3 + half
    gains = [low * high, low * high - (low + high) / 2, (1 - low) * (1 - high)]
    points = numeric.fixed_points(Evolution(Game.group([gains, [0, 0, 0]]), selection=1))
    assert firsts(points) == pytest.approx([high, low, 1, 0], abs=1e-10)


def test_rare_mutation_pushes_an_unstable_vertex_out():
    model = Evolution(games.prisoners_dilemma(), "fermi", selection=1, mutation=1e-12)
    assert firsts(numeric.fixed_points(model)) == [pytest.approx(1e-12 / np.tanh(0.5), 1e-3, 0)]


def test_too_many_supports_are_refused():
    with pytest.raises(LimitError, match="300,000 sets"):
        numeric.fixed_points(Learning(Game.symmetric(np.eye(12)), 0, 1))


def test_rare_mutation_leaves_one_point_of_a_family():
    twice = Game.symmetric([[1, 2, -2], [-2, 2, 2], [1, 2, -2]])
    points = numeric.fixed_points(Evolution(twice, "moran", selection=0.1, mutation=1e-10))
    ((first, _, last),) = (point.flat for point in points)
    assert (first, points.families) == (pytest.approx(last, rel=1e-5), ())


def test_a_steep_rule_has_its_point_where_the_payoffs_meet():
    model = Evolution(games.hawk_dove(1e6, 3e6), "fermi", selection=1, mutation=1e-3)
    assert firsts(numeric.fixed_points(model)) == [pytest.approx(1 / 3, rel=1e-6)]


def test_sharp_choice_makes_no_family_of_a_tie():
    A, B = [[-1, -1, 2], [0, -2, 1], [-1, -1, 2]], [[0, -1, 0], [-1, -1, -2], [0, -1, 0]]
    assert numeric.fixed_points(Learning(Game.bimatrix(A, B), 0.1, 1e5)).families == ()


def test_huge_log_odds_do_not_pass_for_fixed_points():
    points = numeric.fixed_points(Learning(Game.symmetric([[4, 0], [3, 2]]), 1e-18, 1))
    assert firsts(points) == pytest.approx([1, 2 / 3, 0])

"""Simulated passage times of learners, and regions that cannot be left."""

import pickle

import networkx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gamenoise import (
    Ball,
    Evolution,
    ExperienceWeighted,
    Extinction,
    Fixation,
    Game,
    GameNoiseError,
    Learning,
    Slab,
    SlowestMode,
    games,
    numeric,
)
from gamenoise.numeric.passage import first_exits
from gamenoise.numeric.passage.confinement import confinement
from gamenoise.states import split

HALF, THIRDS, APART = [0.5, 0.5], ["1/3"] * 3, [[1, 0], [-1, 0]]
HAWK_DOVE = Learning(games.hawk_dove(), alpha=0, beta=0.01, N=1)
CYCLE = Learning(games.rock_paper_scissors(), alpha=0, beta=0.1, N=10)
CRITICAL_ALPHA, CRITICAL_R = 0.001668057875204182, 1.298077338004317


def assert_agrees(result, value, stderr):
    assert not result.lower_bound
    assert abs(result.mean - value) < 4 * np.hypot(result.stderr, stderr)


@pytest.mark.parametrize(
    ("model", "region", "start", "runs", "value", "stderr"),
    [
        (HAWK_DOVE, Fixation(), HALF, 2000, 3758.3, 8.1),
        (HAWK_DOVE.subs(N=1000), Fixation(), [0.1, 0.9], 1000, 5344.4, 8.1),
        (HAWK_DOVE, Slab(0.01, APART), HALF, 100_000, 67.982, 0.086),
        (HAWK_DOVE.subs(N=100), Slab(0.05, APART), HALF, 3000, 1593.6, 2.8),
        (HAWK_DOVE.subs(N=100), SlowestMode(0.05 * 2**0.5), HALF, 3000, 1593.6, 2.8),
        (CYCLE.subs(N=1), Ball(0.1), THIRDS, 50_000, 2.9108, 0.0068),
        (CYCLE.subs(alpha=CRITICAL_ALPHA, N=100), Ball(0.1), THIRDS, 20_000, 236.4, 0.84),
        (CYCLE.subs(alpha=0.01, N=50), Ball(0.1), THIRDS, 20_000, 309.75, 1.7),
    ],
)
def test_figs_2_3_and_7_against_independent_simulations(model, region, start, runs, value, stderr):
    assert_agrees(numeric.passage_time(model, region, start, runs=runs, seed=0), value, stderr)


def exponent(model, region, start, sizes):
    results = [
        numeric.passage_time(model.subs(N=N), region, start, runs=500, seed=0) for N in sizes
    ]
    return np.polyfit(np.log(sizes), np.log([result.mean for result in results]), 1)[0]


def test_fig_7_is_nearly_linear_in_N_at_the_threshold():
    model, sizes = CYCLE.subs(alpha=CRITICAL_ALPHA), [1, 10, 100, 1000, 10_000]
    assert exponent(model, Ball(0.1), THIRDS, sizes) == pytest.approx(0.98, abs=0.015)


def test_fig_8_and_its_exponent(fig8_graph):
    model = Learning(games.best_shot(fig8_graph), r=CRITICAL_R, beta=0.01)
    region = Ball("sqrt(1/1000)", strategies=[0])
    for N, runs, value, stderr in (1, 50_000, 3.6568, 0.0076), (100, 3000, 1016.3, 9.2):
        result = numeric.passage_time(model.subs(N=N), region, HALF, runs=runs, seed=0)
        assert_agrees(result, value, stderr)
    assert exponent(model, region, HALF, [10, 30, 100, 300, 1000]) == pytest.approx(1.316, abs=0.04)


@pytest.mark.parametrize(
    "region",
    [
        Ball(0.5),
        Ball(0.3, strategies=["P"]),
        Slab(0.2, [[1, 0, -2], [0, 0.5, 0]]),
        Fixation(0.2),
        Extinction(0.02),
        Extinction(0.02, strategies=["S"]),
    ],
)
def test_a_run_stops_where_its_trajectory_first_crosses(region):
    model, start = CYCLE.subs(beta=0.3, N=2), np.array([0.5, 0.3, 0.2, 0.3, 0.3, 0.4])
    settings = {"start": start.reshape(2, 3), "runs": 300, "seed": 1}
    states = numeric.simulate(model, duration=40, **settings).states
    result = numeric.passage_time(model, region, limit=40, **settings)
    crossed = region.boundary(model, start).crossed(states)
    times = np.where(crossed.any(1), crossed.argmax(1), 40)
    np.testing.assert_array_equal(result.times, times)
    np.testing.assert_array_equal(result.ends, states[np.arange(300), times])
    np.testing.assert_array_equal(result.stopped, crossed.any(1))
    assert 0 < result.censored < 300
    assert result.mean == times.mean()
    assert "at least" in repr(pickle.loads(pickle.dumps(result)))


def test_a_start_outside_takes_no_time():
    result = numeric.passage_time(HAWK_DOVE, Fixation(), [[1, 0], [0, 1]])
    assert (result.mean, result.stderr, result.censored) == (0, 0, 0)


def test_the_default_limit_grows_while_runs_leave_and_gives_up_when_none_does(monkeypatch):
    monkeypatch.setattr(first_exits, "_STAGE_NANOSECONDS", 1)
    model = CYCLE.subs(alpha=0.01, N=130)
    slow = numeric.passage_time(model, Ball(0.1), THIRDS, runs=50, seed=0)
    unlimited = numeric.passage_time(model, Ball(0.1), THIRDS, runs=50, seed=0, limit=10**9)
    assert slow.times.max() > 40_000
    np.testing.assert_array_equal(slow.times, unlimited.times)
    hopeless = numeric.passage_time(model.subs(N=10**6), Ball(0.1), THIRDS, runs=50, seed=0)
    assert (hopeless.censored, hopeless.mean, hopeless.lower_bound) == (50, 10_000, True)
    with pytest.raises(GameNoiseError, match="No run reached fixation in 10,000 updates"):
        numeric.passage_time(model.subs(alpha=0.005), Fixation(), THIRDS, runs=50, seed=0)


@pytest.mark.parametrize(
    ("model", "region", "start", "message"),
    [
        (HAWK_DOVE.subs(alpha=0.05, beta=0.1), Fixation(), HALF, "at least 0.269"),
        (HAWK_DOVE.subs(alpha=0.05, beta=0.1), Extinction(), HALF, "at least 0.269"),
        (HAWK_DOVE.subs(alpha=0.05, beta=0.1), Ball(0.47), HALF, "within 0.462"),
        (HAWK_DOVE.subs(alpha=0.05, beta=0.1), Slab(0.33, APART), HALF, "within 0.327"),
        (HAWK_DOVE.subs(beta=0), Ball(0.1), HALF, "within 0"),
        (HAWK_DOVE, Ball(0.1), [1, 0], "stays 0"),
        (HAWK_DOVE, Ball(1), HALF, "than 1, and the radius is 1"),
        (HAWK_DOVE, Slab(0.8, APART), HALF, "than 0.707107, and the radius is 0.8"),
        (Evolution(games.hawk_dove(), "fermi", N=10, selection=1), Ball(2), HALF, "radius is 2"),
        (Evolution(games.hawk_dove(), "local", N=4, selection=1), Extinction(0, [0]), HALF, "rest"),
        (HAWK_DOVE, HALF, Ball(0.1), "start"),
        (HAWK_DOVE, 0.1, HALF, "such as Ball"),
    ],
)
def test_a_region_that_cannot_be_left_gets_a_message(model, region, start, message):
    with pytest.raises(GameNoiseError, match=message):
        numeric.passage_time(model, region, start)


def test_a_region_that_is_just_within_reach_is_not_refused():
    model = HAWK_DOVE.subs(alpha=0.5, beta=1)
    assert not numeric.passage_time(model, Ball(0.46), HALF, runs=20, seed=0).censored
    assert not numeric.passage_time(model, Fixation(0.27), HALF, runs=20, seed=0).censored


def test_bad_options_get_a_message():
    with pytest.raises(GameNoiseError, match="Did you mean 'splitting'"):
        numeric.passage_time(HAWK_DOVE, Ball(0.1), HALF, method="spliting")
    with pytest.raises(GameNoiseError, match="time limit"):
        numeric.passage_time(HAWK_DOVE, Ball(0.1), HALF, method="exact", limit=5)
    with pytest.raises(GameNoiseError, match="fewer runs"):
        numeric.passage_time(HAWK_DOVE, Ball(0.1), HALF, runs=1e18)


GAMES = [
    lambda rng: Game.bimatrix(*rng.normal(size=(2, 2, 3))),
    lambda rng: Game.from_arrays(*rng.normal(size=(3, 2, 3, 2))),
    lambda rng: Game.group(rng.normal(size=(2, 4))),
    lambda rng: Game.on_graph(rng.normal(size=(2, 2)), networkx.star_graph(3)),
    lambda rng: games.best_shot(networkx.path_graph(4), *rng.normal(size=2)),
]


@pytest.mark.parametrize("make_game", GAMES)
@given(seed=st.integers(0, 10**6))
def test_no_run_escapes_its_confinement(make_game, seed):
    rng = np.random.default_rng(seed)
    game = make_game(rng)
    alpha, beta, delta = rng.choice([0, 0.3, 0.8, 1], (3, len(game.shape)))
    model = ExperienceWeighted(game, alpha, beta, N=1, delta=delta)
    weights = split(rng.choice([0.0, 1, 2], sum(game.shape)), game.shape)
    start = [(w + (not w.any())) / (w + (not w.any())).sum() for w in weights]
    states = numeric.simulate(model, start, 50, 20, seed=seed, workers=1).states
    bounds = confinement(model, np.concatenate(start))
    assert np.all((bounds.lowest - 1e-12 <= states) & (states <= bounds.highest + 1e-12))
    for least, own in zip(bounds.impurity, split(states, game.shape), strict=True):
        assert least <= 1 - own.max() + 1e-12

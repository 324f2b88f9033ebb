import numpy as np
import pytest

from gamenoise import (
    Ball,
    Evolution,
    Extinction,
    Fixation,
    Learning,
    Slab,
    WrightFisher,
    games,
    numeric,
)
from gamenoise.errors import LimitError, UndefinedError
from gamenoise.numeric.splitting import passage
from gamenoise.numeric.splitting.levels import resample

HAWK_DOVE = Evolution(games.hawk_dove(), N=100, selection=1)
HALF, THIRDS = [0.5, 0.5], ["1/3"] * 3


def split(model, region, start, runs=100, seed=0, workers=1):
    return numeric.passage_time(model, region, start, "splitting", runs, seed, workers)


def biased(formula, N):
    """Imitation in which the odds of A gaining are exp(-formula)."""
    rates = {("B", "A"): f"A*B*exp(-({formula}))", ("A", "B"): "A*B"}
    return Evolution.from_rates(["A", "B"], rates, N=N)


def test_resampling_keeps_each_runs_expected_weight():
    rng = np.random.default_rng(0)
    groups, weights = np.array([3, 0, 3, 0, 3, 7]), np.array([1e-200, 1, 2e-200, 9, 5e-200, 0.1])
    drawn = (
        np.array([np.bincount(*resample(groups, weights, 3, rng), 6) for _ in range(2000)])
        / weights
    )
    assert np.all(abs(drawn.mean(0) - 1) <= 4 * drawn.std(0) / np.sqrt(2000) + 1e-12)


def test_the_rarest_escape_of_fig_5():
    result = split(HAWK_DOVE.subs(N=400), Ball(0.3, strategies=[0]), HALF)
    assert result.stderr < 0.1 * result.mean
    assert abs(result.mean - 8008429618004962) < 3 * result.stderr


@pytest.mark.parametrize(
    ("model", "region", "start"),
    [
        (
            Evolution(games.hawk_dove(), N=100, selection=1, populations=2),
            Slab(0.1, [[1, 0], [-1, 0]]),
            HALF,
        ),
        (WrightFisher(games.hawk_dove(), N=100, selection=0.3), Fixation(), [0.1, 0.9]),
        (Evolution(games.rock_paper_scissors(2, 0.2), "fermi", 60, 1), Extinction(), THIRDS),
        (biased("12*(A - 0.25)*exp(-9*A)", 100), Fixation(), [0.25, 0.75]),
        (biased("12*(A - 0.25)*(A - 0.45)*(A - 0.75)", 100), Fixation(), [0.25, 0.75]),
    ],
    ids=["not rare", "generations", "spiral", "the far end is the easier", "two wells"],
)
def test_populations_against_the_exact_time(model, region, start):
    result = split(model, region, start)
    exact = numeric.passage_time(model, region, start, "exact")
    assert abs(result.mean - exact.mean) < 3 * result.stderr < 0.3 * result.mean


def assert_agrees_with_plain_runs(model, region, start):
    result, plain = (
        split(model, region, start, runs=400),
        numeric.passage_time(model, region, start, seed=0),
    )
    assert abs(result.mean - plain.mean) < 3 * np.hypot(result.stderr, plain.stderr)


def test_learning_against_plain_runs():
    model = Learning(games.rock_paper_scissors(), alpha=0.01, beta=0.1, N=100)
    assert_agrees_with_plain_runs(model, Ball(0.1), THIRDS)


def test_a_drift_to_fixation_against_plain_runs():
    assert_agrees_with_plain_runs(Learning(games.hawk_dove(), 0, 0.1, 10), Fixation(), HALF)


def test_a_graph_against_plain_runs(fig8_graph):
    model = Learning(games.best_shot(fig8_graph), r=1.8, beta=0.1, N=100)
    assert_agrees_with_plain_runs(model, Ball(0.1, strategies=[0]), HALF)


def test_the_intervals_cover_the_truth():
    model, region = HAWK_DOVE.subs(N=50), Ball(0.3, strategies=[0])
    exact = numeric.passage_time(model, region, HALF, "exact").mean
    results = [split(model, region, HALF, seed=seed) for seed in range(100)]
    errors = np.array([result.mean - exact for result in results])
    assert np.sum(abs(errors) < 1.96 * np.array([result.stderr for result in results])) >= 90
    assert abs(errors.mean()) < 3 * errors.std() / 10


def test_a_seed_gives_one_result_on_any_number_of_workers():
    model, region = HAWK_DOVE.subs(N=100_000), Ball(0.005)
    assert split(model, region, HALF, workers=1).mean == split(model, region, HALF, workers=2).mean


def test_runs_that_linger_in_two_wells_are_not_given_one_rate(monkeypatch):
    monkeypatch.setattr(passage, "_NANOSECONDS_A_RUN", 4e6)
    with pytest.raises(LimitError, match="did not settle"):
        split(biased("40*(A - 0.1)*(A - 0.33)*(A - 0.7)", 100), Fixation(), [0.33, 0.67])


def test_a_trap_inside_the_region_is_refused():
    with pytest.raises(UndefinedError, match="infinite"):
        split(HAWK_DOVE.subs(N=10), Extinction(strategies=[0]), HALF)


def test_a_start_outside_has_left_at_once():
    assert split(HAWK_DOVE, Fixation(), [1, 0]).mean == 0

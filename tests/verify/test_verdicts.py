"""The statistical core, on experiments whose truth is known."""

import numpy as np
import pytest

from gamenoise import Learning, games, verify
from gamenoise.verify.experiments.base import Experiment
from gamenoise.verify.verdicts.intervals import Comparison, critical_value, mean_and_stderr
from gamenoise.verify.verdicts.rows import rows_of
from gamenoise.verify.verdicts.study import Study


class Known(Experiment):
    """Runs scatter about 1, and the prediction is off by `error(N)`."""

    work_per_run = 1e-3

    def __init__(self, model, error, rng, scatter=0.2):
        super().__init__(model)
        self.error, self.rng, self.scatter = error, rng, scatter
        self.values = np.empty((0, 1))

    def add_runs(self, count):
        self.values = np.vstack((self.values, self.rng.normal(1, self.scatter, (count, 1))))
        self.runs += count

    def compare(self, quantity):
        estimate, stderr = mean_and_stderr(self.values)
        return Comparison(np.array([1 + self.error(self.size)]), estimate, stderr, estimate)

    def larger(self):
        model = MODELS.get(4 * self.size)
        return model and Known(model, self.error, self.rng, self.scatter)


MODELS = {10 * 4**k: Learning(games.hawk_dove(), 0.1, 0.1, 10 * 4**k) for k in range(10)}


def row(error, seed=0, budget=20, tolerance=None, **options):
    experiment = Known(MODELS[10], error, np.random.default_rng(seed), **options)
    return rows_of(Study(experiment, [verify.Variance(0)], tolerance, budget))[0]


@pytest.mark.parametrize(
    ("error", "verdict"),
    [
        (lambda N: 0, "agree"),
        (lambda N: 0.05, "disagree"),
        (lambda N: -0.05, "disagree"),
        (lambda N: 1 / N, "asymptotic"),
        (lambda N: 300 / N, "asymptotic"),
        (lambda N: 1 / N + 0.05, "disagree"),
        (lambda N: N / 100, "disagree"),
    ],
)
def test_verdicts_are_reliable(error, verdict):
    assert [row(error, seed).verdict for seed in range(10)] == [verdict] * 10


def test_an_error_beyond_the_tolerance_is_seldom_passed_despite_repeated_looks():
    assert sum(row(lambda N: 0.031, seed).verdict == "agree" for seed in range(40)) <= 1


def test_intervals_hold_the_truth_after_optional_stopping():
    intervals = np.array([row(lambda N: 0.02, seed).interval for seed in range(60)])
    assert np.mean((intervals[:, 0] < 1) & (intervals[:, 1] > 1)) >= 0.95


def test_a_wide_error_bar_is_not_agreement():
    found = row(lambda N: 0, scatter=50.0, budget=1)
    assert found.verdict == "inconclusive"
    assert "budget" in found.note
    assert found.valid_from is None


def test_the_tolerance_is_the_users():
    assert row(lambda N: 0.07, tolerance=0.1).verdict == "agree"
    assert row(lambda N: 0.02, tolerance=0.01, budget=500).verdict == "disagree"


def test_the_size_from_which_the_theory_is_good():
    assert row(lambda N: 20 / N).valid_from == pytest.approx(400, rel=0.4)


def test_more_comparisons_and_fewer_runs_widen_the_intervals():
    assert 3 < critical_value(10**6, 1) < critical_value(10**6, 30) < critical_value(16, 30)

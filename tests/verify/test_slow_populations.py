"""Verdicts where runs at a large N cost too much."""

import numpy as np
import pytest

from gamenoise import Evolution, Game, games, numeric, verify
from gamenoise.verify.experiments.stationary.base import Setting
from gamenoise.verify.experiments.stationary.birth_death import BirthDeath
from gamenoise.verify.theory.linear_noise import LinearNoise

MEAN, VARIANCE, SPECTRUM = verify.Mean(0), verify.Variance(0), verify.Spectrum(0)
WEAK = Evolution(games.hawk_dove(1, 3), "fermi", 1000, 0.01, 0.001)
CYCLIC = Evolution(Game.symmetric([[0, 2, -1], [-1, 0, 2], [3, -2, 0]]), "moran", 200, 0.2, 0.01)


def chain(model, at=None):
    point = numeric.at(model, at) if at else numeric.fixed_points(model)[0]
    theory = LinearNoise(point, derived=False)
    found = BirthDeath(model, Setting(theory, [VARIANCE], theory))
    found.add_runs(1)
    return found


def test_the_chain_has_the_moments_of_the_stationary_distribution():
    exact = numeric.stationary_distribution(WEAK)
    assert chain(WEAK).value(MEAN) == pytest.approx(exact.mean[0][0], rel=1e-8)
    assert chain(WEAK).value(VARIANCE) == pytest.approx(exact.covariance[0, 0], rel=1e-8)


def test_the_chain_has_the_spectrum_of_the_generator():
    rates = {("B", "A"): "B*(1/20 + A*B)", ("A", "B"): "A*(1/10 + A^2)"}
    model, x = Evolution.from_rates(["A", "B"], rates, N=60), np.arange(61) / 60
    up, down = 60 * (1 - x) * (1 / 20 + x * (1 - x)), 60 * x * (1 / 10 + x**2)
    generator = np.diag(up[:-1], 1) + np.diag(down[1:], -1) - np.diag(up + down)
    weights = numeric.stationary_distribution(model).probabilities
    z, omega = x - weights @ x, np.array([0.05, 0.5, 5])
    resolved = [np.linalg.solve(1j * w * np.eye(61) - generator, z).real for w in omega]
    expected = 2 * 60 * np.dot(resolved, weights * z)
    np.testing.assert_allclose(chain(model).value(SPECTRUM)(omega), expected, rtol=1e-6)


def test_the_chain_keeps_to_one_basin_and_knows_when_runs_leave_it():
    model = Evolution(Game.symmetric([[1, 0], [0, 1]]), "fermi", 400, 1, 0.07)
    low = min(numeric.fixed_points(model), key=lambda point: point.flat[0]).flat.tolist()
    assert chain(model, low).value(MEAN) == pytest.approx(low[0], abs=0.03)
    assert "left the basin" in chain(model.subs(N=40), low).obstacle
    assert not chain(model.subs(N=4000), low).obstacle


@pytest.mark.parametrize(("N", "verdict"), [(100, "asymptotic"), (50_000, "agree")])
def test_weak_selection_is_checked_on_the_exact_chain(N, verdict):
    report = verify.check(WEAK.subs(N=N), seed=0, budget=2)
    assert report.verdict == verdict
    assert {row.method for row in report.rows} == {"exact chain"}


@pytest.mark.parametrize(("factor", "verdict"), [(1, "asymptotic"), (1.05, "disagree")])
def test_the_linearised_limit_ends_a_ladder_that_is_too_dear_to_climb(factor, verdict):
    right = numeric.fixed_points(CYCLIC)[0].covariance[0, 0]
    (row,) = verify.claim(CYCLIC, VARIANCE, factor * right, seed=0, budget=0.3).rows
    assert row.verdict == verdict
    assert row.limit_deviation == pytest.approx(factor - 1, abs=1e-9)
    assert "not simulated" in row.note


def test_a_size_too_dear_to_decide_is_placed_between_a_smaller_one_and_the_limit():
    model = CYCLIC.subs(N=600, mutation=0.05)
    (row,) = verify.check(model, seed=0, quantities=[VARIANCE], budget=0.5).rows
    assert (row.verdict, row.size) == ("agree", 600)
    assert row.limit_deviation == pytest.approx(0, abs=1e-9)


def test_a_mistake_that_both_linear_theories_share_is_not_excused(monkeypatch):
    model = CYCLIC.subs(N=90, mutation=0.3)
    wrong = 2 * numeric.fixed_points(model)[0].covariance
    monkeypatch.setattr(LinearNoise, "covariance", wrong)
    assert verify.claim(model, VARIANCE, wrong[0, 0], seed=0, budget=0.02).verdict == "inconclusive"


def test_a_wrong_formula_that_fits_at_one_larger_size_is_not_asymptotic():
    model = Evolution(games.hawk_dove(), "fermi", 15, 2, 0.02)
    fits = numeric.stationary_distribution(model.subs(N=60)).covariance[0, 0]
    assert fits > 1.04 * numeric.fixed_points(model)[0].covariance[0, 0]
    assert verify.claim(model, VARIANCE, fits, seed=0, budget=3).verdict == "disagree"

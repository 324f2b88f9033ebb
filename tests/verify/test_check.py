import json
import pickle
from types import SimpleNamespace

import networkx
import numpy as np
import pytest

import gamenoise
from gamenoise import (
    Evolution,
    ExperienceWeighted,
    Game,
    GameNoiseError,
    Learning,
    Slab,
    WrightFisher,
    games,
    symbolic,
    verify,
)
from gamenoise.verify.reporting.repeat_command import model_source

HAWK_DOVE = games.hawk_dove()
QUICK = Learning(HAWK_DOVE, 0.3, 0.3, 100)
RATES = {("D", "H"): "H*D*(k - H)/2 + D/10", ("H", "D"): "H*D*(1/2 + H)/2 + H/10"}
EXTRA = SimpleNamespace(value=0.01)
LOOSE = {"seed": 0, "tolerance": 0.06}
MODELS = {
    "per-player parameters": Learning(HAWK_DOVE, [0.2, 0.3], [0.3, 0.2], [100, 30]),
    "experience": ExperienceWeighted(games.prisoners_dilemma(), 0.3, 0.1, 100, delta=0.4),
    "group": Learning(Game.group([[1, 0, 2], [0, 2, 1]]), 0.3, 0.2, 100),
    "best shot": Learning(games.best_shot(networkx.path_graph(3)), r=3, beta=0.1, N=100),
    "matrix on a graph": Learning(Game.on_graph(HAWK_DOVE, networkx.star_graph(2)), 0.3, 0.2, 64),
    "one population": Evolution(HAWK_DOVE, "fermi", 200, 1, 0.1, self_interaction=False),
    "two populations": Evolution(HAWK_DOVE, "local", 600, 1, 0.2, populations=2),
    "given rates": Evolution.from_rates(["H", "D"], RATES, N=200).subs(k=1.5),
    "Wright-Fisher": WrightFisher(HAWK_DOVE, 300, 0.3, 0.1),
}


def kinds(report):
    return {type(row.quantity).__name__ for row in report.rows}


def rebuilt(source):
    return eval(source, {"networkx": networkx} | {n: getattr(gamenoise, n) for n in dir(gamenoise)})


@pytest.fixture(scope="module")
def main_job():
    return verify.check(Learning(games.rock_paper_scissors(2, 1), 0.05, 0.1, 100), seed=0)


def test_the_main_job_agrees(main_job):
    verify.assert_agrees(main_job)
    assert kinds(main_job) == {"Mean", "Variance", "Covariance", "Spectrum"}
    row = next(row for row in main_job.rows if row.quantity == verify.Variance(0))
    assert row.prediction == pytest.approx(0.02200, abs=1e-5)
    assert 0.97 * row.prediction < row.interval[0] < row.interval[1] < 1.03 * row.prediction
    assert row.valid_from == 100


def test_a_report_holds_its_curves(main_job):
    (sample,) = main_job.samples
    assert sample.states.shape == (len(sample.times), 6)
    assert 100 * sample.scatter[:, 0].var() == pytest.approx(sample.covariance[0, 0], rel=0.15)
    curve = sample.spectra[0]
    assert np.mean(((curve.estimate - curve.prediction) / curve.stderr) ** 2) < 1.6


def test_a_report_can_be_kept(main_job):
    record = json.loads(json.dumps(main_job.to_dict(), allow_nan=False))
    assert (record["verdict"], record["seed"]) == ("agree", 0)
    assert {"gamenoise", "numpy"} <= record["versions"].keys()
    assert pickle.loads(pickle.dumps(main_job)) == main_job


def test_the_command_repeats_an_unseeded_check_on_any_number_of_workers():
    report = verify.check(QUICK, at=[0.5, 0.5], quantities=[verify.Variance(1)], workers=1)
    assert rebuilt(report.command).rows == report.rows


@pytest.mark.parametrize("name", MODELS)
def test_every_process_and_form_agrees(name):
    model = MODELS[name]
    report = verify.check(model, **LOOSE)
    verify.assert_agrees(report)
    assert kinds(report) >= {"Mean", "Variance", "Spectrum"}
    assert model_source(rebuilt(model_source(model))) == model_source(model)
    assert rebuilt(model_source(model)).values == model.values


@pytest.mark.parametrize(("N", "verdict"), [(1, "asymptotic"), (1000, "agree")])
def test_small_batches_are_an_approximation_and_no_mistake(N, verdict):
    report = verify.check(Learning(games.rock_paper_scissors(), 0.01, 0.1, N), seed=0)
    assert report.verdict == verdict
    row = next(row for row in report.rows if row.quantity == verify.Variance(0))
    if N == 1:
        # The variance is 50% off here, 7% at N = 10 and 1% at N = 100.
        assert row.deviation == pytest.approx(0.5, abs=0.06)
        assert 10 <= row.valid_from <= 30


def test_each_stable_point_is_checked_and_so_is_the_escape_between_them():
    report = verify.check(Learning(HAWK_DOVE, 0.1, 0.6, 300), **LOOSE)
    verify.assert_agrees(report, asymptotic=True)
    assert len(report.samples) == 2
    assert "EscapeTime" in kinds(report)


def test_runs_that_leave_the_basin_are_noticed():
    model = Learning(HAWK_DOVE, 0.2, 0.9, 8)
    report = verify.check(model, 0, quantities=[verify.Variance(0)])
    assert report.verdict == "asymptotic"
    assert "left the basin" in report.rows[0].note


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        (Learning(games.rock_paper_scissors(), 0, 0.1, 100), {"EscapeTime"}),
        (Learning(HAWK_DOVE, 0.025, 0.1, 100), {"EscapeTime"}),
        (Learning(games.prisoners_dilemma(), 0, 0.1, 100), {"Displacement"}),
        (Learning(games.prisoners_dilemma(), 0.1, 4, 100), {"Displacement"}),
        (Learning(Game.symmetric([[2, -1], [3, 0]]), 0.1, 0.1, 10), {"Mean"}),
        (Evolution(games.prisoners_dilemma(), "fermi", 1000, 1), {"FixationProbability"}),
    ],
    ids=["unstable", "marginal", "no inner point", "nearly pure", "no noise", "no mutation"],
)
def test_models_without_stationary_noise(model, expected):
    report = verify.check(model, seed=0)
    verify.assert_agrees(report, asymptotic=True)
    assert kinds(report) == expected


def test_coexistence_without_mutation_has_fluctuations_and_fixation():
    report = verify.check(Evolution(HAWK_DOVE, "local", 200, 1), **LOOSE)
    verify.assert_agrees(report, asymptotic=True)
    assert kinds(report) == {"Mean", "Variance", "Spectrum", "FixationProbability"}


def test_a_derived_threshold_is_held_against_continuation():
    model = Learning(games.rock_paper_scissors(2, 1), 0.05, 0.1, 100)
    (row,) = verify.check(model, quantities=[verify.Threshold("alpha")]).rows
    assert (row.verdict, row.method) == ("agree", "continuation")
    assert row.estimate == pytest.approx(1 + 0.1 / 6 - np.sqrt(1 - 0.09 / 12))


@pytest.mark.parametrize("change", [lambda found: found[1:], lambda found: [*found, EXTRA]])
def test_a_missing_or_extra_threshold_is_noticed(change, monkeypatch):
    point = type(symbolic.derive(QUICK).at([0.5, 0.5]))
    critical = point.critical
    monkeypatch.setattr(point, "critical", lambda *arguments: change(critical(*arguments)))
    report = verify.check(QUICK, quantities=[verify.Threshold("beta")])
    assert report.verdict == "disagree"


def test_nothing_to_check_is_not_agreement():
    report = verify.check(Learning(Game.symmetric([[0, 0], [0, 0]]), 0, 0.1, 10), seed=0)
    assert (report.verdict, report.rows) == ("inconclusive", ())
    with pytest.raises(AssertionError, match="nothing was checked"):
        verify.assert_agrees(report)


def test_a_small_budget_is_inconclusive():
    assert verify.check(QUICK, seed=0, budget=1e-6).verdict == "inconclusive"


def test_a_large_graph_is_summed_over_and_says_whose_theory_it_checks():
    model = Learning(games.best_shot(networkx.cycle_graph(100)), r=5, beta=0.1, N=100)
    report = verify.check(model, seed=0, budget=0.2)
    verify.assert_agrees(report)
    assert verify.Variance(None) in [row.quantity for row in report.rows]
    assert "numeric" in report.notes[-1]


def test_a_huge_population_is_checked_at_a_smaller_size():
    report = verify.check(MODELS["one population"].subs(N=10**7), budget=0.3, **LOOSE)
    verify.assert_agrees(report)
    assert report.rows[0].size < 10**4
    assert "budget" in report.notes[0]


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        (HAWK_DOVE, {}, "needs a process"),
        (Learning(HAWK_DOVE, 0.1, 0.1), {}, "none for N"),
        (Learning(games.best_shot(networkx.path_graph(3000)), 0.5, 0.1, 10), {}, "2,500"),
        (QUICK, {"seed": -1}, "seed"),
        (QUICK, {"tolerance": 5}, "tolerance"),
        (QUICK, {"budget": float("nan")}, "budget"),
        (QUICK, {"quantities": ["variance"]}, "A quantity is"),
        (QUICK, {"quantities": [verify.Variance(2)]}, "from 0 to 1"),
        (QUICK, {"at": [0.9, 0.1]}, "not a fixed point"),
        (QUICK.subs(alpha=0.01), {"at": [0.5, 0.5], "quantities": [verify.Mean(0)]}, "stable"),
    ],
)
def test_bad_input_is_refused(model, options, message):
    with pytest.raises(GameNoiseError, match=message):
        verify.check(model, **options)


def test_an_escape_too_rare_to_play_is_measured_by_splitting():
    model = Learning(games.hawk_dove(), alpha=0.1, beta=0.1, N=100)
    rare = verify.EscapeTime(Slab(0.015, [[1, 0], [-1, 0]]))
    (row,) = verify.check(model, seed=1, quantities=[rare], tolerance=0.25).rows
    assert (row.method, row.verdict) == ("splitting", "agree")


@pytest.mark.parametrize(("budget", "note"), [(1, "needs a budget of"), (1.5, "a larger budget")])
def test_an_escape_beyond_the_budget_is_given_up(budget, note):
    """Splitting is either not begun, or broken off."""
    model = Learning(games.hawk_dove(), alpha=0.1, beta=0.1, N=100)
    rare = verify.EscapeTime(Slab(0.018, [[1, 0], [-1, 0]]))
    (row,) = verify.check(model, seed=1, quantities=[rare], budget=budget).rows
    assert row.verdict == "inconclusive"
    assert note in row.note

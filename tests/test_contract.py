"""What every process must do. A new process needs one line in MODELS."""

import pickle

import networkx
import numpy as np
import pytest

from gamenoise import (
    Ball,
    Evolution,
    ExperienceWeighted,
    Game,
    Learning,
    WrightFisher,
    games,
    numeric,
    reports,
    symbolic,
    verify,
)
from gamenoise.states import totals

COEXISTENCE = Game.symmetric([[1, 4], [2, 2]])
CYCLIC = games.rock_paper_scissors(win=2, loss=1)
UNEQUAL = Game.bimatrix([[1, -2, 0.5], [0, 1.5, -1]], [[-1, 1, 0.3], [2, -0.5, 0]])
VOLUNTEERS = Game.group([[2, 2, 2], [0, 3, 3]])
LEARNERS = {"alpha": 0.3, "beta": 0.15, "N": 400}

MODELS = {
    "learning": Learning(UNEQUAL, **LEARNERS),
    "learning at own rates": Learning(COEXISTENCE, alpha=[0.3, 0.5], beta=[0.2, 0.1], N=[400, 900]),
    "learning in a group": Learning(VOLUNTEERS, **LEARNERS),
    "learning on a graph": Learning(games.best_shot(networkx.path_graph(3), 2, 1), **LEARNERS),
    "experience weighted": ExperienceWeighted(COEXISTENCE, delta=0.5, **LEARNERS),
    "local update": Evolution(CYCLIC, "local", N=2000, selection=0.3, mutation=0.05),
    "fermi in two populations": Evolution(UNEQUAL, "fermi", 1000, 0.5, 0.1, populations=2),
    "moran in a group": Evolution(VOLUNTEERS, "moran", 1000, 0.5, 0.05, self_interaction=False),
    "own rates": Evolution.from_rates(["A", "B"], {("A", "B"): "A^2", ("B", "A"): "B/2"}, N=1000),
    "wright-fisher": WrightFisher(COEXISTENCE, N=1000, selection=0.5, mutation=0.05),
}


@pytest.fixture(scope="module", params=MODELS)
def model(request):
    return MODELS[request.param]


@pytest.fixture(scope="module")
def point(model):
    (stable,) = (p for p in numeric.fixed_points(model) if p.stability == "stable")
    return stable


def floats(matrix):
    return np.array(matrix.evalf(), float)


def test_a_model_survives_pickling_and_freeing(model):
    assert pickle.loads(pickle.dumps(model)) == model
    for name, value in model.values.items():
        assert name in model.free(name).symbols
        assert model.free(name).subs({name: value}) == model


def test_the_two_routes_give_one_theory(model, point):
    derived = symbolic.derive(model).at(point.state)
    assert derived.stability == "stable"
    for name in ("jacobian", "noise", "covariance"):
        assert floats(getattr(derived, name)) == pytest.approx(getattr(point, name), abs=1e-9)
    assert floats(derived.mean_shift).ravel() == pytest.approx(point.mean_shift, abs=1e-6)


def test_orbits_settle_on_the_stable_point(model, point):
    uniform = [[1 / n] * n for n in model.shape]
    assert numeric.trajectory(model, uniform, 400).states[-1] == pytest.approx(point.flat, abs=1e-6)


def test_runs_stay_on_the_simplex_whatever_the_workers(model, point):
    one, two = (numeric.simulate(model, point.state, 5, 300, seed=3, workers=n) for n in (1, 2))
    assert np.array_equal(one.states, two.states)
    assert one.states.min() >= 0
    assert totals(one.states, model.shape) == pytest.approx(1)


def test_the_report_has_formulas_figures_and_agreement(model, tmp_path):
    study = reports.Study.of(model, seed=0)
    assert study.verdict == "agree"
    reports.write_report(reports.Derivation.behind(model), study, tmp_path)
    source = (tmp_path / "report.tex").read_text()
    assert "Jacobian" in source
    assert "includegraphics" in source


def test_a_wrong_variance_is_caught(model, point):
    wrong = 1.2 * point.covariance[0, 0]
    assert verify.claim(model, verify.Variance(0), wrong, seed=0).verdict == "disagree"


def test_escape_is_predicted(model, point):
    spread = np.sqrt(np.trace(point.covariance) / float(model.size))
    region = Ball(round(2.5 * spread, 5))
    measured = numeric.passage_time(model, region, point.state, runs=4000, seed=0)
    predicted = verify.predict(model, verify.EscapeTime(region), point.state)
    assert not measured.censored
    assert abs(predicted.value - measured.mean) < 0.1 * measured.mean + 3 * measured.stderr

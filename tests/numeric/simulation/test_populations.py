"""The simulators of populations against the exact solvers."""

import os
import subprocess
import sys

import numpy as np
import pytest
from scipy import linalg, stats

from gamenoise import (
    Ball,
    Evolution,
    Extinction,
    Fixation,
    Game,
    Learning,
    Slab,
    WrightFisher,
    games,
    numeric,
)
from gamenoise.errors import InputError
from gamenoise.numeric.chains.chain import chain_from
from gamenoise.numeric.chains.lattice import lattice
from gamenoise.numeric.formulas import formulas

HAWK_DOVE = Evolution(games.hawk_dove(), N=30, selection=1)
CYCLE = games.rock_paper_scissors(win=2, loss=1)
UNEVEN = Game.bimatrix([[3, 0, 1], [1, 2, 0]], [[0, 2, 1], [2, 0, 3]])
TRANSPOSED = Game.bimatrix([[0, 2], [2, 0], [1, 3]], [[3, 1], [0, 2], [1, 0]])
SEVEN = Game.symmetric(np.arange(49).reshape(7, 7) ** 2 % 11)
LARGE_GROUP = Game.group(np.arange(36).reshape(2, 18) ** 3 % 7)
FUNCTIONS = {
    ("A", "B"): "A*(1 + sin(5*B)*cos(A)/2 + tanh(C - A)/3) + sqrt(A*B)",
    ("B", "C"): "B**1.5*exp(k*A) + B*log(2 + C)*abs(A - 0.4) + (1 - A - C)*atan(A)",
    ("C", "A"): "min(C, 0.3, 2*B + 0.1) + C*max(A, B)/cosh(B)**3 + sinh(C)*2**A",
    ("B", "A"): "B/N",
}
POWERS = {("A", "B"): "A*B**z*(1 + 7*(A - 0.6)**odd)**2", ("B", "A"): "B*(1 + 9*(A - 0.6)**even)"}
MODELS = {
    "local": HAWK_DOVE,
    "fermi": Evolution(CYCLE, "fermi", N=9, selection=2, mutation=0.05, self_interaction=False),
    "strong": Evolution(games.hawk_dove(), "fermi", N=8, selection=1e4, mutation=0.05),
    "moran": Evolution(UNEVEN, "moran", N=6, selection=0.7, mutation=0.02, populations=2),
    "group": Evolution(Game.group([[0, 3, 1, 2], [2, 0, 2, 1]]), "moran", N=12, selection=0.5),
    "functions": Evolution.from_rates(["A", "B", "C"], FUNCTIONS, N=9).subs(k=-1),
    "functions below a float": Evolution.from_rates(["A", "B", "C"], FUNCTIONS, N=9).subs(k=-2000),
    "powers": Evolution.from_rates(["A", "B"], POWERS, N=4).subs(z=0, odd=3, even=2),
    "many": Evolution(SEVEN, "fermi", N=4, selection=0.5, mutation=0.1),
    "large group": Evolution(LARGE_GROUP, "fermi", N=20, selection=1, self_interaction=False),
    "generations of a large group": WrightFisher(LARGE_GROUP, 20, 0.5, self_interaction=False),
    "generations": WrightFisher(CYCLE, N=9, selection=0.4, mutation=0.02),
    "large generations": WrightFisher(games.hawk_dove(), N=200, selection=0.1),
    "two generations": WrightFisher(UNEVEN, N=6, selection=0.7, populations=2),
    "the longer first": WrightFisher(TRANSPOSED, N=5, selection=0.7, mutation=0.1, populations=2),
    "five": WrightFisher(Game.symmetric(np.arange(25).reshape(5, 5) ** 2 % 7), N=5, selection=0.8),
}


def centre(model):
    return [np.full(n, 1 / n) for n in model.shape]


def assert_follows(states, distribution_states, probabilities):
    """A chi-squared test in which the rare states are pooled."""
    rows = {tuple(state): row for row, state in enumerate(distribution_states)}
    seen = np.bincount([rows[tuple(state)] for state in states], minlength=len(rows))
    expected = probabilities * len(states)
    pooled = np.where(expected < 10, expected.argmax(), np.arange(len(rows)))
    seen, expected = (np.bincount(pooled, n)[np.unique(pooled)] for n in (seen, expected))
    assert stats.chisquare(seen, expected).pvalue > 1e-4


@pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
def test_the_state_at_a_time_follows_the_master_equation(model):
    states = numeric.simulate(model, centre(model), 3, runs=40_000, seed=1).states
    chain = chain_from(model, lattice(model.shape, int(model.N), []))
    rates = np.zeros((len(chain.counts),) * 2)
    rates[chain.sources, chain.targets] = chain.rates.floats()
    rates -= np.diag(rates.sum(1))
    step = np.eye(len(rates)) + rates if model.time == "discrete" else linalg.expm(rates)
    start = chain.number(np.rint(states[0, 0] * int(model.N)))
    later = np.linalg.matrix_power(step, 3)[start]
    assert_follows(states[:, -1], chain.counts / int(model.N), later)


@pytest.mark.parametrize(
    ("name", "region"),
    [
        ("local", Ball(0.3)),
        ("group", Fixation()),
        ("fermi", Extinction()),
        ("moran", Slab(0.3, [[1, 0], [0, 2, -1]])),
        ("functions", Ball(0.4, strategies=["A", "C"])),
        ("generations", Fixation(0.2)),
        ("large generations", Ball(0.3)),
        ("two generations", Ball(0.6, strategies=[1])),
    ],
)
def test_passage_times_and_exits(name, region):
    model = MODELS[name]
    played = numeric.passage_time(model, region, centre(model), runs=10_000, seed=2)
    exact = numeric.passage_time(model, region, centre(model), method="exact")
    assert abs(played.mean - exact.mean) < 4 * played.stderr
    assert_follows(played.ends, exact.exits.states, exact.exits.probabilities)


def test_absorption_within_a_radius_is_a_stop():
    rates = {("A", "B"): "A*(1 - A)", ("B", "A"): "3*B*(1 - B**2)"}
    model = Evolution.from_rates(["A", "B"], rates, N=49)
    start, region = [0.9, 0.1], Ball(0.2)
    played = numeric.passage_time(model, region, start, runs=4000, seed=3)
    assert (
        abs(played.mean - numeric.passage_time(model, region, start, "exact").mean)
        < 4 * played.stderr
    )


@pytest.mark.parametrize("name", ["local", "fermi", "generations", "the longer first"])
def test_a_run_does_not_depend_on_the_others(name):
    model = MODELS[name].subs(N=600)
    many = numeric.simulate(model, centre(model), 20, runs=150, seed=4, workers=1).states
    times = numeric.passage_time(model, Ball(0.1), centre(model), runs=150, seed=4, workers=1).times
    for runs, workers in (1, 1), (5, 1), (150, 2):
        settings = {"runs": runs, "seed": 4, "workers": workers}
        assert np.array_equal(
            numeric.simulate(model, centre(model), 20, **settings).states, many[:runs]
        )
        assert np.array_equal(
            numeric.passage_time(model, Ball(0.1), centre(model), **settings).times, times[:runs]
        )


def test_one_long_run_has_the_stationary_distribution():
    model = MODELS["fermi"]
    states = numeric.simulate(model, centre(model), 500_000, every=50, seed=5).states[0, 1:]
    exact = numeric.stationary_distribution(model)
    assert_follows(states, exact.states, exact.probabilities)


def test_a_rate_that_turns_negative_between_the_probes_is_refused():
    rates = {("A", "B"): "A*((A - 0.5)**2*1e8 - 1)", ("B", "A"): "B"}
    model = Evolution.from_rates(["A", "B"], rates, N=4000)
    for method in "simulate", "exact":
        with pytest.raises(InputError, match="at least 0"):
            numeric.passage_time(model, Ball(0.1), [0.5, 0.5], method)


# SymPy puts the longer argument last.
LONGER = "2 + sin(3*A)*cos(5*A) + sqrt(1 + A)*exp(-A) + log(2 + A)"


@pytest.mark.parametrize("form", ["exp(-{})", f"min({{}}, {LONGER})", f"max({{}}, {LONGER})"])
def test_a_rate_that_is_undefined_between_the_probes_is_refused(form):
    rates = {("A", "B"): "A*" + form.format("sqrt((A - 0.5)**2*1e8 - 1)"), ("B", "A"): "B"}
    model = Evolution.from_rates(["A", "B"], rates, N=4000)
    with pytest.raises(InputError, match="finite"):
        numeric.simulate(model, [0.5, 0.5], 1, seed=0)


@pytest.mark.parametrize("seed", range(5))
def test_a_run_does_not_slip_through_an_infinite_rate(seed):
    rates = {("A", "B"): "A/(A - 1/2)**2/100", ("B", "A"): "B"}
    model = Evolution.from_rates(["A", "B"], rates, N=8)
    with pytest.raises(InputError, match="finite"):
        numeric.simulate(model, [0.25, 0.75], 50, every=50, seed=seed)


def test_an_overflow_does_not_pass_for_a_number_under_a_power():
    rates = {("A", "B"): "A/(1 + exp(b*A*B))**(1/b)", ("B", "A"): "B"}
    model = Evolution.from_rates(["A", "B"], rates, N=10).subs(b=8000)
    with pytest.raises(InputError, match="past 1e308"):
        numeric.simulate(model, [0.5, 0.5], 1, seed=0)


def test_a_small_power_of_infinity_is_infinite():
    rates = {("B", "A"): "B/(1 + 1/abs(A - 1/4))**k"}
    model = Evolution.from_rates(["A", "B"], rates, N=4).subs(k=0.001)
    assert (numeric.simulate(model, [0.25, 0.75], 20, seed=0).states[0, :, 0] == 0.25).all()


def test_one_structure_serves_every_value():
    other = Evolution(Game.symmetric([[1, 0.2], [0.4, 0.9]]), N=77, selection=0.3, mutation=0.1)
    assert formulas(other) is formulas(HAWK_DOVE)


def test_a_second_process_finds_the_code_on_disk():
    numeric.simulate(HAWK_DOVE, [0.5, 0.5], 1)
    numeric.simulate(Learning(games.hawk_dove(), 0, 1, 1), [0.5, 0.5], 1)
    script = (
        "from gamenoise import *; from gamenoise import numeric;"
        "numeric.simulate(Learning(games.hawk_dove(), 0.1, 1, 50), [0.5, 0.5], 1);"
        "numeric.simulate(Evolution(games.hawk_dove(), N=10, selection=0.5), [0.5, 0.5], 1)"
    )
    settings = {
        "env": os.environ | {"NUMBA_DEBUG_CACHE": "1"},
        "capture_output": True,
        "text": True,
    }
    log = subprocess.run([sys.executable, "-c", script], check=True, **settings).stdout
    assert log.count("data loaded") == 3
    assert "data saved" not in log

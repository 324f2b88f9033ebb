"""Answers far outside a float's range, and the questions that have none."""

import pickle
import tracemalloc

import mpmath
import numpy as np
import pytest

from gamenoise import (
    Ball,
    Evolution,
    Extinction,
    Fixation,
    Game,
    Learning,
    WrightFisher,
    games,
    numeric,
)
from gamenoise.errors import InputError, LimitError, UndefinedError

DILEMMA = Game.symmetric([[3, 0], [5, 1]], strategies=["C", "D"])
HAWK_DOVE = Evolution(games.hawk_dove(), N=20, selection=1)
CYCLE = Evolution(games.rock_paper_scissors(), "fermi", N=12, selection=1)
HALF = [0.5, 0.5]


def fermi(game, N, selection, mutation=0):
    return Evolution(game, "fermi", N, selection, mutation, self_interaction=False)


def exact(model, region, start):
    return numeric.passage_time(model, region, start, method="exact")


def close(value, expected, tolerance=1e-9):
    return abs(value / mpmath.mpf(expected) - 1) < tolerance


def test_small_fixation_probabilities_are_not_cut_to_zero():
    small = numeric.fixation_probability(fermi(DILEMMA, 10, 1), "C", "D")
    tiny = numeric.fixation_probability(fermi(DILEMMA, 100, 10), "C", "D")
    assert type(small) is float
    assert close(small, "3.733181487e-8")
    assert close(tiny, "7.453967698e-661")


def test_rates_that_are_themselves_below_a_float():
    N, w = 30, 1000
    gaps = [mpmath.mpf(5 * n + N - n - 1 - 3 * (n - 1)) / (N - 1) for n in range(1, N)]
    expected = 1 / (1 + sum(mpmath.exp(w * sum(gaps[:k])) for k in range(1, N)))
    model = fermi(DILEMMA, N, w)
    assert close(numeric.fixation_probability(model, 0, 1), expected)
    exits = exact(model, Fixation(), [1 / N, 1 - 1 / N]).exits
    assert close(exits.probability([1, 0]), expected)


def test_every_entry_of_a_distribution_that_spans_30000_orders():
    # Individuals switch on their own and in detailed balance, so the counts are multinomial.
    rates = {
        (j, i): f"{j}*exp(w*({heights[1] - heights[0]}))"
        for j, i, *heights in [("A", "B", 0, 1), ("B", "C", 1, 3), ("A", "C", 0, 3)]
    } | {("B", "A"): "B", ("C", "B"): "C", ("C", "A"): "C"}
    model = Evolution.from_rates(["A", "B", "C"], rates, N=25).subs(w=-900)
    result = numeric.stationary_distribution(model)
    factorials = np.array([float(mpmath.loggamma(n + 1)) for n in range(26)])
    multinomial = (
        factorials[25] - factorials[result.counts].sum(1) - 900 * result.counts @ [0, 1, 3]
    )
    assert result.log_probabilities == pytest.approx(multinomial, abs=1e-9)


def test_a_nearly_reducible_chain():
    stag_hunt = Game.symmetric([[4, 0], [3, 2]])
    limit = numeric.rare_mutation_limit(fermi(stag_hunt, 100, 1).free("mutation"))
    full = numeric.stationary_distribution(fermi(stag_hunt, 100, 1, mutation=1e-60))
    assert close(limit.probabilities[0], "2.6102791e-23", 1e-7)
    assert close(full.probability([1, 0]), "2.6102791e-23", 1e-7)


def test_a_rate_that_vanishes_exactly_is_not_left_at_a_rounding_error():
    model = Evolution(Game.symmetric([[0.7, -0.3], [1, 0]]), N=30, selection="10/3")
    assert numeric.fixation_probability(model, 0, 1) == 0
    assert numeric.fixation_probability(model, 1, 0) == 1
    assert exact(model, Fixation(), HALF).exits.states.tolist() == [[0, 1]]


def test_a_small_difference_of_large_payoffs_is_not_taken_for_zero():
    plain, raised = (
        numeric.fixation_probability(Evolution(Game.symmetric(A), N=16, selection=0.2), 0, 1)
        for A in (DILEMMA.table.floats[0], DILEMMA.table.floats[0] + 2.0**44)
    )
    assert close(raised, plain)


def test_strategies_that_coexist_for_ever_have_no_rare_mutation_limit():
    rates = {(j, i): f"{i}*{j}" for i, j in ("AB", "BA", "BC", "CB")}
    with pytest.raises(UndefinedError, match="neither can replace"):
        numeric.rare_mutation_limit(Evolution.from_rates(["A", "B", "C"], rates, N=10))


def test_neutral_drift():
    N, flat = 40, Game.symmetric(np.zeros((2, 2)))
    model = Evolution(flat, "moran", N=N, selection=0)
    assert exact(model, Fixation(), [1 / N, 1 - 1 / N]).conditional_mean([1, 0]) == pytest.approx(
        N - 1
    )
    assert numeric.fixation_probability(WrightFisher(flat, N, 0), 0, 1) == pytest.approx(1 / N)
    both = Evolution(flat, N=N, selection=0, populations=2)
    assert numeric.fixation_probability(both, 0, 1) == pytest.approx(1 / N**2)
    assert numeric.fixation_probability(both, np.array([0, 1]), (1, 1)) == pytest.approx(1 / N)


def test_mean_and_covariance_of_independent_individuals():
    model = Evolution.from_rates(["A", "B"], {("A", "B"): "A", ("B", "A"): "3*B"}, N=50)
    result = pickle.loads(pickle.dumps(numeric.stationary_distribution(model)))
    assert result.mean == pytest.approx(np.array([[0.75, 0.25]]))
    assert result.covariance == pytest.approx(np.array([[3 / 16]]))


def test_two_of_very_many_strategies():
    A = np.random.default_rng(0).random((60, 60))
    model, pair = (
        Evolution(Game.symmetric(M), "fermi", 20, 1) for M in (A, A[np.ix_([9, 4], [9, 4])])
    )
    assert close(
        numeric.fixation_probability(model, 9, 4), numeric.fixation_probability(pair, 0, 1)
    )
    with pytest.raises(LimitError, match="fewer strategies"):
        numeric.stationary_distribution(model.subs(N=2, mutation=0.1))


def test_one_absorbing_state_takes_all_the_weight():
    model = Evolution.from_rates(["A", "B"], {("A", "B"): "A"}, N=3)
    assert numeric.stationary_distribution(model).probabilities.tolist() == [1, 0, 0, 0]


def test_a_start_outside_has_left_at_once():
    assert exact(HAWK_DOVE, Fixation(), [1, 0]).mean == 0


def test_only_the_states_inside_a_region_count():
    assert exact(CYCLE.subs(N=3 * 10**8), Ball(1e-7), ["1/3"] * 3).mean > 0


@pytest.mark.parametrize(
    "model",
    [
        CYCLE.subs(N=10**5),
        fermi(Game.symmetric(np.eye(4)), 200, 1),
        WrightFisher(CYCLE.game, 400, 0.1),
    ],
)
def test_too_large_a_chain_is_refused_before_it_is_built(model):
    tracemalloc.start()
    with pytest.raises(LimitError, match="splitting"):
        numeric.stationary_distribution(model.subs(mutation=0.1))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6


@pytest.mark.parametrize(
    ("question", "error", "words"),
    [
        (lambda: numeric.stationary_distribution(CYCLE), UndefinedError, "not unique"),
        (lambda: exact(CYCLE, Ball(0.1), [1, 0, 0]), UndefinedError, "left"),
        (
            lambda: exact(CYCLE, Extinction(strategies=[0]), [0.4, 0.3, 0.3]),
            UndefinedError,
            "infinite",
        ),
        (lambda: exact(HAWK_DOVE, Fixation(), HALF).conditional_mean(HALF), UndefinedError, "exit"),
        (
            lambda: numeric.fixation_probability(CYCLE.subs(mutation=0.1), 0, 1),
            UndefinedError,
            "mutation=0",
        ),
        (
            lambda: numeric.fixation_probability(WrightFisher(DILEMMA, 5, 0.1, 0.1), 0, 1),
            UndefinedError,
            "mutation=0",
        ),
        (lambda: numeric.fixation_probability(fermi(DILEMMA, 9, 1e300), 0, 1), LimitError, "Lower"),
        (lambda: numeric.stationary_distribution(CYCLE.subs(N=10**20)), LimitError, "counted"),
        (lambda: numeric.fixation_probability(CYCLE, 1, 1), InputError, "differ"),
        (lambda: numeric.fixation_probability(CYCLE.free("N"), 0, 1), InputError, "value"),
        (lambda: numeric.stationary_distribution(Learning(DILEMMA)), InputError, "population"),
    ],
)
def test_refusals(question, error, words):
    with pytest.raises(error, match=words):
        question()


def test_a_population_beyond_floats_is_refused():
    model = Evolution(Game.symmetric([[3, 0], [5, 1]]), "fermi", 10**400, 1)
    with pytest.raises(LimitError, match="counted up to"):
        numeric.fixation_probability(model, 0, 1)
    with pytest.raises(LimitError, match="counted up to"):
        numeric.stationary_distribution(model)

"""The sampler against exact distributions, in every regime and on both sides of each switch."""

import math

import mpmath
import numba
import numpy as np
import pytest
from scipy import stats

from gamenoise.numeric.compiled import binomial, packs
from gamenoise.numeric.compiled.elementary import exp, log_ratio
from gamenoise.numeric.compiled.packs import PACK, load, spread, store, where
from gamenoise.numeric.compiled.sampling import (
    MOST_BY_DIGITS,
    most_drawn_singly,
    multinomial,
    new_sampler,
)
from gamenoise.numeric.compiled.streams import new_streams
from gamenoise.numeric.simulation.learning.best_shot import FEW_ROUNDS, biased_bits
from gamenoise.states import compositions

SAMPLES = 200_000
# About a hundred distributions are tested, so a right sampler passes for 99 seeds in 100.
SIGNIFICANCE = 1e-4
SINGLY, SWITCH = most_drawn_singly(2), binomial.LARGE_MEAN


@numba.njit
def draw(sampler):
    multinomial(sampler)


def sample(trials, weights, size=SAMPLES):
    sampler = new_sampler(size, np.max(trials), len(weights))
    sampler.trials[:size] = trials
    sampler.weights[:, :size] = np.reshape(weights, (len(weights), -1))
    sampler.seeds[:size] = new_streams(0, size)
    draw(sampler)
    return sampler.counts[:, :size]


def fit(counts, n, p):
    """The p-value of a chi-squared test, on bins that resolve the middle and both tails."""
    tails = np.geomspace(20 / len(counts), 0.01, 6)
    edges = np.unique(stats.binom.ppf([*tails, *np.linspace(0.02, 0.98, 49), *(1 - tails)], n, p))
    edges = edges[stats.binom.sf(edges, n, p) * len(counts) > 5]
    expected = np.diff([0, *stats.binom.cdf(edges, n, p), 1]) * len(counts)
    found = np.bincount(np.searchsorted(edges, counts), minlength=len(expected))
    return stats.chisquare(found, expected).pvalue


BINOMIALS = [
    *(
        (n, p)
        for n in (1, 2, SINGLY, SINGLY + 1, 64, 65, MOST_BY_DIGITS, MOST_BY_DIGITS + 1)
        for p in (0.002, 0.3, 0.5, 0.97)
    ),
    *(
        (n, mean / n)
        for n in (50, 130, 1000, 10**9)
        for mean in (0.01, 1, SWITCH - 1e-6, SWITCH + 1e-6)
    ),
    *((n, 1 - mean / n) for n in (50, 130, 10**9) for mean in (0.5, SWITCH - 1e-3, SWITCH + 1e-3)),
    *((n, p) for n in (100, 10**4, 10**9, 10**12) for p in (0.2, 0.5, 0.5000001, 0.8)),
]


@pytest.mark.parametrize(("n", "p"), BINOMIALS)
def test_binomial_distribution(n, p):
    first, second = sample(n, [p, 1 - p])
    assert np.all(first + second == n)
    assert fit(first, n, p) > SIGNIFICANCE


def test_the_distribution_test_notices_a_normal_approximation():
    counts = np.round(np.random.default_rng(0).normal(20, 4, SAMPLES))
    assert fit(counts, 100, 0.2) < 1e-20


def test_regimes_can_share_a_pack():
    trials, chances = np.array([0, 3, 28, 10**6, 10**9]), np.array([0.5, 0.4, 0.5, 1e-6, 0.9])
    mixed = np.resize(chances, SAMPLES)
    counts = sample(np.resize(trials, SAMPLES), [mixed, 1 - mixed])[0].reshape(-1, len(trials))
    assert not counts[:, 0].any()
    for case in range(1, len(trials)):
        assert fit(counts[:, case], trials[case], chances[case]) > SIGNIFICANCE


@pytest.mark.parametrize("n", [5, most_drawn_singly(3), most_drawn_singly(3) + 1, 120, 130])
def test_joint_distribution_of_three_categories(n):
    weights = np.array([2.0, 5.0, 3.0])
    outcomes, counts = compositions(n, 3), sample(n, weights).astype(int)
    expected = stats.multinomial.pmf(outcomes, n, weights / 10) * SAMPLES
    found = np.bincount(counts[0] * (n + 1) + counts[1], minlength=(n + 1) ** 2)
    found, common = found[outcomes[:, 0] * (n + 1) + outcomes[:, 1]], expected > 10
    pooled = [[*cells[common], cells[~common].sum() + 1e-9] for cells in (found, expected)]
    assert stats.chisquare(*pooled).pvalue > SIGNIFICANCE


@pytest.mark.parametrize("n", [7, 100, 300, 10**9])
def test_many_categories_have_the_right_sums_in_pairs(n):
    weights = np.random.default_rng(0).dirichlet(np.ones(11))
    counts = sample(n, weights, 50_000)
    assert np.all(counts.sum(0) == n)
    for first, second in (0, 1), (0, 6), (2, 10), (5, 7), (3, 9), (4, 8):
        together = counts[first] + counts[second]
        assert fit(together, n, weights[first] + weights[second]) > SIGNIFICANCE


@pytest.mark.parametrize("n", [3, 100, 10**9])
@pytest.mark.parametrize("tiny", [0, 1e-300])
@pytest.mark.parametrize("certain", range(5))
def test_vanishing_weights_are_never_drawn(n, tiny, certain):
    weights = np.where(np.arange(5) == certain, 1.0, tiny)
    assert np.all(sample(n, weights, 1000)[certain] == n)


def test_weights_below_one_digit_of_a_trial_are_drawn_at_their_rates():
    # Both pairs of limits share a digit, at either end of the range, so only ties tell them apart.
    weights, n, size = np.array([4e-6, 8e-6, 1 - 2.1e-5, 6e-6, 3e-6]), 100, 10**6
    counts = sample(n, weights, size)
    assert counts.min() == 0
    assert stats.chisquare(counts.sum(1), n * size * weights).pvalue > SIGNIFICANCE


def test_a_small_weight_beside_a_large_one_is_not_rounded_away():
    n, p = 10**12, 3e-17
    rare = sample(n, [1, p], 10**6)[1].sum()
    assert abs(rare - n * p * 10**6) < 4 * math.sqrt(n * p * 10**6)


@numba.njit
def hat(n, p, u, v):
    candidates, heights, squeezed, relative = np.empty((4, len(u)))
    mode = spread(float(math.floor((n + 1) * p)))
    for i in range(0, len(u), PACK):
        k, is_squeezed, height = binomial.proposed(spread(n), spread(p), load(u, i), spread(v))
        store(candidates, i, k)
        store(heights, i, height)
        store(squeezed, i, where(is_squeezed, 1.0, 0.0))
        inside = where((k >= 0.0) & (k <= n), k, mode)
        store(relative, i, binomial.log_relative_chance(spread(n), spread(p), inside, mode))
    return candidates, heights, squeezed > 0, relative


@pytest.mark.parametrize("n", [2 * SWITCH, 2 * SWITCH + 1, 100.0, 1e4, 1e9, 1e12])
def test_rejection_is_exact_because_the_hat_covers_and_the_squeeze_does_not(n):
    u = (np.arange(20_000) + 0.5) / 20_000
    for p in np.geomspace(SWITCH / n, 0.5, 7):
        k, top, _, relative = hat(n, p, u, 1.0)
        possible = (k >= 0) & (k <= n)
        assert np.all(np.exp(relative[possible]) <= top[possible])
        b = 1.15 + 2.53 * math.sqrt(n * p * (1 - p))
        _, height, squeezed, _ = hat(n, p, u, 0.92 - 4.2 / b - 1e-12)
        assert squeezed.mean() > 0.8
        assert np.all(possible[squeezed] & (height <= np.exp(relative))[squeezed])
        with mpmath.workdps(40):
            odds, mode = mpmath.mpf(p) / (1 - mpmath.mpf(p)), math.floor((n + 1) * p)
            for i in np.flatnonzero(possible & (relative > -40))[::2500]:
                ratio = mpmath.binomial(n, k[i]) / mpmath.binomial(n, mode) * odds ** (k[i] - mode)
                assert abs(relative[i] - mpmath.log(ratio)) < 1e-13 + 5e-15 * math.sqrt(n)


@numba.njit
def elementary(x, y):
    powers, logarithms = np.empty((2, len(x)))
    for i in range(0, len(x), PACK):
        store(powers, i, exp(load(x, i)))
        store(logarithms, i, log_ratio(load(y, i), spread(3.0)))
    return powers, logarithms


def test_exp_and_log_are_good_to_the_last_digits():
    x = np.linspace(-707, 709, 4000)
    y = np.concatenate(
        (np.geomspace(1e-300, 1e300, 2000), 3 + np.linspace(-1.4, 2, 2000) ** 9 / 99)
    )
    powers, logarithms = elementary(x, y)
    np.testing.assert_allclose(powers, np.exp(x), rtol=7e-16)
    with mpmath.workdps(40):
        exact = [float(mpmath.log(mpmath.mpf(value) / 3)) for value in y]
    np.testing.assert_allclose(logarithms, exact, rtol=7e-16)
    assert not elementary(np.repeat([-np.inf, -1e300, -800, -709], 2), y)[0].any()


def test_appending_works_without_the_processor_s_help(monkeypatch):
    monkeypatch.setattr(packs, "_can_compress", lambda _: False)

    @numba.njit
    def keep_positive(values):
        length = 0
        for i in range(0, len(values), PACK):
            length = packs.append(values, length, load(values, i), load(values, i) > 0.0)
        return values[:length]

    values = np.random.default_rng(0).normal(size=8000)
    np.testing.assert_array_equal(keep_positive(values.copy()), values[values > 0])


@numba.njit
def words(chance, rounds, seeds):
    for i in range(0, len(seeds), PACK):
        store(seeds, i, biased_bits(spread(chance), rounds, load(seeds, i)))
    return seeds


@pytest.mark.parametrize("rounds", [FEW_ROUNDS, FEW_ROUNDS + 1, 64])
def test_biased_bits_are_independent_trials(rounds):
    for chance in 1e-4, 1 / 3, 0.5, 0.999:
        ones = np.bitwise_count(words(chance, rounds, new_streams(0, SAMPLES)))
        assert fit(ones, rounds, chance) > SIGNIFICANCE
    assert not words(1e-300, rounds, new_streams(0, 800)).any()
    assert np.all(words(1.0, rounds, new_streams(0, 800)) == 2**rounds - 1)

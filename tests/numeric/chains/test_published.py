"""Figs. 4 and 5 of Realpe-Gomez et al., and well-known results for finite populations."""

import math

import mpmath
import pytest

from gamenoise import Ball, Evolution, Extinction, Fixation, Game, Slab, games, numeric

CENTRE = [0.5, 0.5]
# Mean times in generations, by radius (None for fixation) and N.
FIG_4 = {
    0.05: {20: 0.3927968315465, 100: 1.160449859046, 400: 3.072080308441, 1000: 5.220827980762},
    0.1: {20: 0.8553980141002, 100: 3.241535102721, 400: 6.427799876, 1000: 8.468597802465},
    0.2: {20: 2.838715110803, 100: 6.582728754849, 400: 9.570121695446},
    None: {
        10: 9.726762814161,
        20: 12.72483636405,
        50: 16.69189371883,
        100: 19.63367171385,
        200: 22.52005178887,
        400: 25.364030508,
    },
}
FIG_5 = {
    0.05: {100: 1.629115904238, 1000: 31.76836301698, 4000: 28881.62196452},
    0.1: {
        20: 2.09931478528,
        100: 7.663677997102,
        250: 35.04823017908,
        400: 132.0142919348,
        1000: 32111.40135343,
    },
    0.2: {20: 8.225318688115, 100: 162.304245882, 250: 40748.81824167, 400: 13269747.52144},
    0.3: {100: 20696.02214583, 400: 8008429618005000.0},
    0.125: {100: 13.25806968342, 500: 3874.515025296},
    None: {
        10: 35.29077853364,
        20: 334.03124296,
        50: 457629.0687862,
        100: 147732228581.1,
        200: 2.351445260946e22,
        400: 8.719397213425e44,
    },
}


def rows(table):
    return [(R, N, time) for R, times in table.items() for N, time in times.items()]


def hawk_dove(N, region, populations=1, rule="local"):
    model = Evolution(games.hawk_dove(), rule, N=N, selection=1, populations=populations)
    return numeric.passage_time(model, region, CENTRE, method="exact")


def strip(radius):
    return Slab(radius, [[1, 0], [-1, 0]]) if radius else Fixation()


@pytest.mark.parametrize(("R", "N", "time"), rows(FIG_4))
def test_fig_4(R, N, time):
    assert hawk_dove(N, strip(R), populations=2).mean == pytest.approx(time, rel=1e-11)


@pytest.mark.parametrize(
    ("R", "N", "chance"),
    [
        (0.05, 20, 2.6724990805102604e-10),
        (0.1, 20, 1.0969211010481279e-07),
        (0.2, 20, 8.793143161352212e-06),
        (None, 10, 0.004737341696644323),
        (None, 20, 2.5107152323612066e-05),
        (None, 50, 3.7953299323145365e-12),
    ],
)
def test_fig_4_ends_in_a_symmetric_corner(R, N, chance):
    exits = hawk_dove(N, strip(R), populations=2).exits
    symmetric = exits.counts[:, 0] == exits.counts[:, 2]
    assert exits.probability(symmetric) == pytest.approx(chance, rel=1e-9, abs=0)


@pytest.mark.parametrize(("R", "N", "time"), rows(FIG_5))
def test_fig_5(R, N, time):
    region = Ball(R, strategies=[0]) if R else Fixation()
    assert hawk_dove(N, region).mean == pytest.approx(time, rel=1e-11)


def test_the_exponent_of_fig_5_from_times_far_beyond_a_float():
    logarithms = [mpmath.log(hawk_dove(N, Fixation()).mean) for N in (20_000, 40_000, 80_000)]
    # The second difference removes the power of N in front.
    slope = (logarithms[2] - 2 * logarithms[1] + logarithms[0]) / 20_000
    assert slope == pytest.approx(1.5 * math.log(1.5) + 0.5 * math.log(0.5), rel=1e-7)


@pytest.mark.parametrize(
    ("N", "log_steps"),
    [
        (50, 11.39898456257635),
        (100, 17.88149932106244),
        (200, 30.679626828426965),
        (400, 56.00435942028519),
        (800, 106.3404745911851),
        (1600, 206.68192333284676),
    ],
)
def test_fixation_times_under_the_fermi_rule(N, log_steps):
    generations = hawk_dove(N, Fixation(), rule="fermi").mean
    assert math.log(N * generations) == pytest.approx(log_steps, abs=1e-9)


@pytest.mark.parametrize(
    ("N", "time"),
    [
        (30, 0.5457190461556595),
        (60, 0.5622877310485918),
        (120, 0.5706786581569365),
        (240, 0.5748868422774653),
    ],
)
def test_first_extinction_in_the_cyclic_urn_model(N, time):
    rates = {("B", "A"): "A*B", ("C", "B"): "B*C", ("A", "C"): "C*A"}
    model = Evolution.from_rates(["A", "B", "C"], rates, N=N)
    result = numeric.passage_time(model, Extinction(), ["1/3"] * 3, method="exact")
    assert result.mean / N == pytest.approx(time, rel=1e-10)


def moran(game, N, selection):
    model = Evolution(game, "moran", N=N, selection=selection, self_interaction=False)
    return numeric.fixation_probability(model, 0, 1)


@pytest.mark.parametrize(
    ("a", "scaled"), [(4, 1.0154196903345256), (3, 0.9993273929170654), (2.5, 0.9912946140973592)]
)
def test_the_one_third_law(a, scaled):
    assert 100 * moran(Game.symmetric([[a, 0], [1, 1]]), 100, 0.001) == pytest.approx(scaled, 1e-12)


def test_four_individuals_under_the_moran_rule():
    assert moran(Game.symmetric([[4, 0], [1, 1]]), 4, 0.5) == pytest.approx(77 / 435, rel=1e-14)


@pytest.mark.parametrize("margin", [-0.01, 0.01])
def test_weak_selection_in_groups_of_three(margin):
    # At N = 10 the mutant is favoured if 29 a0 + 18 a1 + 7 a2 > 21 b0 + 22 b1 + 11 b2.
    b = [1, 3, 2]
    a = [2, 1, (21 * b[0] + 22 * b[1] + 11 * b[2] - 29 * 2 - 18) / 7 + margin]
    assert (moran(Game.group([a, b]), 10, 1e-5) - 0.1) * margin > 0

"""Levels that place themselves: one for each factor e by which the weight beyond it falls."""

import math
from typing import NamedTuple

import numpy as np

from gamenoise.table import Floats, Integers

_MOST_AXES, _SAMPLE = 2, 256
# An axis along which the runs spread this much less than along the first is rounding.
_FLAT = 1e-6
# Weights stay normal floats down to this depth.
DEEPEST = 600.0


class Levels(NamedTuple):
    """Each team keeps so many `runs` on every level, and splits no further than the `deepest`."""

    runs: int
    deepest: float

    @staticmethod
    def down_to(deepest: float, plain_runs: int) -> "Levels":
        """The errors of the levels multiply, so more of them need more runs on each."""
        deepest = min(deepest, DEEPEST)
        return Levels(round(max(8, math.sqrt(plain_runs) / 2, deepest / 4)), deepest)


def main_axes(points: Floats, weights: Floats, rng: np.random.Generator) -> Floats:
    """The directions in which weighted points spread most, as rows.

    The way out that looks easiest at first need not be so to the end, so runs are also split
    both ways along these.
    """
    sample = points[rng.choice(len(points), _SAMPLE, p=weights / weights.sum())]
    _, spreads, axes = np.linalg.svd(sample - sample.mean(0), full_matrices=False)
    chosen: Floats = axes[spreads > _FLAT * spreads[0]][:_MOST_AXES]
    return chosen


def depths(coordinates: Floats, weights: Floats) -> Floats:
    """Minus the logarithm of the share of the weight that is at least as far out as each run.

    There is one row for the first of the `coordinates`, the gauge, and two for each other one.
    """
    rows = []
    for number, coordinate in enumerate(coordinates):
        _, rank = np.unique(coordinate, return_inverse=True)
        shares = np.bincount(rank, weights) / weights.sum()
        rows.append(-np.log(np.cumsum(shares[::-1]))[::-1][rank])
        if number:
            rows.append(-np.log(np.cumsum(shares))[rank])
    return np.array(rows)


def resample(
    groups: Integers, weights: Floats, each: int, rng: np.random.Generator
) -> tuple[Integers, Floats]:
    """`each` parents for every group in ascending order, and the weights of their children.

    A group's children share its weight equally, and a run expects as many of them as are worth
    its own weight. So no expected value changes, whatever the groups are.
    """
    order = np.argsort(groups.astype(np.min_scalar_type(groups.max())), kind="stable")
    starts = np.flatnonzero(np.diff(groups[order], prepend=-1))
    sizes, weights = np.diff(starts, append=len(order)), weights[order]
    totals = np.add.reduceat(weights, starts)
    # Each group fills a stretch of length 1, through which one comb of evenly spaced teeth is laid.
    ends = np.cumsum(weights / np.repeat(totals, sizes))
    teeth = (rng.random((len(starts), 1)) + np.arange(each)) / each
    places = np.searchsorted(ends, np.arange(len(starts))[:, np.newaxis] + teeth)
    places = np.clip(places, starts[:, np.newaxis], (starts + sizes - 1)[:, np.newaxis])
    return order[places.ravel()], np.repeat(totals / each, each)

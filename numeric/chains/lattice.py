"""The counts inside a region, listed without a look at the rest of the lattice."""

import math
from typing import NamedTuple

import numpy as np

from gamenoise.limits import require_memory
from gamenoise.regions import Boundary
from gamenoise.states import Shape, independent, offsets, require_countable, split
from gamenoise.table import Floats, Integers

WAY_OUT = 'Take a smaller N, or simulate: passage_time has the methods "simulate" and "splitting"'

# The least that solving costs a state, on a line and on any lattice of more dimensions.
_BYTES_ON_A_LINE, _BYTES_ON_A_GRID = 400, 1500
# The states of a cross-section all become joined to each other, and so do those of smaller ones.
_BYTES_A_PAIR_IN_A_CUT = 320
# Wider than rounding, so that no state on the edge of a band is lost.
_MARGIN = 1e-6


class Band(NamedTuple):
    """The counts n with weights @ n <= limit."""

    weights: Floats
    limit: float


def require_states(count: float, dimensions: int, extent: float) -> None:
    """Refuse so many states, `extent` of them across, if even their least cost is too much."""
    cost = count * (_BYTES_ON_A_LINE if dimensions == 1 else _BYTES_ON_A_GRID)
    cost += _BYTES_A_PAIR_IN_A_CUT * (count / extent) ** 2
    require_memory(cost, f"A chain of {count:,.0f} states or more", WAY_OUT)


def lattice(shape: Shape, size: int, bands: list[Band]) -> Integers:
    """The counts that lie in all bands, one state a row, in lexicographic order."""
    require_countable(size)
    rows, extent = np.empty((1, 0), np.int64), 1.0
    for start, strategies in zip(offsets(shape), shape, strict=False):
        for _ in range(strategies - 1):
            left = size - rows[:, start:].sum(1)
            low, high = np.zeros(len(rows)), left.astype(float)
            for band in bands:
                slope, room = _room(band, rows, left, shape, size)
                if slope > 0:
                    high = np.minimum(high, np.floor(room / slope))
                elif slope < 0:
                    low = np.clip(np.ceil(room / slope), low, size + 1)
            choices = np.maximum(high - low + 1, 0)
            extent = max(extent, choices.max())
            require_states(choices.sum(), len(independent(shape)), extent)
            rows = _extended(rows, low.astype(np.int64), choices.astype(np.int64))
        rows = np.column_stack((rows, size - rows[:, start:].sum(1)))
    return rows


def inside(boundary: Boundary, size: int) -> Integers:
    """The counts that have not left a region."""
    candidates = lattice(boundary.shape, size, _enclosure(boundary))
    return candidates[~boundary.crossed(candidates)]


def face(shape: Shape, size: int, present: Integers) -> Integers:
    """The counts in which only the strategies at these flat positions occur."""
    absent = np.ones(sum(shape))
    absent[present] = 0
    return lattice(shape, size, [Band(absent, 0)])


def keys(counts: Integers) -> Integers:
    """Whole numbers that are equal for equal rows, and sort as the rows do."""
    key = np.zeros(len(counts), np.int64)
    for column in counts.T:
        low, span = column.min(), int(np.ptp(column)) + 1
        if (int(key.max()) + 1) * span > np.iinfo(np.int64).max:
            key = np.unique(key, return_inverse=True)[1]
        key = key * span + (column - low)
    return key


def _enclosure(boundary: Boundary) -> list[Band]:
    """Bands that hold the whole region."""
    if boundary.kind == "fixation":
        return []
    rows = boundary.weights
    if boundary.kind != "projection":
        rows = np.eye(len(rows))[rows > 0]
    if boundary.kind == "extinction":
        return [Band(-row, -boundary.limit - 1) for row in rows]
    reach = math.sqrt(boundary.limit)
    return [Band(row, row @ boundary.centre + reach) for row in (*rows, *-rows)]


def _room(
    band: Band, rows: Integers, left: Integers, shape: Shape, size: int
) -> tuple[float, Floats]:
    """(slope, room): the next count n can lead to a state in the band if slope n <= room."""
    position = rows.shape[1]
    player = int(np.searchsorted(offsets(shape), position, "right")) - 1
    least_here = band.weights[position + 1 : offsets(shape)[player + 1]].min()
    least_later = sum(weights.min() for weights in split(band.weights, shape)[player + 1 :])
    used = rows @ band.weights[:position] + left * least_here + size * least_later
    return band.weights[position] - least_here, band.limit + _MARGIN - used


def _extended(rows: Integers, low: Integers, choices: Integers) -> Integers:
    """Each row followed by each of its `choices` of the next count, from `low` up."""
    shift = np.repeat(low - np.cumsum(choices) + choices, choices)
    return np.column_stack((np.repeat(rows, choices, axis=0), np.arange(len(shift)) + shift))

"""When a run stops: a boundary as one number, its gauge, which grows on the way out."""

import math
from typing import NamedTuple

import numpy as np

from gamenoise.numeric.compiled.compiling import inlined
from gamenoise.numeric.compiled.elementary import larger, smaller
from gamenoise.numeric.compiled.packs import Pack, load, spread
from gamenoise.regions import Boundary
from gamenoise.states import offsets
from gamenoise.table import Floats, Integers

NOWHERE, BALL, PROJECTION, FIXATION, EXTINCTION = range(5)
_KINDS = {"ball": BALL, "projection": PROJECTION, "fixation": FIXATION, "extinction": EXTINCTION}


class Stop(NamedTuple):
    """A run stops as soon as its gauge is above `high`.

    The gauge is the squared distance for a ball or a projection, minus the largest share that
    any player has outside its main strategy for fixation, and minus the least entry for
    extinction.
    """

    kind: int
    offsets: Integers
    centre: Floats
    weights: Floats
    high: float


NEVER = Stop(NOWHERE, np.zeros(1, np.int64), np.zeros(0), np.zeros((0, 0)), math.inf)


def stop_at(boundary: Boundary) -> Stop:
    """The rule whose `high` is passed exactly when the boundary is crossed."""
    kind, limit = _KINDS[boundary.kind], float(boundary.limit)
    high = limit if kind in (BALL, PROJECTION) else math.nextafter(-limit, -math.inf)
    weights = np.array(boundary.weights, float, order="C", ndmin=2)
    centre = np.array(boundary.centre, float)
    return Stop(kind, offsets(boundary.shape), centre, weights, high)


@inlined
def gauge(stop: Stop, values: Floats, places: Integers, lane: int) -> Pack:
    """The gauge of a pack of lanes, whose k-th entries begin at `values[places[k] + lane]`."""
    level = spread(0.0)
    if stop.kind == BALL:
        for k in range(len(stop.centre)):
            if stop.weights[0, k] > 0:
                distance = load(values, places[k] + lane) - stop.centre[k]
                level += distance * distance
    elif stop.kind == PROJECTION:
        for row in range(len(stop.weights)):
            distance = spread(0.0)
            for k in range(len(stop.centre)):
                distance += (load(values, places[k] + lane) - stop.centre[k]) * stop.weights[row, k]
            level += distance * distance
    elif stop.kind == FIXATION:
        for player in range(len(stop.offsets) - 1):
            main, others = spread(0.0), spread(0.0)
            for k in range(stop.offsets[player], stop.offsets[player + 1]):
                entry = load(values, places[k] + lane)
                main, others = larger(main, entry), others + smaller(main, entry)
            level = smaller(level, 0.0 - others)
    elif stop.kind == EXTINCTION:
        level = spread(-math.inf)
        for k in range(len(stop.centre)):
            if stop.weights[0, k] > 0:
                level = larger(level, 0.0 - load(values, places[k] + lane))
    return level

"""The fixed points of dynamics that have no linear structure to enumerate."""

import numpy as np

from gamenoise.numeric.deterministic import intervals
from gamenoise.numeric.deterministic.continuation import from_uniform_play
from gamenoise.numeric.deterministic.dynamics import Dynamics
from gamenoise.numeric.deterministic.enclosure import MAX_DIMENSION, Enclosure, enclose
from gamenoise.numeric.deterministic.learners import Learners
from gamenoise.numeric.deterministic.newton import distinct, newton_on, zeros_from
from gamenoise.numeric.deterministic.solutions import (
    SINGULAR,
    Family,
    Solutions,
    flat_directions,
    one_of_each,
)
from gamenoise.numeric.deterministic.uniqueness import is_unique
from gamenoise.states import offsets, split
from gamenoise.table import Array, Floats

_ROUND = 64
_MIN_ROUNDS, MAX_ROUNDS = 3, 24
# Above this many coordinates a round has fewer starts, in step with the cost of a solve.
_CHEAP_DIMENSION = 64


def search(flow: Dynamics, rounds: int = MAX_ROUNDS) -> Solutions:
    """A proof if the point is unique or the dimension small, and else Newton from many starts."""
    size = len(flow.space.free)
    if isinstance(flow, Learners) and is_unique(flow):
        return Solutions(from_uniform_play(flow)[np.newaxis], complete=True, index_sum=1)
    if flow.space.large:
        return Solutions(from_uniform_play(flow)[np.newaxis])
    nearby, proven = _enclosed(flow) if size <= MAX_DIMENSION else (np.empty((0, size)), False)
    if isinstance(flow, Learners) and flow.logit.all() and not proven:
        nearby = np.vstack((nearby, from_uniform_play(flow)))
    points = _merged(flow, zeros_from(flow, nearby), proven)
    if proven:
        return Solutions(points, complete=True, index_sum=_index_sum(flow, points))
    rng, families, last_new = np.random.default_rng(0), list[Family](), 0
    for done in range(1, rounds + 1):
        found = zeros_from(flow, _starts(flow, rng))
        known = len(points)
        points, met = _isolated(flow, _merged(flow, np.vstack((points, found)), proven))
        families, last_new = families + met, done if len(points) > known else last_new
        if done >= max(_MIN_ROUNDS, 2 * last_new) and _index_sum(flow, points) in (1, None):
            break
    index_sum = None if families else _index_sum(flow, points)
    return Solutions(points, one_of_each(families), index_sum=index_sum)


def _enclosed(flow: Dynamics) -> Enclosure:
    space = flow.space
    inside = flow.logit[space.free]
    reach = np.ones(len(inside))
    if isinstance(flow, Learners):
        pull = 1 + 2 * flow.payoffs.scale * flow.beta / np.where(flow.logit, flow.alpha, 1)
        reach = np.where(inside, pull[space.free], 1)

    def drift(y: Array) -> Array:
        x = space.completed(y)
        parts = split(y, tuple(n - 1 for n in space.shape))
        for start, odds in zip(offsets(space.shape), parts, strict=False):
            if flow.logit[start] and len(odds):
                x[start : start + len(odds) + 1] = intervals.softmax(odds)
        return flow.balance(y, x)

    return enclose(drift, -reach * inside, reach, space.siblings[:, space.free] * ~inside)


def _starts(flow: Dynamics, rng: np.random.Generator) -> Floats:
    space = flow.space
    count = max(4, int(_ROUND * min(1, _CHEAP_DIMENSION / len(space.free)) ** 2) // 2)
    x = np.vstack([space.random(rng, count, spread) for spread in (1.0, 0.2)])
    # An invariant face may hold points of its own, to which nothing from inside leads.
    dropped = flow.invariant & ~flow.logit & (rng.random(x.shape) < rng.random((len(x), 1)))
    return flow.coordinates(space.normalised(x * (~dropped | (x == space.largest(x)))))


def _merged(flow: Dynamics, points: Floats, proven: bool) -> Floats:
    """Without repeats, of which those of a multiple zero agree to few digits."""
    points = points[distinct(flow.state(points), 1e-9 if proven else 1e-7)]
    if proven or not len(points):
        return points
    x = flow.state(points)
    rough = np.linalg.svd(flow.jacobian(x), compute_uv=False)[:, -1] < 1e-7 * flow.scale
    kept = np.flatnonzero(rough)[distinct(x[rough], 1e-3)]
    return np.vstack((points[~rough], points[kept]))


def _isolated(flow: Dynamics, points: Floats) -> tuple[Floats, list[Family]]:
    def project(moved: Floats) -> Floats:
        reached, found = newton_on(flow, moved)
        return np.where(found[:, np.newaxis], reached, np.nan)

    x = flow.state(points)
    runs = flat_directions(points, flow.jacobian(x), flow.scale or 1, project)
    families = [Family(x[row], axes @ flow.tangent(x[row]).T, False) for row, axes in runs.items()]
    return np.delete(points, list(runs), axis=0), families


def _index_sum(flow: Dynamics, points: Floats) -> int | None:
    """The sum of the signs of det(-J), which is 1 over all points of a flow that points inward."""
    if (flow.invariant & ~flow.logit).any():
        return None
    jacobians = flow.jacobian(flow.state(points))
    if (np.linalg.svd(jacobians, compute_uv=False) < SINGULAR * flow.scale).any():
        return None
    return int(np.linalg.slogdet(-jacobians).sign.sum())

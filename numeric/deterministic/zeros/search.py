"""The fixed points of dynamics that have no linear structure to enumerate."""

from contextlib import suppress

import numpy as np

from gamenoise.errors import UndefinedError
from gamenoise.numeric.deterministic.curves.homotopy import from_uniform_play, partner
from gamenoise.numeric.deterministic.equations.dynamics import Dynamics
from gamenoise.numeric.deterministic.equations.learners import Learners
from gamenoise.numeric.deterministic.zeros import jets
from gamenoise.numeric.deterministic.zeros.newton import newton_on, zeros_from
from gamenoise.numeric.deterministic.zeros.proof import MAX_DIMENSION, Zeros, zeros_in_box
from gamenoise.numeric.deterministic.zeros.rest_points import count_supports, rest_points
from gamenoise.numeric.deterministic.zeros.solutions import (
    PRESENT,
    SINGULAR,
    Family,
    Solutions,
    flat_directions,
    one_of_each,
)
from gamenoise.numeric.deterministic.zeros.uniqueness import is_unique
from gamenoise.solvers.enclosure import PINNED
from gamenoise.solvers.newton import distinct
from gamenoise.states import offsets, split
from gamenoise.table import Array, Floats

_ROUND = 64
# Rest points of imitation are starts for up to this many supports: of linear payoffs, and of any.
_FEW_SUPPORTS, _VERY_FEW_SUPPORTS = 20_000, 400
_MIN_ROUNDS, _MAX_ROUNDS = 4, 24
# Above this many coordinates a round has fewer starts, in step with the cost of a solve.
_CHEAP_DIMENSION = 64
# States that are this close are one point; at a zero that may be multiple, the second distance.
_SAME, _SAME_IF_ROUGH = 1e-7, 1e-3
# A zero may be multiple if its `_regularity` is below this.
_ROUGH = 1e-7


def search(flow: Dynamics, quick: bool) -> Solutions:
    """A proof if the point is unique or the dimension small, and else Newton from many starts.

    A `quick` search, which only has to supply seeds, leaves out what may take a second.
    """
    if isinstance(flow, Learners) and is_unique(flow):
        return Solutions(from_uniform_play(flow)[np.newaxis], complete=True, index_sum=1)
    if flow.space.large:
        return Solutions(from_uniform_play(flow)[np.newaxis])
    nearby = np.empty((0, len(flow.space.free)))
    if len(flow.space.free) <= (2 if quick else MAX_DIMENSION):
        nearby, proven = _enclosed(flow)
        if proven and newton_on(flow, nearby)[1].all():
            points = zeros_from(flow, nearby)
            points = points[distinct(flow.state(points), PINNED)]
            return Solutions(points, complete=True, index_sum=_index_sum(flow, points))
    nearby = np.vstack((nearby, _near_rest_points(flow, quick)))
    if flow.logit.all():
        with suppress(UndefinedError):
            nearby = np.vstack((nearby, from_uniform_play(flow)))
    return _from_random_starts(
        flow, zeros_from(flow, nearby), _MIN_ROUNDS if quick else _MAX_ROUNDS
    )


def _from_random_starts(flow: Dynamics, points: Floats, rounds: int) -> Solutions:
    """Add to the points until the later half of the rounds has found none and the indices fit."""
    rng, families, last_new, paired = np.random.default_rng(0), list[Family](), 0, 0
    for done in range(1, rounds + 1):
        points = _merged(flow, points, zeros_from(flow, _starts(flow, rng)))
        if isinstance(flow, Learners) and flow.logit.all():
            # Points are born in pairs, and one of a pair is often far harder to hit than the other.
            points = _merged(flow, points, *(partner(flow, y) for y in points[paired:]))
        # Memory loss and mutation break up the families of a game.
        if flow.payoffs is None or _has_faces(flow):
            points, met = _isolated(flow, points)
            families += met
        last_new = done if len(points) > paired else last_new
        paired = len(points)
        if done >= max(_MIN_ROUNDS, 2 * last_new) and _index_sum(flow, points) in (1, None):
            break
    index_sum = None if families else _index_sum(flow, points)
    return Solutions(points, one_of_each(families), index_sum=index_sum)


def _enclosed(flow: Dynamics) -> Zeros:
    space = flow.space
    inside = flow.logit[space.free]
    reach = np.ones(len(inside))
    if isinstance(flow, Learners):
        # Log-odds are at most the largest gap in payoffs, times beta / alpha.
        pull = 1 + 2 * flow.payoffs.scale * flow.beta / np.where(flow.logit, flow.alpha, 1)
        reach = np.where(inside, pull[space.free], 1)

    def state(y: Array) -> Array:
        x = space.completed(y)
        parts = split(y, tuple(n - 1 for n in space.shape))
        for start, odds in zip(offsets(space.shape), parts, strict=False):
            if flow.logit[start] and len(odds):
                x[start : start + len(odds) + 1] = jets.softmax(odds)
        return x

    def response(y: Array) -> Array:
        assert isinstance(flow, Learners)
        return space.relative(flow.push(state(y))) / flow.alpha[space.free]

    totals = space.siblings[:, space.free] * ~inside
    image = response if inside.all() else None
    return zeros_in_box(lambda y: flow.balance(y, state(y)), -reach * inside, reach, totals, image)


def _near_rest_points(flow: Dynamics, quick: bool) -> Floats:
    """Weak memory loss or mutation leaves the points by those of imitation, which can be listed."""
    space, payoffs = flow.space, flow.payoffs
    is_linear = payoffs is not None and payoffs.matrix is not None
    most = _FEW_SUPPORTS if is_linear else 0 if quick else _VERY_FEW_SUPPORTS
    if payoffs is None or count_supports(space.shape) > most:
        return np.empty((0, len(space.free)))
    found = rest_points(payoffs, np.ones(space.size, bool))
    x = np.vstack([space.completed(found.points), *(family.flat for family in found.families)])
    if not (isinstance(flow, Learners) and flow.logit.all()):
        return flow.coordinates(x)
    # Learners stay only where no unused strategy leads by much, and its lead is its logarithm.
    # One that ties is made rare all the same.
    lead = (flow.push(x) - space.sums(x * flow.push(x))) / flow.alpha
    logarithms = np.where(x > PRESENT, np.log(np.maximum(x, PRESENT)), np.minimum(lead, -2))
    return space.relative(logarithms[lead.max(-1) < 3])


def _starts(flow: Dynamics, rng: np.random.Generator) -> Floats:
    space = flow.space
    count = max(4, int(_ROUND * min(1, _CHEAP_DIMENSION / len(space.free)) ** 2) // 2)
    # Half of them evenly, and half near the faces.
    x = np.vstack([space.random(rng, count, spread) for spread in (1.0, 0.2)])
    # An invariant face may hold points of its own, to which nothing from inside leads.
    dropped = flow.invariant & ~flow.logit & (rng.random(x.shape) < rng.random((len(x), 1)))
    x = space.normalised(x * (~dropped | (x == space.largest(x))))
    y = flow.coordinates(x)
    if isinstance(flow, Learners):
        # Every fixed point is a response to something, and starts that are too reach far more.
        responses = space.relative(flow.push(x) / np.where(flow.logit, flow.alpha, 1))
        most = np.arange(len(x)) % 8 > 0
        chosen = flow.logit[space.free] & most[:, np.newaxis]
        y = np.where(chosen, responses, y)
    return y


def _merged(flow: Dynamics, *rows: Floats) -> Floats:
    """Without repeats, of which those of a multiple zero agree to few digits."""
    points = np.vstack(rows)
    points = points[distinct(flow.state(points), _SAME)]
    x = flow.state(points)
    rough = _regularity(flow, flow.jacobian(x)) < _ROUGH
    kept = np.flatnonzero(rough)[distinct(x[rough], _SAME_IF_ROUGH)]
    return np.vstack((points[~rough], points[kept]))


def _regularity(flow: Dynamics, jacobians: Floats) -> Floats:
    """How far each is from being singular, relative to the terms that keep it from that."""
    sizes: Floats = np.linalg.svd(jacobians, compute_uv=False)[:, -1] / (flow.scale or 1)
    if isinstance(flow, Learners) and flow.logit.all():
        # Beside large payoffs, memory loss alone holds a tie, and singular values lose sight of it.
        small = sizes < _ROUGH
        sizes[small] = abs(np.linalg.eigvals(jacobians[small])).min(-1) / flow.alpha.max()
    return sizes


def _isolated(flow: Dynamics, points: Floats) -> tuple[Floats, list[Family]]:
    def project(moved: Floats) -> Floats:
        reached, found = newton_on(flow, moved)
        return np.where(found[:, np.newaxis], reached, np.nan)

    x = flow.state(points)
    runs = flat_directions(points, flow.jacobian(x), flow.scale or 1, project)
    families = [
        Family(flow.space.shape, x[row], axes @ flow.tangent(x[row]).T, False)
        for row, axes in runs.items()
    ]
    return np.delete(points, list(runs), axis=0), families


def _has_faces(flow: Dynamics) -> bool:
    """Whether there may be fixed points at which a strategy is absent."""
    return bool((flow.invariant & ~flow.logit).any())


def _index_sum(flow: Dynamics, points: Floats) -> int | None:
    """The sum of the signs of det(-J), which is 1 over all points of a flow that points inward."""
    if _has_faces(flow):
        return None
    jacobians = flow.jacobian(flow.state(points))
    if (_regularity(flow, jacobians) < SINGULAR).any():
        return None
    return int(np.linalg.slogdet(-jacobians).sign.sum())

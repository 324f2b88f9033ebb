"""Following a curve of fixed points by its arclength, so that folds are no obstacle."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from gamenoise.errors import LimitError, UndefinedError
from gamenoise.numeric.deterministic.derivatives import STEP
from gamenoise.numeric.deterministic.dynamics import Dynamics
from gamenoise.numeric.deterministic.learners import Learners
from gamenoise.numeric.deterministic.models import Varying
from gamenoise.numeric.deterministic.newton import solve, zeros_from
from gamenoise.numeric.deterministic.simplices import Matrix
from gamenoise.table import Floats

MAX_STEPS = 20_000
# A step across a point where curves meet is this short, lest it jump a narrow gap between two.
CROSSING = 1e-4
_SHORTEST = 1e-10
_CONVERGED = 1e-6
_CORRECTIONS = 7
# The angle in radians by which a step should turn; twice as much is refused.
_TURN = 0.25


class Node(NamedTuple):
    """The coordinates followed by the parameter, the unit tangent, and the curve's orientation.

    The orientation is the sign of a determinant, which changes where two curves cross.
    """

    place: Floats
    tangent: Floats
    orientation: float

    @property
    def value(self) -> float:
        return float(self.place[-1])

    def turned(self) -> "Node":
        return Node(self.place, -self.tangent, -self.orientation)


@dataclass(frozen=True)
class Curves:
    """The fixed points of `flows(value)` for values from `low` to `high`.

    Lengths are relative for log-odds beyond a few units and for values beyond `unit`, so that a
    range of many decades takes few steps. No step is longer than `stride`.
    """

    flows: Varying
    low: float
    high: float
    unit: float
    stride: float

    def weights(self, place: Floats) -> Floats:
        """The length of a unit change in each entry."""
        weights = self._spread / np.hypot(self._softness, place)
        weights[-1] = 1 / np.hypot(self.unit, place[-1])
        return weights

    def distance(self, first: Floats, second: Floats) -> float:
        return float(np.linalg.norm((second - first) * self.weights(first)))

    def start(self, y: Floats, value: float) -> Node | None:
        """The node at a fixed point, facing up the parameter; None if no single curve passes."""
        place = np.append(y, value)
        return self.corrected(place, np.eye(1, len(place), len(y))[0])

    def corrected(self, place: Floats, normal: Floats, patient: bool = False) -> Node | None:
        """Newton's method within the plane through `place` that has this normal."""
        weights, last = self.weights(place), np.inf
        for _ in range(_CORRECTIONS * (4 if patient else 1)):
            flow, y = self.flows(place[-1]), place[:-1]
            x = flow.state(y)
            drift = self.flows(place[-1] + 1j * STEP).balance(y, x)
            change, tangent, sign = _bordered(
                flow.jacobian(x), drift.imag / STEP, normal, drift.real
            )
            size = float(np.linalg.norm(change * weights))
            if not size < (np.inf if patient else last / 2) or not sign:
                return None
            place, last = place - change, size
            if size < _CONVERGED:
                return Node(place, tangent / np.linalg.norm(tangent * weights), sign)
        return None

    def settled(self, guess: Floats, normal: Floats) -> Node | None:
        """`corrected` from a rough guess, from which the first steps need not shrink."""
        with np.errstate(all="ignore"):
            return self.corrected(guess, normal, patient=True)

    def holds(self, place: Floats) -> bool:
        """Whether a place is in the range and in the simplices."""
        return self.low <= place[-1] <= self.high and self._least_share(place) >= -1e-9

    def normal(self, place: Floats, direction: Floats) -> Floats:
        return direction * self.weights(place) ** 2

    def between(self, first: Node, second: Node, share: float) -> Floats:
        """Hermite's cubic through two neighbouring nodes."""
        chord = second.place - first.place
        length = self.distance(first.place, second.place)
        bend = (1 - share) * (length * first.tangent - chord) - share * (
            length * second.tangent - chord
        )
        place: Floats = first.place + share * chord + share * (1 - share) * bend
        return place

    def node_between(self, first: Node, second: Node, share: float) -> Node | None:
        normal = self.normal(first.place, second.place - first.place)
        return self.corrected(self.between(first, second, share), normal)

    def passes(self, first: Node, second: Node, place: Floats) -> bool:
        """Whether the curve between two neighbouring nodes goes through `place`."""
        chord = second.place - first.place
        normal = self.normal(first.place, chord)
        share = float(normal @ (place - first.place) / (normal @ chord))
        if not -1e-6 <= share <= 1 + 1e-6:
            return False
        guess = self.between(first, second, share)
        if self.distance(guess, place) > self.distance(first.place, second.place) / 4:
            return False
        node = self.corrected(guess - chord * (normal @ (guess - place)) / (normal @ chord), normal)
        return self.distance(guess if node is None else node.place, place) < _CONVERGED

    def follow(self, node: Node) -> Iterator[Node]:
        """The nodes after this one, until the curve leaves the range or the simplices, or closes.

        It also ends where the curve stops being one, as on a family of fixed points.
        """
        origin, length, bend = node, self.stride / 4, 0 * node.tangent
        for steps in range(MAX_STEPS):
            if length < _SHORTEST or self._is_leaving(node):
                return
            with np.errstate(all="ignore"):
                after = self._stepped(node, length, bend)
            if after is None:
                length /= 2
                continue
            length = self.distance(node.place, after.place)
            turn = float(np.linalg.norm((after.tangent - node.tangent) * self.weights(node.place)))
            crossed = after.orientation != node.orientation and not self._middle.space.large
            if turn > 2 * _TURN or (crossed and length > CROSSING):
                length /= 2
            elif self._least_share(after.place) < -1e-9:
                yield from self._exit(node, after)
                return
            elif steps > 3 and self.passes(node, after, origin.place):
                yield origin
                return
            else:
                yield after
                node, bend = after, (after.tangent - node.tangent) / length
                length = min(length * min(2, _TURN / (turn + 1e-9)), self.stride)
        raise LimitError(f"A branch may take {MAX_STEPS:,} steps. Choose a narrower range.")

    def _stepped(self, node: Node, length: float, bend: Floats) -> Node | None:
        guess = node.place + length * (node.tangent + length / 2 * bend)
        end = min(max(guess[-1], self.low), self.high)
        if end == guess[-1]:
            after = self.corrected(guess, self.normal(node.place, node.tangent))
        else:
            guess = node.place + (guess - node.place) * (end - node.value) / (
                guess[-1] - node.value
            )
            after = self.start(guess[:-1], end)
            if after is not None:
                after.place[-1] = end
                after = after.turned() if end == self.low else after
        if after is None or not self.low <= after.value <= self.high:
            return None
        return after if self.distance(guess, after.place) < length / 2 else None

    def _is_leaving(self, node: Node) -> bool:
        return node.value == (self.high if node.tangent[-1] > 0 else self.low)

    def _least_share(self, place: Floats) -> float:
        return 0.0 if self._middle.logit.all() else float(self._middle.state(place[:-1]).min())

    def _exit(self, inside: Node, outside: Node) -> Iterator[Node]:
        """The last node before the edge of the simplices, by bisection."""
        last = inside
        while self.distance(inside.place, outside.place) > _CONVERGED:
            middle = self.node_between(inside, outside, 0.47)
            if middle is None:
                break
            left = self._least_share(middle.place) < -1e-9
            inside, outside = (inside, middle) if left else (middle, outside)
        if inside is not last:
            yield inside

    @cached_property
    def _middle(self) -> Dynamics:
        return self.flows(self.high)

    @cached_property
    def _softness(self) -> Floats:
        """Log-odds count in full up to about 3; probabilities, which stay below 1, always do."""
        return np.append(np.where(self._middle.logit[self._middle.space.free], 3.0, 1e3), 1.0)

    @cached_property
    def _spread(self) -> Floats:
        """With many coordinates their mean square counts, and not their sum."""
        return np.where(self._softness == 3, 2.0, 3e3) / np.sqrt(max(1, len(self._softness) / 4))


def from_uniform_play(flow: Dynamics) -> Floats:
    """The point that grows from uniform play as beta rises from 0, or else the nearest to it."""
    y = flow.coordinates(flow.space.uniform)
    if abs(flow.drift(y)).max() <= 1e-15 * flow.scale:
        return y
    if isinstance(flow, Learners) and flow.logit.all():
        unit = min(1.0, float(flow.alpha.min()) / flow.scale)
        curves = Curves(lambda share: replace(flow, beta=flow.beta * share), 0, 1, unit, 1.0)
        start = curves.start(y, 0.0)
        assert start is not None
        for node in curves.follow(start):
            y = node.place[:-1]
    for point in zeros_from(flow, y[np.newaxis]):
        return np.array(point)
    raise UndefinedError(
        "No fixed point was reached from uniform play. Give a state near one to numeric.at."
    )


def _bordered(
    jacobian: Matrix, slope: Floats, normal: Floats, drift: Floats
) -> tuple[Floats, Floats, float]:
    """Newton's step, the tangent, and the sign of the determinant; that is 1 if it is sparse."""
    size = len(drift)
    right = np.zeros((size + 1, 2), order="F")
    right[:size, 0], right[size, 1] = drift, 1
    if sparse.issparse(jacobian):
        unit = np.linalg.norm(slope) or 1
        border = normal[np.newaxis] * unit / np.linalg.norm(normal)
        matrix = sparse.vstack((sparse.hstack((jacobian, slope[:, np.newaxis])), border), "csr")
        return solve(matrix, right[:, 0]), solve(matrix, right[:, 1]), 1.0
    matrix = np.empty((size + 1, size + 1), order="F")
    matrix[:size, :size], matrix[:size, size], matrix[size] = jacobian, slope, normal
    factors, pivots, solution, failed = lapack.dgesv(matrix, right, True, True)
    flips = np.count_nonzero(factors.diagonal() < 0) + np.count_nonzero(
        pivots - np.arange(size + 1)
    )
    return solution[:, 0], solution[:, 1], 0.0 if failed else (-1.0) ** flips

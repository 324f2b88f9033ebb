"""Following a curve of fixed points by its arclength, so that folds are no obstacle."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from gamenoise.errors import LimitError, UndefinedError
from gamenoise.numeric.deterministic.curves import stepping
from gamenoise.numeric.deterministic.equations.derivatives import STEP
from gamenoise.numeric.deterministic.equations.dynamics import Dynamics
from gamenoise.numeric.deterministic.equations.learners import Learners
from gamenoise.numeric.deterministic.equations.models import Varying
from gamenoise.numeric.deterministic.equations.simplices import Matrix, is_sparse
from gamenoise.numeric.deterministic.zeros.newton import solve, zeros_from
from gamenoise.table import Floats

MAX_STEPS = 20_000
_TOO_LONG = f"A branch may take {MAX_STEPS:,} steps. Choose a narrower range."
_ABSENT = 1e-12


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

    Lengths are relative for log-odds beyond a few units and for values beyond `unit`, and no step
    is longer than `stride`.
    """

    flows: Varying
    low: float
    high: float
    unit: float
    stride: float

    def weights(self, place: Floats) -> Floats:
        return stepping.weights(self._track, place)

    def distance(self, first: Floats, second: Floats) -> float:
        return stepping.length_of(second - first, self.weights(first))

    def start(self, y: Floats, value: float, patient: bool = False) -> Node | None:
        """The node at a fixed point, facing up the parameter; None if no single curve passes."""
        place = np.append(y, value)
        node = self.corrected(place, np.eye(1, len(place), len(y))[0], patient)
        if node:
            node.place[-1] = value
        return node

    def corrected(self, place: Floats, normal: Floats, patient: bool = False) -> Node | None:
        """The node in the plane through `place` that has this normal."""
        with np.errstate(all="ignore"):
            node = Node(*stepping.corrected(self._linearised, self._track, place, normal, patient))
        return node if node.orientation else None

    def stays(self, place: Floats) -> bool:
        """Whether a fixed point does not move with the parameter."""
        flow, _, drift, slope = self._evaluated(place)
        return self._is_still(flow, drift, slope, place[-1])

    def is_regular(self, place: Floats) -> bool:
        """Whether the Jacobian shows that one curve passes through a fixed point."""
        flow, x, drift, _ = self._evaluated(place)
        sizes = np.linalg.svd(self._kept_on_face(flow, x, drift)[0], compute_uv=False)
        return bool(sizes[-1] > 1e-7 * min(sizes[0], flow.scale))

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
        return self.distance(guess if node is None else node.place, place) < stepping.CONVERGED

    def follow(
        self, node: Node, doubts: Callable[[Node, Node], bool] | None = None
    ) -> Iterator[Node]:
        """The nodes after this one, until the curve ends, closes or has left the simplices.

        It ends with the range, or where it stops being a curve, as on a family of fixed points.
        A step that the caller `doubts` is taken again, shorter.
        """
        origin, length, bend = node, self.stride / 4, 0 * node.tangent
        may_close, steps = self.low < origin.value < self.high, 0
        for _ in range(MAX_STEPS):
            if stepping.is_leaving(self._track, node.place, node.tangent):
                return
            with np.errstate(all="ignore"):
                step = stepping.advanced(self._linearised, self._track, *node, bend, length)
            place, tangent, sign, new_bend, length = step
            if not sign:
                return
            after = Node(place, tangent, sign)
            if doubts and doubts(node, after):
                length = self.distance(node.place, place) / 4
            elif may_close and steps > 3 and self.passes(node, after, origin.place):
                yield origin
                return
            else:
                yield after
                node, bend, steps = after, new_bend, steps + 1
                if self._least_share(place) < -1e-9:
                    return
        raise LimitError(_TOO_LONG)

    def follow_compiled(self, node: Node) -> list[Node] | None:
        """`follow` for a curve that cannot close, if the flows have the form that is compiled."""
        if stepping.is_leaving(self._track, node.place, node.tangent):
            return []
        if not isinstance(self._sample, Learners) or self._sample.gain is None:
            return None
        from gamenoise.numeric.deterministic.curves import compiled

        system = compiled.affine(self.flows, self.low, self.high)
        if system is None:
            return None
        rows = compiled.followed(system, self._track, *node, MAX_STEPS)
        if len(rows) == MAX_STEPS:
            raise LimitError(_TOO_LONG)
        size = len(node.place)
        return list(map(Node, rows[:, :size], rows[:, size:-1], rows[:, -1].tolist()))

    def trimmed(self, nodes: list[Node]) -> list[Node]:
        """The nodes, with a last one that has left the simplices drawn back to their edge."""
        if len(nodes) < 2 or self.holds(nodes[-1].place):
            return nodes
        inside, outside = nodes[-2:]
        while self.distance(inside.place, outside.place) > stepping.CONVERGED:
            middle = self.node_between(inside, outside, 0.47)
            if middle is None:
                break
            inside, outside = (middle, outside) if self.holds(middle.place) else (inside, middle)
        return nodes[:-1] + [inside] * (inside is not nodes[-2])

    def _linearised(self, place: Floats, normal: Floats) -> tuple[Floats, Floats, float]:
        flow, x, drift, slope = self._evaluated(place)
        if normal[-1] and self._is_still(flow, drift, slope, place[-1]):
            # This is a branch however singular the Jacobian is, and no step can stray from it.
            return 0 * place, np.eye(1, len(place), len(drift))[0] / normal[-1], np.sign(normal[-1])
        jacobian, drift = self._kept_on_face(flow, x, drift)
        return _bordered(jacobian, slope, normal, drift)

    def _kept_on_face(self, flow: Dynamics, x: Floats, drift: Floats) -> tuple[Matrix, Floats]:
        """The Jacobian and the drift if absent strategies decayed; neutral, they are singular."""
        jacobian = flow.jacobian(x)
        if self._inside or flow.space.large:
            return jacobian, drift
        absent = flow.invariant & ~flow.logit & (abs(x) < _ABSENT)
        rows = flow.space.embedding[absent]
        back = np.linalg.pinv(rows)
        return (
            jacobian - back @ (rows @ jacobian + flow.scale * rows),
            drift - back @ (rows @ drift + flow.scale * x[absent]),
        )

    def _evaluated(self, place: Floats) -> tuple[Dynamics, Floats, Floats, Floats]:
        """The flow, the state, the drift and its derivative by the parameter."""
        flow, y = self.flows(place[-1]), place[:-1]
        x = flow.state(y)
        drift = self.flows(place[-1] + 1j * STEP).balance(y, x)
        return flow, x, drift.real, drift.imag / STEP

    def _is_still(self, flow: Dynamics, drift: Floats, slope: Floats, value: float) -> bool:
        change = max(self.unit, abs(value)) * abs(slope).max()
        return bool(max(abs(drift).max(), change) <= 2e-16 * flow.scale)

    def _least_share(self, place: Floats) -> float:
        return 0.0 if self._inside else float(self._sample.state(place[:-1]).min())

    @cached_property
    def _sample(self) -> Dynamics:
        return self.flows(self.high)

    @cached_property
    def _inside(self) -> bool:
        return bool(self._sample.logit.all())

    @cached_property
    def _track(self) -> stepping.Track:
        # Log-odds count in full up to about 3; probabilities, which stay below 1, always do.
        odds = self._sample.logit[self._sample.space.free]
        softness = np.append(np.where(odds, 3.0, 1e3), self.unit)
        # With many coordinates their mean square counts, and not their sum.
        spread = np.append(np.where(odds, 2.0, 3e3) / np.sqrt(max(1, len(odds) / 4)), 1)
        return stepping.Track(float(self.low), float(self.high), self.stride, spread, softness)


def from_uniform_play(flow: Dynamics) -> Floats:
    """The point that grows from uniform play as beta rises from 0, or else the nearest to it."""
    y = flow.coordinates(flow.space.uniform)
    if abs(flow.drift(y)).max() <= 1e-15 * flow.scale:
        return y
    if isinstance(flow, Learners) and flow.logit.all():
        y = _homotopy_end(flow, y, 0.0)[:-1]
    for point in zeros_from(flow, y[np.newaxis]):
        return np.array(point)
    raise UndefinedError(
        "No fixed point was reached from uniform play. Give a state near one to numeric.at."
    )


def partner(flow: Learners, y: Floats) -> Floats:
    """The point that is born together with this one as beta rises, or else this one."""
    end = _homotopy_end(flow, y, 1.0)
    return end[:-1] if end[-1] == 1 else y


def _homotopy_end(flow: Learners, y: Floats, share: float) -> Floats:
    """Where the curve ends that leaves y as beta is scaled, from `share`, between 0 and 1."""
    curves = Curves(lambda factor: replace(flow, beta=flow.beta * factor), 0, 1, flow.blur, 1.0)
    start = curves.start(y, share)
    nodes = [] if start is None else list(curves.follow(start.turned() if share else start))
    return nodes[-1].place if nodes else np.append(y, share)


def _bordered(
    jacobian: Matrix, slope: Floats, normal: Floats, drift: Floats
) -> tuple[Floats, Floats, float]:
    """What `stepping.linearised` gives. For a sparse matrix the sign is that of the heading."""
    size = len(drift)
    right = np.zeros((size + 1, 2), order="F")
    right[:size, 0], right[size, 1] = drift, 1
    if is_sparse(jacobian):
        unit = np.linalg.norm(slope) or 1
        border = normal[np.newaxis] * unit / np.linalg.norm(normal)
        blocks: list[list[Matrix]] = [
            [jacobian, slope[:, np.newaxis]],
            [border[:, :-1], border[:, -1:]],
        ]
        matrix: Matrix = sparse.block_array(blocks, format="csr")
        return solve(matrix, right[:, 0]), solve(matrix, right[:, 1]), np.sign(normal[-1])
    matrix = np.empty((size + 1, size + 1), order="F")
    matrix[:size, :size], matrix[:size, size], matrix[size] = jacobian, slope, normal
    factors, pivots, solution, failed = lapack.dgesv(matrix, right, True, True)
    flips = np.count_nonzero(factors.diagonal() < 0) + np.count_nonzero(
        pivots - np.arange(size + 1)
    )
    return solution[:, 0], solution[:, 1], 0.0 if failed else (-1.0) ** flips

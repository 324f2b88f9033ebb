"""Following a curve of zeros by its arclength, so that folds are no obstacle."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gamenoise.errors import LimitError
from gamenoise.solvers import stepping
from gamenoise.table import Floats

MAX_STEPS = 20_000
# A probability below minus this is outside the simplex.
_OUTSIDE = 1e-9
# Log-odds count in full up to about 3; probabilities, which stay below 1, always do.
_ODDS_SPREAD, _ODDS_SOFTNESS = 2.0, 3.0
_SHARE_SPREAD, _SHARE_SOFTNESS = 3e3, 1e3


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

    def turns_before(self, later: "Node") -> bool:
        """Whether the parameter turns back between the two."""
        return bool(self.tangent[-1] * later.tangent[-1] < 0)


class Curves(ABC):
    """The zeros of a subclass's equations, for values of the parameter from `low` to `high`.

    `odds` marks the coordinates that are log-odds; the others are probabilities. Lengths are
    relative for values beyond `unit`, and steps are about `stride` long at most.
    """

    def __init__(
        self, odds: Sequence[bool], low: float, high: float, unit: float, stride: float
    ) -> None:
        self.low, self.high, self.unit = low, high, unit
        self.is_interior = bool(odds) and all(odds)
        # With many coordinates their mean square counts, and not their sum.
        crowding = max(1, len(odds) / 4) ** 0.5
        spread = [(_ODDS_SPREAD if own else _SHARE_SPREAD) / crowding for own in odds]
        softness = [_ODDS_SOFTNESS if own else _SHARE_SOFTNESS for own in odds]
        self.track = stepping.Track(
            float(low), float(high), stride, np.array([*spread, 1]), np.array([*softness, unit])
        )

    @abstractmethod
    def linearised(self, place: Floats, normal: Floats) -> tuple[Floats, Floats, float]:
        """Newton's step within the plane that has this normal, a tangent, and the orientation."""

    @abstractmethod
    def state(self, place: Floats) -> Floats:
        """The probabilities at a place."""

    def weights(self, place: Floats) -> Floats:
        return stepping.weights(self.track, place)

    def distance(self, first: Floats, second: Floats) -> float:
        return stepping.length_of(second - first, self.weights(first))

    def normal(self, place: Floats, direction: Floats) -> Floats:
        """That of the plane which is at right angles to a direction."""
        return direction * self.weights(place) ** 2

    def progress(self, node: Node) -> float:
        """The parameter's share of the tangent, without its sign."""
        return float(abs(node.tangent[-1]) * self.weights(node.place)[-1])

    def holds(self, place: Floats) -> bool:
        """Whether a place is in the range and in the simplices."""
        in_range = self.low <= place[-1] <= self.high
        return in_range and (self.is_interior or self.state(place).min() >= -_OUTSIDE)

    def start(self, y: Floats, value: float, patient: bool = False) -> Node | None:
        """The node at a zero, facing up the parameter; None if no single curve passes."""
        place, upward = np.zeros((2, len(y) + 1))
        place[:-1], place[-1], upward[-1] = y, value, 1
        node = self.corrected(place, upward, patient)
        if node:
            node.place[-1] = value
        return node

    def corrected(self, place: Floats, normal: Floats, patient: bool = False) -> Node | None:
        """The node in the plane through `place` that has this normal."""
        with np.errstate(all="ignore"):
            node = Node(*stepping.corrected(self.linearised, self.track, place, normal, patient))
        return node if node.orientation else None

    def between(self, first: Node, second: Node, share: float) -> Floats:
        """Hermite's cubic through two neighbouring nodes."""
        chord = second.place - first.place
        length = self.distance(first.place, second.place)
        leaving, arriving = length * first.tangent - chord, length * second.tangent - chord
        bend = (1 - share) * leaving - share * arriving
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
        if not -stepping.CONVERGED <= share <= 1 + stepping.CONVERGED:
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

        It ends with the range, or where it stops being a curve, as on a family of zeros.
        A step that the caller `doubts` is taken again, shorter.
        """
        origin, length, bend = node, self.track.stride / 4, 0 * node.tangent
        may_close, steps = self.low < origin.value < self.high, 0
        for _ in range(MAX_STEPS):
            if stepping.is_leaving(self.track, node.place, node.tangent):
                return
            with np.errstate(all="ignore"):
                step = stepping.advanced(self.linearised, self.track, *node, bend, length)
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
                if not self.holds(place):
                    return
        raise too_long()

    def trimmed(self, nodes: list[Node]) -> list[Node]:
        """The nodes, with a last one that has left the simplices drawn back to their edge."""
        if len(nodes) < 2 or self.holds(nodes[-1].place):
            return nodes
        *kept, inside, outside = nodes
        while self.distance(inside.place, outside.place) > stepping.CONVERGED:
            # The very middle may be the edge itself, where another curve crosses.
            middle = self.node_between(inside, outside, 0.47)
            if middle is None:
                break
            inside, outside = (middle, outside) if self.holds(middle.place) else (inside, middle)
        return [*kept, inside] if inside is nodes[-2] else [*kept, nodes[-2], inside]


def bordered(
    jacobian: Floats, slope: Floats, normal: Floats, values: Floats
) -> tuple[Floats, Floats, float]:
    """`Curves.linearised`, from the equations' values and their derivatives by y and parameter."""
    # NumPy would factor the matrix twice, and SciPy is slow to import.
    from scipy.linalg import lapack

    size = len(values)
    matrix, right = np.empty((size + 1, size + 1), order="F"), np.zeros((size + 1, 2), order="F")
    matrix[:size, :size], matrix[:size, size], matrix[size] = jacobian, slope, normal
    right[:size, 0], right[size, 1] = values, 1
    factors, pivots, solution, failed = lapack.dgesv(matrix, right, True, True)
    swaps = np.count_nonzero(pivots - np.arange(size + 1))
    sign = (-1.0) ** (swaps + np.count_nonzero(factors.diagonal() < 0))
    return solution[:, 0], solution[:, 1], 0.0 if failed else sign


def too_long() -> LimitError:
    return LimitError(
        f"A branch may take {MAX_STEPS:,} steps. Use numeric.branches on a narrower range."
    )

"""Where, between two nodes of a curve, an eigenvalue crosses over, and what that is called."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from gamenoise.solvers.continuation import Curves, Node
from gamenoise.solvers.newton import distinct
from gamenoise.solvers.stepping import CROSSING
from gamenoise.table import Array, Floats

Kind: TypeAlias = Literal[
    "fold", "pitchfork", "transcritical", "hopf", "neimark-sacker", "flip", "branch point"
]

# These shares of the Jacobian's terms: a rate that is rounding, and a gap that rounding can open
# between the two halves of a defective eigenvalue.
_ROUNDING, _SPLIT = 1e-12, 1e-7
# Nodes lose digits at the tip of a pitchfork, so it is bridged from this far on either side:
# once to find it, and once to place it.
_BRIDGES = (2e-3, 2e-4)
# A zero is located to this share of a piece that is itself short.
_LOCATED = 1e-11
# The slope of a growth rate is taken over this length.
_PROBE = CROSSING / 10
# A growth rate may near 0 this many times as fast as in the step before.
_SPEEDUP = 3
# A turn may be near where the parameter has less than this share of the tangent.
_NEAR_TURN = 0.1
_NO_DIRECTIONS = np.empty((0, 0))


class Modes(NamedTuple):
    """The eigenvalues of the drift's Jacobian, their growth rates, and the size of its terms."""

    eigenvalues: Array
    growth: Floats
    scale: float


class Sample(NamedTuple):
    """A node with its modes, fastest first. Growth below `floor` cannot be told from none."""

    node: Node
    eigenvalues: Array
    growth: Floats
    scale: float
    floor: float
    unstable: int


class Crossing(NamedTuple):
    """A bifurcation on a curve. At a branching, other curves leave along `directions`."""

    place: Floats
    kind: Kind
    frequency: float
    changes_stability: bool
    tangent: Floats
    directions: Floats = _NO_DIRECTIONS

    @property
    def is_tip(self) -> bool:
        """Whether it was met from the side branch of a pitchfork, which locates it less well."""
        return bool(self.directions[:, -1:].any())

    @property
    def is_turn(self) -> bool:
        """Whether the parameter turns back."""
        return self.kind == "fold" or self.is_tip


class Watcher(ABC):
    """Counts the growing modes of a subclass's map or flow along curves.

    With `sparse` equations it knows the leading mode only, and the curves have no orientation.
    """

    def __init__(self, curves: Curves, discrete: bool, sparse: bool = False) -> None:
        self.curves, self.discrete, self.sparse = curves, discrete, sparse
        self._seen: dict[int, Modes] = {}

    @abstractmethod
    def modes(self, place: Floats) -> Modes: ...

    @abstractmethod
    def branching(self, crossing: Crossing, repeats: int, speed: float) -> Crossing:
        """With its kind and directions, for so many real eigenvalues that cross 0 at this speed."""

    def follow(self, node: Node) -> Iterator[Node]:
        """`Curves.follow`. Without a determinant, a change of stability is the sign of a jump."""
        return self.curves.follow(node, self._doubts if self.sparse else None)

    def sample(self, node: Node) -> Sample:
        key = hash(node.place.tobytes())
        if key not in self._seen:
            self._seen[key] = self.modes(node.place)
        values, growth, scale = self._seen[key]
        rounding = _ROUNDING * scale
        # Defective eigenvalues lie where nothing is damped by memory loss.
        split = 0 if self.curves.is_interior else _SPLIT * min(abs(values).max(), scale)
        floor = split + rounding
        growing = growth > floor
        if self.discrete:
            # The growth of a map is a logarithm, which huge terms do not blur.
            growing |= abs(1 + values) > 1 + 2 * floor
            # A map spirals out of its flow's centre, however slowly.
            growing |= (values.real > -rounding) & (abs(values.imag) > 10 * floor)
        order = np.argsort(-growth)[: 1 if self.sparse else None]
        return Sample(node, values[order], growth[order], scale, floor, int(growing[order].sum()))

    def crossings(
        self, earlier: Sample | None, first: Sample, second: Sample
    ) -> Iterator[Crossing]:
        """Those between two neighbouring nodes, in order. `earlier` is the node before them."""
        turns = first.node.turns_before(second.node) and not self.sparse
        if first.unstable == second.unstable and not turns:
            nearest = (first.unstable - 1, first.unstable)
            if not any(self.may_dip(earlier, first, second, mode) for mode in nearest):
                return
        length = self._length(first, second)
        if length > 2 * CROSSING:
            node = self.curves.node_between(first.node, second.node, _cut(first, second, length))
            if node is not None:
                middle = self.sample(node)
                yield from self.crossings(earlier, first, middle)
                yield from self.crossings(first, middle, second)
                return
        turn = self._turn(first, second)
        # At the tip of a pitchfork an eigenvalue only touches zero, so that counts say little.
        if turn and (turn.is_tip or first.unstable == second.unstable):
            yield turn
        else:
            yield from self._counted(first, second, turn)

    def may_dip(self, earlier: Sample | None, first: Sample, second: Sample, mode: int) -> bool:
        """Whether the growth of a mode, by its slopes at the ends, may cross 0 and come back."""
        if self.sparse or not 0 <= mode < len(first.growth):
            return False
        if earlier and earlier.unstable == first.unstable:
            # The last step shows for free that most modes move away, or are too far off.
            now = abs(float(first.growth[mode]))
            gain = _SPEEDUP * (abs(float(earlier.growth[mode])) - now)
            if gain <= 0 or gain * self._length(first, second) < now * self._length(earlier, first):
                return False
        left = self._length(first, second)
        if left <= 2 * CROSSING:
            return False
        for end, heading in ((first, _PROBE), (second, -_PROBE)):
            place, tangent, _ = end.node
            growth = float(end.growth[mode])
            if not 10 * end.floor < abs(growth) < np.inf:
                return False
            inward = self.sample(end.node._replace(place=place + heading * tangent))
            loss = 1 - float(inward.growth[mode]) / growth
            if not loss > 0:
                return False
            left -= _PROBE / loss
        return left > 0

    def _length(self, first: Sample, second: Sample) -> float:
        return self.curves.distance(first.node.place, second.node.place)

    def _doubts(self, first: Node, second: Node) -> bool:
        is_long = abs(second.place - first.place)[:-1].max() > CROSSING
        return bool(is_long) and self.sample(first).unstable != self.sample(second).unstable

    def _counted(self, first: Sample, second: Sample, fold: Crossing | None) -> Iterator[Crossing]:
        """The crossings by which the counts at the ends of a short piece differ."""
        length = self._length(first, second)
        mode, last = sorted((first.unstable, second.unstable))
        while mode < last:
            found = self._located(first, second, mode)
            place, tangent, _ = found.node
            speed = abs(first.growth[mode] - second.growth[mode]) / length
            blur = _SPLIT * max(found.scale, speed)
            # Several modes may cross at once: a pair, a repeated one, or +1 and -1 together.
            gaps = abs(found.growth[mode:last] - found.growth[mode])
            values = found.eigenvalues[mode:last][gaps <= 100 * found.floor + _SPLIT * speed]
            upper = np.column_stack((values.real, abs(values.imag)))
            for value in values[distinct(upper, 10 * blur)]:
                crossing = Crossing(place, "fold", 0.0, mode == 0, tangent)
                if abs(value.imag) > blur or (self.discrete and value.real < -1):
                    yield self._oscillation(crossing, value, blur)
                elif first.node.turns_before(second.node) or self._is_at(fold, place):
                    yield crossing
                else:
                    repeats = np.count_nonzero(abs(values - value) <= 10 * blur)
                    yield self.branching(crossing, int(repeats), speed)
            mode += len(values)

    def _is_at(self, crossing: Crossing | None, place: Floats) -> bool:
        return crossing is not None and self.curves.distance(crossing.place, place) < CROSSING

    def _oscillation(self, crossing: Crossing, eigenvalue: complex, blur: float) -> Crossing:
        if abs(eigenvalue.imag) <= blur:
            return crossing._replace(kind="flip", frequency=np.pi)
        if not self.discrete:
            return crossing._replace(kind="hopf", frequency=float(abs(eigenvalue.imag)))
        angle = float(abs(np.angle(1 + eigenvalue)))
        return crossing._replace(kind="neimark-sacker", frequency=angle)

    def _turn(self, first: Sample, second: Sample) -> Crossing | None:
        """The fold or the tip of a pitchfork that is in or just beside a short piece, if any is."""
        place, tangent, _ = first.node
        bridges = [(first.node, second.node)] if first.node.turns_before(second.node) else []
        if self.sparse or (not bridges and self.curves.progress(first.node) > _NEAR_TURN):
            return None
        for reach in _BRIDGES:
            before, after = (self._settled(place + s * tangent, tangent) for s in (-reach, reach))
            if not (before and after and before.turns_before(after)):
                break
            bridges.append((before, after))
            place = self._vertex(before, after)
        if not bridges:
            return None
        before, after = bridges[-1]
        changes_stability = not any(
            self.sample(a).unstable and self.sample(b).unstable for a, b in bridges
        )
        fold = Crossing(self._vertex(before, after), "fold", 0.0, changes_stability, tangent)
        if before.orientation == after.orientation:
            return fold
        return fold._replace(kind="pitchfork", directions=np.eye(len(place))[-1:])

    def _vertex(self, before: Node, after: Node) -> Floats:
        share = before.tangent[-1] / (before.tangent[-1] - after.tangent[-1])
        return self.curves.between(before, after, share)

    def _settled(self, place: Floats, heading: Floats) -> Node | None:
        """Corrected twice, since a tangent is that of the place before the last correction."""
        normal = self.curves.normal(place, heading)
        node = self.curves.corrected(place, normal, patient=True)
        return node and self.curves.corrected(node.place, normal)

    def _located(self, first: Sample, second: Sample, mode: int) -> Sample:
        """On so short a piece the cubic is the curve, and Newton's method would be singular."""
        from scipy.optimize import brentq

        def at(share: float) -> Sample:
            place = self.curves.between(first.node, second.node, share)
            return self.sample(first.node._replace(place=place))

        def excess(share: float, level: float) -> float:
            return float(at(share).growth[mode]) - level

        # The count changes at the floor, so the zero may lie just outside the piece. Where a
        # neutral mode starts to grow there is no zero to pass, and the floor stands for it.
        for low, high, level in ((0, 1, 0.0), (-20, 21, 0.0), (-1, 2, first.floor)):
            if excess(low, level) * excess(high, level) < 0:
                return at(brentq(excess, low, high, (level,), _LOCATED, maxiter=200, disp=False))
        return min(first, second, key=lambda end: abs(end.growth[mode]))


def without_repeats(curves: Curves, crossings: list[Crossing]) -> list[Crossing]:
    """In rising order, and each once, although every curve through a branch point meets it."""
    # Beside a pitchfork, rounding can give its side branch another name.
    best_first = sorted(
        crossings, key=lambda c: (c.is_tip, not c.changes_stability, c.kind != "pitchfork")
    )
    keys = []
    for place, _, frequency, *_ in best_first:
        *coordinates, value = np.arcsinh(place * curves.weights(0 * place))
        # Values are known to far more digits than states are.
        keys.append([*coordinates, frequency, 1e3 * value])
    kept = [best_first[row] for row in distinct(np.array(keys), 2 * CROSSING)]
    return sorted(kept, key=lambda c: (float(f"{c.place[-1]:.10g}"), c.frequency))


def _cut(first: Sample, second: Sample, length: float) -> float:
    """Where to divide a piece: just beside the zero of a straight line, on its longer side."""
    if first.unstable != second.unstable:
        mode = min(first.unstable, second.unstable)
        before, after = first.growth[mode], second.growth[mode]
    elif first.node.turns_before(second.node):
        before, after = first.node.tangent[-1], second.node.tangent[-1]
    else:
        return 0.5
    gap = float(before) - float(after)
    share = min(max(before / gap, 0.0), 1.0) if 0 < abs(gap) < np.inf else 0.5
    margin = max(0.04, 0.45 * CROSSING / length)
    return float(share + margin if share < 0.5 else share - margin)

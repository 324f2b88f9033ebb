"""Where, between two nodes of a curve, an eigenvalue crosses over, and what that is called."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from scipy.optimize import brentq

from gamenoise.numeric.deterministic.curves.continuation import Curves, Node
from gamenoise.numeric.deterministic.curves.stepping import CROSSING
from gamenoise.numeric.deterministic.equations.derivatives import second_derivative
from gamenoise.numeric.deterministic.equations.dynamics import Dynamics
from gamenoise.numeric.deterministic.equations.models import Varying
from gamenoise.numeric.deterministic.linear.growth import NEGLIGIBLE, Leading, null_vectors, rates
from gamenoise.numeric.deterministic.zeros.newton import distinct
from gamenoise.table import Array, Floats

Kind: TypeAlias = Literal[
    "fold", "pitchfork", "transcritical", "hopf", "neimark-sacker", "flip", "branch point"
]

# Eigenvalues that agree to this share of the Jacobian's size are equal.
_EQUAL = 1e-7
# How far from a branch point the other curves are looked for.
_SWITCH = 2e-2


class Crossing(NamedTuple):
    """A bifurcation on a curve. At a branching, other curves leave along `directions`."""

    place: Floats
    kind: Kind
    frequency: float
    changes_stability: bool
    tangent: Floats
    directions: Floats

    @property
    def is_tip(self) -> bool:
        """Whether it was met from the side branch of a pitchfork, which locates it less well."""
        return bool(self.directions[:, -1].any())


class Sample(NamedTuple):
    """A node with its modes, fastest first. Growth below `floor` cannot be told from none."""

    node: Node
    eigenvalues: Array
    growth: Floats
    floor: float
    unstable: int


@dataclass(frozen=True)
class Watcher:
    """Counts the growing modes of `dynamics(value)` along curves. Sparse ones count up to one."""

    curves: Curves
    dynamics: Varying
    leading: Leading = field(default_factory=Leading)
    seen: dict[int, Array] = field(default_factory=dict)

    def follow(self, node: Node) -> Iterator[Node]:
        """`Curves.follow`. Without a determinant, a change of stability is the sign of a jump."""
        large = self.curves.flows(node.value).space.large
        return self.curves.follow(node, self._doubts if large else None)

    def sample(self, node: Node) -> Sample:
        dynamics = self.dynamics(node.value)
        key = hash(node.place.tobytes())
        if key not in self.seen:
            self.seen[key] = self.leading(dynamics, dynamics.state(node.place[:-1]))
        values = self.seen[key]
        growth = rates(values, dynamics.time)
        order = np.argsort(-growth)[: 1 if dynamics.space.large else None]
        # Rounding moves a defective eigenvalue far, and those lie where nothing is damped.
        split = 0 if dynamics.logit.all() else _EQUAL * min(abs(values).max(), dynamics.scale)
        rounding = 10 * NEGLIGIBLE * dynamics.scale
        growing = growth > (floor := split + rounding)
        if dynamics.time == "discrete":
            # A map spirals out of its flow's centre, however slowly.
            growing |= (values.real > -rounding) & (abs(values.imag) > 10 * floor)
        return Sample(node, values[order], growth[order], floor, int(growing[order].sum()))

    def crossings(self, first: Sample, second: Sample) -> Iterator[Crossing]:
        """The bifurcations between two neighbouring nodes, in order."""
        crossed = first.node.orientation != second.node.orientation
        if crossed and _turns(first, second) and not self.dynamics(first.node.value).space.large:
            yield self._tip(first, second)
            return
        if first.unstable == second.unstable:
            return
        length = self.curves.distance(first.node.place, second.node.place)
        if length > 2 * CROSSING:
            node = self.curves.node_between(first.node, second.node, _cut(first, second, length))
            if node is not None:
                middle = self.sample(node)
                yield from self.crossings(first, middle)
                yield from self.crossings(middle, second)
                return
        low, high = sorted((first.unstable, second.unstable))
        while low < high:
            found = self._located(first, second, low)
            # Several modes may cross at once: a pair, a repeated one, or +1 and -1 together.
            tied = abs(found.growth[low:high] - found.growth[low]) <= 100 * found.floor
            values = found.eigenvalues[low:high][tied]
            values = np.column_stack((values.real, abs(values.imag)))
            for row in distinct(values, 1e-6 * self.dynamics(found.node.value).scale):
                yield self._named(first, second, found, low, complex(*values[row]))
            low += len(values)

    def _doubts(self, first: Node, second: Node) -> bool:
        is_long = abs(second.place - first.place)[:-1].max() > CROSSING
        return bool(is_long) and self.sample(first).unstable != self.sample(second).unstable

    def _tip(self, first: Sample, second: Sample) -> Crossing:
        """The side branch of a pitchfork turns back where an eigenvalue only touches zero."""
        before, after = first.node.tangent, second.node.tangent
        share = before[-1] / (before[-1] - after[-1])
        place = self.curves.between(first.node, second.node, share)
        onward = np.eye(1, len(place), len(place) - 1)
        return Crossing(
            place, "pitchfork", 0.0, not (first.unstable and second.unstable), before, onward
        )

    def _located(self, first: Sample, second: Sample, mode: int) -> Sample:
        """On so short a piece the cubic is the curve, and Newton's method would be singular."""

        def at(share: float) -> Sample:
            place = self.curves.between(first.node, second.node, share)
            return self.sample(first.node._replace(place=place))

        def growth(share: float) -> float:
            return float(at(share).growth[mode])

        # The count changes at `floor`, so the zero itself may lie just outside.
        for low, high in ((0, 1), (-20, 21)):
            if growth(low) * growth(high) < 0:
                return at(brentq(growth, low, high, xtol=1e-11, maxiter=200))
        # A neutral mode starts to grow, so there is no zero to pass.
        level = min(first.floor, second.floor)
        if (growth(-1) - level) * (growth(2) - level) >= 0:
            return at(0.5)
        return at(brentq(lambda share: growth(share) - level, -1, 2, xtol=1e-11, disp=False))

    def _named(
        self, first: Sample, second: Sample, found: Sample, mode: int, value: complex
    ) -> Crossing:
        place, tangent, _ = found.node
        dynamics = self.dynamics(place[-1])
        crossing = Crossing(place, "fold", 0.0, mode == 0, tangent, np.empty((0, len(place))))
        if abs(value.imag) > _EQUAL * dynamics.scale:
            if dynamics.time == "continuous":
                return crossing._replace(kind="hopf", frequency=float(abs(value.imag)))
            turn = float(abs(np.angle(1 + value)))
            return crossing._replace(kind="neimark-sacker", frequency=turn)
        if dynamics.time == "discrete" and value.real < -1:
            return crossing._replace(kind="flip", frequency=np.pi)
        if _turns(first, second):
            return crossing
        left, right = null_vectors(dynamics, place[:-1], self.leading)
        speed = abs(first.growth[mode] - second.growth[mode])
        speed /= self.curves.distance(first.node.place, second.node.place)
        kind = _branching(dynamics, place[:-1], left, right, speed)
        crossing = crossing._replace(kind=kind, directions=np.pad(right, [(0, 0), (0, 1)]))
        if kind == "pitchfork" and not dynamics.space.large:
            # A branch on which the parameter stays put is a family at this one value.
            for node in offshoots(self.curves, crossing):
                if abs(node.tangent[-1]) * self.curves.weights(place)[-1] < 1e-11:
                    return crossing._replace(kind="branch point")
        return crossing


def offshoots(curves: Curves, crossing: Crossing) -> Iterator[Node]:
    """Nodes of the other curves through a branch point."""
    count, place = len(crossing.directions), crossing.place
    mixtures = np.random.default_rng(0).normal(size=(8 * count * (count > 1), count))
    for aside in np.vstack((np.eye(count), -np.eye(count), mixtures)) @ crossing.directions:
        # In a plane that the known curve runs along, only another curve can be met.
        aside -= crossing.tangent * (curves.normal(place, crossing.tangent) @ aside)
        aside *= _SWITCH / curves.distance(place, place + aside)
        node = curves.corrected(place + aside, curves.normal(place, aside), patient=True)
        if node and curves.holds(node.place) and curves.distance(place, node.place) < 20 * _SWITCH:
            yield node


def without_repeats(curves: Curves, crossings: list[Crossing]) -> list[Crossing]:
    """In rising order, and each once, although every curve through a branch point meets it."""
    # Beside a pitchfork, rounding can give its side branch another name.
    best_first = sorted(
        crossings, key=lambda c: (c.is_tip, not c.changes_stability, c.kind != "pitchfork")
    )
    keys = []
    for place, _, frequency, *_ in best_first:
        *coordinates, value = np.arcsinh(place * curves.weights(0 * place))
        keys.append([*coordinates, frequency, 1e3 * value])
    kept = [best_first[row] for row in distinct(np.array(keys), 2 * CROSSING)]
    return sorted(kept, key=lambda c: (float(f"{c.place[-1]:.10g}"), c.frequency))


def _turns(first: Sample, second: Sample) -> bool:
    return bool(first.node.tangent[-1] * second.node.tangent[-1] < 0)


def _cut(first: Sample, second: Sample, length: float) -> float:
    """Where to divide a piece: just beside the zero of a straight line, on its longer side."""
    mode = min(first.unstable, second.unstable)
    before, after = first.growth[mode], second.growth[mode]
    share = float(np.clip(np.nan_to_num(before / (before - after), nan=0.5), 0, 1))
    margin = max(0.04, 0.45 * CROSSING / length)
    return share + margin if share < 0.5 else share - margin


def _branching(dynamics: Dynamics, y: Floats, left: Floats, right: Floats, speed: float) -> Kind:
    """Two curves cross. Without a quadratic term along the null mode, the other one turns back."""
    if len(right) != 1 or abs(overlap := left[0] @ right[0]) < 1e-6:
        return "branch point"
    bend = left[0] @ second_derivative(dynamics.drift, y, right / abs(right).max())[0]
    bend *= abs(right).max() / overlap
    return "transcritical" if abs(bend) > 1e-7 * speed + 1e-10 * dynamics.scale else "pitchfork"

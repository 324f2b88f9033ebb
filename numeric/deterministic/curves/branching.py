"""All branches of fixed points over a range of one parameter."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise
from typing import Any, NamedTuple, overload

import numpy as np

from gamenoise.errors import InputError, LimitError
from gamenoise.expressions import Value
from gamenoise.numeric.deterministic.curves.bifurcations import (
    Crossing,
    Watcher,
    offshoots,
    without_repeats,
)
from gamenoise.numeric.deterministic.curves.continuation import Curves, Node, from_uniform_play
from gamenoise.numeric.deterministic.curves.ranges import curves_over, read_range
from gamenoise.numeric.deterministic.equations.models import freed, varying
from gamenoise.numeric.deterministic.linear import growth
from gamenoise.numeric.deterministic.linear.point import Bifurcation, FixedPoint
from gamenoise.numeric.deterministic.zeros.equilibria import in_order, solutions
from gamenoise.numeric.deterministic.zeros.newton import distinct, zeros_from
from gamenoise.processes.process import Process, Time
from gamenoise.table import Array, Floats

MAX_BRANCHES = 2_000
# Where in the range fixed points are looked for. Round numbers are often degenerate.
_SAMPLES = (0.0, 1.0, 0.5137, 0.2419, 0.7583, 0.1193, 0.3779, 0.6311, 0.8837, 0.0311)


@dataclass(frozen=True, eq=False)
class Setting:
    """A model in which `name` runs over a range."""

    model: Process
    name: str
    low: float
    high: float
    time: Time
    principal: bool

    @cached_property
    def curves(self) -> Curves:
        flows = varying(self.model, [self.name], "continuous")
        unit, stride = min(1, (self.high - self.low) / 8), 0.25 if self.principal else 0.12
        return curves_over(flows, self.low, self.high, unit, stride)

    @cached_property
    def watcher(self) -> Watcher:
        return Watcher(self.curves, varying(self.model, [self.name], self.time))

    def __getstate__(self) -> dict[str, Any]:
        return {name: vars(self)[name] for name in self.__dataclass_fields__}


class Stretch(NamedTuple):
    stability: str
    values: Floats
    states: Floats


@dataclass(frozen=True, eq=False, repr=False)
class Branch:
    """A curve of fixed points: `values[i]` of the parameter, `states[i, k]` and `stability[i]`."""

    setting: Setting
    nodes: Sequence[Node]

    @cached_property
    def places(self) -> Floats:
        return np.array([node.place for node in self.nodes])

    @property
    def values(self) -> Floats:
        return self.places[:, -1]

    @cached_property
    def states(self) -> Floats:
        return self._states_at(self.places)

    @cached_property
    def stability(self) -> Array:
        dynamics = self.setting.watcher.dynamics
        return np.array([growth.stability(dynamics(p[-1]), p[:-1]) for p in self.places])

    @property
    def crossings(self) -> list[Crossing]:
        return [crossing for step in self._crossings_by_step for crossing in step]

    @cached_property
    def stretches(self) -> list[Stretch]:
        """The branch in parts of one stability each, which meet exactly at the bifurcations."""
        points = [(self.places[0], self.stability[0])]
        steps = self._crossings_by_step, self.places[1:], self.stability[1:]
        for crossings, end, stability in zip(*steps, strict=True):
            inner = sorted((c.place for c in crossings), key=lambda p: -np.linalg.norm(p - end))
            points += [*((place, "marginal") for place in inner), (end, stability)]
        places = np.array([place for place, _ in points])
        # A piece between two points is marginal only if both are; a bifurcation is a single one.
        kinds = [b if a == "marginal" else a for (_, a), (_, b) in pairwise(points)]
        found, start = [], 0
        for kind, run in groupby(kinds):
            part = places[start : start + len(list(run)) + 1]
            found.append(Stretch(str(kind), part[:, -1], self._states_at(part)))
            start += len(part) - 1
        return found

    @cached_property
    def _crossings_by_step(self) -> list[list[Crossing]]:
        watcher = self.setting.watcher
        return [[*watcher.crossings(*ends)] for ends in pairwise(map(watcher.sample, self.nodes))]

    def _states_at(self, places: Floats) -> Floats:
        states: Floats = self.setting.curves.flows(self.values[0]).state(places[:, :-1])
        return states.clip(0, 1)

    def passes(self, place: Floats) -> bool:
        curves = self.setting.curves
        weights = curves.weights(place)
        gaps = np.linalg.norm((self.places - place) * weights, axis=-1)
        lengths = np.linalg.norm(np.diff(self.places, axis=0) * weights, axis=-1)
        near = np.flatnonzero(gaps[:-1] + gaps[1:] <= 1.2 * lengths)
        return gaps.min() < 1e-7 or any(
            curves.passes(self.nodes[i], self.nodes[i + 1], place) for i in near.tolist()
        )

    def __repr__(self) -> str:
        ends = f"{self.values[0]:.6g} to {self.values[-1]:.6g}"
        return f"Branch({len(self.nodes)} points, {self.setting.name} from {ends})"


@dataclass(frozen=True, eq=False, repr=False)
class Branches(Sequence[Branch]):
    """A sequence of branches, with their `bifurcations` in the order of the parameter."""

    setting: Setting
    branches: tuple[Branch, ...]

    @property
    def model(self) -> Process:
        return self.setting.model

    @property
    def name(self) -> str:
        return self.setting.name

    @cached_property
    def bifurcations(self) -> list[Bifurcation]:
        setting = self.setting
        found = [c for branch in self for c in branch.crossings]
        # Rounding must not decide about a bifurcation at an end of the range.
        inside = [np.clip(c.place[-1], setting.low, setting.high) for c in found]
        found = [
            c._replace(place=np.append(c.place[:-1], value))
            for c, value in zip(found, inside, strict=True)
            if math.isclose(c.place[-1], value, rel_tol=1e-10)
        ]
        found = without_repeats(setting.curves, found)
        return [Bifurcation.of(c, setting.model, setting.name, setting.time) for c in found]

    def at(self, value: float) -> list[FixedPoint]:
        """The points of all branches at one value of the parameter."""
        setting, curves = self.setting, self.setting.curves
        if not curves.low <= value <= curves.high:
            raise InputError(
                f"The branches run from {self.name} = {curves.low:g} to {curves.high:g}, not "
                f"{value!r}. Use numeric.fixed_points there."
            )
        flow = curves.flows(value)
        guesses = [y for branch in self for y in _cuts(curves, branch.nodes, value)]
        points = zeros_from(flow, np.reshape(guesses, (-1, len(flow.space.free))))
        points, model = points[distinct(flow.state(points))], self.model.subs({self.name: value})
        return [FixedPoint(model, setting.time, y) for y in points[in_order(flow, points)]]

    @overload
    def __getitem__(self, index: int) -> Branch: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Branch]: ...
    def __getitem__(self, index: int | slice) -> Branch | Sequence[Branch]:
        return self.branches[index]

    def __len__(self) -> int:
        return len(self.branches)

    def __repr__(self) -> str:
        lines = [*map(repr, self.bifurcations[:12]), *["..."] * (len(self.bifurcations) > 12)]
        return "\n  ".join([f"Branches in {self.name}: {len(self)}", *lines])


def branches(
    model: Process, name: str, span: Value, principal: bool = False, time: Time | None = None
) -> Branches:
    """The fixed points as `name` runs over `span = (low, high)`, and their bifurcations.

    Branches are followed through folds, switched at branch points, and started afresh from the
    fixed points at ten values in the range. With `principal`, only the one from uniform play is
    followed, straight through any branch point.
    """
    name = str(name)
    model = freed(model, [name])
    low, high = read_range(model, name, span)
    setting = Setting(model, name, low, high, model.resolve_time(time), principal)
    if principal:
        return Branches(setting, (_traced(setting, _principal_start(setting.curves)),))
    if setting.curves.flows(high).space.large:
        raise LimitError("A large graph has too many branches to follow. Use principal=True.")
    found = list[Branch]()
    for seed in _seeds(setting):
        waiting = [seed]
        while waiting:
            node = waiting.pop()
            if not any(branch.passes(node.place) for branch in found):
                new = _traced(setting, node)
                # A start that is known only roughly can give a piece of a branch.
                found = [old for old in found if not all(map(new.passes, old.places))] + [new]
                waiting += [n for c in new.crossings for n in offshoots(setting.curves, c)]
            if len(found) > MAX_BRANCHES:
                raise LimitError(
                    f"There are more than {MAX_BRANCHES:,} branches. Narrow the range of {name}, "
                    "or use principal=True."
                )
    return Branches(setting, tuple(found))


def _traced(setting: Setting, node: Node) -> Branch:
    def onward_from(first: Node) -> list[Node]:
        nodes = setting.curves.follow_compiled(first) if setting.principal else None
        return setting.curves.trimmed(
            [first, *(setting.watcher.follow(first) if nodes is None else nodes)]
        )

    onward = onward_from(node)
    closed = len(onward) > 1 and onward[-1] is node
    back = [] if closed else onward_from(node.turned())
    return Branch(setting, [n.turned() for n in back[:0:-1]] + onward)


def _principal_start(curves: Curves) -> Node:
    """At the end of the range where memory loss is stronger against the payoffs."""
    end = max(curves.low, curves.high, key=lambda value: curves.flows(value).blur)
    # The end itself may be a bifurcation.
    for value in (end, end + 1e-6 * (curves.low + curves.high - 2 * end)):
        if node := curves.start(from_uniform_play(curves.flows(value)), value):
            return node
    raise InputError("Uniform play leads to a family of fixed points, which is not a branch.")


def _seeds(setting: Setting) -> Iterator[Node]:
    """Nodes at the fixed points of some values, from the end that has the fewest."""
    curves = setting.curves
    values = [curves.low + share * (curves.high - curves.low) for share in _SAMPLES]
    values[1] = curves.high
    imitative = setting.model.subs({setting.name: values[2]}).imitative
    found = [(solutions(curves.flows(v), imitative, quick=True).points, v) for v in values]
    for points, value in sorted(found, key=lambda pair: len(pair[0])):
        for y in points:
            place = np.append(y, value)
            if (curves.is_regular(place) or curves.stays(place)) and (
                node := curves.start(y, value)
            ):
                yield node


def _cuts(curves: Curves, nodes: Sequence[Node], value: float) -> Iterator[Floats]:
    """Coordinates near each point at which a branch has this value."""
    for first, second in pairwise(nodes):
        places = np.array([curves.between(first, second, share) for share in np.linspace(0, 1, 17)])
        places[-1] = second.place
        gaps = places[:, -1] - value
        for i in np.flatnonzero(gaps[:-1] * gaps[1:] <= 0):
            share = gaps[i] / (gaps[i] - gaps[i + 1] or 1)
            yield (places[i] + share * (places[i + 1] - places[i]))[:-1]

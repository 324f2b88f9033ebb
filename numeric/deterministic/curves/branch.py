"""One curve of fixed points over a range of a parameter, and how it is traced."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import groupby, pairwise
from typing import Any, NamedTuple

import numpy as np

from gamenoise.errors import UndefinedError
from gamenoise.numeric.deterministic.curves.flows import FlowCurves, FlowWatcher
from gamenoise.numeric.deterministic.curves.homotopy import CurveMaker, from_uniform_play
from gamenoise.numeric.deterministic.curves.ranges import usable_range
from gamenoise.numeric.deterministic.equations.dynamics import Dynamics
from gamenoise.numeric.deterministic.equations.models import Varying, varying
from gamenoise.numeric.deterministic.linear import growth
from gamenoise.processes.process import Process, Time
from gamenoise.solvers.bifurcations import Crossing
from gamenoise.solvers.continuation import Node
from gamenoise.solvers.stepping import CONVERGED, CROSSING, is_leaving
from gamenoise.table import Array, Floats

_STRIDE, _PRINCIPAL_STRIDE = 0.12, 0.25
# An end of the range that is a bifurcation is left by this share of the range.
_NUDGE = 1e-6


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
    def curves(self) -> FlowCurves:
        flows: Varying = lru_cache(4)(varying(self.model, [self.name], "continuous"))
        unit = min(1, (self.high - self.low) / 8)
        low, high = usable_range(flows, self.low, self.high, unit)
        stride = _PRINCIPAL_STRIDE if self.principal else _STRIDE
        return self.maker(flows(high))(flows, low, high, unit, stride)

    @cached_property
    def watcher(self) -> FlowWatcher:
        return FlowWatcher(self.curves, varying(self.model, [self.name], self.time))

    def maker(self, flow: Dynamics) -> CurveMaker:
        """Only the principal branch of learners who all forget is worth the import of Numba."""
        if not self.principal or flow.space.large or not flow.logit.all():
            return FlowCurves
        from gamenoise.numeric.deterministic.curves.compiled import quickest_curves

        return quickest_curves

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
        return np.array([self._stability_at(place) for place in self.places])

    @property
    def crossings(self) -> list[Crossing]:
        return [crossing for step in self._crossings_by_step for crossing in step]

    @cached_property
    def stretches(self) -> list[Stretch]:
        """The branch in parts of one stability each, which meet exactly at the bifurcations."""
        found = []
        for stability, run in groupby(self._pieces(), key=lambda piece: piece[0]):
            _, starts, ends = zip(*run, strict=True)
            places = np.array([starts[0], *ends])
            found.append(Stretch(stability, places[:, -1], self._states_at(places)))
        return found

    def passes(self, place: Floats) -> bool:
        """Whether the branch goes through a place."""
        curves = self.setting.curves
        weights = curves.weights(place)
        gaps = np.linalg.norm((self.places - place) * weights, axis=-1)
        lengths = np.linalg.norm(np.diff(self.places, axis=0) * weights, axis=-1)
        # No step bends enough to be a fifth longer than its chord.
        near = np.flatnonzero(gaps[:-1] + gaps[1:] <= 1.2 * lengths)
        return gaps.min() < CONVERGED / 10 or any(
            curves.passes(self.nodes[i], self.nodes[i + 1], place) for i in near.tolist()
        )

    def guesses(self, value: float) -> Iterator[Floats]:
        """Coordinates near each point at which the branch has this value."""
        curves, shares = self.setting.curves, np.linspace(0, 1, 16, endpoint=False)
        for first, second in self._one_way_steps:
            places = np.array([*(curves.between(first, second, s) for s in shares), second.place])
            gaps = places[:, -1] - value
            for i in np.flatnonzero(gaps[:-1] * gaps[1:] <= 0):
                share = gaps[i] / (gaps[i] - gaps[i + 1] or 1)
                yield (places[i] + share * (places[i + 1] - places[i]))[:-1]

    def __repr__(self) -> str:
        ends = f"{self.values[0]:.6g} to {self.values[-1]:.6g}"
        return f"Branch({len(self.nodes)} points, {self.setting.name} from {ends})"

    @cached_property
    def _crossings_by_step(self) -> list[list[Crossing]]:
        watcher = self.setting.watcher
        if all(watcher.curves.is_upright(self.nodes[len(self.nodes) * k // 3]) for k in (1, 2)):
            # Along a family an eigenvalue is 0, and only rounding turns the parameter back.
            return [[] for _ in self.nodes[1:]]
        samples = [watcher.sample(node) for node in self.nodes]
        steps = zip([None, *samples], samples, samples[1:], strict=False)
        return [list(watcher.crossings(*step)) for step in steps]

    @cached_property
    def _one_way_steps(self) -> list[tuple[Node, Node]]:
        """With those across a turn divided, since a cubic falls short of a fold."""
        curves, steps, waiting = self.setting.curves, [], list(pairwise(self.nodes))
        while waiting:
            first, second = waiting.pop()
            is_long = curves.distance(first.place, second.place) > CROSSING
            turns = is_long and first.turns_before(second)
            if turns and (middle := curves.node_between(first, second, 0.5)):
                waiting += (first, middle), (middle, second)
            else:
                steps.append((first, second))
        return steps

    def _pieces(self) -> Iterator[tuple[str, Floats, Floats]]:
        """The stability, start and end of each piece between nodes and bifurcations."""
        marks = [(self.places[0], str(self.stability[0]))]
        steps = self._crossings_by_step, self.places[1:], self.stability[1:].tolist()
        for crossings, place, stability in zip(*steps, strict=True):
            marks += [*((crossing.place, "marginal") for crossing in crossings), (place, stability)]
        curves = self.setting.curves
        for (start, first), (end, last) in pairwise(marks):
            if first != "marginal" or last != "marginal":
                yield last if first == "marginal" else first, start, end
            elif curves.distance(start, end) > CONVERGED:
                # Between two bifurcations, only a point of the piece itself can tell.
                middle = (start + end) / 2
                node = curves.corrected(middle, curves.normal(middle, end - start))
                yield self._stability_at(node.place if node else middle), start, end

    def _stability_at(self, place: Floats) -> str:
        return growth.stability(self.setting.watcher.dynamics(place[-1]), place[:-1])

    def _states_at(self, places: Floats) -> Floats:
        return self.setting.curves.state(places).clip(0, 1)


def traced(setting: Setting, node: Node) -> Branch:
    """The whole branch through a node."""
    curves = setting.curves
    follow = setting.watcher.follow if curves.space.large else curves.follow
    onward = curves.trimmed([node, *follow(node)])
    is_closed = len(onward) > 1 and onward[-1] is node
    if is_closed or is_leaving(curves.track, node.place, -node.tangent):
        return Branch(setting, onward)
    back = curves.trimmed([node.turned(), *follow(node.turned())])
    return Branch(setting, [earlier.turned() for earlier in reversed(back[1:])] + onward)


def principal_branch(setting: Setting) -> Branch:
    """From uniform play, at the end of the range where memory loss is stronger against payoffs."""
    curves = setting.curves
    end, other = curves.low, curves.high
    if curves.flows(other).blur > curves.flows(end).blur:
        end, other = other, end
    for value in (end, end + _NUDGE * (other - end)):
        flow = curves.flows(value)
        if node := curves.start(from_uniform_play(flow, setting.maker(flow)), value):
            return traced(setting, node)
    raise UndefinedError("Uniform play leads to a family of fixed points, which is not a branch.")

"""All branches of fixed points over a range of one parameter."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gamenoise.errors import InputError, LimitError
from gamenoise.expressions import Value
from gamenoise.listing import Listing, listed
from gamenoise.numeric.deterministic.curves.branch import Branch, Setting, principal_branch, traced
from gamenoise.numeric.deterministic.curves.ranges import read_range
from gamenoise.numeric.deterministic.equations.models import freed
from gamenoise.numeric.deterministic.linear.point import Bifurcation, FixedPoint
from gamenoise.numeric.deterministic.zeros.equilibria import in_order, solutions
from gamenoise.numeric.deterministic.zeros.newton import zeros_from
from gamenoise.processes.process import Process, Time
from gamenoise.solvers.bifurcations import without_repeats
from gamenoise.solvers.continuation import Node
from gamenoise.solvers.newton import distinct

MAX_BRANCHES = 2_000
# Where, besides its ends, the range is searched for fixed points. Round numbers are often special.
_SAMPLES = (0.5137, 0.2419, 0.7583, 0.1193, 0.3779, 0.6311, 0.8837, 0.0311)


@dataclass(frozen=True, eq=False, repr=False)
class Branches(Listing[Branch]):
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
        setting, found = self.setting, []
        for crossing in (crossing for branch in self for crossing in branch.crossings):
            # Rounding must not decide about a bifurcation at an end of the range.
            *y, value = crossing.place
            inside = min(max(value, setting.low), setting.high)
            if math.isclose(value, inside, rel_tol=1e-10):
                found.append(crossing._replace(place=np.append(y, inside)))
        found = without_repeats(setting.curves, found)
        return [Bifurcation.of(c, setting.model, setting.name, setting.time) for c in found]

    def at(self, value: float) -> list[FixedPoint]:
        """The points of all branches at one value of the parameter."""
        model, curves = self.model.subs({self.name: value}), self.setting.curves
        number = model.value(self.name)
        if not number.is_number or not curves.low <= float(number) <= curves.high:
            raise InputError(
                f"The branches run from {self.name} = {curves.low:g} to {curves.high:g}, not "
                f"{value!r}. Use numeric.fixed_points there."
            )
        flow = curves.flows(float(number))
        guesses = [y for branch in self for y in branch.guesses(float(number))]
        points = zeros_from(flow, np.reshape(guesses, (-1, len(flow.space.free))))
        ends = {end for branch in self for end in branch.values[[0, -1]]}
        if curves.is_interior and not len(points) and ends - {curves.low, curves.high}:
            raise LimitError(
                f"Rounding ends the branches before {self.name} = {value}, where memory loss is "
                "too weak to settle tied payoffs. Use numeric.fixed_points there."
            )
        points = points[distinct(flow.state(points))]
        return [FixedPoint(model, self.setting.time, y) for y in points[in_order(flow, points)]]

    @property
    def _items(self) -> tuple[Branch, ...]:
        return self.branches

    def __repr__(self) -> str:
        return listed(f"Branches in {self.name}: {len(self)}", self.bifurcations)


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
    return Branches(setting, (principal_branch(setting),) if principal else _all(setting))


def _all(setting: Setting) -> tuple[Branch, ...]:
    curves, found = setting.curves, list[Branch]()
    if curves.space.large:
        raise LimitError("A large graph has too many branches to follow. Use principal=True.")
    waiting = list(_seeds(setting))[::-1]
    while waiting:
        node = waiting.pop()
        if any(branch.passes(node.place) for branch in found) or not curves.is_on_one(node.place):
            continue
        new = traced(setting, node)
        # A start that is known only roughly can give a piece of a branch.
        found = [old for old in found if not all(map(new.passes, old.places))] + [new]
        waiting += [side for crossing in new.crossings for side in curves.offshoots(crossing)]
        if len(found) > MAX_BRANCHES:
            raise LimitError(
                f"There are more than {MAX_BRANCHES:,} branches. Narrow the range of "
                f"{setting.name}, or use principal=True."
            )
    return tuple(found)


def _seeds(setting: Setting) -> Iterator[Node]:
    """Nodes at the fixed points of some values, from the one that has the fewest."""
    curves = setting.curves
    inner = [curves.low + share * (curves.high - curves.low) for share in _SAMPLES]
    imitative = setting.model.subs({setting.name: inner[0]}).imitative
    found = {
        value: solutions(curves.flows(value), imitative, quick=True).points
        for value in (curves.low, curves.high, *inner)
    }
    for value in sorted(found, key=lambda value: len(found[value])):
        for y in found[value]:
            if node := curves.start(y, value):
                yield node

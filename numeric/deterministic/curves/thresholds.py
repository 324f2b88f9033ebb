"""The values of a parameter at which one fixed point changes stability."""

from collections.abc import Iterator

from gamenoise.errors import UndefinedError
from gamenoise.numeric.deterministic.curves.bifurcations import (
    Crossing,
    Sample,
    Watcher,
    without_repeats,
)
from gamenoise.numeric.deterministic.curves.continuation import Curves, Node
from gamenoise.numeric.deterministic.curves.ranges import curves_over
from gamenoise.numeric.deterministic.equations.models import freed, varying
from gamenoise.processes.learning import Learning
from gamenoise.processes.process import Process, Time
from gamenoise.table import Floats

# A parameter without a bound is followed up to this many times its value, or this far from 0.
REACH = 1e4
_STRIDE = 0.25


def thresholds(model: Process, time: Time, x: Floats, y: Floats, name: str) -> list[Crossing]:
    """Follow the point both ways while it exists; on a large graph, to the first threshold."""
    flows, value = varying(model, [name], "continuous"), _value(model, name)
    low, high = _natural_range(model, name, value)
    unit = min(abs(value), 1) / 4 or 0.01
    curves = curves_over(
        flows, low, high, unit, 2 * _STRIDE if flows(value).space.large else _STRIDE
    )
    start = _entry(curves, x, y, value, name)
    watcher = Watcher(curves, varying(model, [name], time))
    first = watcher.sample(start)
    found = [*_along(watcher, first), *_along(watcher, first._replace(node=start.turned()))]
    found = without_repeats(curves, found)
    return [crossing for crossing in found if model.allows(name, float(crossing.place[-1]))]


def _along(watcher: Watcher, before: Sample) -> Iterator[Crossing]:
    large = watcher.curves.flows(before.node.value).space.large
    for node in watcher.follow(before.node):
        after = watcher.sample(node)
        # Beyond a turn the curve is that of another point.
        last = node.tangent[-1] * before.node.tangent[-1] < 0
        if not (before.unstable and after.unstable):
            for crossing in watcher.crossings(before, after):
                if crossing.changes_stability and watcher.curves.holds(crossing.place):
                    yield crossing
                    last |= large
                if crossing.kind == "fold":
                    break
        elif large:
            last |= after.growth[0] > before.growth[0]
        if last:
            return
        before = after


def _entry(curves: Curves, x: Floats, y: Floats, value: float, name: str) -> Node:
    """A node beside the point, which may itself be a bifurcation or lie at an end of the range."""
    inner = min(max(value, curves.low), curves.high)
    if inner != value:
        y = curves.flows(inner).coordinates(x)
    nudge = 1.37e-5 * max(abs(value), curves.unit)
    for nearby in (inner + nudge, inner - nudge, inner):
        node = curves.start(y, nearby, patient=True)
        if (
            node
            and curves.holds(node.place)
            and abs(curves.flows(nearby).state(node.place[:-1]) - x).max() < 0.02
        ):
            return node
    raise UndefinedError(
        f"No single branch of fixed points passes through this one as {name} changes. "
        f"Start from a nearby value of {name}, or use numeric.branches."
    )


def _value(model: Process, name: str) -> float:
    freed(model, [name])
    return float(model.values[name] if name in model.values else model.table(name).first)


def _natural_range(model: Process, name: str, value: float) -> tuple[float, float]:
    """All that the parameter's own bounds, and those of the keywords that hold it, allow."""
    free = model.free(name)
    reach = REACH * max(1, abs(value))
    low, high = -reach, reach
    derived = ["alpha"] * isinstance(free, Learning)
    for keyword in {*free.given, *derived} & free.parameters.keys():
        bounds, symbol = free.parameters[keyword], free.symbols[name]
        for entry in set(free.table(keyword).exact.flat):
            slope = entry.diff(symbol)
            if slope.is_number and slope != 0:
                ends = bounds.low, float("inf") if bounds.high is None else bounds.high
                least, most = sorted(
                    (end - float(entry.subs(symbol, 0))) / float(slope) for end in ends
                )
                low, high = max(low, least), min(high, most)
    return low, high

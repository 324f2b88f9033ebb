"""The values of a parameter at which one fixed point changes stability, or ends."""

import numpy as np

from gamenoise.numeric.deterministic.curves.flows import FlowCurves, FlowWatcher
from gamenoise.numeric.deterministic.curves.ranges import natural_range, usable_range
from gamenoise.numeric.deterministic.equations.models import freed, varying
from gamenoise.processes.process import Process, Time
from gamenoise.solvers import thresholds as following
from gamenoise.solvers.bifurcations import Crossing
from gamenoise.table import Floats

_STRIDE, _SPARSE_STRIDE = 0.25, 0.5


def thresholds(model: Process, time: Time, x: Floats, y: Floats, name: str) -> list[Crossing]:
    """Follow the point both ways while it exists; on a large graph, to the first threshold."""
    free, value = freed(model, [name]), float(model.value(name))
    flows, unit = varying(free, [name], "continuous"), min(abs(value), 1) / 4 or 0.01
    low, high = usable_range(flows, *natural_range(free, name, value), unit)
    stride = _SPARSE_STRIDE if flows(value).space.large else _STRIDE
    watcher = FlowWatcher(FlowCurves(flows, low, high, unit, stride), varying(free, [name], time))
    inner = min(max(value, low), high)
    place = np.append(y if inner == value else flows(inner).coordinates(x), inner)
    found = following.thresholds(watcher, place, name)
    return [crossing for crossing in found if model.allows(name, float(crossing.place[-1]))]

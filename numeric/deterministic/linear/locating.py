"""The fixed point that a user means by a state, and a region that is built on its modes."""

import numpy as np

from gamenoise.errors import InputError
from gamenoise.expressions import Value
from gamenoise.numeric.deterministic.equations.dynamics import Dynamics
from gamenoise.numeric.deterministic.equations.models import dynamics_of
from gamenoise.numeric.deterministic.linear.point import FixedPoint, written
from gamenoise.numeric.deterministic.zeros.newton import zeros_from
from gamenoise.processes.process import Process, Time
from gamenoise.regions import Boundary, Region, SlowestMode, unit
from gamenoise.states import read_state
from gamenoise.table import Array, Floats

# A state stands for a fixed point if no probability is further from it than this.
NEAR = 0.01


def at(model: Process, state: Value, time: Time | None = None) -> FixedPoint:
    """The fixed point that `state` gives to two digits or more, polished to full precision."""
    flow = dynamics_of(model, "continuous")
    return _polished(model, time, flow, read_state(state, model.shape), NEAR)


def boundary(model: Process, region: Region, start: Array) -> Boundary:
    """A region in the units of a run, for a flat `start` in probabilities or in counts."""
    if not isinstance(region, SlowestMode):
        return region.boundary(model, start)
    model.require_values()
    total = unit(model)
    reach = NEAR + (1 / total if total > 1 else 0)
    point = _polished(model, None, dynamics_of(model, "continuous"), start / total, reach)
    weights = point.slowest_mode.weights
    # Where the limit is a distance that the lattice has, rounding must not decide the tie.
    limit = region.squared_limit(model) * (1 + 1e-12)
    return Boundary("projection", model.shape, start.astype(float), weights, limit)


def _polished(
    model: Process, time: Time | None, flow: Dynamics, x: Floats, reach: float
) -> FixedPoint:
    time = model.resolve_time(time)
    # With memory loss no fixed point is on the edge, so a 0 stands for something small.
    start = flow.coordinates(np.where(flow.logit & (x == 0), 1e-9, x))
    for y in zeros_from(flow, start[np.newaxis]):
        if abs(flow.state(y) - x).max() <= reach:
            return FixedPoint(model, time, y)
    raise InputError(
        f"The state {written(x, model)} is not a fixed point, and none was found within "
        f"{reach:.2g} of it. numeric.fixed_points(model) lists them."
    )

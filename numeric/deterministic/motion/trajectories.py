"""Deterministic trajectories, and the drift and noise along them."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from gamenoise.expressions import Value
from gamenoise.limits import require_memory
from gamenoise.numeric.deterministic.equations.models import dynamics_of
from gamenoise.numeric.deterministic.equations.simplices import dense
from gamenoise.numeric.deterministic.motion.orbits import orbit
from gamenoise.numeric.times import read_span, record_times
from gamenoise.processes.process import Process, Time
from gamenoise.states import read_states
from gamenoise.table import Floats

DEFAULT_INTERVALS = 1000


@dataclass(frozen=True, eq=False, repr=False)
class Trajectory:
    """`states[time, k]`, or `states[orbit, time, k]`, with k over all players' probabilities."""

    model: Process
    times: Floats
    states: Floats

    def __repr__(self) -> str:
        end = f"{self.times[-1]:g} {self.model.time_unit}"
        return f"Trajectory(to {end}, states of shape {self.states.shape})"


def trajectory(
    model: Process,
    start: Value,
    duration: Value,
    time: Time | None = None,
    every: Value = None,
) -> Trajectory:
    """The orbit of the map or flow from a state, or from each of a stack of states.

    A state is kept at each multiple of `every` and at the end. By default that is every step of
    a map, and 1000 equal intervals of a flow. Orbits are followed in logarithms, so that a rare
    strategy comes back when it should.
    """
    dynamics = dynamics_of(model, time).simplest
    starts = read_states(start, model.shape)
    flow = dynamics.time == "continuous"
    span = read_span(model, duration, "duration", flow)
    if every is None:
        interval = span / DEFAULT_INTERVALS if flow else Fraction(1)
    else:
        interval = read_span(model, every, "every", flow)
    times = record_times(span, interval, 32 * starts.size)
    states = orbit(dynamics, dynamics.lift(starts), times)[0]
    states[0] = starts
    return Trajectory(model, times, states.swapaxes(0, -2))


def velocity(model: Process, states: Value, time: Time | None = None) -> Floats:
    """dx/dt of the flow, or x' - x of the map, as `[k]` or `[state, k]`."""
    return dynamics_of(model, time).velocity(read_states(states, model.shape))


def diffusion(model: Process, states: Value, time: Time | None = None) -> Floats:
    """N times the covariance gained in unit time, as `[i, j]` or `[state, i, j]`.

    It uses each player's strategies but the last, and at a fixed point it is `point.noise`.
    """
    dynamics, rows = dynamics_of(model, time), read_states(states, model.shape)
    require_memory(48 * rows.size * rows.shape[-1], "The noise", "Give fewer states")
    if dynamics.space.large and rows.ndim > 1:
        return np.array([dense(dynamics.diffusion(row)) for row in rows])
    return dense(dynamics.diffusion(rows))

"""Deterministic orbits, of one start or of many at once."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from scipy.integrate import odeint

from gamenoise.errors import LimitError
from gamenoise.expressions import Value
from gamenoise.limits import require_memory
from gamenoise.numeric.deterministic.equations.dynamics import Dynamics
from gamenoise.numeric.deterministic.equations.learners import Learners
from gamenoise.numeric.deterministic.equations.models import dynamics_of
from gamenoise.numeric.deterministic.equations.simplices import dense
from gamenoise.numeric.deterministic.motion.stepper import Stepper
from gamenoise.numeric.times import read_span, record_times
from gamenoise.processes.process import Process, Time
from gamenoise.states import read_states
from gamenoise.table import Array, Floats

DEFAULT_INTERVALS = 1000
# The error allowed in a step, in the logarithm of any probability.
_TOLERANCE = 1e-9
# Beyond so many learners' orbits, products in their payoffs, or orbits of a population's map, NumPy
# has enough to do in each call to be the quicker.
_FEW_ORBITS, _FEW_PRODUCTS, _FEW_POPULATIONS = 40, 50_000, 100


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
    dynamics = dynamics_of(model, time)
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
    return Trajectory(model, times, np.moveaxis(states, 0, -2))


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


def orbit(
    dynamics: Dynamics, u: Floats, times: Floats, tolerance: float = _TOLERANCE
) -> tuple[Floats, Floats]:
    """The states at the times, along a new first axis, and the last u, given the first."""
    dynamics, starts = dynamics.simplest, np.atleast_2d(u)
    stepper, alike = _stepper(dynamics, len(starts)), _staying_alike(dynamics, starts)
    if dynamics.time == "discrete":
        states, ends = stepper.iterate(starts, np.diff(times, prepend=0).astype(np.int64), alike)
    else:
        path = np.empty((len(times), *starts.shape))
        for first in range(0, len(starts), stepper.batch):
            some = slice(first, first + stepper.batch)
            path[:, some] = _flow(stepper, starts[some], alike[some], times, tolerance)
        states, ends = dynamics.project(path), path[-1]
    return states.reshape(len(times), *u.shape), ends.reshape(u.shape)


def _stepper(dynamics: Dynamics, orbits: int) -> Stepper:
    if not _worth_compiling(dynamics, orbits):
        return Stepper(dynamics)
    from gamenoise.numeric.deterministic.motion.compiled import CompiledStepper  # loads Numba

    return CompiledStepper(dynamics)


def _worth_compiling(dynamics: Dynamics, orbits: int) -> bool:
    payoffs, size = dynamics.payoffs, dynamics.space.size
    if dynamics.space.large:
        return False
    if payoffs is not None and payoffs.matrix is None and payoffs.terms * size > _FEW_PRODUCTS:
        return False
    if isinstance(dynamics, Learners):
        products = orbits * dynamics.payoffs.terms * size
        return orbits == 1 or (orbits <= _FEW_ORBITS and products <= _FEW_PRODUCTS)
    return dynamics.time == "continuous" or orbits <= _FEW_POPULATIONS


def _staying_alike(dynamics: Dynamics, starts: Floats) -> Array:
    """The orbits in which all players are alike and start alike, and only rounding parts them."""
    space, (count, *others) = dynamics.space, dynamics.space.shape
    if set(others) != {count}:
        return np.zeros(len(starts), bool)
    first = np.arange(space.size) % count
    alike: Array = (starts == starts[:, first]).all(-1)
    if alike.any():
        motion = dynamics.velocity(space.generic[first])
        alike &= abs(motion - motion[first]).max() <= 1e-15 * dynamics.scale
    return alike


def _flow(
    stepper: Stepper, starts: Floats, alike: Array, times: Floats, tolerance: float
) -> Floats:
    """LSODA bounds the error of every entry, so an orbit in a stack is as exact as one alone."""
    dynamics, absent = stepper.dynamics, np.isneginf(starts)
    gone = np.where(absent, -np.inf, 0)
    # Orbits do not interact, so if they turn out stiff their Jacobian is a narrow band.
    band = 0 if dynamics.space.large else dynamics.space.size - 1
    floor = np.where(dynamics.invariant, tolerance, 1e-8 * tolerance)
    # One bound for each entry is documented, but missing from the type hints of odeint.
    bounds: Any = np.tile(floor, len(starts))
    path, report = odeint(
        stepper.rate(gone, alike),
        np.where(absent, 0, starts).ravel(),
        times,
        rtol=tolerance / 10,
        atol=bounds,
        ml=band,
        mu=band,
        mxstep=10**9,
        full_output=True,
    )
    if report["message"] != "Integration successful.":
        raise LimitError(f"The flow could not be followed: {report['message']}")
    lifted: Floats = path.reshape(len(times), *starts.shape) + gone
    return lifted

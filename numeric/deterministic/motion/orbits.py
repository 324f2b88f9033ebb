"""Deterministic orbits, of one start or of many at once."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from scipy.integrate import odeint

from gamenoise.errors import LimitError
from gamenoise.expressions import Value
from gamenoise.limits import require_memory
from gamenoise.numeric.deterministic.equations.dynamics import Dynamics
from gamenoise.numeric.deterministic.equations.learners import Learners
from gamenoise.numeric.deterministic.equations.models import dynamics_of
from gamenoise.numeric.deterministic.equations.simplices import dense
from gamenoise.numeric.times import read_span, record_times
from gamenoise.processes.process import Process, Time
from gamenoise.states import offsets, read_states
from gamenoise.table import Floats

Advance: TypeAlias = Callable[[Floats, Floats], Floats]

DEFAULT_INTERVALS = 1000
# The error allowed in a step, in the logarithm of any probability.
_TOLERANCE = 1e-9
# On one state of up to this many entries, NumPy spends most of its time in being called.
_MAX_COMPILED = 100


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
    dynamics = dynamics.simplest
    advance, project = _keeping_symmetry(dynamics, u), dynamics.project
    if dynamics.time == "continuous":
        path = _flow(dynamics, advance, u, times, tolerance)
        return project(path), path[-1]
    states = np.empty((len(times), *u.shape))
    states[0] = x = project(u)
    for kept, steps in enumerate(np.diff(times).astype(int).tolist(), start=1):
        for _ in range(steps):
            u = advance(u, x)
            x = project(u)
        states[kept] = x
    return states, u


def _keeping_symmetry(dynamics: Dynamics, u: Floats) -> Advance:
    """Players who are alike and start alike stay so, although rounding would soon part them."""
    space, (count, *others) = dynamics.space, dynamics.space.shape
    if set(others) != {count}:
        return dynamics.advance
    first = np.arange(space.size) % count
    alike = (u == u[..., first]).all(-1, keepdims=True)
    if not alike.any():
        return dynamics.advance
    motion = dynamics.velocity(space.generic[first])
    if abs(motion - motion[first]).max() > 1e-15 * dynamics.scale:
        return dynamics.advance

    def advance(u: Floats, x: Floats) -> Floats:
        advanced = dynamics.advance(u, x)
        return np.where(alike, advanced.take(first, axis=-1), advanced)

    return advance


def _flow(
    dynamics: Dynamics, advance: Advance, start: Floats, times: Floats, tolerance: float
) -> Floats:
    """LSODA bounds the error of every entry, so an orbit in a stack is as exact as one alone."""
    shape, absent = start.shape, np.isneginf(start)
    gone = np.where(absent, -np.inf, 0)
    rate, arguments = _rate(dynamics, advance, gone)
    # Orbits do not interact, so if they turn out stiff their Jacobian is a narrow band.
    band = 0 if dynamics.space.large else dynamics.space.size - 1
    floor = np.where(dynamics.invariant, tolerance, 1e-8 * tolerance)
    # One bound for each entry is documented, but missing from the type hints of odeint.
    bounds: Any = np.broadcast_to(floor, shape).ravel()
    path, report = odeint(
        rate,
        np.where(absent, 0, start).ravel(),
        times,
        arguments,
        rtol=tolerance / 10,
        atol=bounds,
        ml=band,
        mu=band,
        mxstep=10**9,
        full_output=True,
    )
    if report["message"] != "Integration successful.":
        raise LimitError(f"The flow could not be followed: {report['message']}")
    lifted: Floats = path.reshape(len(times), *shape) + gone
    return lifted


def _rate(
    dynamics: Dynamics, advance: Advance, gone: Floats
) -> tuple[Callable[..., Floats], tuple[Any, ...]]:
    """du/dt of a flat u and its further arguments, where `gone` is -inf for absent strategies."""
    alone = gone.size == dynamics.space.size <= _MAX_COMPILED and advance == dynamics.advance
    if alone and isinstance(dynamics, Learners) and dynamics.gain is not None:
        from gamenoise.numeric.deterministic.motion.compiled import logarithmic_rate

        terms = np.ascontiguousarray(np.vstack((dynamics.gain, dynamics.alpha, gone)))
        return logarithmic_rate, (terms, offsets(dynamics.space.shape))
    project, whole = dynamics.project, not gone.any()

    def rate(flat: Floats, _: float) -> Floats:
        u = flat.reshape(gone.shape)
        return advance(u, project(u if whole else u + gone)).ravel()

    return rate, ()

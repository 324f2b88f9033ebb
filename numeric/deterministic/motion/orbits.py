"""Following the orbit of a map or flow, from one start or from many at once."""

from typing import Any

import numpy as np
from scipy.integrate import odeint

from gamenoise.errors import LimitError
from gamenoise.numeric.deterministic.equations.dynamics import Dynamics
from gamenoise.numeric.deterministic.equations.populations import RARE, Populations
from gamenoise.numeric.deterministic.motion.stepper import Stepper
from gamenoise.table import Array, Floats

# The error allowed in a step, in the logarithm of any probability.
_TOLERANCE = 1e-9
# A probability that is not followed in logarithms is as exact down to this, at the least.
_RARE_ENOUGH = 1e-8
# Rates that cancel to this share of their size leave an error of about 1e-6 in an orbit.
_FAINTEST_FLOW = 1e-11
# Written out, nonlinear payoffs with more products than this take longer than NumPy's contractions.
_MOST_PRODUCTS = 50_000


def orbit(
    dynamics: Dynamics, u: Floats, times: Floats, tolerance: float = _TOLERANCE
) -> tuple[Floats, Floats]:
    """The states at the times, along a new first axis, and the last u, given the first."""
    dynamics, starts = dynamics.simplest, np.atleast_2d(u)
    stepper, alike = _stepper(dynamics), _staying_alike(dynamics, starts)
    if dynamics.time == "discrete":
        states, ends = stepper.iterate(starts, np.diff(times, prepend=0).astype(np.int64), alike)
    else:
        _require_visible(dynamics, times[-1])
        states, ends = np.empty((len(times), *starts.shape)), np.empty(starts.shape)
        for first in range(0, len(starts), stepper.batch):
            some = slice(first, first + stepper.batch)
            path = _flow(stepper, starts[some], alike[some], times, tolerance)
            states[:, some], ends[some] = dynamics.project(path), path[-1]
        # The solver's own rounding would part the players in an orbit that goes on from here.
        states, ends = (dynamics.space.mirrored(rows, alike) for rows in (states, ends))
    return states.reshape(len(times), *u.shape), ends.reshape(u.shape)


def _stepper(dynamics: Dynamics) -> Stepper:
    payoffs, space = dynamics.payoffs, dynamics.space
    terms = payoffs.terms if payoffs and payoffs.matrix is None else 0
    if space.large or terms * space.size > _MOST_PRODUCTS:
        return Stepper(dynamics)
    from gamenoise.numeric.deterministic.motion.compiled import CompiledStepper  # loads Numba

    return CompiledStepper(dynamics)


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


def _negligible(dynamics: Dynamics, starts: Floats) -> Floats:
    """For each orbit, the probability down to which those not in logarithms keep their digits."""
    plain = (starts > 0) & ~dynamics.logarithmic
    rarest = starts.min(
        -1, keepdims=True, where=plain, initial=min(dynamics.faintest, _RARE_ENOUGH)
    )
    negligible: Floats = np.maximum(rarest, RARE)
    return negligible


def _require_visible(dynamics: Dynamics, duration: float) -> None:
    """Refuse a flow that is lost in the rounding of its rates, if it has the time to matter."""
    long = isinstance(dynamics, Populations) and dynamics.scale * duration > 1 / _FAINTEST_FLOW
    if long and dynamics.pace < _FAINTEST_FLOW * dynamics.scale:
        raise LimitError(
            f"The rates cancel to {dynamics.pace / dynamics.scale:.0e} of their size, and floats "
            f"follow a flow only down to {_FAINTEST_FLOW:g}. Take stronger selection and mutation "
            "and a shorter duration in proportion, which gives the same orbit while they are weak."
        )


def _flow(
    stepper: Stepper, starts: Floats, alike: Array, times: Floats, tolerance: float
) -> Floats:
    """LSODA bounds the error of every entry, so an orbit in a stack is as exact as one alone."""
    dynamics, absent = stepper.dynamics, np.isneginf(starts)
    gone = np.where(absent, -np.inf, 0)
    # Orbits do not interact, so if they turn out stiff their Jacobian is a narrow band.
    band = 0 if dynamics.space.large else dynamics.space.size - 1
    # One bound for each entry is documented, but missing from the type hints of odeint.
    bounds: Any = (
        tolerance * np.where(dynamics.logarithmic, 1, _negligible(dynamics, starts)).ravel()
    )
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

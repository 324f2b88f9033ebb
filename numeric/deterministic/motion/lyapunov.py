"""Lyapunov exponents: the orbit first, then the products of its Jacobians in bulk."""

import math

import numpy as np
import scipy.linalg

from gamenoise.expressions import Value
from gamenoise.limits import require_memory
from gamenoise.numeric.deterministic.equations.dynamics import Dynamics
from gamenoise.numeric.deterministic.equations.models import dynamics_of
from gamenoise.numeric.deterministic.equations.simplices import dense
from gamenoise.numeric.deterministic.motion.orbits import orbit
from gamenoise.numeric.times import read_span
from gamenoise.processes.process import Process, Time
from gamenoise.states import read_state
from gamenoise.table import Floats

# The share of the duration in which the orbit and the frame settle, and which is not counted.
TRANSIENT = 0.1
# A flow's step, in units of its fastest time scale.
_STEP = 0.5
# Products are made orthogonal before they stretch by more than e to this power.
_STRETCH = 6
# Chaos magnifies the errors of a step, so they are kept smaller than for other orbits.
_TOLERANCE = 1e-11
_CHUNK_ENTRIES = 200_000


def lyapunov_exponents(
    model: Process, start: Value, duration: Value, time: Time | None = None
) -> Floats:
    """The mean rates at which neighbouring orbits part, largest first, one for each coordinate.

    They are per unit of the model's time, and averaged over the last nine tenths of `duration`.
    On a regular orbit they approach their limits like 1 / duration.
    """
    dynamics = dynamics_of(model, time)
    discrete, size = dynamics.time == "discrete", model.dimension
    duration = float(read_span(model, duration, "duration", flow=not discrete))
    require_memory(100 * size**2, "The Lyapunov spectrum", "Use a smaller game")
    steps = int(duration) if discrete else max(10, math.ceil(duration * dynamics.pace / _STEP))
    skipped, step = int(TRANSIENT * steps), duration / steps
    u, frame = dynamics.lift(read_state(start, model.shape)), _tilted_frame(size)
    u, frame, _ = _carried(dynamics, u, frame, skipped, step)
    _, _, growth = _carried(dynamics, u, frame, steps - skipped, step)
    exponents: Floats = -np.sort(-growth) / ((steps - skipped) * step)
    return exponents


def _carried(
    dynamics: Dynamics, u: Floats, frame: Floats, steps: int, step: float
) -> tuple[Floats, Floats, Floats]:
    """u and the frame after so many steps, and the logarithm of each axis's growth on the way."""
    growth, chunk = np.zeros(len(frame)), max(1, _CHUNK_ENTRIES // dynamics.space.size**2)
    for done in range(0, steps, chunk):
        u, factors = _propagators(dynamics, u, min(chunk, steps - done), step)
        for factor in _multiplied(factors):
            frame, triangle = np.linalg.qr(factor @ frame)
            with np.errstate(divide="ignore"):
                growth += np.log(abs(triangle.diagonal()))
    return u, frame, growth


def _tilted_frame(size: int) -> Floats:
    """Axes that no symmetry of the game confines to a subspace."""
    return np.linalg.qr(np.random.default_rng(0).normal(size=(size, size))).Q


def _propagators(dynamics: Dynamics, u: Floats, steps: int, step: float) -> tuple[Floats, Floats]:
    """The end of a piece of orbit, and the matrices that carry a deviation over each step."""
    discrete = dynamics.time == "discrete"
    times = np.linspace(0, steps * step, (1 if discrete else 2) * steps + 1)
    x, u = orbit(dynamics, u, times, _TOLERANCE)
    if dynamics.space.large:
        slopes = np.array([dense(dynamics.jacobian(row)) for row in x])
    else:
        slopes = dynamics.jacobian(x)
    if discrete:
        return u, np.eye(slopes.shape[-1]) + slopes[:-1]
    # Magnus's expansion to fourth order, which keeps the sum of the exponents true.
    before, middle, after = step * slopes[:-1:2], step * slopes[1::2], step * slopes[2::2]
    exponent = (before + 4 * middle + after) / 6 + (after @ before - before @ after) / 12
    return u, scipy.linalg.expm(exponent)


def _multiplied(factors: Floats) -> Floats:
    """The products of neighbours, for as long as they stay well conditioned."""
    identity = np.eye(factors.shape[-1])
    change = abs(factors - identity).sum(-1).max(initial=0)
    stretch = -math.log1p(-change) if change < 0.9 else math.inf
    while len(factors) > 1 and 2 * stretch < _STRETCH:
        factors = np.concatenate((factors, identity[np.newaxis]))
        factors, stretch = factors[1::2] @ factors[:-1:2], 2 * stretch
    return factors

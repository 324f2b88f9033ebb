"""The last resort: the linearised Gaussian process, sampled with a fixed seed.

Its steps are exact however long they are, and a rare exit is sampled backwards from the boundary,
so the cost does not grow with the escape time.
"""

import math
from dataclasses import dataclass

import numpy as np
import scipy.special

from gamenoise.processes.population import JumpProcess
from gamenoise.table import Array, Floats
from gamenoise.verify.prediction.linear import Span, root
from gamenoise.verify.prediction.nonlinear import corrected, exit_directions
from gamenoise.verify.prediction.problem import COARSE, OVERSHOOT, Problem
from gamenoise.verify.prediction.result import Prediction

# The most normal variates that one estimate draws, and the steps that one path takes.
_DRAWS, _STEPS = 1.2e7, 1500
# In this many relaxation times a stable process forgets where it was.
_MEMORY = 4


@dataclass(frozen=True)
class _Watch:
    """A look at the process once a `step`, with the boundary moved in to make up for the gaps."""

    step: Span
    reach: Floats
    margin: Floats

    def radius(self, directions: Floats) -> Floats:
        radius: Floats = 1 - np.sqrt(((directions @ self.margin) ** 2).sum(-1))
        return radius

    def inside(self, z: Floats) -> Array:
        seen = z @ self.reach.T
        distance = np.sqrt(np.einsum("ij,ij->i", seen, seen))
        inside: Array = distance <= self.radius(seen / np.maximum(distance, 1e-300)[:, np.newaxis])
        return inside


def sampled_linear(problem: Problem) -> Prediction | None:
    """For unequal modes, fast rotation and large steps alike."""
    if not problem.radial:
        return None
    linear, rng = problem.linear, np.random.default_rng(0)
    runs = int(np.clip(24_000 / problem.dimension, 200, 4000))
    filling = linear.time_to_fill(problem.reach)
    duration = max(min(filling / 40, 0.25 / max(linear.pace, 1e-300)), filling / _STEPS * 2)
    with np.errstate(all="ignore"):
        rare = linear.rate * filling <= -2 and _backwards(problem, duration, 2 * runs, rng)
        found = rare or _forwards(_watch(problem, duration), runs, rng)
    if not found or not math.isfinite(found[0]):
        return None
    log_time, stderr, watch = found
    errors = {
        "few sampled paths leave the region": 1.5 * stderr,
        COARSE: problem.step_error(log_time, diffusive=not problem.motion.discrete),
    }
    if watch.step.duration * linear.pace > 0.5:
        missed = float(np.linalg.norm(watch.margin, 2)) * problem.elasticity(log_time) / 2
        errors["the modes have very different speeds"] = missed
    return corrected(problem, log_time, "sampling the linearised Gaussian process", errors)


def _watch(problem: Problem, duration: float) -> _Watch:
    step = problem.linear.span(duration)
    reach = problem.widened if isinstance(problem.model, JumpProcess) else problem.reach
    gap = math.sqrt(step.duration) - problem.motion.discrete
    return _Watch(step, reach, OVERSHOOT * gap * root(reach @ problem.linear.noise @ reach.T))


def _forwards(
    watch: _Watch, runs: int, rng: np.random.Generator
) -> tuple[float, float, _Watch] | None:
    """ln of the mean time, with an exponential tail for the paths that are left, and its error."""
    z, kick = np.zeros((runs, len(watch.step.carry))), root(watch.step.spread)
    alive, drawn = [runs], 0
    while alive[-1] > runs / 100 and drawn < _DRAWS and len(alive) < 8 * _STEPS:
        z = z @ watch.step.carry.T + rng.standard_normal(z.shape) @ kick.T
        z, drawn = z[watch.inside(z)], drawn + z.size
        alive.append(len(z))
    late = alive[len(alive) // 2 - 1 :]
    if late[0] == late[-1]:
        return None
    steps = (sum(alive[:-1]) + alive[-1] * sum(late[:-1]) / (late[0] - late[-1])) / runs
    variance = 1 / runs + (alive[-1] / runs) ** 2 / (late[0] - late[-1])
    return math.log(steps * watch.step.duration), math.sqrt(variance), watch


def _backwards(
    problem: Problem, duration: float, runs: int, rng: np.random.Generator
) -> tuple[float, float, _Watch] | None:
    """The rate of exits is the chance of being outside now and at no look in the recent past."""
    linear, relaxation = problem.linear, -1 / problem.linear.rate
    stationary = linear.span(20 * relaxation + 50 * problem.motion.discrete).spread
    barrier = 0.5 / np.linalg.eigvalsh(problem.reach @ stationary @ problem.reach.T)[-1]
    watch = _watch(problem, min(duration, 0.2 * relaxation / barrier))
    z, log_weights = _outside(watch, stationary, runs, rng)
    back = stationary @ watch.step.carry.T @ np.linalg.pinv(stationary, hermitian=True)
    kick = root(stationary - back @ stationary @ back.T)
    window = min(math.ceil(_MEMORY * relaxation / watch.step.duration), _STEPS)
    for _ in range(window):
        z = z @ back.T + rng.standard_normal(z.shape) @ kick.T
        kept = watch.inside(z)
        z, log_weights = z[kept], log_weights[kept]
    if len(z) < 10:
        return None
    log_chance = scipy.special.logsumexp(log_weights) - math.log(runs)
    # The chance is that of leaving at one look after surviving the window: k exp(-k window).
    lost = math.exp(min(log_chance, 0)) * window
    if lost > 0.2 or len(z) < runs / 100 or barrier < 1.5:
        return None
    log_wait = math.log(watch.step.duration) - log_chance + scipy.special.lambertw(-lost).real
    rise = relaxation * math.log1p(barrier) / 2 * (not problem.motion.discrete or relaxation > 1)
    stderr = math.sqrt(max((scipy.special.softmax(log_weights) ** 2).sum() - 1 / runs, 0))
    return float(np.logaddexp(log_wait, np.log(rise))), stderr, watch


def _outside(
    watch: _Watch, stationary: Floats, runs: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Stationary states beyond the boundary, and ln of weights whose mean is the chance of that."""
    seen = watch.reach @ stationary @ watch.reach.T
    variances, axes = np.linalg.eigh(seen)
    variances = np.maximum(variances, 1e-12 * variances[-1])
    directions, density = exit_directions(seen, runs, rng)
    steepness, half = ((directions @ axes) ** 2 / variances).sum(-1), len(seen) / 2
    # Along a direction, steepness r^2 / 2 has a gamma distribution; its tail is drawn from.
    least = steepness * watch.radius(directions) ** 2 / 2
    decay = np.clip(1 - (half - 1) / least, 0.2, 1)
    excess = rng.exponential(1 / decay)
    energy = least + excess
    radial = (half - 1) * np.log(energy) - energy + decay * excess - np.log(decay)
    angular = -half * np.log(steepness) - np.log(variances).sum() / 2 - density
    points = directions * np.sqrt(2 * energy / steepness)[:, np.newaxis]
    free = rng.standard_normal((len(points), len(stationary))) @ root(stationary).T
    regression = (axes / variances) @ axes.T @ watch.reach @ stationary
    states = free + (points - free @ watch.reach.T) @ regression
    return states, radial + angular - math.lgamma(half)

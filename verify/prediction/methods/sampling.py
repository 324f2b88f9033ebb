"""The last resort: the linearised Gaussian process, sampled with a fixed seed.

Its steps are exact however long they are, and a rare exit is sampled backwards from the boundary,
so the cost does not grow with the escape time.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy.special

from gamenoise.processes.population import JumpProcess
from gamenoise.table import Array, Floats
from gamenoise.verify.prediction import effects
from gamenoise.verify.prediction.effects import Estimate
from gamenoise.verify.prediction.linear import TINY, Span, root
from gamenoise.verify.prediction.methods.exits import exit_directions, principal_variances
from gamenoise.verify.prediction.methods.nonlinear import corrected
from gamenoise.verify.prediction.problem import OVERSHOOT, Problem

# The coordinates of all paths together, and the fewest and most paths.
_COORDINATES, _FEWEST_RUNS, _MOST_RUNS = 24_000, 200, 4000
# The most normal variates that are drawn forwards, and the most looks at a path each way.
_MOST_DRAWS, _MOST_LOOKS_FORWARDS, _MOST_LOOKS_BACK = 1.2e7, 12_000, 1500
# Looks while noise fills the region: the fewest and most. Looks in the fastest mode's time scale.
_FEWEST_LOOKS, _MOST_LOOKS, _LOOKS_PER_TURN = 40, 750, 4
# In this many relaxation times a stable process forgets where it was.
_MEMORY = 4
# An exit is not rare below this barrier, nor above this chance within one such memory.
_LOWEST_BARRIER, _HIGHEST_CHANCE = 1.5, 0.2


@dataclass(frozen=True)
class _Watch:
    """A look at the process once a `step`, with the boundary moved in to make up for the gaps."""

    step: Span
    reach: Floats
    margin: Floats

    @classmethod
    def every(cls, duration: float, problem: Problem) -> "_Watch":
        step = problem.linear.span(duration)
        reach = problem.widened if isinstance(problem.model, JumpProcess) else problem.reach
        # A map has the overshoot of one step by right.
        gap = math.sqrt(step.duration) - (1 if problem.motion.discrete else 0)
        return cls(step, reach, OVERSHOOT * gap * root(reach @ problem.linear.noise @ reach.T))

    def radius(self, directions: Floats) -> Floats:
        radius: Floats = 1 - np.sqrt(((directions @ self.margin) ** 2).sum(-1))
        return radius

    def inside(self, z: Floats) -> Array:
        seen = z @ self.reach.T
        distance = np.sqrt(np.einsum("ij,ij->i", seen, seen))
        inside: Array = distance <= self.radius(seen / np.maximum(distance, TINY)[:, np.newaxis])
        return inside


class _Sample(NamedTuple):
    """ln of the mean time, its standard error, and how the paths were looked at."""

    log_time: float
    stderr: float
    watch: _Watch


def sampled_linear(problem: Problem) -> Estimate | None:
    """For unequal modes, fast rotation and large steps alike."""
    linear, rng = problem.linear, np.random.default_rng(0)
    runs = int(np.clip(_COORDINATES / problem.dimension, _FEWEST_RUNS, _MOST_RUNS))
    filling = linear.time_to_fill(problem.reach)
    looks = np.clip(_LOOKS_PER_TURN * linear.pace * filling, _FEWEST_LOOKS, _MOST_LOOKS)
    gap = filling / looks
    with np.errstate(all="ignore"):
        found = _backwards(problem, gap, 2 * runs, rng) if linear.settles(filling) else None
        found = found or _forwards(_Watch.every(gap, problem), runs, rng)
    if not found or not math.isfinite(found.log_time):
        return None
    log_time, stderr, watch = found
    sizes = problem.step_effects(log_time, as_diffusion=not problem.motion.discrete)
    sizes[effects.SAMPLING_ERROR] = stderr
    if watch.step.duration * linear.pace > 2 / _LOOKS_PER_TURN:
        widest_margin = float(np.linalg.norm(watch.margin, 2))
        sizes[effects.MISSED_EXITS] = widest_margin * problem.elasticity(log_time)
    return corrected(problem, Estimate(log_time, "sampling the linearised Gaussian process", sizes))


def _forwards(watch: _Watch, runs: int, rng: np.random.Generator) -> _Sample | None:
    """From the start, with an exponential tail for the paths that are left."""
    z, kick = np.zeros((runs, len(watch.step.carry))), root(watch.step.spread)
    alive, drawn = [runs], 0
    while alive[-1] > runs / 100 and drawn < _MOST_DRAWS and len(alive) < _MOST_LOOKS_FORWARDS:
        z = z @ watch.step.carry.T + rng.standard_normal(z.shape) @ kick.T
        drawn += z.size
        z = z[watch.inside(z)]
        alive.append(len(z))
    late = alive[len(alive) // 2 - 1 :]
    late_exits, left = late[0] - late[-1], alive[-1] / runs
    if not late_exits:
        return None
    looks = sum(alive[:-1]) / runs + left * sum(late[:-1]) / late_exits
    # The mean square of the exit times so far, of which the tail has no more than its share.
    square = np.dot(alive[:-1], 2 * np.arange(len(alive) - 1) + 1) / runs
    variation = min(max(square / looks**2 - 1, 0) + 2 * left, 1) if left < 0.05 else 1
    stderr = math.sqrt(variation / runs + left**2 / late_exits)
    return _Sample(math.log(looks * watch.step.duration), stderr, watch)


def _backwards(problem: Problem, gap: float, runs: int, rng: np.random.Generator) -> _Sample | None:
    """The rate of exits is the chance of being outside now and at no look in the recent past."""
    relaxation, stationary = -1 / problem.linear.rate, problem.linear.stationary
    barrier = 0.5 / np.linalg.eigvalsh(problem.reach @ stationary @ problem.reach.T)[-1]
    # A visit to the boundary lasts about relaxation / barrier, and should get several looks.
    watch = _Watch.every(min(gap, relaxation / barrier / 5), problem)
    z, log_weights = _outside(watch, stationary, runs, rng)
    back = stationary @ watch.step.carry.T @ np.linalg.pinv(stationary, hermitian=True)
    kick = root(stationary - back @ stationary @ back.T)
    window = min(math.ceil(_MEMORY * relaxation / watch.step.duration), _MOST_LOOKS_BACK)
    for _ in range(window):
        z = z @ back.T + rng.standard_normal(z.shape) @ kick.T
        kept = watch.inside(z)
        z, log_weights = z[kept], log_weights[kept]
    if len(z) < max(10, runs / 100) or barrier < _LOWEST_BARRIER:
        return None
    log_chance = scipy.special.logsumexp(log_weights) - math.log(runs)
    # The chance is that of leaving at one look after surviving the window: k exp(-k window).
    lost = math.exp(min(log_chance, 0)) * window
    if lost > _HIGHEST_CHANCE:
        return None
    log_time = math.log(watch.step.duration) - log_chance + scipy.special.lambertw(-lost).real
    if relaxation > 1 or not problem.motion.discrete:
        # Runs must first spread from the start.
        log_time = np.logaddexp(log_time, np.log(relaxation * math.log1p(barrier) / 2))
    stderr = math.sqrt(max((scipy.special.softmax(log_weights) ** 2).sum() - 1 / runs, 0))
    return _Sample(float(log_time), stderr, watch)


def _outside(
    watch: _Watch, stationary: Floats, runs: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Stationary states beyond the boundary, and ln of weights whose mean is the chance of that."""
    seen = watch.reach @ stationary @ watch.reach.T
    variances, axes = principal_variances(seen)
    directions, log_density = exit_directions(seen, runs, rng)
    steepness, half = ((directions @ axes) ** 2 / variances).sum(-1), len(seen) / 2
    # Along a direction, the energy steepness r^2 / 2 has a gamma distribution of shape `half`.
    # Its tail is drawn from an exponential one of about the same decay.
    least = steepness * watch.radius(directions) ** 2 / 2
    decay = np.clip(1 - (half - 1) / least, 0.2, 1)
    excess = rng.exponential(1 / decay)
    energy = least + excess
    radial = (half - 1) * np.log(energy) - energy + decay * excess - np.log(decay)
    angular = -half * np.log(steepness) - np.log(variances).sum() / 2 - log_density
    points = directions * np.sqrt(2 * energy / steepness)[:, np.newaxis]
    # What the region does not measure is drawn given what it does.
    free = rng.standard_normal((len(points), len(stationary))) @ root(stationary).T
    regression = (axes / variances) @ axes.T @ watch.reach @ stationary
    states = free + (points - free @ watch.reach.T) @ regression
    return states, radial + angular - math.lgamma(half)

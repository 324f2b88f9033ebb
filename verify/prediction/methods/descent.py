"""Deterministic orbits on their way out of a region, and the last few individuals at its edge."""

from typing import NamedTuple

import numpy as np

from gamenoise.processes.population import JumpProcess
from gamenoise.table import Floats
from gamenoise.verify.prediction.methods.stepper import Stepper
from gamenoise.verify.prediction.problem import Problem

# The share of orbits still inside at which the descent ends, and the most that it may leave.
_FINISHED, _MOST_LEFT = 1e-4, 0.05
# The outer share of a radial region, where the speed of the orbits is taken.
_LAST_STRETCH = 0.3
# A strategy with this share shapes the orbit.
_COMMON = 0.3
# A share that stands for 0 in a denominator.
_NONE = 1e-100


class Descent(NamedTuple):
    """The mean time of each set of orbits, and the time that the orbits which stay have taken.

    `variance` is that of the times in the first set.
    `slowness` is 1 / speed^2 where the drift has to beat the noise: on the last stretch of a radial
    region, in radii; otherwise where the orbits are fastest, in probabilities. `revived` is the
    chance that a run has lost a strategy which its orbit brings back.
    """

    durations: Floats
    variance: float
    unfinished: float
    slowness: float
    revived: float


def mean_durations(problem: Problem, stepper: Stepper, seeds: Floats) -> Descent | None:
    """For `seeds[set, orbit]`. None if too many orbits stay."""
    motion, radial, step = problem.motion, problem.edge.radial, stepper.duration
    x, free = seeds.reshape(-1, seeds.shape[-1]), motion.space.free
    counts_matter = problem.ends_at_edge or (problem.absorbing and radial)
    lineages = _Lineages(problem, x) if counts_matter else None
    u, inside = motion.dynamics.lift(x), ~problem.edge.crossed(x * problem.unit)
    alive = inside.astype(float)
    # An orbit leaves in the middle of a step on average, and a map's run at the end of an update.
    times = alive * (step + 1 if motion.discrete else step) / 2
    lingering, fastest = np.zeros(len(x)), _NONE
    mean_square = 0.0
    for count in range(1, stepper.budget + 1):
        u, before = stepper.advance(u), x
        x = motion.dynamics.project(u)
        inside &= ~problem.edge.crossed(x * problem.unit)
        alive = np.minimum(alive, inside * (lineages.survival(x, stepper) if lineages else 1))
        times += alive * step
        mean_square += 2 * count * step**2 * alive[: seeds.shape[1]].mean()
        if radial:
            distance = np.linalg.norm((x - problem.start)[:, free] @ problem.reach.T, axis=1)
            lingering += alive * ((lingering > 0) | (distance > 1 - _LAST_STRETCH))
        else:
            fastest = max(fastest, alive @ ((x - before)[:, free] ** 2).sum(1) / len(x))
        if not alive.mean() > _FINISHED:
            break
    left = alive.mean()
    if not left <= _MOST_LEFT:
        return None
    slowness = (lingering.clip(1) ** 2).mean() / _LAST_STRETCH**2 if radial else 1 / fastest
    unfinished = left * stepper.budget * step if left > _FINISHED else 0.0
    # An extinction has ended the run before a strategy could come back.
    revived = lineages.revived.mean() if lineages and problem.edge.kind != "extinction" else 0.0
    durations = times.reshape(len(seeds), -1).mean(1)
    variance = max(mean_square - durations[0] ** 2, 0)
    return Descent(durations, variance, unfinished, slowness * step**2, float(revived))


class _Lineages:
    """Rare strategies as independent branching processes, whose means are the orbits' counts n.

    Of the individuals at the start, 1 / (1/n(t) + integral of birth rate / n) have descendants
    at the time t, on average.
    """

    def __init__(self, problem: Problem, x: Floats) -> None:
        self.problem = problem
        self.founders = np.maximum(x * problem.unit, 1)
        self.integral = np.zeros(x.shape)
        self.integrand = self._integrand(x)
        self.revived = np.zeros(len(x))

    def survival(self, x: Floats, stepper: Stepper) -> Floats:
        """The chance that the run has not stopped after one more step, which ends at x."""
        problem, before = self.problem, self.integrand
        self.integrand = self._integrand(x)
        mean = before if stepper.iterates else np.sqrt(before) * np.sqrt(self.integrand)
        self.integral += stepper.duration * mean
        lasting = 1 / (1 / (x * problem.unit) + self.integral)
        lost = (1 - np.minimum(lasting / self.founders, 1)) ** self.founders
        self.revived = np.fmax(self.revived, (lost * (x > _COMMON)).max(-1))
        space, edge = problem.motion.space, problem.edge
        if edge.kind == "extinction":
            survival = (1 - lost[:, edge.weights > 0]).prod(-1)
        else:
            survival = 1 - np.where(x == space.largest(x), 1.0, lost).prod(-1)
        return np.asarray(survival, float)

    def _integrand(self, x: Floats) -> Floats:
        motion, x = self.problem.motion, np.maximum(x, _NONE)
        jumps = isinstance(motion.model, JumpProcess)
        # Poisson offspring branch as if they were born at the rate 1/2.
        births = motion.rules(x) @ (motion.moves > 0) / x if jumps else 0.5
        integrand: Floats = births / (x * self.problem.unit)
        return integrand

"""Deterministic orbits on their way out of a region, and the last few individuals at its edge."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy.linalg

from gamenoise.processes.learning import Learning
from gamenoise.processes.population import JumpProcess
from gamenoise.table import Floats
from gamenoise.verify.prediction.motion import Motion, flow_of
from gamenoise.verify.prediction.problem import Problem

# How often the dynamics may be evaluated along the orbits.
_EVALUATIONS = 12_000
_ORDER, _STAGES = 2, 4
# Far enough below any probability that a float holds, and finite so that differences exist.
_ABSENT = -1e6
_FINISHED = 1e-4
_LAST_STRETCH = 0.3
# A strategy with this share shapes the orbit.
_COMMON = 0.3


@dataclass(frozen=True)
class Stepper:
    """Steps along orbits: those of a map, or Runge-Kutta steps of a flow or a slow map's flow."""

    motion: Motion
    duration: float
    iterates: bool

    @classmethod
    def of(cls, motion: Motion, longest: float) -> "Stepper":
        duration = min(0.35 / max(motion.pace, 1e-30), longest)
        iterates = motion.discrete and duration < _ORDER * _STAGES
        return cls(motion, 1.0 if iterates else duration, iterates)

    @property
    def budget(self) -> int:
        """How many steps an orbit may take."""
        cost = 1 if self.iterates else _STAGES * (_ORDER if self.motion.discrete else 1)
        effort = (1 if isinstance(self.motion.model, Learning) else 3) + self.motion.space.size / 10
        return int(_EVALUATIONS / cost / effort)

    def advance(self, u: Floats) -> Floats:
        if self.iterates:
            return self._rule(u)
        absent, u, h = np.isneginf(u), np.maximum(u, _ABSENT), self.duration
        first = self._velocity(u)
        second = self._velocity(u + h / 2 * first)
        third = self._velocity(u + h / 2 * second)
        change = h / 6 * (first + 2 * (second + third) + self._velocity(u + h * third))
        return np.where(absent, -np.inf, u + change)

    def spans(self, states: Floats) -> tuple[Floats, Floats]:
        """How each step of an orbit carries a deviation, and the covariance that it adds."""
        x = states[:-1] if self.iterates else (states[:-1] + states[1:]) / 2
        jacobian, noise = self.motion.jacobian(x), self.motion.noise(x)
        if self.iterates:
            return jacobian + np.eye(noise.shape[-1]), noise
        if self.motion.discrete:
            jacobian = jacobian - jacobian @ jacobian / 2
        half = scipy.linalg.expm(jacobian * self.duration / 2)
        return half @ half, half @ noise @ half.swapaxes(-1, -2) * self.duration

    def _rule(self, u: Floats) -> Floats:
        return self.motion.dynamics.advance(u, self.motion.dynamics.project(u))

    def _velocity(self, u: Floats) -> Floats:
        if isinstance(self.motion.model, Learning):
            # The map takes this out at once, which must not count as a velocity.
            u = u - self.motion.space.largest(u)
        return flow_of(self._rule, u, _ORDER) if self.motion.discrete else self._rule(u)


class Descent(NamedTuple):
    """The mean time of each set of orbits, and the time that is in doubt because some stay.

    `slowness` is 1 / speed^2 where the drift has to beat the noise: on the last stretch of a radial
    region, in radii; otherwise where the orbits are fastest, in probabilities. `revived` is the
    chance that a run has lost a strategy which its orbit brings back.
    """

    durations: Floats
    unfinished: float
    slowness: float
    revived: float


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
        motion, x = self.problem.motion, np.maximum(x, 1e-100)
        jumps = isinstance(motion.model, JumpProcess)
        # Poisson offspring branch as if they were born at the rate 1/2.
        births = motion.rules(x) @ (motion.moves > 0) / x if jumps else 0.5
        integrand: Floats = births / (x * self.problem.unit)
        return integrand


def mean_durations(problem: Problem, stepper: Stepper, seeds: Floats) -> Descent | None:
    """For `seeds[set, orbit]`. None if too many orbits stay."""
    dynamics, free = problem.motion.dynamics, problem.motion.space.free
    x = seeds.reshape(-1, seeds.shape[-1])
    by_count = problem.absorbing and (problem.radial or problem.edge.limit == 0)
    lineages = _Lineages(problem, x) if by_count else None
    u, inside = dynamics.lift(x), ~problem.edge.crossed(x * problem.unit)
    alive = 1.0 * inside
    total, lingering, fastest = alive / 2, np.zeros(len(x)), 1e-100
    for _ in range(stepper.budget):
        u, before = stepper.advance(u), x
        x = dynamics.project(u)
        inside &= ~problem.edge.crossed(x * problem.unit)
        alive = np.minimum(alive, inside * (lineages.survival(x, stepper) if lineages else 1))
        total += alive
        if problem.radial:
            distance = np.linalg.norm((x - problem.start)[:, free] @ problem.reach.T, axis=1)
            lingering += alive * ((lingering > 0) | (distance > 1 - _LAST_STRETCH))
        else:
            fastest = max(fastest, alive @ ((x - before)[:, free] ** 2).sum(1) / len(x))
        if not alive.mean() > _FINISHED:
            break
    left, h = alive.mean(), stepper.duration
    if not left <= 0.05:
        return None
    durations = total.reshape(len(seeds), -1).mean(1) * h + problem.motion.discrete / 2
    slowness = (lingering.clip(1) ** 2).mean() / _LAST_STRETCH**2 if problem.radial else 1 / fastest
    unfinished = 20 * left * stepper.budget * h * (left > _FINISHED)
    # An extinction has ended the run by then.
    revived = lineages.revived.mean() if lineages and problem.edge.kind != "extinction" else 0.0
    return Descent(durations, unfinished, slowness * h**2, float(revived))

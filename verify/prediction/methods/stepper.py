"""Steps along many deterministic orbits at once, in the coordinates u of `Dynamics.lift`."""

from dataclasses import dataclass

import numpy as np
import scipy.linalg

from gamenoise.processes.learning import Learning
from gamenoise.table import Floats
from gamenoise.verify.prediction.motion import Motion, flow_of

# How often the dynamics of a few learners may be evaluated along the orbits.
_EVALUATIONS = 12_000
# The iterations of a map that give its flow, and the stages of a Runge-Kutta step.
_ORDER, _STAGES = 2, 4
# A step's length, in the time scale of the fastest mode.
_STEP = 0.35
# Far enough below any probability that a float holds, and finite so that differences exist.
_ABSENT = -1e6


@dataclass(frozen=True)
class Stepper:
    """Steps along orbits: those of a map, or Runge-Kutta steps of a flow or a slow map's flow."""

    motion: Motion
    duration: float
    iterates: bool

    @classmethod
    def of(cls, motion: Motion, longest: float) -> "Stepper":
        duration = min(_STEP / max(motion.pace, 1e-30), longest)
        iterates = motion.discrete and duration < _ORDER * _STAGES
        return cls(motion, 1.0 if iterates else duration, iterates)

    @property
    def budget(self) -> int:
        """How many steps an orbit may take."""
        cost = 1 if self.iterates else _STAGES * (_ORDER if self.motion.discrete else 1)
        # A population costs more than learners do, and many strategies more than few.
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
            # ln(1 + J), to the order of the map's flow.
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

"""The derived map, flow and Langevin equation as functions and simulators."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from gamenoise import numeric, symbolic
from gamenoise.errors import LimitError
from gamenoise.expressions import Value
from gamenoise.limits import whole_number
from gamenoise.numeric.defaults import Seed, generator
from gamenoise.numeric.deterministic.equations.simplices import Simplices
from gamenoise.numeric.deterministic.motion.trajectories import Trajectory
from gamenoise.numeric.times import read_span, record_times
from gamenoise.processes.process import Process, Time
from gamenoise.states import read_state
from gamenoise.table import Floats
from gamenoise.verify.theory.callables import lambdify

# The Euler-Maruyama step of a flow, as a share of the shortest time scale at the start.
_STEP = 0.01
# Where a state is put that overstepped 0, since the equations may have logarithms.
_EDGE = 1e-15
# f(z + i h) has the imaginary part h f'(z), without cancellation.
_COMPLEX_STEP = 1e-30


class Lambdified:
    """What `symbolic.derive(model, time)` gives, as functions of NumPy arrays.

    `right_side` and `noise` take the independent coordinates along the last axis. `trajectory` and
    `simulate` take and give what their namesakes in `numeric` do.
    """

    def __init__(self, model: Process, time: Time | None = None) -> None:
        model.require_values(size=False)
        self.model, self.time = model, model.resolve_time(time)
        self._space = Simplices(model.shape)
        self._theory = symbolic.derive(model, time)
        self._right_side = lambdify(
            [own.rhs for own in self._theory.equations], self._theory.variables
        )

    def right_side(self, z: Value) -> Floats:
        """The next state of the map, or the velocity of the flow."""
        return self._right_side(*np.moveaxis(z, -1, 0))

    def noise(self, z: Value) -> Floats:
        """D(z): N times the covariance that the state gains in unit time."""
        matrix: Floats = self._noise(*np.moveaxis(z, -1, 0))
        return matrix

    def trajectory(self, start: Value, duration: float, every: float = 1) -> Trajectory:
        """The deterministic orbit."""
        z, times = self._start(start), self._times(duration, every, 1)
        if self.time == "continuous":
            # Every check imports this file, and few of them integrate.
            from scipy.integrate import solve_ivp

            solution = solve_ivp(
                lambda _, z: self.right_side(z),
                (0.0, float(times[-1])),
                z,
                "DOP853",
                times,
                rtol=1e-10,
                atol=1e-13,
            )
            if not solution.success:
                raise LimitError(f"The derived flow could not be followed: {solution.message}")
            return Trajectory(self.model, times, self._space.completed(solution.y.T))
        path = [z]
        for steps in np.diff(times):
            for _ in range(int(steps)):
                z = self.right_side(z)
            path.append(z)
        return Trajectory(self.model, times, self._space.completed(np.array(path)))

    def simulate(
        self, start: Value, duration: float, runs: int = 1, every: float = 1, seed: Seed = None
    ) -> numeric.Ensemble:
        """The Langevin equation dz = drift dt + sqrt(D(z) / N) dW, in the sense of Ito.

        A map takes its own steps, and a flow those of Euler and Maruyama. Gaussian noise can
        overstep the edge of the simplex, and such a state is put back on it.
        """
        self.model.require_values()
        runs, rng = whole_number(runs, "runs"), generator(seed)
        z, times = np.tile(self._start(start), (runs, 1)), self._times(duration, every, runs)
        longest = 1 if self.time == "discrete" else self._longest_step(z[0])
        states = np.empty((runs, len(times), sum(self.model.shape)))
        states[:, 0] = self._space.completed(z)
        for kept, span in enumerate(np.diff(times), start=1):
            steps = max(math.ceil(span / longest), 1)
            for _ in range(steps):
                z = self._step(z, span / steps, rng)
            states[:, kept] = self._space.completed(z)
        return numeric.Ensemble(self.model, times, states)

    def __repr__(self) -> str:
        return f"<the derived equations of {self.model.name} in {self.time} time, as functions>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Lambdified, (self.model, self.time)

    @cached_property
    def _noise(self) -> Any:
        return lambdify(self._theory.noise, self._theory.variables)

    def _step(self, z: Floats, step: float, rng: np.random.Generator) -> Floats:
        mean = self.right_side(z) if self.time == "discrete" else z + step * self.right_side(z)
        # D may be singular, so it need not have a Cholesky factor.
        values, vectors = np.linalg.eigh(self.noise(z) * step / float(self.model.size))
        kicks = np.sqrt(np.maximum(values, 0)) * rng.standard_normal(z.shape)
        flat = self._space.completed(mean + (vectors @ kicks[..., np.newaxis])[..., 0])
        return self._space.normalised(np.maximum(flat, _EDGE))[..., self._space.free]

    def _longest_step(self, z: Floats) -> float:
        """From the faster of drift and diffusion, at the start or at uniform play."""
        uniform = self._space.uniform[self._space.free]
        nudged = np.array([z, uniform])[:, np.newaxis] + 1j * _COMPLEX_STEP * np.eye(len(z))
        # Probabilities are of order 1, so the size of the drift's slopes is a rate.
        rate = abs(self.right_side(nudged).imag / _COMPLEX_STEP).sum(-1).max()
        diffusion = np.trace(self.noise(uniform)) / float(self.model.size)
        return float(_STEP / max(rate, 10 * diffusion, np.finfo(float).tiny))

    def _start(self, start: Value) -> Floats:
        return read_state(start, self.model.shape, "The start")[self._space.free]

    def _times(self, duration: float, every: float, runs: int) -> Floats:
        flow = self.time == "continuous"
        return record_times(
            read_span(self.model, duration, "duration", flow),
            read_span(self.model, every, "every", flow),
            8 * runs * sum(self.model.shape),
        )

"""The moments of a process's steps at its own N, for stacks of flat states."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from gamenoise.numeric.deterministic.equations.calculation import Calculation
from gamenoise.numeric.deterministic.equations.dynamics import Dynamics
from gamenoise.numeric.deterministic.equations.models import dynamics_of
from gamenoise.numeric.deterministic.equations.simplices import Simplices, dense
from gamenoise.numeric.formulas import Formulas, formulas
from gamenoise.processes.population import GenerationProcess, JumpProcess, Population
from gamenoise.processes.process import Process
from gamenoise.table import Floats
from gamenoise.verify.prediction.linear import SMALL_STEP

_NUDGE = 1e-6
# The terms of the series that gives the flow of a map.
_FLOW_ORDER = 6


@dataclass(frozen=True, eq=False)
class Motion:
    """Drift and noise in the independent coordinates, per unit of the process's own time."""

    model: Process

    @cached_property
    def dynamics(self) -> Dynamics:
        return dynamics_of(self.model)

    @cached_property
    def space(self) -> Simplices:
        return Simplices(self.model.shape)

    @cached_property
    def size(self) -> float:
        return float(self.model.size)

    @property
    def discrete(self) -> bool:
        return self.model.time == "discrete"

    @cached_property
    def moves(self) -> Floats:
        """Row k is the change in all counts that the k-th rate of a jump process causes."""
        assert isinstance(self.model, JumpProcess)
        sources, targets = np.array(formulas(self.model).moves).T
        return np.eye(self.space.size)[targets] - np.eye(self.space.size)[sources]

    def rules(self, x: Floats) -> Floats:
        """A population's rates or offspring chances, continued between the lattice points."""
        assert isinstance(self.model, Population)
        with np.errstate(over="ignore"):
            values = _compiled(formulas(self.model))(*np.moveaxis(x, -1, 0), *self._constants)
        stack = [np.broadcast_to(value, x.shape[:-1]) for value in values]
        rules: Floats = np.maximum(np.stack(stack, axis=-1), 0)
        return rules

    def velocity(self, x: Floats) -> Floats:
        """The mean change of all probabilities."""
        if isinstance(self.model, JumpProcess):
            return self.rules(x) @ self.moves
        if isinstance(self.model, GenerationProcess):
            return self.rules(x) - x
        return self.dynamics.velocity(x)

    def drift(self, x: Floats) -> Floats:
        return self.velocity(x)[..., self.space.free]

    def noise(self, x: Floats) -> Floats:
        """The covariance of the change, with its factor 1 / N."""
        if self.dynamics.space.large and x.ndim > 1:
            return np.array([self.noise(row) for row in x])
        return dense(self.dynamics.diffusion(x)) / self.size

    def jacobian(self, x: Floats) -> Floats:
        """That of the drift, by differences towards the corners, which stay in the simplex."""
        space, here = self.space, x[..., np.newaxis, :]
        towards = _NUDGE * (np.eye(space.size) - here * space.siblings)
        change = 4 * self.drift(here + towards) - self.drift(here + 2 * towards)
        slopes = (change - 3 * self.drift(here)) / (2 * _NUDGE)
        return space.relative(slopes.swapaxes(-1, -2))

    def relative_spread(self, x: Floats, covariance: Floats) -> float:
        """The largest standard deviation of a probability, as a share of that probability."""
        variances = ((self.space.embedding @ covariance) * self.space.embedding).sum(1)
        return float((np.sqrt(abs(variances[x > 0])) / x[x > 0]).max())

    def hamiltonian(self, x: Floats, momentum: Floats) -> Floats:
        """ln <exp(momentum . change)>, which sets the chance of a rare path."""
        tilt = self.space.padded(momentum) / self.size
        if isinstance(self.model, JumpProcess):
            total = self.size * (self.rules(x) * np.expm1(tilt @ self.moves.T)).sum(-1)
        elif isinstance(self.model, GenerationProcess):
            draws = np.log(self.space.sums(self.rules(x) * np.exp(tilt))) * self.space.uniform
            total = self.size * (draws - tilt * x).sum(-1)
        else:
            spread = (self.noise(x) @ momentum[..., np.newaxis])[..., 0]
            total = ((self.drift(x) + spread / 2) * momentum).sum(-1)
        return np.asarray(total, float)

    def smooth_drift(self, x: Floats) -> Floats:
        """The drift of the flow that passes through the orbits of a map with small steps."""
        if not self.discrete:
            return self.drift(x)
        velocity = flow_of(lambda state: state + self.velocity(state), x, _FLOW_ORDER)
        return velocity.take(self.space.free, axis=-1)

    @cached_property
    def pace(self) -> float:
        """About the speed of the fastest mode anywhere in the simplices."""
        states = self.space.random(np.random.default_rng(0), max(2, 200 // self.space.size), 0.5)
        # Off the faces, where the rules need not be smooth.
        states = 0.98 * states + 0.02 * self.space.uniform
        return float(abs(np.linalg.eigvals(self.jacobian(states))).max())

    @property
    def smooth(self) -> bool:
        """Whether a diffusion in continuous time can stand for the process everywhere."""
        return not self.discrete or self.pace <= SMALL_STEP

    @cached_property
    def _constants(self) -> Floats:
        assert isinstance(self.model, Population)
        return self.model.constants


def flow_of(step: Callable[[Floats], Floats], state: Floats, order: int) -> Floats:
    """The velocity of the flow whose time-one map is `step`: ln(1 + difference) as a series."""
    orbit = [state]
    for _ in range(order):
        orbit.append(step(orbit[-1]))
    differences, velocity = np.array(orbit), np.zeros(state.shape)
    for n in range(1, order + 1):
        differences = np.diff(differences, axis=0)
        velocity -= (-1) ** n * differences[0] / n
    return velocity


@lru_cache(maxsize=64)
def _compiled(rules: Formulas) -> Callable[..., list[Any]]:
    return Calculation(rules.frequencies + rules.constants, rules.values)

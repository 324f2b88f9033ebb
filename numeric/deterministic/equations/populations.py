"""The deterministic flow or map of populations, and their noise."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import sympy
from numpy.typing import NDArray

from gamenoise.numeric.deterministic.equations.derivatives import directional
from gamenoise.numeric.deterministic.equations.dynamics import Dynamics
from gamenoise.numeric.deterministic.equations.learners import Learners
from gamenoise.numeric.deterministic.equations.payoffs import Payoffs
from gamenoise.numeric.deterministic.equations.rules import Rules, formulas
from gamenoise.processes.population import Population
from gamenoise.table import Array, Floats

# A strategy this rare grows at the rate of an absent one, and products of two do not underflow.
_RARE = 1e-140
# At this size, what is left of the rules' dependence on N is its first order alone.
_HUGE = 10**25


@dataclass(frozen=True, eq=False)
class Populations(Dynamics):
    """The mean change of the frequencies in a generation, as N grows."""

    model: Population
    rules: Rules
    payoffs: Payoffs | None
    constants: Array

    @cached_property
    def scale(self) -> float:
        return float(abs(self._outcomes(self.space.generic)).sum())

    @cached_property
    def logit(self) -> NDArray[np.bool_]:
        return np.zeros(self.space.size, bool)

    @cached_property
    def invariant(self) -> NDArray[np.bool_]:
        without_each = self.space.normalised(self.space.generic * (1 - np.eye(self.space.size)))
        unmoved: NDArray[np.bool_] = np.diagonal(self.velocity(without_each)) == 0
        return unmoved

    @cached_property
    def simplest(self) -> Dynamics:
        """The replicator flow, which is that of learners who never forget, if this is one."""
        if self.payoffs is None or self.time == "discrete" or not self.invariant.all():
            return self
        space, ones = self.space, np.ones(self.space.size)
        replicator = Learners(
            space, self.time, self.payoffs, 0 * ones, ones, ones, ones, self.logit
        )
        # A rule is analytic, and so one that agrees at states in general position always does.
        states = space.normalised(np.sqrt(space.generic + np.arange(4)[:, np.newaxis]) % 0.1)
        own, plain = self.velocity(states), replicator.velocity(states)
        speed = np.vdot(own, plain) / (np.vdot(plain, plain) or 1)
        if abs(own - speed * plain).max() > 1e-13 * abs(own).max():
            return self
        return replace(replicator, beta=speed * ones)

    def balance(self, y: Array, x: Array) -> Array:
        return self.velocity(x)[..., self.space.free]

    def jacobian(self, x: Floats) -> Floats:
        return directional(self.velocity, x, self.space.embedding)[..., self.space.free, :]

    def state_jacobian(self, x: Floats) -> Floats:
        return self.jacobian(x)

    def noise(self, x: Floats) -> Floats:
        return self.diffusion(x)

    def diffusion(self, x: Floats) -> Floats:
        outcomes, free, moves = self._outcomes(x), self.space.free, self.rules.moves
        noise: Floats
        if moves is None:
            noise = self.space.covariance(outcomes)[..., free[:, np.newaxis], free]
        else:
            noise = moves.T[free] * outcomes[..., np.newaxis, :] @ moves[:, free]
        return noise

    def bias(self, x: Floats) -> Floats:
        if self.model.infinite is self.model:
            return np.zeros(len(self.space.free))
        finite = self.model.free("N")
        state = np.array([sympy.Rational(share) for share in x.tolist()], object)
        terms, moves = formulas(finite, state)
        limits, _ = formulas(finite.infinite, state)
        size = {finite.size: sympy.Integer(_HUGE)}
        gaps = [(a.xreplace(size) - b).evalf() * _HUGE for a, b in zip(terms, limits, strict=True)]
        change = np.array(gaps, float)
        return (change if moves is None else change @ moves)[self.space.free]

    def velocity(self, x: Array) -> Array:
        moves = self.rules.moves
        change: Array = self._outcomes(x) - x if moves is None else self._outcomes(x) @ moves
        return change

    def lift(self, x: Floats) -> Floats:
        with np.errstate(divide="ignore"):
            return np.where(self.invariant, np.log(x), x)

    def project(self, u: Floats) -> Floats:
        if self.invariant.all():
            return self.space.softmax(u)
        return self.space.normalised(np.where(self.invariant, np.exp(u), np.maximum(u, 0)))

    def advance(self, u: Floats, x: Floats) -> Floats:
        x = np.maximum(x, _RARE * self.invariant)
        unit = np.where(self.invariant, x, 1)
        if self.time == "continuous":
            return self.velocity(x) / unit
        after = self._outcomes(x)
        return np.where(self.invariant, u + np.log(np.maximum(after / unit, _RARE)), after)

    def _outcomes(self, x: Array) -> Array:
        """The rates of all transitions, or the next generation, along the last axis."""
        payoffs = () if self.payoffs is None else self.payoffs(x).T
        terms = self.rules.function(*x.T, *payoffs, *self.constants)
        if x.ndim == 1:
            return np.array(terms)
        outcomes = np.empty(
            (len(terms), *x.T.shape[1:]), np.result_type(x, *payoffs[:1], self.constants)
        )
        for row, term in enumerate(terms):
            outcomes[row] = term
        return outcomes.T

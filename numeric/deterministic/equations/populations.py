"""The deterministic flow or map of populations, and their noise."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import sympy
from numpy.typing import NDArray

from gamenoise.numeric.deterministic.equations.derivatives import directional
from gamenoise.numeric.deterministic.equations.dynamics import Dynamics
from gamenoise.numeric.deterministic.equations.learners import Learners
from gamenoise.numeric.deterministic.equations.replicator import replicator_speed
from gamenoise.numeric.deterministic.equations.rules import Rules
from gamenoise.numeric.deterministic.equations.simplices import Simplices, transposed
from gamenoise.processes.population import GenerationProcess, JumpProcess, Population
from gamenoise.table import Array, Floats

# A strategy this rare grows at the rate of an absent one, and products of two do not underflow.
RARE = 1e-140
# At this size, what is left of the rules' dependence on N is its first order alone.
_HUGE = 10**25
# A stack is taken in parts with at most so many rates, which then stay in the processor's cache.
_MOST_RATES = 100_000
_RATIONAL = ("Add", "subtract", "Mul", "divide", "Pow")


@dataclass(frozen=True, eq=False)
class Populations(Dynamics):
    """The mean change of the frequencies in a generation, as N grows."""

    model: Population
    rules: Rules
    constants: Array

    @cached_property
    def scale(self) -> float:
        return float(abs(self._outcomes(self.space.generic)).sum())

    @cached_property
    def logit(self) -> NDArray[np.bool_]:
        return np.zeros(self.space.size, bool)

    @cached_property
    def invariant(self) -> NDArray[np.bool_]:
        space = self.space
        if self.payoffs is not None:
            # The rules of a game are smooth and treat all strategies alike, so one trial will do.
            without_first = space.normalised(space.generic * (np.arange(space.size) > 0))
            return np.full(space.size, self.velocity(without_first)[0] == 0)
        rational = all(step.operation in _RATIONAL for step in self.rules.outcome.steps)
        states = _on_each_face(space, thorough=not rational)
        arrivals = np.diagonal(self.velocity(states), axis1=-2, axis2=-1)
        unmoved: NDArray[np.bool_] = (arrivals == 0).all(0)
        return unmoved

    @cached_property
    def logarithmic(self) -> NDArray[np.bool_]:
        if self.payoffs is not None:
            return self.invariant
        # A rate that has 1 - A - B for the factor C is mere rounding where C is rare. It shows
        # itself at states that do not sum to 1.
        lacking = self.space.generic * (1 - np.eye(self.space.size))
        with np.errstate(all="ignore"):
            exact: NDArray[np.bool_] = np.diagonal(self.velocity(lacking)) == 0
        return self.invariant & exact

    @property
    def faintest(self) -> float:
        sizes = [abs(number) for number in (*self.constants, *self.rules.outcome.numbers) if number]
        return float(min(sizes, default=1.0))

    @cached_property
    def simplest(self) -> Dynamics:
        """The replicator flow, which is that of learners who never forget, if this is one."""
        speed = replicator_speed(self.model, self.constants)
        if speed is None or self.payoffs is None:
            return self
        ones = np.ones(self.space.size)
        parameters = {"alpha": 0 * ones, "beta": speed * ones, "forgone": ones, "share": ones}
        return Learners(self.space, self.time, self.payoffs, forgetful=self.logit, **parameters)

    def balance(self, y: Array, x: Array) -> Array:
        return self.velocity(x)[..., self.space.free]

    def jacobian(self, x: Floats) -> Floats:
        return directional(self.velocity, x, self.space.embedding)[..., self.space.free, :]

    def state_jacobian(self, x: Floats) -> Floats:
        return self.jacobian(x)

    def noise(self, x: Floats) -> Floats:
        return self.diffusion(x)

    def diffusion(self, x: Floats) -> Floats:
        space, outcomes = self.space, self._outcomes(x).T
        if self.rules.blocks:
            traffic = outcomes + transposed(outcomes)
            covariance = space.diagonal(traffic.sum(-1)) - traffic
        else:
            covariance = space.covariance(outcomes)
        noise: Floats = covariance[..., space.free[:, np.newaxis], space.free]
        return noise

    def bias(self, x: Floats) -> Floats:
        if self.model.infinite is self.model:
            return np.zeros(len(self.space.free))
        finite = self.model.free("N")
        state = np.array([sympy.Rational(share) for share in x.tolist()], object)
        gaps = _exact_change(finite, state) - _exact_change(finite.infinite, state)
        size = {finite.size: sympy.Integer(_HUGE)}
        return np.array(
            [gap.xreplace(size).evalf() * _HUGE for gap in gaps[self.space.free]], float
        )

    def velocity(self, x: Array) -> Array:
        if x.size * self.space.size > _MOST_RATES and x.size > self.space.size:
            halves = np.array_split(x.reshape(-1, self.space.size), 2)
            return np.concatenate([self.velocity(half) for half in halves]).reshape(x.shape)
        change = self.rules.changes(x, self._paid(x), self.constants)
        return change if self.rules.blocks else change - x

    def lift(self, x: Floats) -> Floats:
        with np.errstate(divide="ignore"):
            return np.where(self.logarithmic | (self.invariant & (x == 0)), np.log(x), x)

    def project(self, u: Floats) -> Floats:
        if self.logarithmic.all():
            return self.space.softmax(u)
        weights = np.maximum(u, 0)
        weights[..., self.logarithmic] = np.exp(u[..., self.logarithmic])
        return self.space.normalised(weights)

    def advance(self, u: Floats, x: Floats) -> Floats:
        if not self.logarithmic.any():
            return self.velocity(x) if self.time == "continuous" else self._outcomes(x).T
        x = np.maximum(x, RARE * self.logarithmic)
        unit = np.where(self.logarithmic, x, 1)
        if self.time == "continuous":
            return self.velocity(x) / unit
        after = self._outcomes(x).T
        return np.where(self.logarithmic, u + np.log(np.maximum(after / unit, RARE)), after)

    def _outcomes(self, x: Array) -> Array:
        return self.rules.outcomes(x, self._paid(x), self.constants)

    def _paid(self, x: Array) -> Array:
        """Rules without a game never look at the payoffs."""
        return x if self.payoffs is None else self.payoffs(x)


@lru_cache(maxsize=16)
def _on_each_face(space: Simplices, thorough: bool) -> Floats:
    """States `[trial, k]` that lack the strategy k.

    A rate with a threshold is 0 on a part of a face only, so `thorough` trials go all over it.
    """
    trials = space.generic[np.newaxis]
    if thorough:
        corners = np.eye(space.size) + space.generic / 100
        trials = np.vstack((trials, corners, space.random(np.random.default_rng(0), 32, 0.5)))
    x = space.normalised(trials[:, np.newaxis] * (1 - np.eye(space.size)))
    # On this grid a sum such as 1 - A - B is exact.
    rounded = np.floor(x * 2**16) / 2**16
    states: Floats = rounded + (x == space.largest(x)) * (1 - space.sums(rounded))
    return states


def _exact_change(model: Population, state: Array) -> Array:
    """The mean change of an exact state in a generation."""
    if isinstance(model, GenerationProcess):
        step: Array = model.offspring(state) - state
        return step
    assert isinstance(model, JumpProcess)
    change = state * 0
    for source, target, rate in model.transitions(state):
        change[source] -= rate
        change[target] += rate
    return change

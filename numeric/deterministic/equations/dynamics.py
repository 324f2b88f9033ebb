"""What the solvers need to know of a process, whichever family it belongs to."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gamenoise.numeric.deterministic.equations.payoffs import Payoffs
from gamenoise.numeric.deterministic.equations.simplices import Matrix, Simplices
from gamenoise.processes.process import Time
from gamenoise.table import Array, Floats


@dataclass(frozen=True, eq=False)
class Dynamics(ABC):
    """The map y -> y + drift(y), or the flow dy/dt = drift(y), at given parameters.

    Three descriptions of a state are used. x is the flat state. The coordinates y have one entry
    for each strategy but a player's last: log-odds where memory loss keeps the player inside the
    simplex, and probabilities elsewhere. Orbits are followed in u, which has the logarithm of
    every probability that can tend to 0. Each may be a stack, and may take a complex step.
    """

    space: Simplices
    time: Time
    payoffs: Payoffs | None

    @property
    @abstractmethod
    def scale(self) -> float:
        """The size of the terms of the drift, by which its rounding errors go."""

    @property
    @abstractmethod
    def logit(self) -> NDArray[np.bool_]:
        """Which entries of a state belong to players whose coordinates are log-odds."""

    @property
    @abstractmethod
    def invariant(self) -> NDArray[np.bool_]:
        """Which strategies stay absent if they start so."""

    @property
    def logarithmic(self) -> NDArray[np.bool_]:
        """Which entries of u are logarithms. The others are probabilities."""
        return np.ones(self.space.size, bool)

    @property
    def reversible(self) -> bool:
        """Whether the Jacobian is a diagonal matrix times a symmetric one, plus a diagonal one."""
        return False

    @property
    def blur(self) -> float:
        """The weakest memory loss, as a share of the drift's terms."""
        return 0.0

    @property
    def faintest(self) -> float:
        """About the smallest rate at which an absent strategy may be brought back."""
        return 1.0

    @property
    def simplest(self) -> "Dynamics":
        """Dynamics with the same orbits in u that are quicker to follow, if there are any."""
        return self

    @cached_property
    def pace(self) -> float:
        """The fastest rate at which states part or meet, as far as a sample of states shows."""
        states = self.space.random(np.random.default_rng(0), 2 if self.space.large else 32, 0.7)
        norms = [
            abs(self.jacobian(x)).sum(-1).max(initial=0) for x in (self.space.uniform, *states)
        ]
        return float(max(norms)) or 1.0

    @abstractmethod
    def balance(self, y: Array, x: Array) -> Array:
        """The drift, given the state of y too."""

    @abstractmethod
    def jacobian(self, x: Floats) -> Matrix:
        """d drift / dy."""

    @abstractmethod
    def state_jacobian(self, x: Floats) -> Matrix:
        """The Jacobian of the drift in the independent probabilities, at a fixed point."""

    @abstractmethod
    def noise(self, x: Floats) -> Matrix:
        """N times the covariance that y gains in unit time, at a fixed point."""

    @abstractmethod
    def diffusion(self, x: Floats) -> Matrix:
        """N times the covariance that the independent probabilities gain in unit time."""

    @abstractmethod
    def bias(self, x: Floats) -> Floats:
        """N times what a finite N adds to the mean drift, at a fixed point."""

    @abstractmethod
    def velocity(self, x: Floats) -> Floats:
        """dx/dt, or the change of x in one step."""

    @abstractmethod
    def lift(self, x: Floats) -> Floats:
        """u, with -inf for an absent strategy that stays so."""

    @abstractmethod
    def project(self, u: Floats) -> Floats:
        """x."""

    @abstractmethod
    def advance(self, u: Floats, x: Floats) -> Floats:
        """The next u of a map, or du/dt of a flow. `x` is `project(u)`."""

    def drift(self, y: Array) -> Array:
        return self.balance(y, self.state(y))

    def coordinates(self, x: Floats) -> Floats:
        """y."""
        odds = self.space.relative(np.log(np.maximum(x, np.finfo(float).tiny)))
        return np.where(self.logit[self.space.free], odds, x[..., self.space.free])

    def state(self, y: Array) -> Array:
        """x."""
        if not self.logit.any():
            return self.space.completed(y)
        inside = self.space.softmax(self.space.padded(y))
        return inside if self.logit.all() else np.where(self.logit, inside, self.space.completed(y))

    def tangent(self, x: Floats) -> Matrix:
        """dx/dy."""
        space = self.space
        if not self.logit.any():
            return space.embedding
        inside = space.covariance(x * self.logit)[..., space.free]
        return inside + space.embedding @ space.diagonal(1.0 - self.logit[space.free])

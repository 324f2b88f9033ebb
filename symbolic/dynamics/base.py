"""The mean change of a state and the noise about it, for each family of process.

States are flat arrays of SymPy expressions. Vectors and matrices leave out each player's last
strategy.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import sympy

from gamenoise.processes.process import Process, Time
from gamenoise.states import independent, owners, split
from gamenoise.symbolic.algebra.trees import differentiator, replacer
from gamenoise.table import Array


class Dynamics(ABC):
    """What the theory needs of a process. Only `noise` holds away from a fixed point."""

    def __init__(self, model: Process, time: Time) -> None:
        self.model, self.discrete = model, time == "discrete"
        self.variables = model.flat_variables
        self.kept = independent(model.shape)

    @property
    @abstractmethod
    def velocity(self) -> Array:
        """The flow, in the variables."""

    @property
    @abstractmethod
    def image(self) -> Array:
        """The flat state after one step of the map, in the variables."""

    @property
    def losses(self) -> Array:
        """The rate at which each player is drawn to uniform play."""
        return np.full(len(self.model.shape), sympy.S.Zero)

    @abstractmethod
    def gains(self, state: Array) -> list[dict[int, sympy.Expr]]:
        """By player and strategy: what equals loss * ln(x / last x in use) at a rest point."""

    @abstractmethod
    def jacobian(self, state: Array) -> Array:
        """F: the Jacobian of the flow, or that of the map less the identity."""

    @abstractmethod
    def noise(self, state: Array, after: Array) -> Array:
        """N times the covariance of the change in unit time, from `state` to about `after`."""

    @abstractmethod
    def curvature(self, state: Array) -> Array:
        """The H_k with which fluctuations push the mean of coordinate k by tr(H_k C) / 2N."""

    def bias(self, state: Array) -> Array:
        """N times what the mean change at a finite N has beyond its limit."""
        return np.full(len(self.variables), sympy.S.Zero)

    def settled(self, expressions: Array, state: Array) -> Array:
        """Expressions at a state with unknowns, without what its being at rest makes trivial."""
        return expressions

    def at(self, expressions: Array, state: Array) -> Array:
        """Expressions in the variables, at a state."""
        return elementwise(
            replacer(dict(zip(self.variables, state[self.kept], strict=True))), expressions
        )

    def gradients(self, expressions: Array) -> Array:
        """Derivatives by the variables, along a new last axis."""
        return np.stack(
            [elementwise(differentiator(x), expressions) for x in self.variables], axis=-1
        )

    def spread(self, state: Array) -> Array:
        """S = diag(x) - x x^T for each player: the covariance of one draw."""
        matrix, start = np.full((len(self.variables),) * 2, sympy.S.Zero), 0
        for x in split(state, self.model.shape):
            block = -np.outer(x[:-1], x[:-1])
            # Adding up the others keeps 1 - x accurate where x is a decimal near 1.
            np.fill_diagonal(block, [x[k] * sympy.Add(*np.delete(x, k)) for k in range(len(block))])
            matrix[start : start + len(block), start : start + len(block)] = block
            start += len(block)
        return matrix

    def differences(self, payoffs: Array, state: Array) -> list[dict[int, sympy.Expr]]:
        """How much more than the last strategy in use each other one in use earns."""
        found = []
        for x, own in zip(*(split(a, self.model.shape) for a in (state, payoffs)), strict=True):
            *others, last = in_use(x)
            found.append({s: own[s] - own[last] for s in others})
        return found

    @cached_property
    def owners(self) -> Array:
        """The player to whom each variable belongs."""
        return owners(self.model.shape)[self.kept]


def in_use(vector: Iterable[Any]) -> list[int]:
    """The strategies whose probability is not identically 0."""
    return [strategy for strategy, x in enumerate(vector) if x != 0]


def column(expressions: Sequence[Any]) -> Array:
    """A NumPy vector of expressions."""
    return np.fromiter(expressions, object, len(expressions))


def elementwise(function: Any, expressions: Array) -> Array:
    """A function of each expression in an array."""
    return column([function(sympy.sympify(e)) for e in expressions.flat]).reshape(expressions.shape)

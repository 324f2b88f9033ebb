"""The limit of large populations, and the first corrections to it."""

import math
from abc import abstractmethod
from functools import cache, cached_property
from itertools import chain, combinations
from typing import Any

import numpy as np
import sympy

from gamenoise.processes.population import GenerationProcess, JumpProcess, Population
from gamenoise.processes.selection import Selection
from gamenoise.states import split
from gamenoise.symbolic.algebra.budget import Budget
from gamenoise.symbolic.algebra.polynomials import Ring, collected, tidy
from gamenoise.symbolic.algebra.trees import differentiator, replacer
from gamenoise.symbolic.dynamics.base import Dynamics, column, elementwise, in_use
from gamenoise.table import Array


class PopulationDynamics(Dynamics):
    """Everything but the noise follows from the mean change in one generation."""

    model: Population

    @staticmethod
    @abstractmethod
    def change(model: Any, state: Array) -> Array:
        """The mean change of a flat state in one generation."""

    @cached_property
    def velocity(self) -> Array:
        return column(tidy(self._change[self.kept]))

    @cached_property
    def image(self) -> Array:
        return column(tidy(self.model.general_state + self._change))

    def gains(self, state: Array) -> list[dict[int, sympy.Expr]]:
        if self._payoffs is not None:
            return self.differences(self.at(self._payoffs, state), state)
        change, shape = self.at(self._change, state), self.model.shape
        return [
            {s: own[s] for s in range(len(x)) if s != in_use(x)[-1] and own[s] != 0}
            for x, own in zip(split(state, shape), split(change, shape), strict=True)
        ]

    def jacobian(self, state: Array) -> Array:
        return self.at(self._slopes, state)

    def curvature(self, state: Array) -> Array:
        return self.at(self._curvatures, state)

    def bias(self, state: Array) -> Array:
        if self.model.infinite is self.model:
            return super().bias(state)
        finite = self.model.free("N")
        excess = self.change(finite, state) - self.change(self.model.infinite, state)
        return _first_order(excess[self.kept], finite.size)

    def settled(self, expressions: Array, state: Array) -> Array:
        """Where the strategies in use earn the same, the exponential of their difference is 1."""
        if self._payoffs is None:
            return expressions
        pairs = (combinations([sympy.Integer(0), *own.values()], 2) for own in self.gains(state))
        gaps = tidy(self.model.table("selection").first * (a - b) for a, b in chain(*pairs))
        ones = {
            power: sympy.S.One
            for power in sympy.Tuple(*expressions.flat).atoms(sympy.exp)
            if any(ratio.is_Rational for ratio in tidy(power.exp / gap for gap in gaps))
        }
        return elementwise(lambda expression: expression.xreplace(ones), expressions)

    @cached_property
    def _change(self) -> Array:
        return self.change(self.model.infinite, self.model.general_state)

    @cached_property
    def _payoffs(self) -> Array | None:
        """The payoffs, if their being equal is what makes a rest point."""
        model = self.model.infinite
        if not (isinstance(model, Selection) and model.imitative):
            return None
        return column(collected(list(model.payoffs(model.general_state)), self.variables))

    @cached_property
    def _slopes(self) -> Array:
        return self.gradients(self._change[self.kept])

    @cached_property
    def _curvatures(self) -> Array:
        return self.gradients(self._slopes)


class JumpDynamics(PopulationDynamics):
    """Each transition adds its rate times its step to the flow, and times its square to D."""

    model: JumpProcess

    @staticmethod
    def change(model: JumpProcess, state: Array) -> Array:
        terms: list[list[sympy.Expr]] = [[] for _ in state]
        for source, target, rate in model.transitions(state):
            terms[source].append(-rate)
            terms[target].append(rate)
        return column([sympy.Add(*own) for own in terms])

    def noise(self, state: Array, after: Array) -> Array:
        matrix = np.full((len(state),) * 2, sympy.S.Zero)
        for source, target, rate in self.model.infinite.transitions(state):
            matrix[np.ix_([source, target], [source, target])] += [[rate, -rate], [-rate, rate]]
        return matrix[np.ix_(self.kept, self.kept)]


class GenerationDynamics(PopulationDynamics):
    """A generation is a multinomial sample about its mean."""

    model: GenerationProcess

    @staticmethod
    def change(model: GenerationProcess, state: Array) -> Array:
        change: Array = model.offspring(state) - state
        return change

    def noise(self, state: Array, after: Array) -> Array:
        return self.spread(after)


def _first_order(expressions: Array, size: sympy.Expr) -> Array:
    """The coefficients of 1 / size in expressions that are finite as it grows."""
    small = sympy.Dummy()
    limit = replacer({small: 0})

    @cache
    def inverted(node: Any) -> Any:
        """The node in terms of 1 / size, with its poles at 0 cancelled as early as they can be."""
        if not node.args:
            return 1 / small if node == size else node
        rebuilt = node.func(*map(inverted, node.args))
        if not limit(rebuilt).has(sympy.zoo, sympy.nan):
            return rebuilt
        ring = Ring([rebuilt], budget=Budget(math.inf))
        top, bottom = ring.quotient(rebuilt)
        return ring.expanded(top) / ring.expanded(bottom)

    slope = differentiator(small, limit)
    return column([slope(inverted(expression)) for expression in expressions])

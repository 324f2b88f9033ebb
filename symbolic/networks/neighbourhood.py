"""What one player earns among K neighbours, for a K that may be a symbol."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import sympy

from gamenoise.game import Game
from gamenoise.table import Array


@dataclass
class _StandIn:
    """A graph of one node that notes what a form asks of its neighbours, and answers in symbols."""

    operation: np.ufunc = np.add
    values: list[sympy.Expr] = field(default_factory=list)
    answers: list[sympy.Dummy] = field(default_factory=list)

    def reduce(self, operation: np.ufunc, values: Array) -> Array:
        self.operation, self.values = operation, list(values.flat)
        self.answers = [sympy.Dummy() for _ in self.values]
        return np.array(self.answers, object).reshape(values.shape)


@dataclass(frozen=True)
class Neighbourhood:
    """Payoffs are `base + slope m`, where m is the sum or product of the neighbours' `values`."""

    state: Array
    values: sympy.Matrix
    multiplies: bool
    base: sympy.Matrix
    slope: sympy.Matrix

    @classmethod
    def of(cls, game: Game, state: Array) -> "Neighbourhood":
        """Read off from the game's own form, where a neighbour plays `state`."""
        graph = _StandIn()
        form: Any = game.form
        payoffs = sympy.Matrix(replace(form, graph=graph).expected_payoffs(game.table.exact, state))
        base = payoffs.subs(dict.fromkeys(graph.answers, 0))
        multiplies = graph.operation is np.multiply
        return cls(
            state, sympy.Matrix(graph.values), multiplies, base, payoffs.jacobian(graph.answers)
        )

    def payoffs(self, degree: sympy.Expr) -> sympy.Matrix:
        """Each strategy's payoff if all neighbours play the state."""
        met = self.values.applyfunc(lambda v: v**degree if self.multiplies else v * degree)
        return sympy.Matrix(self.base + self.slope * met)

    def separate_payoffs(self, own: dict[Any, Any], neighbours: tuple[Any, ...]) -> sympy.Matrix:
        """The same if each has its `own` variables, with the limits of a Sum over `neighbours`."""
        over = sympy.Product if self.multiplies else sympy.Sum
        met = self.values.applyfunc(lambda v: over(v.xreplace(own), neighbours))
        return sympy.Matrix(self.base + self.slope * met)

    def covariance(self, degree: sympy.Expr, shared: sympy.Expr) -> sympy.Matrix:
        """That of one round's payoffs to two players who have `shared` neighbours in common."""
        variables = list(self.state[:-1])
        square = sympy.zeros(self.values.rows)
        for chance, pure in zip(self.state, np.eye(len(self.state), dtype=int), strict=True):
            played = self.values.subs(dict(zip(variables, pure[:-1].tolist(), strict=True)))
            square += chance * played * played.T
        means = self.values * self.values.T
        if self.multiplies:
            mean, second = self.values[0, 0], square[0, 0]
            met = sympy.Matrix([mean ** (2 * degree) * ((second / mean**2) ** shared - 1)])
        else:
            met = shared * (square - means)
        return sympy.Matrix(self.slope * met * self.slope.T)

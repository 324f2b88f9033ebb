"""A game's mean payoffs and their derivatives, in floats."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from gamenoise.forms import BestShot, Form, Group, NormalForm, Pairwise
from gamenoise.graphs import Neighbours
from gamenoise.numeric.deterministic.equations.derivatives import directional
from gamenoise.numeric.deterministic.equations.simplices import Matrix, Simplices, dense
from gamenoise.processes.selection import draw_chances
from gamenoise.states import offsets
from gamenoise.table import Array, Floats, Integers


class Polynomial(NamedTuple):
    """The sum of the rows of `weights`, each times the product of x to that row of `powers`.

    Without `powers` it is x @ weights.
    """

    powers: Integers
    weights: Array

    @classmethod
    def linear(cls, weights: Array) -> "Polynomial":
        return cls(np.zeros((0, weights.shape[1]), np.int64), weights)


@dataclass(frozen=True, eq=False)
class Payoffs:
    """Every strategy's mean payoff as a function of the state, or of a stack of states.

    If `pooled`, all members of a group are drawn from one population.
    """

    form: Form
    table: Array
    space: Simplices
    pooled: bool = False

    def __call__(self, state: Array) -> Array:
        payoffs: Array
        if not state.size:
            return state
        if self.matrix is not None and not self.space.large:
            payoffs = state.dot(self.matrix.T)
        elif self.pooled:
            powers, weights = self.polynomial
            payoffs = (state[..., np.newaxis, :] ** powers).prod(-1) @ weights
        else:
            payoffs = self.form.expected_payoffs(self.table, state.astype(self._type(state)))
        return payoffs

    @cached_property
    def matrix(self) -> Matrix | None:
        """M if the payoffs are M x, as they are when players meet in pairs."""
        match self.form:
            case Pairwise(graph=graph):
                return self._stored(sparse.kron(graph.adjacency(), self.table, format="csr"))
            case Group(size=2):
                against = self.table[:, ::-1]
                return against if self.pooled else np.kron([[0, 1], [1, 0]], against)
            case NormalForm(shape=(rows, columns)):
                matrix = np.zeros((rows + columns,) * 2, self.table.dtype)
                matrix[:rows, rows:], matrix[rows:, :rows] = self.table[0], self.table[1].T
                return matrix
        return None

    @property
    def terms(self) -> int:
        """The number of rows that the `polynomial` has, or a lower bound if that is vast."""
        if self.matrix is not None:
            return self.space.size
        return self.table.shape[1] if self.pooled else math.prod(self.space.shape[:64])

    @cached_property
    def polynomial(self) -> Polynomial:
        """The payoffs written out, as they are within the simplices."""
        if self.matrix is not None:
            return Polynomial.linear(self.matrix.T)
        if self.pooled:
            assert isinstance(self.form, Group)
            ways = np.rint(draw_chances(self.form, np.ones(self.space.size), 0))
            return Polynomial(self.form.others, (ways * self.table).T)
        shape = self.space.shape
        actions = np.indices(shape).reshape(len(shape), -1).T + offsets(shape)[:-1]
        pure = np.eye(self.space.size, dtype=np.int64)[actions].sum(1)
        return Polynomial(pure, self(pure))

    @cached_property
    def gaps(self) -> Array | None:
        """The same for each payoff less its player's last, in which a large common part cancels."""
        if self.matrix is None or self.space.large:
            return None
        last = offsets(self.space.shape)[1:] - 1
        gaps: Array = self.matrix[last[self.space.owner]]
        np.subtract(self.matrix, gaps, out=gaps)
        return gaps

    @cached_property
    def scale(self) -> float:
        """A bound on the payoffs, by which their rounding errors go."""
        meetings = self.form.graph.degrees.max() if isinstance(self.form, Pairwise) else 1
        return float(abs(self.table).max() * meetings)

    def derivative(self, state: Floats) -> Matrix:
        """d payoff_i / d x_j."""
        if self.matrix is not None:
            return self.matrix
        if isinstance(self.form, BestShot) and self.space.large:
            stakes = [[0, self.table[0]], [0, -self.table[1]]]
            return sparse.kron(_alone_derivative(self.form.graph, state[1::2]), stakes, "csr")
        return directional(self, state, np.eye(self.space.size))

    def _stored(self, matrix: Matrix) -> Matrix:
        return matrix if self.space.large else dense(matrix)

    def _type(self, state: Array) -> np.dtype:
        return np.result_type(state, self.table)


def _alone_derivative(graph: Neighbours, abstaining: Floats) -> Matrix:
    """[i, j]: the chance that i's other neighbours than j all abstain."""
    never = abstaining == 0
    factors = np.where(never, 1.0, abstaining)
    slopes = graph.adjacency()
    zeros = np.repeat(slopes @ never, graph.degrees) - never[graph.indices]
    logarithms = np.repeat(slopes @ np.log(abs(factors)), graph.degrees)
    slopes.data = (zeros == 0) * np.exp(logarithms - np.log(abs(factors))[graph.indices])
    return slopes

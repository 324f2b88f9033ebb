"""Array operations on a product of simplices, for stacks of states and for large graphs alike."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from gamenoise.states import Shape, independent, offsets, owners, totals
from gamenoise.table import Array, Floats, Integers

# A NumPy array, whose leading axes may be a stack, or one SciPy sparse array.
Matrix: TypeAlias = Any

# exp of anything smaller, and sums of such terms, stay well within the range of a float.
_SAFE_EXPONENT = 300
# Up to this many entries a matrix product adds up each player's faster than a reduction does.
_FEW_ENTRIES = 48


def is_sparse(matrix: Matrix) -> bool:
    return sparse.issparse(matrix)


def dense(matrix: Matrix) -> Array:
    """A NumPy array, whichever kind of matrix is given."""
    array: Array = matrix.toarray() if is_sparse(matrix) else matrix
    return array


def transposed(matrix: Matrix) -> Matrix:
    """The transpose, or that of each matrix in a stack."""
    return matrix.T if is_sparse(matrix) else matrix.swapaxes(-1, -2)


def scale_rows(factors: Array, matrix: Matrix) -> Matrix:
    """diag(factors) @ matrix."""
    if is_sparse(matrix):
        return sparse.diags_array(factors) @ matrix
    return factors[..., np.newaxis] * matrix


@dataclass(frozen=True)
class Simplices:
    """The states of players with `shape` strategies. Its matrices are sparse if `large`."""

    shape: Shape
    large: bool = False

    @cached_property
    def owner(self) -> Integers:
        return owners(self.shape)

    @cached_property
    def size(self) -> int:
        return len(self.owner)

    @cached_property
    def free(self) -> Integers:
        """The entries that are independent coordinates."""
        return independent(self.shape)

    @cached_property
    def reference(self) -> Integers:
        """For each independent coordinate, the last strategy of its player."""
        last: Integers = offsets(self.shape)[1:][self.owner[self.free]] - 1
        return last

    @cached_property
    def uniform(self) -> Floats:
        return self.normalised(np.ones(self.size))

    @cached_property
    def generic(self) -> Floats:
        """A state at which nothing vanishes by chance."""
        return self.normalised(np.sqrt(np.pi + np.arange(self.size)))

    @cached_property
    def embedding(self) -> Matrix:
        """dx/dz: how all probabilities x change with the independent ones z."""
        identity = self.diagonal(np.ones(self.size))
        return identity[:, self.free] - identity[:, self.reference]

    @cached_property
    def membership(self) -> Matrix:
        """1 at `[entry, player]` where the entry is the player's."""
        return self.diagonal(np.ones(len(self.shape)))[self.owner]

    @cached_property
    def siblings(self) -> Matrix:
        """1 where two entries belong to one player."""
        return self.membership @ self.membership.T

    def sums(self, values: Array) -> Array:
        """For each entry, the sum over its player's entries."""
        if self.size <= _FEW_ENTRIES and values.dtype != object and not self.large:
            summed: Array = values.dot(self.siblings)
            return summed
        return np.add.reduceat(values, self._starts, axis=-1).take(self.owner, axis=-1)

    def largest(self, values: Floats) -> Floats:
        """For each entry, the largest of its player's entries."""
        return np.maximum.reduceat(values, self._starts, axis=-1).take(self.owner, axis=-1)

    def normalised(self, weights: Array) -> Array:
        state: Array = weights / self.sums(weights)
        return state

    def softmax(self, logarithms: Array) -> Array:
        """The state whose probabilities are proportional to exp(logarithms)."""
        real = logarithms.real
        # The sum of squares is the quicker test for one state.
        if np.vdot(real, real) > _SAFE_EXPONENT**2 and abs(real).max() > _SAFE_EXPONENT:
            logarithms = logarithms - self.largest(real)
        weights = np.exp(logarithms)
        state: Array = weights / self.sums(weights)
        return state

    def padded(self, coordinates: Array) -> Array:
        """Independent coordinates among all entries, with 0 for each last strategy."""
        entries = np.zeros((*coordinates.shape[:-1], self.size), coordinates.dtype)
        entries[..., self.free] = coordinates
        return entries

    def completed(self, coordinates: Array) -> Array:
        """The state with these independent probabilities."""
        state = self.padded(coordinates)
        state[..., offsets(self.shape)[1:] - 1] = 1 - totals(state, self.shape)
        return state

    def relative(self, values: Array) -> Array:
        """Each independent entry less that of its player's last strategy."""
        gaps: Array = values.take(self.free, axis=-1) - values.take(self.reference, axis=-1)
        return gaps

    def mirrored(self, values: Array, alike: Array) -> Array:
        """In the rows that are marked `alike`, every player gets the entries of the first."""
        if not alike.any():
            return values
        first = np.arange(self.size) % self.shape[0]
        return np.where(alike[:, np.newaxis], values.take(first, axis=-1), values)

    def diagonal(self, values: Array) -> Matrix:
        if self.large:
            return sparse.diags_array(values, format="csr")
        return values[..., np.newaxis] * np.eye(values.shape[-1])

    def outer(self, left: Array, right: Array) -> Matrix:
        """left_i right_j where i and j belong to one player, and 0 elsewhere."""
        if self.large:
            return self.diagonal(left) @ self.siblings @ self.diagonal(right)
        return left[..., np.newaxis] * right[..., np.newaxis, :] * self.siblings

    def covariance(self, state: Array) -> Matrix:
        """S(x) = diag(x) - x x^T of one draw, with a diagonal that is right even near x = 1."""
        pairs = self.outer(state, state) - self.diagonal(state * state)
        return self.diagonal(pairs.sum(-1)) - pairs

    def random(self, rng: np.random.Generator, count: int, concentration: float = 1.0) -> Floats:
        """Dirichlet states: uniform on the simplices, or nearer their faces below 1."""
        weights = rng.gamma(concentration, size=(count, self.size))
        return self.normalised(weights + np.finfo(float).tiny)

    @cached_property
    def _starts(self) -> Integers:
        return offsets(self.shape)[:-1]

"""Sums over a population's other strategies: in formulas, and on arrays.

A vector runs over the targets of transitions, a column over their sources, and a matrix is
`[source, target]`. A stack's axes come after these. No sum takes in a strategy's own term only to
remove it again, as that would drown the terms of rare strategies.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import sympy

from gamenoise.table import Array


class Others(sympy.Function):
    """For each entry of a vector, the sum of the other entries."""


class OverSources(sympy.Function):
    """For each target, the sum over the other sources of a column times a matrix."""


class OverTargets(sympy.Function):
    """For each source, the sum over the other targets of a vector times a matrix."""


def _others(vector: Array) -> Array:
    sums = np.zeros_like(vector)
    sums[1:] = vector[:-1].cumsum(0)
    sums[:-1] += vector[:0:-1].cumsum(0)[::-1]
    return sums


def without_diagonal(matrix: Array) -> Array:
    """The same matrix, in which the diagonal has been set to 0."""
    np.einsum("ii...->i...", matrix)[...] = 0
    return matrix


SUMS: dict[str, Callable[..., Any]] = {
    "Others": _others,
    "OverSources": lambda column, matrix: without_diagonal(matrix * column).sum(0),
    "OverTargets": lambda vector, matrix: without_diagonal(matrix * vector).sum(1),
}

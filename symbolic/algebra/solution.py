"""Linear systems of formulas, solved within the budget."""

import sympy

from gamenoise.symbolic.algebra import decimals, matrices
from gamenoise.symbolic.algebra.decimals import Matrix, is_rounded
from gamenoise.symbolic.algebra.polynomials import Ring
from gamenoise.symbolic.algebra.trees import symbols_in


def solution(matrix: Matrix, right: Matrix) -> Matrix:
    """The x of matrix x = right. Past the budget this raises OverBudgetError."""
    entries = [*matrix.flat(), *right.flat()]
    if is_rounded(*entries) and not symbols_in(*entries):
        return decimals.solve(matrix, right)
    ring = Ring(entries)
    rows = [ring.cleared(row)[0] for row in matrix.row_join(right).tolist()]
    square, columns = [row[: matrix.cols] for row in rows], []
    for k in range(right.cols):
        tops, bottom = matrices.solve(ring, square, [row[matrix.cols + k] for row in rows])
        columns.append([ring.expression(top, bottom) for top in tops])
    return Matrix(sympy.Matrix(columns).T)

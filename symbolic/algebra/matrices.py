"""Matrices of polynomials, without fractions on the way."""

from typing import TypeAlias

from flint import fmpq_mat

from gamenoise.symbolic.algebra.polynomials import Poly, Ring

Rows: TypeAlias = list[list[Poly]]


def dot(ring: Ring, left: list[Poly], right: list[Poly]) -> Poly:
    pairs = zip(left, right, strict=True)
    return sum((ring.product(a, b) for a, b in pairs if a and b), ring.zero)


def transposed(matrix: Rows) -> Rows:
    return [list(column) for column in zip(*matrix, strict=True)]


def product(ring: Ring, left: Rows, right: Rows) -> Rows:
    columns = transposed(right)
    return [[dot(ring, row, column) for column in columns] for row in left]


def resolvent(ring: Ring, matrix: Rows) -> tuple[list[Poly], list[Rows]]:
    """The coefficients of det(s - M) and of the adjugate of s - M, the constant terms first.

    This is the recursion of Faddeev and LeVerrier.
    """
    span = range(len(matrix))
    determinant, adjugate = [ring.one], []
    power = [[ring.zero for _ in span] for _ in span]
    for step in span:
        for k in span:
            power[k][k] = power[k][k] + determinant[-1]
        adjugate.append(power)
        power = product(ring, matrix, power)
        determinant.append(-sum((power[k][k] for k in span), ring.zero) / (step + 1))
    return determinant[::-1], adjugate[::-1]


def echelon(ring: Ring, rows: Rows, columns: int) -> tuple[Rows, list[Poly]]:
    """Bareiss's elimination in the first columns. The last pivot is a largest non-zero minor."""
    rows, pivots = list(rows), [ring.one]
    for column in range(columns):
        done = len(pivots) - 1
        candidates = [k for k in range(done, len(rows)) if rows[k][column]]
        if not candidates:
            continue
        rows.insert(done, rows.pop(min(candidates, key=lambda k: len(rows[k][column]))))
        head, pivot = rows[done], rows[done][column]
        for k, row in enumerate(rows[done + 1 :], start=done + 1):
            rows[k] = [
                dot(ring, [pivot, -row[column]], [own, above]) / pivots[-1]
                for own, above in zip(row, head, strict=True)
            ]
        pivots.append(pivot)
    return rows, pivots[1:]


def determinant(ring: Ring, matrix: Rows) -> Poly:
    if not matrix:
        return ring.one
    constant = resolvent(ring, matrix)[0][0]
    return -constant if len(matrix) % 2 else constant


def solve(ring: Ring, matrix: Rows, right: list[Poly]) -> tuple[list[Poly], Poly]:
    """The numerators and the denominator of the solution of a regular linear system."""
    size = len(matrix)
    rows = [[*row, entry] for row, entry in zip(matrix, right, strict=True)]
    if all(entry.is_constant() for row in rows for entry in row):
        numbers = fmpq_mat([[e.leading_coefficient() for e in row] for row in rows]).rref()[0]
        return [ring.one * numbers[k, size] for k in range(size)], ring.one
    rows, pivots = echelon(ring, rows, size)
    if len(pivots) < size:
        raise ZeroDivisionError("The linear system is singular.")
    found: list[Poly] = []
    for k, row in reversed(list(enumerate(rows))):
        found.insert(0, -dot(ring, row[k + 1 :], [*found, -pivots[-1]]) / row[k])
    return found, pivots[-1]

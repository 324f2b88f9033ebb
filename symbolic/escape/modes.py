"""Which modes of a Jacobian are the slowest, and their left eigenvectors."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import sympy
from sympy.logic.boolalg import Boolean

from gamenoise.symbolic.algebra.budget import OverBudgetError
from gamenoise.symbolic.algebra.decimals import DIGITS, Matrix
from gamenoise.symbolic.algebra.identities import vanishes
from gamenoise.symbolic.algebra.implicit import Implicit
from gamenoise.symbolic.algebra.polynomials import tidy, tidy_matrix
from gamenoise.symbolic.algebra.signs import Signs, equation
from gamenoise.symbolic.algebra.solution import solution

_RANK_TOLERANCE = 1e-11
# Past so many roots of unknown sign, or modes that may be the slowest, the cases are unreadable.
_MAX_RADICANDS, _MAX_RIVALS = 1, 4


class Eigenmode(NamedTuple):
    """The eigenvalue `real`, or the pair real +- i sqrt(`rotation`)."""

    real: sympy.Expr
    rotation: sympy.Expr

    def growth(self, discrete: bool) -> sympy.Expr:
        """What orders the modes: the real part for a flow, the squared modulus for a map."""
        return self.real**2 + self.rotation if discrete else self.real

    def equals(self, other: "Eigenmode") -> bool:
        return vanishes(self.real - other.real) and vanishes(self.rotation - other.rotation)


def slowest_modes(
    eigenvalues: Sequence[sympy.Expr], discrete: bool, signs: Signs
) -> Iterator[tuple[list[Eigenmode], Boolean]]:
    """Each set of modes that can share the highest rate, and the condition for it."""
    for modes, case in _cases(eigenvalues, signs):
        by_growth: dict[sympy.Expr, list[Eigenmode]] = {}
        for mode in modes:
            growth = mode.growth(discrete)
            known = next((other for other in by_growth if vanishes(other - growth)), growth)
            by_growth.setdefault(known, []).append(mode)
        rivals = _undominated(list(by_growth), signs)
        leaders = [[rival] for rival in rivals]
        # The tie of two rivals is a symmetric game's usual case. More ties would not be readable.
        if len(rivals) == 2:
            leaders.append(rivals)
        for tied in leaders:
            gaps = dict(zip(rivals, tidy(tied[0] - rival for rival in rivals), strict=True))
            ahead = [signs.positive(gaps[rival]) for rival in rivals if rival not in tied]
            level = [equation(gaps[rival]) for rival in tied[1:]]
            slowest = [mode for growth in tied for mode in by_growth[growth]]
            yield slowest, sympy.And(case, *ahead, *level)


def left_eigenvectors(jacobian: Matrix, mode: Eigenmode) -> Matrix:
    """Real rows that span the mode's left eigenvectors."""
    identity: Matrix = Matrix.eye(jacobian.rows)
    shifted = jacobian - mode.real * identity
    if mode.rotation != 0:
        shifted = shifted * shifted + mode.rotation * identity
    shifted = tidy_matrix(shifted)
    bound, columns = _pivots(shifted)
    free = [row for row in range(jacobian.rows) if row not in bound]
    if not bound:
        return identity
    solved = solution(shifted.extract(bound, columns).T, -shifted.extract(free, columns).T)
    return Matrix(identity[free, :] + solved.T * identity[bound, :])


def _pivots(matrix: Matrix) -> tuple[list[int], list[int]]:
    """The rows and columns of a largest regular block, found in floats at an arbitrary point."""
    symbols = enumerate(sorted(matrix.free_symbols, key=str))
    probe = {s: sympy.Rational(sympy.prime(40 + 7 * k) ** 2 % 1009 + 300, 4001) for k, s in symbols}
    rest = np.array(matrix.xreplace(probe).evalf(DIGITS, chop=10.0 ** (5 - DIGITS)), complex)
    negligible = _RANK_TOLERANCE * abs(rest).max()
    rows: list[int] = []
    columns: list[int] = []
    # Elimination with complete pivoting. The matrix is singular, whatever rounding says.
    while len(rows) < matrix.rows - 1 and abs(rest).max() > negligible:
        row, column = divmod(int(abs(rest).argmax()), matrix.cols)
        rows.append(row)
        columns.append(column)
        rest = rest - np.outer(rest[:, column], rest[row]) / rest[row, column]
    return rows, columns


def _undominated(growths: list[sympy.Expr], signs: Signs) -> list[sympy.Expr]:
    """Those that are not known to be below another."""
    rivals: list[sympy.Expr] = []
    for growth in growths:
        leads = [signs.usual(gap) for gap in tidy(growth - rival for rival in rivals)]
        if -1 not in leads:
            rivals = [r for r, lead in zip(rivals, leads, strict=True) if lead != 1] + [growth]
        if len(rivals) > _MAX_RIVALS:
            raise OverBudgetError
    return rivals


def _cases(
    eigenvalues: Sequence[sympy.Expr], signs: Signs
) -> Iterator[tuple[list[Eigenmode], Boolean]]:
    """The modes for each choice of signs under the square roots."""
    distinct = sympy.Tuple(*dict.fromkeys(eigenvalues))
    roots = {p for p in distinct.atoms(sympy.Pow) if p.free_symbols and not p.exp.is_Integer}
    radicands = sorted({root.base for root in roots}, key=str)
    known = dict(zip(radicands, map(signs.usual, tidy(radicands)), strict=True))
    unsettled = [radicand for radicand in radicands if not known[radicand]]
    implicit = any(part.free_symbols for part in distinct.atoms(Implicit))
    nested = any(radicand.has(*roots) for radicand in radicands)
    if implicit or nested or len(unsettled) > _MAX_RADICANDS:
        raise OverBudgetError
    for choice in product((1, -1), repeat=len(unsettled)):
        chosen = dict(zip(unsettled, choice, strict=True))
        modes: list[Eigenmode] = []
        for eigenvalue in distinct:
            mode = _mode(eigenvalue, known | chosen)
            if not any(map(mode.equals, modes)):
                modes.append(mode)
        signed = tidy(sign * radicand for radicand, sign in chosen.items())
        yield modes, sympy.And(*map(signs.positive, signed))


def _mode(eigenvalue: Any, signs: Mapping[sympy.Expr, Any]) -> Eigenmode:
    """The real and imaginary parts, given the sign under each square root."""
    real: dict[Any, Any] = {s: sympy.Dummy(real=True) for s in eigenvalue.free_symbols}
    back = {dummy: symbol for symbol, dummy in real.items()}
    for radicand, sign in signs.items():
        root = sympy.Dummy(positive=True)
        back[root] = sympy.sqrt(sign * radicand)
        for power in eigenvalue.atoms(sympy.Pow):
            if power.base == radicand and not power.exp.is_Integer:
                real[power] = (sign * root**2) ** power.exp
    if not all(number.is_real for number in eigenvalue.atoms(Implicit)):
        raise OverBudgetError
    part, imaginary = eigenvalue.xreplace(real).as_real_imag()
    return Eigenmode(part.xreplace(back), tidy([(imaginary**2).xreplace(back)])[0])

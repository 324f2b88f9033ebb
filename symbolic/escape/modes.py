"""Which modes of a Jacobian are the slowest, and their left eigenvectors."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, product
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


class Mode(NamedTuple):
    """The eigenvalue `real`, or the pair real +- i sqrt(`rotation`)."""

    real: sympy.Expr
    rotation: sympy.Expr

    def growth(self, discrete: bool) -> sympy.Expr:
        """What orders the modes: the real part for a flow, the squared modulus for a map."""
        return self.real**2 + self.rotation if discrete else self.real


def slowest_modes(
    eigenvalues: Sequence[sympy.Expr], discrete: bool, signs: Signs
) -> Iterator[tuple[list[Mode], Boolean]]:
    """Each set of modes that can share the highest rate, and the condition for it."""
    for modes, case in _cases(eigenvalues, signs):
        classes: dict[sympy.Expr, list[Mode]] = {}
        for mode in modes:
            growth = mode.growth(discrete)
            key = next((g for g in classes if vanishes(g - growth)), growth)
            classes.setdefault(key, []).append(mode)
        rivals = _undominated(list(classes), signs)
        for count in (1, 2) if len(rivals) == 2 else (1,):
            for tied in combinations(rivals, count):
                gaps = dict(zip(rivals, tidy(tied[0] - g for g in rivals), strict=True))
                ahead = [signs.positive(gap) for g, gap in gaps.items() if g not in tied]
                level = [equation(gaps[g]) for g in tied[1:]]
                yield [m for g in tied for m in classes[g]], sympy.And(case, *ahead, *level)


def left_eigenvectors(jacobian: Matrix, mode: Mode) -> Matrix:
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
    import scipy.linalg

    symbols = enumerate(sorted(matrix.free_symbols, key=str))
    probe = {s: sympy.Rational(sympy.prime(40 + 7 * k) ** 2 % 1009 + 300, 4001) for k, s in symbols}
    numbers = np.array(matrix.xreplace(probe).evalf(DIGITS, chop=10.0 ** (5 - DIGITS)), complex)
    rank = min(np.linalg.matrix_rank(numbers, rtol=_RANK_TOLERANCE), matrix.rows - 1)
    if rank == 0:
        return [], []
    columns = scipy.linalg.qr(numbers, pivoting=True)[-1][:rank].tolist()
    return scipy.linalg.qr(numbers[:, columns].T, pivoting=True)[-1][:rank].tolist(), columns


def _undominated(growths: list[sympy.Expr], signs: Signs) -> list[sympy.Expr]:
    rivals: list[sympy.Expr] = []
    for growth in growths:
        leads = [signs.usual(gap) for gap in tidy(growth - rival for rival in rivals)]
        if -1 not in leads:
            rivals = [r for r, lead in zip(rivals, leads, strict=True) if lead != 1] + [growth]
        if len(rivals) > _MAX_RIVALS:
            raise OverBudgetError
    return rivals


def _cases(eigenvalues: Sequence[sympy.Expr], signs: Signs) -> Iterator[tuple[list[Mode], Boolean]]:
    """The modes for each choice of signs under the square roots."""
    distinct = sympy.Tuple(*dict.fromkeys(eigenvalues))
    roots = {p for p in distinct.atoms(sympy.Pow) if p.free_symbols and not p.exp.is_Integer}
    radicands = sorted({root.base for root in roots}, key=str)
    choices = [(s,) if (s := signs.usual(q)) else (1, -1) for q in tidy(radicands)]
    unsettled = [q for q, choice in zip(radicands, choices, strict=True) if len(choice) > 1]
    implicit = any(part.free_symbols for part in distinct.atoms(Implicit))
    if implicit or len(unsettled) > _MAX_RADICANDS or any(q.has(*roots) for q in radicands):
        raise OverBudgetError
    for choice in product(*choices):
        signed = dict(zip(radicands, choice, strict=True))
        modes: list[Mode] = []
        for mode in (_mode(eigenvalue, signed) for eigenvalue in distinct):
            if not any(vanishes(mode[0] - m[0]) and vanishes(mode[1] - m[1]) for m in modes):
                modes.append(mode)
        yield modes, sympy.And(*(signs.positive(tidy([signed[q] * q])[0]) for q in unsettled))


def _mode(eigenvalue: Any, signs: Mapping[sympy.Expr, int]) -> Mode:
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
    return Mode(part.xreplace(back), tidy([(imaginary**2).xreplace(back)])[0])

"""Which modes of a Jacobian are the slowest, and their left eigenvectors."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, product
from typing import Any, NamedTuple

import numpy as np
import scipy.linalg
import sympy
from sympy.logic.boolalg import Boolean
from sympy.polys.matrices import DomainMatrix

from gamenoise.errors import UndefinedError
from gamenoise.processes.process import Process, Time

DIGITS = 40
_RANK_TOLERANCE = 1e-10
# Each root of unknown sign doubles the number of cases.
_MAX_RADICANDS = 2


class Mode(NamedTuple):
    """The eigenvalue `real`, or the pair real +- i sqrt(`rotation`)."""

    real: sympy.Expr
    rotation: sympy.Expr

    def growth(self, time: Time) -> sympy.Expr:
        """What orders the modes: the real part for a flow, the squared modulus for a map."""
        return self.real if time == "continuous" else self.real**2 + self.rotation


def slowest_modes(
    model: Process, eigenvalues: Sequence[sympy.Expr], time: Time
) -> Iterator[tuple[list[Mode], Boolean]]:
    """Each set of modes that can share the highest rate, and the condition for it."""
    for modes, case in _cases(model, eigenvalues):
        classes: dict[sympy.Expr, list[Mode]] = {}
        for mode in modes:
            growth = mode.growth(time)
            key = next((g for g in classes if vanishes(g - growth)), growth)
            classes.setdefault(key, []).append(mode)
        rivals = [g for g in classes if all(sign(model, g - h) != -1 for h in classes if h != g)]
        for count in (1, 2) if len(rivals) == 2 else (1,):
            for tied in combinations(rivals, count):
                ahead = [sympy.factor(tied[0] - g) > 0 for g in rivals if g not in tied]
                level = [sympy.Eq(sympy.factor(tied[0] - g), 0) for g in tied[1:]]
                yield [m for g in tied for m in classes[g]], sympy.And(case, *ahead, *level)


def left_eigenvectors(jacobian: sympy.Matrix, mode: Mode) -> sympy.Matrix:
    """Real rows that span the mode's left eigenvectors."""
    shifted = jacobian - mode.real * sympy.eye(jacobian.rows)
    if mode.rotation != 0:
        shifted = shifted * shifted + mode.rotation * sympy.eye(jacobian.rows)
    # Pivots are chosen in floats, because zeros among radicals are hard to prove.
    probe = _probe(jacobian.free_symbols)
    numbers, scale = (
        np.array(m.xreplace(probe).evalf(DIGITS), complex) for m in (shifted, jacobian)
    )
    rank = np.linalg.matrix_rank(
        numbers, _RANK_TOLERANCE * abs(numbers).max() + 1e-30 * abs(scale).max()
    )
    columns = scipy.linalg.qr(numbers, pivoting=True)[-1][:rank].tolist()
    order = scipy.linalg.qr(numbers[:, columns].T, pivoting=True)[-1].tolist() if rank else []
    bound = order[:rank]
    free = [row for row in range(jacobian.rows) if row not in bound]
    vectors = sympy.eye(jacobian.rows)[free, :]
    if rank:
        system = shifted.extract(bound + free, columns).T
        exact = DomainMatrix.from_Matrix(system, field=True, composite=True).to_dense()
        solved = exact[:, :rank].lu_solve(-exact[:, rank:]).to_Matrix()
        vectors += solved.T * sympy.eye(jacobian.rows)[bound, :]
    return sympy.Matrix(vectors)


def vanishes(expression: sympy.Expr) -> bool:
    """Whether a formula is zero whatever its symbols are, judged at one generic point."""
    number = expression.xreplace(_probe(expression.free_symbols)).evalf(DIGITS)
    terms = sympy.Add.make_args(expression.xreplace(_probe(expression.free_symbols)))
    precision = 1e-12 if expression.has(sympy.Float) else 1e-30
    return bool(abs(number) <= precision * max(1e-6, *(abs(term.evalf()) for term in terms)))


def sign(model: Process, expression: sympy.Expr) -> int | None:
    """1 or -1 if the ranges of the model's parameters settle it."""
    inside = {}
    for symbol in expression.free_symbols:
        parameter, positive = model.parameters.get(str(symbol)), sympy.Dummy(positive=True)
        if any(symbol in own for own in model.variables):
            inside[symbol] = 1 / (1 + positive)
        elif parameter and str(symbol) in model.given:
            inside[symbol] = parameter.high / (1 + positive) if parameter.high else positive
        elif not symbol.is_real:
            inside[symbol] = sympy.Dummy(real=True)
    factored = expression.evalf() if expression.is_number else expression.xreplace(inside).factor()
    return 1 if factored.is_positive else -1 if factored.is_negative else None


def _cases(
    model: Process, eigenvalues: Sequence[sympy.Expr]
) -> Iterator[tuple[list[Mode], Boolean]]:
    """The modes for each choice of signs under the square roots."""
    distinct = list(dict.fromkeys(eigenvalues))
    roots = {p for e in distinct for p in e.atoms(sympy.Pow) if not p.exp.is_Integer}
    radicands = sorted({root.base for root in roots if root.free_symbols}, key=str)
    choices = [(s,) if (s := sign(model, q)) else (1, -1) for q in radicands]
    nested = any(q.has(root) for q in radicands for root in roots if root.free_symbols)
    if nested or sum(len(choice) > 1 for choice in choices) > _MAX_RADICANDS:
        raise UndefinedError(
            "Which mode is the slowest depends on the symbols in too many ways to write out. "
            "Give some of them values with model.subs."
        )
    for signs in product(*choices):
        signed = dict(zip(radicands, signs, strict=True))
        unsettled = [q for q, choice in zip(radicands, choices, strict=True) if len(choice) > 1]
        modes = dict.fromkeys(_mode(eigenvalue, signed) for eigenvalue in distinct)
        yield list(modes), sympy.And(*(signed[q] * q > 0 for q in unsettled))


def _mode(eigenvalue: sympy.Expr, signs: Mapping[sympy.Expr, int]) -> Mode:
    real: dict[Any, Any] = {s: sympy.Dummy(real=True) for s in eigenvalue.free_symbols}
    back = {dummy: symbol for symbol, dummy in real.items()}
    for radicand, its_sign in signs.items():
        root = sympy.Dummy(positive=True)
        back[root] = sympy.sqrt(its_sign * radicand)
        for power in eigenvalue.atoms(sympy.Pow):
            if power.base == radicand and not power.exp.is_Integer:
                real[power] = (its_sign * root**2) ** power.exp
    part, imaginary = eigenvalue.xreplace(real).as_real_imag()
    return Mode(part.xreplace(back), sympy.factor((imaginary**2).xreplace(back)))


def _probe(symbols: Any) -> dict[sympy.Symbol, sympy.Expr]:
    """Values with no special relation between them."""
    ordered = enumerate(sorted(symbols, key=str))
    return {s: sympy.Rational(sympy.prime(40 + 7 * k) ** 2 % 1009 + 300, 4001) for k, s in ordered}

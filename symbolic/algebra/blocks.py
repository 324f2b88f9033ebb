"""Matrices made ready for exact algebra: in few generators, and split by their symmetry."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import product
from typing import Any, TypeVar

import sympy
from flint import fmpq, fmpq_mat

from gamenoise.symbolic.algebra import budget as limits
from gamenoise.symbolic.algebra.budget import OverBudgetError
from gamenoise.symbolic.algebra.decimals import Matrix, fraction, is_rounded
from gamenoise.symbolic.algebra.matrices import Rows
from gamenoise.symbolic.algebra.polynomials import Poly, Quotient, Ring
from gamenoise.symbolic.algebra.trees import length, powers

Result = TypeVar("Result")

_FEW_TERMS = 8


class Split:
    """If all n players are alike, a matrix has one block A on its diagonal and one block B off it.

    It then acts as A + (n - 1) B on the players' mean, and as A - B on their n - 1 differences.
    """

    def __init__(self, matrices: Sequence[Matrix], players: int) -> None:
        size = matrices[0].rows // players
        pairs = list(product(range(players), repeat=2))
        alike = matrices[0].rows % players == 0 and all(
            matrix[p * size + i, q * size + j] == matrix[i, (p != q) * size + j]
            for matrix in matrices
            for (p, q), i, j in product(pairs, range(size), range(size))
        )
        self.players = players if alike else 1
        self.size = matrices[0].rows // self.players
        self.counts = [1, players - 1] if self.players > 1 else [1]

    def blocks(self, rows: list[list[Any]]) -> list[list[list[Any]]]:
        """The block of the mean, and that of the differences."""
        if self.players == 1:
            return [rows]
        size = self.size
        return [
            [[row[j] + row[size + j] * weight for j in range(size)] for row in rows[:size]]
            for weight in (self.players - 1, -1)
        ]

    def joined(self, entry: Callable[[Sequence[sympy.Rational], int, int], Any]) -> Matrix:
        """The matrix, from `entry(weights, i, j)`: the weighted sum of the blocks' entries."""
        share, span = sympy.Rational(1, self.players), range(self.size)

        def block(*weights: Any) -> list[list[Any]]:
            return [[entry(weights, i, j) for j in span] for i in span]

        if self.players == 1:
            return Matrix(block(share))
        own, other = block(share, 1 - share), block(share, -share)
        rows = [
            [value for q in range(self.players) for value in (own if p == q else other)[i]]
            for p, i in product(range(self.players), span)
        ]
        return Matrix(rows)


class Blocks:
    """Square matrices as blocks of polynomials, each matrix over one denominator.

    The ring's first generator is a free variable, which is written as `variable`.
    """

    def __init__(
        self, matrices: Sequence[Matrix], split: Split, variable: Any, meanings: dict[Any, Any]
    ) -> None:
        free = sympy.Dummy()
        self.ring = Ring([entry for matrix in matrices for entry in matrix.flat()], [free])
        self.split, self.variable = split, self.ring.context.gen(0)
        self.denominators: list[Poly] = []
        blocks: list[list[Rows]] = []
        for matrix in matrices:
            entries, denominator = self.ring.cleared(matrix.flat())
            rows = [entries[k : k + matrix.cols] for k in range(0, len(entries), matrix.cols)]
            blocks.append(split.blocks(rows))
            self.denominators.append(denominator)
        # For the mean and for the differences: that block of each matrix.
        self.parts = list(zip(*blocks, strict=True))
        self.ring.rename({free: variable, **meanings})

    def joined(self, parts: Sequence[tuple[Rows, Poly]]) -> Matrix:
        """The matrix with these blocks, each entry as one fraction or, if shorter, as two."""
        ring = self.ring

        @cache
        def terms(i: int, j: int) -> tuple[list[Quotient], list[sympy.Expr]]:
            """An entry of each block, in lowest terms and written out."""
            quotients = [ring.cancel(rows[i][j], bottom) for rows, bottom in parts]
            return quotients, [ring.expression(*quotient) for quotient in quotients]

        def entry(weights: Sequence[Any], i: int, j: int) -> sympy.Expr:
            quotients, written = terms(i, j)
            apart = sympy.Add(*(w * term for w, term in zip(weights, written, strict=True)))
            together = self._one_fraction(weights, quotients) if len(parts) > 1 else None
            return readable(apart if together is None else min(together, apart, key=length))

        return self.split.joined(entry)

    def _one_fraction(self, weights: Sequence[Any], quotients: list[Quotient]) -> sympy.Expr | None:
        """The weighted sum, unless its numerator grows: that will hardly be the shorter form."""
        ring = self.ring
        with suppress(OverBudgetError):
            tops, bottom = ring.over_one_denominator(quotients)
            top = sum((t * fraction(w) for w, t in zip(weights, tops, strict=True)), ring.zero)
            if len(top) <= max(sum(len(own) for own, _ in quotients), _FEW_TERMS):
                return ring.expression(top, bottom)
        return None


def readable(expression: sympy.Expr, limit: int = limits.READABLE_LENGTH) -> sympy.Expr:
    """The expression, unless it would bury the reader."""
    if length(expression) > limit:
        raise OverBudgetError
    return expression


def closed_form(
    work: Callable[[Blocks], Result], matrices: Sequence[Matrix], players: int, variable: Any = None
) -> Result | None:
    """What `work` makes of the matrices, or None if that is past the budget or singular."""
    split = Split(matrices, players)
    for written, meanings in _spellings(matrices):
        with suppress(OverBudgetError, ZeroDivisionError):
            return work(Blocks(written, split, variable, meanings))
    return None


def _spellings(matrices: Sequence[Matrix]) -> Iterator[tuple[Sequence[Matrix], dict[Any, Any]]]:
    """The matrices in their own symbols, and with a name for each factor of their entries.

    Names keep a sum such as R - S - T + P in one piece. They hide no cancellation if the factors
    are independent; otherwise they are the second choice.
    """
    entries = list(dict.fromkeys(entry for matrix in matrices for entry in matrix.flat()))
    if is_rounded(*entries):
        yield matrices, {}
        return
    names, meanings = _named(entries)
    if not _are_independent(list(meanings.values())):
        yield matrices, {}
    yield [matrix.applyfunc(names.__getitem__) for matrix in matrices], meanings


def _named(entries: list[sympy.Expr]) -> tuple[dict[Any, Any], dict[Any, Any]]:
    """Each entry as a product of names, and their meanings. Inseparable factors share a name."""
    named, uses = _factor_uses(entries)
    groups: dict[Any, list[Any]] = defaultdict(list)
    for factor, use in uses.items():
        groups[tuple(use.items())].append(factor)
    meanings = {}
    for number, (exponents, factors) in enumerate(groups.items()):
        name = sympy.Dummy(f"g{number:04}")
        meanings[name] = sympy.Mul(*factors)
        for entry, exponent in exponents:
            named[entry] *= name**exponent
    return named, meanings


def _factor_uses(entries: list[sympy.Expr]) -> tuple[dict[Any, Any], dict[Any, Counter[Any]]]:
    """The fraction in each entry, and for every other factor its exponent in each entry."""
    fractions = dict.fromkeys(entries, sympy.S.One)
    uses: dict[Any, Counter[Any]] = defaultdict(Counter)
    for entry in entries:
        for base, power in powers(entry):
            if not power.is_Integer:
                base, power = sympy.root(base, power.q), power.p
            if base.is_Rational:
                fractions[entry] *= base**power
                continue
            number, factor = base.primitive()
            if -factor in uses:
                number, factor = -number, -factor
            fractions[entry] *= number**power
            uses[factor][entry] += power
    return fractions, uses


def _are_independent(expressions: list[sympy.Expr]) -> bool:
    """Whether their gradients are independent, at one arbitrary point."""
    ring = Ring(expressions)
    span = range(len(ring.generators))
    if len(expressions) > len(span):
        return False
    place = [fmpq(101 + 37 * k**2, 59 + 7 * k**3) for k in span]
    try:
        quotients = [ring.quotient(expression) for expression in expressions]
    except OverBudgetError:
        return True
    gradients = [
        top.derivative(k)(*place) * bottom(*place) - top(*place) * bottom.derivative(k)(*place)
        for top, bottom in quotients
        for k in span
    ]
    return fmpq_mat(len(quotients), len(span), gradients).rank() == len(quotients)

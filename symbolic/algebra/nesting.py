"""Polynomials written as people write them: in factors, and each sum grouped by one symbol."""

from typing import TYPE_CHECKING, NamedTuple

import sympy
from flint import fmpq, fmpq_mpoly

from gamenoise.symbolic.algebra.decimals import rational

if TYPE_CHECKING:
    from gamenoise.symbolic.algebra.polynomials import Factors, Ring

# Grouping is preferred to a plain sum unless it takes this many more symbols and numbers.
_PLAIN_LEAD = 2


class _Group(NamedTuple):
    """The terms with one power of a generator. Its coefficient has this leading number."""

    power: int
    leading: fmpq
    factors: "Factors"


class Nester:
    """Writes the polynomials of one ring, and each of them once."""

    def __init__(self, ring: "Ring") -> None:
        self.ring = ring
        self._sums: dict[str, sympy.Expr] = {}

    def product(self, leading: fmpq, factors: "Factors", *further: sympy.Expr) -> sympy.Expr:
        """The product of the factors that has this leading coefficient, times further ones."""
        upright = [(_upright(factor), count) for factor, count in factors]
        for factor, count in upright:
            leading /= factor.leading_coefficient() ** count
        powers = (self._sum(factor) ** count for factor, count in upright)
        return sympy.Mul(*further, rational(leading), *powers)

    def _sum(self, poly: fmpq_mpoly) -> sympy.Expr:
        key = str(poly)
        if key not in self._sums:
            self._sums[key] = self._nested(poly)
        return self._sums[key]

    def _nested(self, poly: fmpq_mpoly) -> sympy.Expr:
        """In powers of the generator whose coefficients factor best, if any do."""
        used = [k for k, degree in enumerate(poly.degrees()) if degree > 0]
        if len(poly) < 3 or poly.total_degree() == 1 or len(used) == 1:
            return self.ring.expanded(poly)
        groupings = {index: self._groups(poly, index) for index in used}
        costs = {index: sum(map(_group_cost, groups)) for index, groups in groupings.items()}
        best = min(costs, key=costs.__getitem__)
        if costs[best] >= _cost(poly) + _PLAIN_LEAD:
            return self.ring.expanded(poly)
        generator = self.ring.generators[best]
        return sympy.Add(
            *(self.product(g.leading, g.factors, generator**g.power) for g in groupings[best])
        )

    def _groups(self, poly: fmpq_mpoly, index: int) -> list[_Group]:
        pairs = enumerate(self.ring.coefficients(poly, index))
        return [_Group(n, c.leading_coefficient(), self.ring.factors(c)) for n, c in pairs if c]


def _group_cost(group: _Group) -> int:
    return bool(group.power) + 1 + sum(_cost(factor) for factor, _ in group.factors)


def _cost(poly: fmpq_mpoly) -> int:
    """About how many symbols and numbers a polynomial takes to write out."""
    return sum(
        len(powers) - powers.count(0) + (abs(number) != 1) or 1 for powers, number in poly.terms()
    )


def _upright(factor: fmpq_mpoly) -> fmpq_mpoly:
    """Of p and -p, the one that people write: 1 - x, and a + b - c."""
    last = len(factor) - 1
    if not any(factor.monomial(last)):
        return -factor if factor.coefficient(last) < 0 else factor
    negative_terms = sum(number < 0 for number in factor.coeffs())
    return -factor if 2 * negative_terms > len(factor) else factor

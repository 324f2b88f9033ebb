"""One equation, solved for one real symbol."""

from contextlib import suppress
from typing import Any, TypeAlias

import sympy
from sympy.logic.boolalg import Boolean

from gamenoise.symbolic.algebra.budget import OverBudgetError
from gamenoise.symbolic.algebra.implicit import Root
from gamenoise.symbolic.algebra.polynomials import Poly, Ring, tidy
from gamenoise.symbolic.algebra.radicals import radicands, roots
from gamenoise.symbolic.algebra.signs import Signs, equation
from gamenoise.symbolic.algebra.trees import denominators, powers

# A value, and the conditions under which it is a real solution. They may hold the symbol.
Zero: TypeAlias = tuple[Any, list[Boolean]]


def zeros(factor: sympy.Expr, symbol: sympy.Symbol) -> list[Zero]:
    """Where an irreducible factor vanishes. Without a formula, the value is the symbol itself."""
    with suppress(OverBudgetError):
        ring = Ring([factor])
        poly = ring.quotient(factor)[0]
        holders = {part: k for k, part in enumerate(ring.generators) if part.has(symbol)}
        if list(holders) == [symbol]:
            found = roots(ring, ring.coefficients(poly, holders[symbol]))
            return [(root, _reality(root)) for root in found if _may_be_real(root)]
        for part, index in holders.items():
            coefficients = ring.coefficients(poly, index)
            if isinstance(part, sympy.Pow) and part.exp == sympy.S.Half:
                return _squared(ring, coefficients, part.base, symbol)
            if isinstance(part, sympy.exp) and len(holders) == 1 and len(coefficients) == 2:
                (level,) = roots(ring, coefficients)
                if level.is_number:
                    return _of_product(part.exp - sympy.log(level), symbol) if level > 0 else []
    return [(symbol, [equation(factor)])]


def special_zeros(factor: sympy.Expr, symbol: sympy.Symbol, signs: Signs) -> list[Zero]:
    """Those that remain where `zeros` divides by 0, as the polynomial loses its highest power."""
    ring = Ring([factor], [symbol])
    *lower, leading = ring.coefficients(ring.quotient(factor)[0], 0)
    if len(lower) < 2 or leading.is_constant() or any(g.has(symbol) for g in ring.generators[1:]):
        return []
    divisors = denominators(*(value for value, _ in zeros(factor, symbol)))
    if (is_lost := signs.zero(sympy.Mul(*divisors))) is sympy.false:
        return []
    rest = sympy.Add(*(ring.expression(c) * symbol**k for k, c in enumerate(lower)))
    return [
        (value, [is_lost, *needs])
        for base in _factors(rest, symbol)
        for value, needs in zeros(base, symbol) + special_zeros(base, symbol, signs)
    ]


def modulo(expression: sympy.Expr, factor: sympy.Expr, symbol: sympy.Symbol) -> sympy.Expr:
    """An expression of lower degree in the symbol that is the same where the factor vanishes."""
    with suppress(OverBudgetError):
        ring = Ring([expression, factor], [symbol])
        (top, bottom), divisor = ring.quotient(expression), ring.quotient(factor)[0]
        *lower, leading = ring.coefficients(divisor, 0)
        if lower and leading.is_constant():
            return ring.expression(ring.remainder(top, divisor / leading, 0), bottom)
    return expression


def _of_product(product: sympy.Expr, symbol: sympy.Symbol) -> list[Zero]:
    return [zero for base in _factors(product, symbol) for zero in zeros(base, symbol)]


def _factors(product: sympy.Expr, symbol: sympy.Symbol) -> list[sympy.Expr]:
    return [base for base, power in powers(tidy([product])[0]) if power > 0 and base.has(symbol)]


def _squared(ring: Ring, coefficients: list[Poly], radicand: Any, symbol: Any) -> list[Zero]:
    """A + B sqrt(r) vanishes where A^2 = B^2 r, if A and B do not have the same sign."""
    a, b = (
        sympy.Add(*(ring.expression(c) * radicand**k for k, c in enumerate(coefficients[odd::2])))
        for odd in (0, 1)
    )
    opposed = sympy.Le(a * b, 0, evaluate=False)
    return [(v, [*needs, opposed]) for v, needs in _of_product(a**2 - b**2 * radicand, symbol)]


def _may_be_real(root: sympy.Expr) -> bool:
    numbers = [root] if root.is_number else [r for r in root.atoms(Root) if r.is_number]
    return not root.has(sympy.I) and all(number.evalf().is_real for number in numbers)


def _reality(root: sympy.Expr) -> list[Boolean]:
    signs = [sympy.Ge(radicand, 0, evaluate=False) for radicand in radicands(root)]
    unknown = [r for r in root.atoms(Root) if not r.is_number]
    return [*signs, *(sympy.Eq(sympy.im(r), 0, evaluate=False) for r in unknown)]

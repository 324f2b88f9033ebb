"""Inequalities, shortened by what is known of the signs of their factors."""

import math
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from copy import deepcopy
from functools import cache
from typing import Any, NamedTuple

import sympy
from sympy.logic.boolalg import Boolean

from gamenoise.symbolic.algebra.budget import OverBudgetError
from gamenoise.symbolic.algebra.decimals import DIGITS
from gamenoise.symbolic.algebra.identities import vanishes
from gamenoise.symbolic.algebra.implicit import Implicit
from gamenoise.symbolic.algebra.polynomials import Poly, Ring, tidy
from gamenoise.symbolic.algebra.radicals import ComplexSqrt
from gamenoise.symbolic.algebra.trees import is_inequality, length, powers, room, symbols_in


class _Sign(NamedTuple):
    """1 or -1, or 0 if unknown. Unless `strict`, the quantity may also vanish."""

    value: int
    strict: bool = False


_UNKNOWN = _Sign(0)
_MIRRORED = {sympy.Gt: sympy.Lt, sympy.Ge: sympy.Le}


class Signs:
    """What follows from some inequalities. Arguments are best given as products of factors."""

    def __init__(self, facts: Boolean) -> None:
        self.facts = facts
        self._known: dict[Any, _Sign] = {}
        self._found: dict[Any, _Sign] = {}
        # Products whose sign is known although that of their factors is not.
        self._products: dict[frozenset[Any], int] = {}
        for fact in sorted(sympy.And.make_args(facts), key=length):
            self._learn(fact)

    def given(self, further: Boolean) -> "Signs":
        """What follows if further inequalities hold too."""
        return self if further is sympy.true else Signs(sympy.And(self.facts, further))

    def _learn(self, fact: Any) -> None:
        if not is_inequality(fact):
            return
        strict = fact.rel_op in "<>"
        if fact.gts.is_Symbol and fact.lts.is_positive:
            self._known[fact.gts] = _Sign(1, True)
        sign, open_factors, _ = self._split(tidy([room(fact)])[0])
        if len(open_factors) == 1:
            self._known[open_factors[0]] = _Sign(sign, strict)
            self._known[-open_factors[0]] = _Sign(-sign, strict)
        elif open_factors and strict:
            self._products[frozenset(open_factors)] = sign
        self._found.clear()

    def conjunction(self, conditions: Iterable[Any]) -> Boolean:
        """All the conditions, each weak inequality shortened by the shorter ones before it."""
        signs, kept = deepcopy(self), []
        for condition in sympy.ordered(conditions):
            is_plain = all(power.exp.is_Integer for power in condition.atoms(sympy.Pow))
            if isinstance(condition, sympy.Ge | sympy.Le) and is_plain:
                condition = signs.nonnegative(tidy([room(condition)])[0])
                signs._learn(condition)
            kept.append(condition)
        return tightest(kept)

    def usual(self, product: sympy.Expr) -> int | None:
        """The sign wherever the product does not vanish, if that is known; 0 if it always does."""
        sign, open_factors, _ = self._split(product)
        return None if open_factors and sign else sign

    def size(self, product: sympy.Expr) -> sympy.Expr:
        """The absolute value."""
        signs = ((self.usual(base), base, power) for base, power in powers(product))
        return sympy.Mul(*((sign * b if sign else sympy.Abs(b)) ** n for sign, b, n in signs))

    def with_safe_roots(self, formulas: Iterable[sympy.Expr]) -> list[Any]:
        """The formulas with `ComplexSqrt` for each square root that may be imaginary."""

        @cache
        def rewritten(node: Any) -> Any:
            if not node.args or isinstance(node, Implicit):
                return node
            arguments = tuple(map(rewritten, node.args))
            is_root = node.is_Pow and node.exp.is_Rational and node.exp.q == 2
            # The sign of a sum that holds an imaginary root would mean nothing.
            if is_root and (arguments != node.args or self.usual(node.base) != 1):
                return ComplexSqrt(arguments[0]) ** node.exp.p
            return node if arguments == node.args else node.func(*arguments)

        return [f if isinstance(f, Implicit) else rewritten(f) for f in formulas]

    def positive(self, product: sympy.Expr) -> Boolean:
        """That the product is above 0."""
        sign, open_factors, provisos = self._split(product)
        return _joined(sympy.And, [_compared(sympy.Gt, sign, open_factors), *provisos])

    def nonnegative(self, product: sympy.Expr) -> Boolean:
        """That the product is at least 0.

        The values at which a factor of known sign vanishes are left out, unless no others remain.
        """
        usually = _compared(sympy.Ge, *self._split(product)[:2])
        return self.touches_zero(product) if usually is sympy.false else usually

    def touches_zero(self, product: sympy.Expr) -> Boolean:
        """That a factor of known sign, such as a square, makes the product vanish."""
        provisos: list[Any] = self._split(product)[2]
        return sympy.Or(*(self.zero(proviso.lhs - proviso.rhs) for proviso in provisos))

    def zero(self, product: sympy.Expr) -> Boolean:
        """That the product vanishes, other than through a parameter at the end of its range."""
        if product == 0:
            return sympy.true
        bases = [base for base, power in powers(product) if power > 0]
        return _joined(sympy.Or, [equation(b) for b in bases if not self._is_off_zero(b)])

    def all_zero(self, products: Iterable[sympy.Expr]) -> Boolean:
        """That every product vanishes. It is false if the linear ones contradict each other."""
        condition = sympy.And(*map(self.zero, products))
        gaps = (c.lhs - c.rhs for c in sympy.And.make_args(condition) if c.is_Equality)
        linear = [gap for gap in gaps if all(map(_is_linear, sympy.Add.make_args(gap)))]
        is_void = len(linear) > 1 and not sympy.linsolve(linear, [*symbols_in(*linear)])
        return sympy.false if is_void else condition

    def _is_off_zero(self, base: Any) -> bool:
        return self._of(base).strict or bool(base.is_Symbol and self._of(base).value)

    def _split(self, product: sympy.Expr) -> tuple[int, list[Any], list[Boolean]]:
        """The sign of the known factors, the others, and that the known ones do not vanish."""
        sign, open_factors, provisos = 1, [], []
        for base, power in _telling_powers(product):
            known = self._of(base)
            if base.is_number and not known.value:
                return 0, [], []
            is_odd = power.is_Integer and power % 2
            if is_odd and not known.value:
                open_factors.append(base)
                continue
            sign *= known.value if is_odd else 1
            if power > 0 and not known.strict:
                relation = sympy.Gt if known.value else sympy.Ne
                provisos.append(_compared(relation, known.value or 1, [base]))
        for factors, known_sign in self._products.items():
            if factors <= set(open_factors):
                sign, open_factors = (
                    sign * known_sign,
                    [f for f in open_factors if f not in factors],
                )
        return sign, open_factors, provisos

    def _of(self, base: Any) -> _Sign:
        if base not in self._found:
            self._found[base] = self._known.get(base) or self._deduced(base)
        return self._found[base]

    def _deduced(self, base: Any) -> _Sign:
        if base.is_number:
            value = base if base.is_Number else base.evalf(DIGITS)
            is_clear = value.is_comparable and (base.is_Number or not vanishes(base))
            return _Sign(int(sympy.sign(value)), True) if is_clear else _UNKNOWN
        if base.is_Symbol:
            value = 1 if base.is_nonnegative else -1 if base.is_nonpositive else 0
            return _Sign(value, bool(value and base.is_nonzero))
        if not base.is_Add:
            is_root = base.is_Pow and not base.exp.is_Integer
            positive = is_root or isinstance(base, sympy.exp | sympy.Abs | sympy.cosh)
            return _Sign(int(positive), isinstance(base, sympy.exp | sympy.cosh))
        if _has_no_powers(base) and not any(self._of(s).value for s in symbols_in(base)):
            return _UNKNOWN
        with suppress(OverBudgetError):
            ring = Ring([base])
            top, bottom = (self._of_terms(ring, poly) for poly in ring.quotient(base))
            if top.value and bottom.value:
                return _Sign(top.value * bottom.value, top.strict)
        return _of_quadratic(base)

    def _of_terms(self, ring: Ring, poly: Poly) -> _Sign:
        """The sign that all terms share, once each x in [0, 1] is written as t / (1 + t)."""
        signs = [self._of(generator) for generator in ring.generators]
        if any(not sign.value and n % 2 for sign, n in zip(signs, poly.degrees(), strict=True)):
            return _UNKNOWN
        reaches_one = False
        for index, generator in enumerate(ring.generators):
            rest = self._known.get(1 - generator, _UNKNOWN)
            if signs[index].value == rest.value == 1 and poly:
                reaches_one |= not rest.strict and not poly.subs({index: 1})
                poly = _stretched(ring, poly, index)
        shared, strict = 0, False
        for position, number in enumerate(poly.coeffs()):
            used = [(sign, n) for sign, n in zip(signs, poly.monomial(position), strict=True) if n]
            value = math.prod(sign.value for sign, n in used if n % 2) * (1 if number > 0 else -1)
            if value in (0, -shared):
                return _UNKNOWN
            shared, strict = value, strict or all(sign.strict for sign, _ in used)
        return _Sign(shared, strict and not reaches_one)


def _joined(connective: Any, conditions: list[Any]) -> Boolean:
    """SymPy would sort the terms of even a lone condition, to compare it with no other."""
    joined: Boolean = conditions[0] if len(conditions) == 1 else connective(*conditions)
    return joined


def tightest(conditions: Collection[Any]) -> Boolean:
    """All the conditions, without a bound that another one plainly implies."""
    return sympy.And(*(c for c in conditions if not any(_is_tighter(o, c) for o in conditions)))


def _is_tighter(first: Any, second: Any) -> bool:
    """Whether both bound one thing by a fraction from one side, and the first more closely."""
    if first.func is not second.func or not is_inequality(first) or first.lhs != second.lhs:
        return False
    lead = room(second) - room(first)
    return bool(lead.is_Rational and lead > 0)


def _telling_powers(product: sympy.Expr) -> Iterator[tuple[Any, Any]]:
    """Factors with the product's sign: sums without a common number, and a for exp(a) - 1."""
    for base, power in powers(product):
        base = base.primitive()[1] if base.is_Add else base
        constant, rest = base.as_coeff_Add()
        if abs(constant) == 1 and isinstance(-constant * rest, sympy.exp):
            exponent = tidy([-constant * (-constant * rest).exp])[0]
            yield from ((inner, count * power) for inner, count in _telling_powers(exponent))
        else:
            yield base, power


def _of_quadratic(total: sympy.Expr) -> _Sign:
    """The sign of a definite form in two symbols, such as l^2 + l w + w^2."""
    symbols = list(symbols_in(total))
    if len(symbols) != 2 or len(total.args) != 3:
        return _UNKNOWN
    (u, v), numbers = symbols, total.as_coefficients_dict()
    a, b, c = (numbers.get(term, 0) for term in (u**2, u * v, v**2))
    return _Sign(1 if a > 0 else -1) if b and b**2 < 4 * a * c else _UNKNOWN


def _stretched(ring: Ring, poly: Poly, index: int) -> Poly:
    """(1 + t)^degree p(t / (1 + t)), in one generator."""
    t, total = ring.context.gen(index), ring.zero
    for power, coefficient in enumerate(ring.coefficients(poly, index)):
        total = ring.product(total, 1 + t) + coefficient * t**power
    return total


def _compared(relation: Any, sign: int, factors: list[Any]) -> Boolean:
    """The relation of a product to 0. A lone sum has its negative terms moved across."""
    if not factors or not sign:
        return sympy.true if relation(sign, 0) else sympy.false
    product = sympy.Mul(sign, *factors).primitive()[1]
    constant, rest = product.as_coeff_Add()
    slope, symbol = rest.as_coeff_Mul()
    sides = symbol, -constant / slope
    if not symbol.is_Symbol:
        terms: Any = sympy.Add.make_args(product)
        right = sympy.Add(*(-term for term in terms if term.as_coeff_Mul()[0] < 0))
        sides = sympy.Add(*terms, right), right
    left, right = sides[::-1] if symbol.is_Symbol and slope < 0 else sides
    if left.is_number:
        left, right, relation = right, left, _MIRRORED.get(relation, relation)
    compared: Boolean = relation(left, right, evaluate=False)
    return compared


def equation(residual: sympy.Expr) -> Boolean:
    """That an expression is 0."""
    return _compared(sympy.Eq, 1, [residual]) if residual != 0 else sympy.true


def _has_no_powers(node: Any) -> bool:
    """Whether it is written without powers or functions, and so shows no square."""
    return not node.args or ((node.is_Add or node.is_Mul) and all(map(_has_no_powers, node.args)))


def _is_linear(term: Any) -> bool:
    return bool(term.is_Rational or term.as_coeff_Mul()[1].is_Symbol)

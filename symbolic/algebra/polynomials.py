"""SymPy expressions as quotients of FLINT polynomials, and back again in factored form."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from typing import Any, TypeAlias

import sympy
from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from gamenoise.symbolic.algebra import budget as limits
from gamenoise.symbolic.algebra.budget import Budget, OverBudgetError
from gamenoise.symbolic.algebra.decimals import DIGITS, fraction, is_rounded, rational
from gamenoise.symbolic.algebra.implicit import Root
from gamenoise.symbolic.algebra.nesting import Nester
from gamenoise.symbolic.algebra.trees import length, symbols_in

Poly: TypeAlias = fmpq_mpoly
Quotient: TypeAlias = tuple[Poly, Poly]
# Polynomials and their exponents.
Factors: TypeAlias = list[tuple[Poly, int]]

# A decimal further from 1 than 2 to this power makes too long a fraction.
_MAX_EXPONENT = 20_000


class Ring:
    """Polynomials in `first`, and in each part of some expressions that is not a sum or product.

    A part such as exp(a) or sqrt(3) counts as an independent symbol. That loses simplifications
    but never gives a wrong identity. Every operation keeps to the budget.
    """

    def __init__(
        self,
        expressions: Iterable[sympy.Expr],
        first: Sequence[sympy.Expr] = (),
        budget: Budget | None = None,
    ) -> None:
        self.budget = budget or Budget()
        self.rounded = False
        self._forms: dict[Any, Any] = {}
        self._factorings: dict[str, Factors] = {}
        self._nester = Nester(self)
        found: set[Any] = set()
        for expression in expressions:
            self._gather(expression, found)
        self.generators = [*first, *sorted(found - set(first), key=sympy.default_sort_key)]
        self.context = fmpq_mpoly_ctx.get(("g", len(self.generators)), "lex")
        self.zero, self.one = self.context.constant(0), self.context.constant(1)
        pairs = zip(self.generators, self.context.gens(), strict=True)
        self._quotients: dict[Any, Quotient] = {part: (poly, self.one) for part, poly in pairs}

    def _gather(self, node: Any, found: set[Any]) -> None:
        if node in self._forms:
            return
        self._forms[node] = form = _standard_form(node)
        if isinstance(form, tuple):
            found.add(form[0])
        elif form is not node:
            self._gather(form, found)
        else:
            self.rounded |= bool(node.is_Float)
            for argument in node.args:
                self._gather(argument, found)

    def holds(self, expressions: Iterable[sympy.Expr]) -> bool:
        """Whether further expressions need no other generators. If so, they may be converted."""
        known, found = dict(self._forms), set[Any]()
        for expression in expressions:
            self._gather(expression, found)
        if not (is_held := found <= set(self.generators)):
            self._forms = known
        return is_held

    def rename(self, meanings: Mapping[Any, sympy.Expr]) -> None:
        """From now on, write these generators as the expressions that they stand for."""
        self.generators = [meanings.get(generator, generator) for generator in self.generators]

    def quotient(self, node: Any) -> Quotient:
        """The numerator and denominator, without common factors, of one of the expressions."""
        if node not in self._quotients:
            self._quotients[node] = self._converted(node)
        return self._quotients[node]

    def _converted(self, node: Any) -> Quotient:
        if node.is_Float:
            self.budget.check(abs(node._mpf_[2]), _MAX_EXPONENT)
        if node.is_Number:
            return self.context.constant(fraction(node)), self.one
        form = self._forms[node]
        if isinstance(form, tuple):
            return self._raised(self._quotients[form[0]], form[1])
        if form is not node:
            return self.quotient(form)
        if node.is_Pow:
            return self._raised(self.quotient(node.base), int(node.exp))
        parts = [self.quotient(argument) for argument in node.args]
        if node.is_Mul:
            return self.cancel(*(self.product(*side) for side in zip(*parts, strict=True)))
        terms, denominator = self.over_one_denominator(parts)
        return self.cancel(sum(terms, self.zero), denominator)

    def _raised(self, base: Quotient, exponent: int) -> Quotient:
        top, bottom = (self.power(side, abs(exponent)) for side in base)
        return (top, bottom) if exponent > 0 else self.cancel(bottom, top)

    def cleared(self, expressions: Iterable[sympy.Expr]) -> tuple[list[Poly], Poly]:
        """The numerators of some of the expressions, and their common denominator."""
        return self.over_one_denominator([self.quotient(e) for e in expressions])

    def over_one_denominator(self, parts: Sequence[Quotient]) -> tuple[list[Poly], Poly]:
        common = self.one
        for _, bottom in parts:
            if not bottom.is_one():
                common = self.product(common, self.cancel(bottom, common)[0])
        if common.is_one():
            return [top for top, _ in parts], common
        return [self.product(top, common / bottom) for top, bottom in parts], common

    def product(self, first: Poly, *others: Poly) -> Poly:
        for other in others:
            self.budget.check(len(first) * len(other), limits.MAX_PRODUCTS)
            first = first * other
            if len(first) > limits.MAX_TERMS:
                raise OverBudgetError
        return first

    def power(self, base: Poly, exponent: int) -> Poly:
        if len(base) <= 1:
            return base**exponent
        return self.product(self.one, *[base] * exponent)

    def cancel(self, top: Poly, bottom: Poly) -> Quotient:
        """In lowest terms, with a denominator whose leading coefficient is 1."""
        if bottom.is_one():
            return top, bottom
        if not bottom.is_constant():
            self.budget.check(len(top) * len(bottom), limits.MAX_PRODUCTS)
            common = top.gcd(bottom)
            top, bottom = top / common, bottom / common
        leading = bottom.leading_coefficient()
        return top / leading, bottom / leading

    def factors(self, poly: Poly) -> Factors:
        """The irreducible factors that are not constant, and their multiplicities."""
        self.budget.check(len(poly), limits.FACTORED_TERMS)
        if poly.is_constant():
            return []
        if poly.total_degree() == 1:
            return [(_primitive(poly), 1)]
        # The entries of a matrix share most of their factors. FLINT's polynomials have no hash.
        key = str(poly / poly.leading_coefficient())
        if key not in self._factorings:
            self._factorings[key] = _factors(poly)
        return self._factorings[key]

    def coefficients(self, poly: Poly, index: int) -> list[Poly]:
        """The coefficients of the powers of one generator, the constant term first."""
        found, generator = [], self.context.gen(index)
        while poly:
            found.append(poly.subs({index: 0}))
            poly = (poly - found[-1]) / generator
        return found

    def grouped(self, poly: Poly, count: int) -> dict[tuple[int, ...], Poly]:
        """The coefficient of each monomial in the first `count` generators, by its exponents."""
        groups: dict[Any, dict[Any, Any]] = {}
        for exponents, number in poly.terms():
            groups.setdefault(exponents[:count], {})[(0,) * count + exponents[count:]] = number
        return {exponents: self.context.from_dict(terms) for exponents, terms in groups.items()}

    def remainder(self, poly: Poly, divisor: Poly, index: int) -> Poly:
        """`poly` modulo `divisor` in one generator, times a power of its leading coefficient."""
        *lower, leading = self.coefficients(divisor, index)
        while (excess := int(poly.degrees()[index]) - len(lower)) >= 0:
            top = self.coefficients(poly, index)[-1] * self.context.gen(index) ** excess
            poly = self.product(poly, leading) - self.product(top, divisor)
        return poly

    def expression(self, top: Poly, bottom: Poly | None = None) -> sympy.Expr:
        """top / bottom as a product of irreducible factors, if that is short enough to read."""
        top, bottom = self.cancel(
            self._reduced(top), self._reduced(self.one if bottom is None else bottom)
        )
        if self.rounded:
            return sympy.Mul(self._rounded(top), 1 / self._rounded(bottom))
        if not top:
            return sympy.S.Zero
        factors = [
            (factor, side * count)
            for side, poly in ((1, top), (-1, bottom))
            for factor, count in self.factors(poly)
        ]
        self.budget.check(sum(len(factor) for factor, _ in factors), limits.READABLE_TERMS)
        return self._nester.product(top.leading_coefficient(), factors)

    def _reduced(self, poly: Poly) -> Poly:
        """With no higher powers of an algebraic number than its equation makes necessary."""
        for index, generator in enumerate(self.generators):
            if isinstance(generator, Root) and generator.is_number:
                z, numbers = self.context.gen(index), [fraction(c) for c in generator.args[1:]]
                poly %= sum((z**power * number for power, number in enumerate(numbers)), self.zero)
        return poly

    def expanded(self, poly: Poly) -> sympy.Expr:
        """A polynomial as a sum of terms."""
        return sympy.Add(
            *(
                sympy.Mul(
                    rational(number),
                    *(g ** int(n) for g, n in zip(self.generators, exponents, strict=True) if n),
                )
                for exponents, number in poly.terms()
            )
        )

    def _rounded(self, poly: Poly) -> Any:
        self.budget.check(len(poly), limits.READABLE_TERMS)
        terms = (term.as_coeff_Mul() for term in sympy.Add.make_args(self.expanded(poly)))
        return sympy.Add(*(number.evalf(DIGITS) * rest for number, rest in terms))


def _factors(poly: Poly) -> Factors:
    """a + b x is irreducible if a and b share no factor, which is quicker to see than to factor."""
    degrees = poly.degrees()
    if 1 in degrees and poly.derivative(degrees.index(1)).gcd(poly).is_constant():
        return [(_primitive(poly), 1)]
    return [(factor, int(count)) for factor, count in poly.factor()[1]]


def _primitive(poly: Poly) -> Poly:
    """Its multiple with coprime whole coefficients, the leading one above 0."""
    content = reduce(fmpq.gcd, poly.coeffs(), fmpq(0))
    return poly / (content if poly.leading_coefficient() > 0 else -content)


def _standard_form(node: Any) -> Any:
    """The node if it is arithmetic; else a generator and its exponent, or a simpler node."""
    if node.is_Number or node.is_Add or node.is_Mul or (node.is_Pow and node.exp.is_Integer):
        return node
    if node.is_Pow and node.exp.is_Rational:
        root = sympy.root(node.base, node.exp.q)
        return (root, node.exp.p) if root.is_Pow else (node, 1)
    if len(node.args) != 1:
        return node, 1
    argument = tidy(node.args)[0]
    if isinstance(node, sympy.exp) and argument.could_extract_minus_sign():
        inverse = sympy.exp(-argument)
        is_power_of_e = isinstance(inverse, sympy.exp) or inverse is sympy.E
        return (inverse, -1) if is_power_of_e else (node, 1)
    rebuilt = node.func(argument)
    return (rebuilt, 1) if rebuilt.func is node.func else rebuilt


def tidy(expressions: Iterable[Any], ring: Ring | None = None) -> list[sympy.Expr]:
    """Each expression cancelled and factored, unless that is costly or makes it much longer.

    A ring that has written their factors before saves that work.
    """
    given = [sympy.sympify(expression, strict=True) for expression in expressions]
    results = {expression: expression for expression in given}
    compound = [expression for expression in results if not expression.is_Atom]
    if compound and is_rounded(*compound):
        results |= {e: e.evalf(DIGITS) for e in compound if not symbols_in(e)}
    elif compound:
        if ring is None or ring.budget.spent or not ring.holds(compound):
            ring = Ring(compound, budget=Budget(limits.SECONDS / 2))
        results |= {expression: _factored(ring, expression) for expression in compound}
    return [results[expression] for expression in given]


def _factored(ring: Ring, expression: sympy.Expr) -> Any:
    try:
        factored = ring.expression(*ring.quotient(expression))
    except OverBudgetError:
        return expression
    except ZeroDivisionError:
        return sympy.nan
    return factored if length(factored) <= 2 * length(expression) else expression


def collected(expressions: Sequence[sympy.Expr], variables: Sequence[sympy.Expr]) -> list[Any]:
    """Polynomials as sums of powers of the variables with factored coefficients, if no longer."""
    ring, count = Ring(expressions, variables, Budget(limits.SECONDS * 3)), len(variables)
    results = list(expressions)
    for position, expression in enumerate(expressions):
        with suppress(OverBudgetError):
            top, bottom = ring.quotient(expression)
            ring.budget.check(len(top), length(expression))
            terms = (
                sympy.Mul(
                    ring.expression(group, bottom),
                    *(x ** int(n) for x, n in zip(variables, exponents, strict=True) if n),
                )
                for exponents, group in ring.grouped(top, count).items()
            )
            results[position] = min(sympy.Add(*terms), expression, key=length)
    return results


def tidy_matrix(matrix: Any) -> sympy.ImmutableMatrix:
    """`tidy` for a SymPy matrix or a NumPy array with two axes."""
    return sympy.ImmutableMatrix(*matrix.shape, tidy(e for row in matrix.tolist() for e in row))

"""Sums, products and powers as boxes."""

from collections.abc import Collection, Iterable
from typing import Any, Literal, TypeAlias, TypeGuard

import sympy

from gamenoise.symbolic.typesetting.boxes import (
    MINUS,
    NEGATIVE,
    PLUS,
    SLASH,
    TIMES,
    Atom,
    Box,
    Fenced,
    Fraction,
    Root,
    Row,
    Scripts,
    bracketed,
    digits,
    is_kind,
    levels,
    marked,
    row,
)
from gamenoise.symbolic.typesetting.layout import constructs, numbers
from gamenoise.symbolic.typesetting.layout.products import (
    Power,
    Product,
    arranged,
    as_product,
    has_minus_sign,
    term_order,
)
from gamenoise.symbolic.typesetting.names import Names

# Where a factor stands in relation to the fraction bar.
_Place: TypeAlias = Literal["above", "below", "beside"]
# Whether a term has a minus sign, and what follows the sign.
_Signed: TypeAlias = tuple[bool, Box]

_ONE = digits(1)
_DOT = Atom("binary", "·")


class Layout:
    """Lays out the expressions of one text. `probabilities` names the symbols within [0, 1].

    `implicit` gathers the letter and the meaning of each quantity that has no closed form.
    """

    def __init__(self, probabilities: Collection[str] = ()) -> None:
        self.probabilities = set(probabilities)
        self.names = Names()
        self.implicit: set[tuple[str, str]] = set()
        self._factors: dict[Power, tuple[_Place, Box]] = {}
        self._boxes: dict[sympy.Basic, Box] = {}

    def __call__(self, expression: Any) -> Box:
        if not isinstance(expression, sympy.Basic) or expression.is_Matrix:
            return constructs.construct(self, expression)
        box = self._boxes.get(expression)
        if box is None:
            box = self._boxes[expression] = self._box(expression)
        return box

    def compact(self, expression: Any) -> Box:
        """For exponents, tables and running text, where a small fraction is written as 1/2."""
        box = self(expression)
        if isinstance(box, Fraction) and _is_simple(box):
            return row(box.top, SLASH, box.bottom)
        if _is_negative(box) and len(box.items) == 2:
            rest = box.items[1]
            if isinstance(rest, Fraction) and _is_simple(rest):
                return row(NEGATIVE, rest.top, SLASH, rest.bottom)
        return box

    def factor(self, expression: Any) -> Box:
        """The expression, in brackets if a product would misread it."""
        box = self(expression)
        if expression.is_Symbol:
            return box
        is_loose = expression.is_Add or _is_negative(box) or constructs.is_open_ended(expression)
        return bracketed(box) if is_loose else box

    def terms(self, terms: Iterable[Any]) -> Box:
        """A sum in the given order."""
        return _sum([self._signed(as_product(term)) for term in terms])

    def _box(self, expression: Any) -> Box:
        if expression.is_Symbol:
            return self.names.box(expression)
        if expression.is_Add:
            return self._ordered_sum(expression)
        if expression.is_Mul or expression.is_Pow or expression.is_Rational or expression.is_Float:
            return _sum([self._signed(as_product(expression))])
        return constructs.construct(self, expression)

    def _ordered_sum(self, total: Any) -> Box:
        """A positive term leads, unless the order itself says something, as in a series."""
        products = sorted(map(as_product, total.args), key=term_order)
        terms = list(map(self._signed, products))
        if terms[0][0] and not any(_marks_a_part(base) for base, _ in products[-1].powers):
            leader = next((k for k, (is_negative, _) in enumerate(terms) if not is_negative), 0)
            terms.insert(0, terms.pop(leader))
        return _sum(terms)

    def _signed(self, product: Product) -> _Signed:
        is_negative, (number, powers) = arranged(product, self.probabilities)
        above, below = _coefficient(number)
        beside: list[Box] = []
        for power in powers:
            placed = self._factors.get(power)
            if placed is None:
                placed = self._factors[power] = self._placed(*power)
            place, box = placed
            (above if place == "above" else below if place == "below" else beside).append(box)
        if below:
            above = [Fraction(_unwrapped(_product(above)), _unwrapped(_product(below)))]
        return is_negative, _product(above + beside)

    def _placed(self, base: Any, exponent: Any) -> tuple[_Place, Box]:
        """A factor that has several levels of its own stands beside the fraction."""
        if base.is_Symbol and exponent is sympy.S.One:
            return "above", self.names.box(base)
        divides = exponent.is_Number and has_minus_sign(exponent) and base.is_commutative
        if divides and not isinstance(base, sympy.Sum):
            return "below", self._power(base, -exponent)
        box = self._power(base, exponent)
        return "beside" if levels(box) > 1 else "above", box

    def _power(self, base: Any, exponent: Any) -> Box:
        if exponent is sympy.S.One:
            return self.factor(base)
        box = self(base)
        if exponent is sympy.S.Half:
            return Root(box)
        if isinstance(box, Row) and exponent.is_Integer and constructs.is_trigonometric(base):
            function, argument = box.items
            return row(Scripts(function, sup=self(exponent)), argument)
        return marked(box if _is_closed(box) else bracketed(box), self.compact(exponent))


def _coefficient(number: Any) -> tuple[list[Box], list[Box]]:
    """What a number puts above and below the bar, without its sign."""
    text = numbers.decimal_text(number) if number.is_Float else numbers.fraction_text(number)
    top, _, bottom = text.removeprefix("-").partition("/")
    is_shown = top != "1" or number.is_Float
    return [digits(top)] if is_shown else [], [digits(bottom)] if bottom else []


def _sum(terms: list[_Signed]) -> Box:
    starts_negative, first = terms[0]
    items = [NEGATIVE, first] if starts_negative else [first]
    for is_negative, term in terms[1:]:
        items += MINUS if is_negative else PLUS, term
    return row(*items)


def _product(factors: list[Box]) -> Box:
    if len(factors) < 2:
        return factors[0] if factors else _ONE
    items = factors[:1]
    for factor in factors[1:]:
        head = factor.base if isinstance(factor, Scripts) else factor
        items += _DOT if is_kind(head, "number") else TIMES, factor
    return row(*items)


def _unwrapped(box: Box) -> Box:
    return box.inner if isinstance(box, Fenced) and box.opening == "(" else box


def _is_negative(box: Box) -> TypeGuard[Row]:
    return isinstance(box, Row) and box.items[0] is NEGATIVE


def _is_single(box: Box) -> bool:
    """Whether the box reads as one thing. 2e-7 does not, being drawn as a product."""
    return isinstance(box, Atom) and not (box.kind == "number" and "e" in box.text)


def _is_simple(fraction: Fraction) -> bool:
    return _is_single(fraction.top) and _is_single(fraction.bottom)


def _is_closed(box: Box) -> bool:
    """Whether an exponent applies to all of the box without brackets."""
    if isinstance(box, Scripts):
        return box.sup is None
    return isinstance(box, Fenced) or _is_single(box)


def _marks_a_part(base: Any) -> bool:
    """Whether a factor makes its term an imaginary part or the rest of a series."""
    return bool(base is sympy.I or base.is_Order)

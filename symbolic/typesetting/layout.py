"""From SymPy expressions to boxes, written the way a person would: x (1 - x), not -x (x - 1)."""

import re
from collections.abc import Collection
from decimal import Decimal
from typing import Any

import sympy

from gamenoise.symbolic.typesetting import constructs
from gamenoise.symbolic.typesetting.boxes import (
    CROSS,
    MINUS,
    NEGATIVE,
    PLUS,
    SLASH,
    STAR,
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
    label,
    levels,
    marked,
    name,
    row,
    word,
)
from gamenoise.symbolic.typesetting.letters import GREEK, GREEK_NAMES, printable
from gamenoise.symbolic.typesetting.rounding import DIGITS, decimal

_SUBSCRIPTED = re.compile(
    r"(?P<stem>[^\W\d_]+)(?:_(?P<index>[^\W_]+(?:_[^\W_]+)*)|(?P<digits>[0-9]+))"
)
_STARRED = re.compile(r"(.+?)(?:_star|\*|\^\*)")
_COLLECTION = (sympy.MatrixBase, list, tuple)
_ABOVE, _BELOW, _BESIDE = range(3)
_ONE = digits(1)
# From this denominator on, a fraction that is exactly a decimal was most likely typed as one.
_LEAST_DECIMAL = 100


class Layout:
    """Lays out the expressions of one text. `probabilities` names the symbols within [0, 1]."""

    def __init__(self, probabilities: Collection[str] = ()) -> None:
        self.probabilities = set(probabilities)
        # The letters that stand for symbols whose names are words.
        self.letters: dict[str, str] = {}
        self._namesakes: dict[Box, list[str]] = {}
        self._factors: dict[tuple[Any, Any], tuple[int, Box]] = {}
        self._boxes: dict[sympy.Basic, Box] = {}

    def __call__(self, expression: Any) -> Box:
        if isinstance(expression, _COLLECTION):
            return constructs.collection(self, expression)
        box = self._boxes.get(expression)
        if box is None:
            box = self._boxes[expression] = self._box(expression)
        return box

    def compact(self, expression: Any) -> Box:
        """For exponents, tables and running text, where a small fraction is written as 1/2."""
        if isinstance(expression, sympy.Rational) and 1 < expression.q < _LEAST_DECIMAL:
            top, bottom = _whole(abs(expression.p)), _whole(expression.q)
            return Row((*[NEGATIVE] * (expression.p < 0), top, SLASH, bottom))
        box = self(expression)
        match box:
            case Fraction(Atom() as top, Atom() as bottom):
                return row(top, SLASH, bottom)
            case Row((Atom("sign", "-"), Fraction(Atom() as top, Atom() as bottom))):
                return row(NEGATIVE, top, SLASH, bottom)
        return box

    def entry(self, expression: Any) -> Box:
        """For a matrix, where a small fraction stands alone and so can be one piece."""
        if isinstance(expression, sympy.Rational) and expression.q < _LEAST_DECIMAL:
            top, bottom = Decimal(expression.p), expression.q
            return Atom("number", f"{top!s}/{bottom}" if bottom > 1 else str(top))
        return self.compact(expression)

    def factor(self, expression: Any) -> Box:
        """The expression, in brackets if a product would misread it."""
        box = self(expression)
        is_loose = expression.is_Add or isinstance(expression, constructs.OPEN_ENDED)
        is_negative = isinstance(box, Row) and box.items[0] == NEGATIVE
        return bracketed(box) if is_loose or is_negative else box

    def terms(self, terms: list[Any]) -> Box:
        """A sum in the given order."""
        return _sum([self._signed(term) for term in terms])

    def _box(self, expression: Any) -> Box:
        if isinstance(expression, sympy.Symbol):
            return self._symbol(self.letters.get(expression.name, expression.name))
        if isinstance(expression, sympy.Add):
            signed = [self._signed(term) for term in sorted(expression.args, key=_term_order)]
            leader = next((k for k, (negative, _) in enumerate(signed) if not negative), 0)
            if not expression.has(sympy.I, sympy.Order):
                signed.insert(0, signed.pop(leader))
            return _sum(signed)
        if isinstance(expression, sympy.Mul | sympy.Pow | sympy.Rational | sympy.Float):
            return _sum([self._signed(expression)])
        return constructs.construct(self, expression)

    def _symbol(self, text: str) -> Box:
        # a1 and a_1, or alpha and its letter, would look alike; the later one is quoted.
        namesakes = self._namesakes.setdefault(symbol(printable(text)), [])
        if text not in namesakes:
            namesakes.append(text)
        rank = namesakes.index(text)
        return label("\u201c" * rank + text + "\u201d" * rank) if rank else symbol(text)

    def _signed(self, term: Any) -> tuple[bool, Box]:
        """Whether a term is written with a minus sign, and what follows the sign."""
        number, rest = term.as_coeff_Mul()
        if not isinstance(number, sympy.Rational | sympy.Float):
            number, rest = sympy.S.One, term
        powers = [
            _base_and_exponent(factor)
            for factor in sympy.Mul.make_args(rest)
            if factor is not sympy.S.One
        ]
        is_negative = number.p < 0 if number.is_Rational else bool(number < 0)
        negative = self._turn_differences(powers, is_negative)
        top, bottom = _coefficient(_lower_roots(powers, -number if is_negative else number))
        beside: list[Box] = []
        for base, exponent in sorted(powers, key=_factor_order):
            if (base, exponent) not in self._factors:
                self._factors[base, exponent] = self._placed(base, exponent)
            place, box = self._factors[base, exponent]
            (top, bottom, beside)[place].append(box)
        if bottom:
            top = [Fraction(_unwrapped(_product(top)), _unwrapped(_product(bottom)))]
        return negative, _product(top + beside)

    def _placed(self, base: Any, exponent: Any) -> tuple[int, Box]:
        """Above the bar, below it, or beside the fraction if it has several levels of its own."""
        if exponent.is_Number and exponent < 0 and not isinstance(base, sympy.Sum):
            return _BELOW, self._power(base, -exponent)
        box = self._power(base, exponent)
        return _BESIDE if levels(box) > 1 else _ABOVE, box

    def _turn_differences(self, powers: list[tuple[Any, Any]], negative: bool) -> bool:
        """Turn x - 1 into 1 - x, and let another difference take up a minus sign if one is left."""
        spare = None
        for k, (base, exponent) in enumerate(powers):
            if not (base.is_Add and exponent.is_Integer):
                continue
            signs = {bool(term.as_coeff_Mul()[0] < 0) for term in base.args}
            if signs == {True} or self._is_complement(base, sign=-1):
                powers[k] = -base, exponent
                negative ^= bool(exponent.is_odd)
            elif exponent.is_odd and not self._is_complement(base, sign=1):
                spare = k if True in signs and base.as_coeff_Add()[0] >= -1 else spare
        if negative and spare is not None:
            powers[spare] = -powers[spare][0], powers[spare][1]
        return negative and spare is None

    def _is_complement(self, total: Any, sign: int) -> bool:
        constant, terms = total.as_coeff_add()
        return bool(constant * sign >= 1) and all(
            factor == -sign and part.is_Symbol and part.name in self.probabilities
            for factor, part in (term.as_coeff_Mul() for term in terms)
        )

    def _power(self, base: Any, exponent: Any) -> Box:
        if exponent == 1:
            return self.factor(base)
        if exponent == sympy.S.Half:
            return Root(self(base))
        box = self(base)
        if (
            isinstance(base, constructs.TRIGONOMETRIC)
            and exponent.is_Integer
            and isinstance(box, Row)
        ):
            return row(Scripts(box.items[0], sup=self(exponent)), *box.items[1:])
        closed = isinstance(box, Atom | Fenced) or (isinstance(box, Scripts) and box.sup is None)
        return marked(box if closed else bracketed(box), self.compact(exponent))


def symbol(text: str) -> Box:
    """A name as typed, but `lambda` is the Greek letter, and `x_R` and `a12` get subscripts."""
    if starred := _STARRED.fullmatch(text):
        return marked(symbol(starred[1]), STAR)
    parts = _SUBSCRIPTED.fullmatch(text)
    if parts and (len(parts["stem"]) == 1 or parts["stem"] in GREEK):
        indices = (parts["index"] or parts["digits"]).split("_")
        listed = [box for index in indices for box in (Atom("sign", ","), _index(index))]
        return Scripts(symbol(parts["stem"]), row(*listed[1:]))
    return name(GREEK_NAMES.get(text, text))


def _index(text: str) -> Box:
    if text.isascii() and text.isdigit():
        return digits(text)
    return symbol(text) if len(text) == 1 or text in GREEK else word(text)


def _coefficient(number: Any) -> tuple[list[Box], list[Box]]:
    if number.is_Rational and number.q >= _LEAST_DECIMAL and number.q % 5 == 0:
        number = decimal(number)
    if number.is_Rational:
        top, bottom = ([] if n == 1 else [_whole(n)] for n in (number.p, number.q))
        return [*top], [*bottom]
    text = sympy.sstr(number, full_prec=False, min=-5, max=DIGITS + 1)
    mantissa, _, exponent = text.partition("e")
    boxes: list[Box] = [digits(mantissa.removesuffix(".0"))]
    if exponent:
        power = row(*[NEGATIVE] * (int(exponent) < 0), digits(abs(int(exponent))))
        boxes = [row(boxes[0], CROSS, Scripts(digits(10), sup=power))]
    return boxes, []


def _whole(number: int) -> Box:
    # Unlike an int, a Decimal can be written out at any length.
    return digits(Decimal(number))


def _lower_roots(powers: list[tuple[Any, Any]], number: Any) -> Any:
    """Turn sqrt(3)/3 into 1/sqrt(3), and return the number that is left."""
    for k, (base, exponent) in enumerate(powers):
        if base.is_Integer and exponent == sympy.S.Half and getattr(number, "q", 1) % base == 0:
            powers[k], number = (base, -exponent), number * base
    return number


def _sum(terms: list[tuple[bool, Box]]) -> Box:
    items = [box for negative, term in terms for box in (MINUS if negative else PLUS, term)]
    return row(*[NEGATIVE] * terms[0][0], *items[1:])


def _product(factors: list[Box]) -> Box:
    items = factors[:1]
    for factor in factors[1:]:
        head = factor.base if isinstance(factor, Scripts) else factor
        is_number = isinstance(head, Atom) and head.kind == "number"
        items += [Atom("binary", "·") if is_number else TIMES, factor]
    return row(*items) if items else _ONE


def _unwrapped(box: Box) -> Box:
    return box.inner if isinstance(box, Fenced) and box.opening == "(" else box


def _base_and_exponent(factor: Any) -> tuple[Any, Any]:
    return (factor.base, factor.exp) if factor.is_Pow else (factor, sympy.S.One)


def _factor_order(power: tuple[Any, Any]) -> tuple[int, Any]:
    base = power[0]
    if base.is_Symbol:
        return 2, (base.name.split("_")[0] not in GREEK, base.name)
    if base.is_Atom:
        return int(base is not sympy.I), 0
    return (3, len(base.args)) if base.is_Add else (4, 0)


def _term_order(term: Any) -> tuple[Any, ...]:
    """By rising degree, with functions and imaginary parts after the plain products."""
    powers = [_base_and_exponent(factor) for factor in sympy.Mul.make_args(term)]
    plain = sorted((b.name, -int(e)) for b, e in powers if b.is_Symbol and e.is_Integer)
    others = sum(not (base.is_Atom and exponent.is_Integer) for base, exponent in powers)
    imaginary = any(base is sympy.I for base, _ in powers)
    late = 0 if not others else 2 if term.as_coeff_Mul()[0].is_negative else 1
    return term.is_Order, imaginary, late, sum(abs(e) for _, e in plain), plain

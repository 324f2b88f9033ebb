"""The notation for everything but arithmetic: functions, sums, conditions and collections."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import sympy
from sympy.logic.boolalg import BooleanAtom

from gamenoise.symbolic.algebra import implicit
from gamenoise.symbolic.algebra.radicals import ComplexSqrt
from gamenoise.symbolic.new_symbols import new_symbols
from gamenoise.symbolic.typesetting.boxes import (
    COMMA,
    EMPTY,
    EQUALS,
    NEGATIVE,
    PARTIAL,
    SEMICOLON,
    THIN,
    Atom,
    Box,
    Fenced,
    Fraction,
    Grid,
    Root,
    Scripts,
    applied,
    bracketed,
    digits,
    joined,
    label,
    name,
    relation,
    row,
    subscripted,
    word,
)

if TYPE_CHECKING:
    from gamenoise.symbolic.typesetting.layout.expressions import Layout

_OPEN_ENDED = (sympy.Sum, sympy.Product, sympy.Derivative, sympy.Piecewise)
_TRIGONOMETRIC = (sympy.sin, sympy.cos, sympy.sinh, sympy.cosh, sympy.tanh)
_RELATIONS = {"==": "=", "!=": "≠", "<": "<", "<=": "≤", ">": ">", ">=": "≥"}
_INFINITY = Atom("sign", "∞")
_CONSTANTS: dict[sympy.Basic, Box] = {
    sympy.EulerGamma: Scripts(name("gamma"), word("E")),
    sympy.oo: _INFINITY,
    -sympy.oo: row(NEGATIVE, _INFINITY),
    sympy.zoo: _INFINITY,
    sympy.nan: label("undefined"),
}
_MINUS_ONE = row(NEGATIVE, digits(1))
# A constant's letter, and how it is spelt out if the letter is one of the user's symbols.
_LETTERED: dict[sympy.Basic, tuple[Atom, Box]] = {
    sympy.I: (word("i"), Root(_MINUS_ONE)),
    sympy.E: (word("e"), applied("exp", digits(1))),
    sympy.pi: (name("pi"), applied("arccos", _MINUS_ONE)),
}
_FENCES = {sympy.Abs: "||", sympy.floor: "⌊⌋", sympy.ceiling: "⌈⌉", sympy.FiniteSet: "{}"}
_FUNCTIONS: dict[str, Box] = {
    "log": word("ln"),
    "re": word("Re"),
    "im": word("Im"),
    "Max": word("max"),
    "Min": word("min"),
    "sign": word("sgn"),
    "atan": word("arctan"),
    "acos": word("arccos"),
    "asin": word("arcsin"),
    "atanh": word("artanh"),
    "Determinant": word("det"),
    "Not": word("not"),
    "gamma": name("Gamma"),
}


def construct(layout: "Layout", expression: Any) -> Box:
    """Anything that has no notation here is written as a function of its arguments."""
    if isinstance(expression, (sympy.MatrixBase, sympy.Tuple, list, tuple)):
        return _collection(layout, expression)
    if expression in _CONSTANTS:
        return _CONSTANTS[expression]
    if expression in _LETTERED:
        letter, spelt_out = _LETTERED[expression]
        return spelt_out if layout.names.is_taken(letter.text) else letter
    if _stands_for_a_formula(expression):
        return layout(expression.formula)
    arguments = expression.args
    match expression:
        case sympy.Rel():
            return row(layout(expression.lhs), relation_sign(expression), layout(expression.rhs))
        case sympy.And() | sympy.Or():
            link = label(" and " if isinstance(expression, sympy.And) else " or ")
            return joined(link, (_operand(layout, argument) for argument in arguments))
        case BooleanAtom():
            return label("always" if expression else "never")
        case sympy.Piecewise():
            return Fenced("{", Grid(tuple(_case(layout, *pair) for pair in arguments), "left"), "")
        case sympy.Sum() | sympy.Product() | sympy.Integral():
            return _ranging(layout, expression)
        case sympy.Derivative():
            return _derivative(layout, expression)
        case sympy.Indexed():
            indices = map(layout.compact, expression.indices)
            return subscripted(layout(expression.base.label), *indices)
        case sympy.Poly():
            pairs = expression.terms()
            return layout.terms([c * sympy.Monomial(m).as_expr(*expression.gens) for m, c in pairs])
        case sympy.Order():
            return applied(name("O"), layout(expression.expr))
    return _function(layout, expression)


def relation_sign(statement: Any) -> Atom:
    return relation(_RELATIONS[statement.rel_op])


def is_open_ended(expression: Any) -> bool:
    """Whether it extends to the right without end, and so needs brackets in a product."""
    return isinstance(expression, _OPEN_ENDED) or _stands_for_a_formula(expression)


def is_trigonometric(expression: Any) -> bool:
    """Whether its square is written like sin^2(x)."""
    return isinstance(expression, _TRIGONOMETRIC)


def _stands_for_a_formula(expression: Any) -> bool:
    """An escape time does, for one."""
    return hasattr(expression, "formula")


def _collection(layout: "Layout", items: Any) -> Box:
    """A matrix, or a list in round brackets."""
    if isinstance(items, sympy.MatrixBase) and len(items):
        rows = tuple(tuple(map(layout.compact, cells)) for cells in items.tolist())
        return Fenced("(", Grid(rows), ")")
    return bracketed(*(layout.compact(item) for item in items))


def _function(layout: "Layout", expression: Any) -> Box:
    arguments = expression.args
    match expression:
        case sympy.hyper():
            upper, lower = (joined(COMMA, map(layout.compact, part)) for part in arguments[:2])
            p, q = (digits(len(part)) for part in arguments[:2])
            inner = joined(SEMICOLON, (upper, lower, layout(arguments[2])))
            return applied(row(Scripts(EMPTY, p), Scripts(name("F"), q)), inner)
        case sympy.polygamma() if arguments[0] == 0:
            return applied(name("psi"), layout(arguments[1]))
        case ComplexSqrt():
            return Root(layout(arguments[0]))
        case sympy.CRootOf():
            return _root(layout, arguments[1], sympy.Poly(arguments[0]).all_coeffs()[::-1])
        case implicit.Root():
            return _root(layout, arguments[0], arguments[1:])
        case implicit.Entry():
            layout.implicit.add((expression.letter, expression.meaning))
            letter = layout(sympy.Symbol(expression.letter))
            place = (digits(k + 1) for k in expression.place)
            return letter if isinstance(letter, Scripts) else subscripted(letter, *place)
    boxes = [layout.compact(argument) for argument in arguments]
    if type(expression) in _FENCES:
        opening, closing = tuple(_FENCES[type(expression)])
        return Fenced(opening, joined(COMMA, boxes), closing)
    function = type(expression).__name__
    if isinstance(expression, sympy.core.function.AppliedUndef):
        return applied(layout(sympy.Symbol(function)), *boxes)
    return applied(_FUNCTIONS.get(function, function), *boxes) if boxes else label(str(expression))


def _root(layout: "Layout", index: Any, coefficients: Sequence[Any]) -> Box:
    """One of the roots of a polynomial, whose coefficients are given from the constant up."""
    taken = set(map(str, sympy.Tuple(*coefficients).free_symbols))
    unknown = next(new_symbols("z", taken))
    terms = [c * unknown**power for power, c in enumerate(coefficients) if c != 0]
    return applied(Scripts(word("root"), digits(index + 1)), layout.terms(terms[::-1]))


def _operand(layout: "Layout", condition: Any) -> Box:
    nested = isinstance(condition, sympy.And | sympy.Or)
    return bracketed(layout(condition)) if nested else layout(condition)


def _case(layout: "Layout", value: Any, condition: Any) -> tuple[Box, Box]:
    when = label("otherwise") if condition is sympy.true else row(label("if "), layout(condition))
    return layout(value), when


def _ranging(layout: "Layout", expression: Any) -> Box:
    """A sum, product or integral. SymPy lists the innermost variable first."""
    body = expression.function
    box = bracketed(layout(body)) if body.is_Add else layout(body)
    for variable, *ends in expression.limits:
        low, high = map(layout.compact, ends) if len(ends) == 2 else (None, None)
        if isinstance(expression, sympy.Integral):
            measure = row(THIN, word("d"), layout(variable))
            box = row(Scripts(Atom("large", "∫"), low, high), box, measure)
        else:
            sign = Atom("large", "∑" if isinstance(expression, sympy.Sum) else "∏")
            box = row(Scripts(sign, row(layout(variable), EQUALS, low or EMPTY), high), box)
    return box


def _derivative(layout: "Layout", expression: Any) -> Box:
    if (
        isinstance(expression.expr, sympy.Symbol | sympy.Indexed)
        and expression.derivative_count == 1
    ):
        change, step = (row(word("d"), layout(e)) for e in (expression.expr, *expression.variables))
        return Fraction(change, step)
    below = [row(PARTIAL, layout(v**count)) for v, count in expression.variable_count]
    order = expression.derivative_count
    above = PARTIAL if order == 1 else Scripts(PARTIAL, sup=layout(order))
    return row(Fraction(above, joined(THIN, below)), THIN, layout.factor(expression.expr))

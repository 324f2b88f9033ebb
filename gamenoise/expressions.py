"""Numbers and text as exact SymPy expressions. Text is parsed, never executed."""

import ast
import math
import operator
import re
import reprlib
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from functools import lru_cache
from numbers import Rational, Real
from typing import Any, TypeAlias

import sympy
from sympy.core.function import AppliedUndef
from sympy.utilities.iterables import sift

from gamenoise.errors import InputError, unknown_name

# What users may give for a number: int, float, Fraction, Decimal, SymPy expression or text.
Value: TypeAlias = Any

MAX_LENGTH = 10_000
MAX_DIGITS = 2_000
MAX_DEGREE = 200

NAME = re.compile(r"[^\W\d]\w*")
_TOKEN = re.compile(
    rf"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)|(?P<name>{NAME.pattern})"
    r"|(?P<operator>[-+*/(),])|(?P<space>\s+)|(?P<other>.)"
)
# Python counts these as letters, which would make symbols of them.
_SUPERSCRIPT = re.compile("[\u207b\u2070\xb9\xb2\xb3\u2074-\u2079]+")
_VULGAR_FRACTION = re.compile("[\xbc-\xbe\u2150-\u215e]")
_TYPOGRAPHY = str.maketrans(
    {
        "\N{MINUS SIGN}": "-",
        "\N{EN DASH}": "-",
        "\N{MULTIPLICATION SIGN}": "*",
        "\N{MIDDLE DOT}": "*",
        "\N{FRACTION SLASH}": "/",
        "^": "**",
    }
)


def _absolute(argument: sympy.Expr) -> sympy.Expr:
    """SymPy takes symbols for complex, and would write abs(exp(x)) as exp(re(x))."""
    factors: Any = sympy.Mul.make_args(argument)
    positive, others = sift(factors, lambda f: bool(f.as_base_exp()[0].is_positive), binary=True)
    return sympy.Mul(*positive, sympy.Abs(sympy.Mul(*others)))


_FUNCTIONS: dict[str, Callable[..., sympy.Expr]] = {
    "exp": sympy.exp,
    "log": sympy.log,
    "ln": sympy.log,
    "sqrt": lambda argument: sympy.sqrt(argument),  # sympy.sqrt has a second, unrelated argument
    "sin": sympy.sin,
    "cos": sympy.cos,
    "atan": sympy.atan,
    "sinh": sympy.sinh,
    "cosh": sympy.cosh,
    "tanh": sympy.tanh,
    "abs": _absolute,
    "min": sympy.Min,
    "max": sympy.Max,
}
_OPERATORS: dict[type[ast.operator], Callable[..., sympy.Expr]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: sympy.Pow,
}
_PERIODIC_OR_EXPONENTIAL = (sympy.exp, sympy.sinh, sympy.cosh, sympy.sin, sympy.cos)


def exact(value: Value, what: str = "A number") -> sympy.Expr:
    """`value` as a real, finite SymPy expression in which decimals are exact: 0.1 is 1/10."""
    if isinstance(value, str):
        result = _parse(value, what)
    elif isinstance(value, sympy.Expr) and not value.is_Matrix:
        if value.is_Rational:
            return value
        if undefined := value.atoms(AppliedUndef):
            raise InputError(f"{what} has the undefined function {undefined.pop()}. Write it out.")
        decimals = {number: _decimal(_shortest(number)) for number in value.atoms(sympy.Float)}
        result = value.xreplace(decimals)
    elif isinstance(value, Rational) and not isinstance(value, bool):
        result = sympy.Rational(int(value.numerator), int(value.denominator))
    elif isinstance(value, Real | Decimal) and not isinstance(value, bool):
        text = str(value)
        result = _decimal(text) if Decimal(text).is_finite() else sympy.nan
    else:
        raise InputError(
            f"{what} must be a number, a SymPy expression or text, not {reprlib.repr(value)}."
        )
    if not _is_real(result):
        raise not_real(value, what)
    return result


def not_real(value: Value, what: str) -> InputError:
    """The refusal of NaN, an infinity or a complex number."""
    return InputError(f"{what} must be real and finite, not {reprlib.repr(value)}.")


def read_changes(values: Any, named: Mapping[str, Value]) -> dict[str, Value]:
    """The arguments of a `subs` by name: a dict or pairs as in SymPy, and keywords."""
    try:
        changes = dict(() if values is None else values)
    except (TypeError, ValueError):
        raise InputError(
            f"subs takes keywords or a dict, as in subs(b=2), not {reprlib.repr(values)}."
        ) from None
    return {str(name): value for name, value in {**changes, **named}.items()}


def substitute(expression: sympy.Expr, values: Mapping[str, sympy.Expr]) -> sympy.Expr:
    """Replace symbols by name, all at once, within the same limits on size as text has."""
    result: sympy.Expr = _replace(expression, values)
    if not _is_real(result):
        used = ", ".join(f"{n} = {values[n]}" for n in symbols_of([expression]) if n in values)
        raise InputError(f"{expression} is not real and finite at {used}. Choose other values.")
    return result


def symbols_of(expressions: Iterable[sympy.Basic]) -> dict[str, sympy.Symbol]:
    """The symbols by name, in order. Of two namesakes, the one with assumptions stands for both."""
    found = {s for e in expressions for s in e.free_symbols if isinstance(s, sympy.Symbol)}
    named: dict[str, sympy.Symbol] = {}
    for symbol in sorted(found, key=operator.attrgetter("name")):
        rival = named.get(symbol.name)
        if rival is None or len(symbol.assumptions0) > len(rival.assumptions0):
            named[symbol.name] = symbol
    return named


def _replace(expression: Any, values: Mapping[str, sympy.Expr]) -> Any:
    if expression.is_Symbol:
        return values.get(expression.name, expression)
    arguments = tuple(_replace(argument, values) for argument in expression.args)
    return expression if arguments == expression.args else _apply(expression.func, *arguments)


def _is_real(expression: sympy.Expr) -> bool:
    if expression.is_Rational:
        return True
    if expression.has(sympy.nan, sympy.zoo, sympy.oo, -sympy.oo, sympy.I):
        return False
    return not expression.is_number or expression.is_real is not False


def _shortest(number: sympy.Float) -> str:
    return repr(float(number)) if sympy.Float(float(number)) == number else str(number)


def _decimal(text: str) -> sympy.Expr:
    mantissa, _, exponent = text.lower().partition("e")
    if len(text) > MAX_DIGITS or len(mantissa) + abs(int(exponent or 0)) > MAX_DIGITS:
        raise InputError(f"A number may have {MAX_DIGITS} digits; {reprlib.repr(text)} has more.")
    number: sympy.Expr = sympy.Rational(*Decimal(text).as_integer_ratio())
    return number


@lru_cache(maxsize=1024)
def _parse(text: str, what: str) -> sympy.Expr:
    if len(text) > MAX_LENGTH:
        raise InputError(f"{what} may have {MAX_LENGTH} characters, not {len(text)}.")
    # Python's parser sees only placeholders and operators, so `lambda` is a name like any other.
    atoms: dict[str, Any] = {}

    def placeholder(token: re.Match[str]) -> str:
        if token["other"]:
            raise SyntaxError
        if token["operator"] or token["space"]:
            return token["operator"] or " "
        key = f"_{len(atoms)}"
        atoms[key] = _decimal(token["number"]) if token["number"] else sympy.Symbol(token["name"])
        return f" {key} "

    try:
        source = _TOKEN.sub(placeholder, _as_typed(text))
        return _build(ast.parse(source.strip(), mode="eval").body, atoms)
    except (SyntaxError, TypeError):
        raise InputError(
            f"{what} must be arithmetic, and {reprlib.repr(text)} is not. Use numbers, names, "
            "+ - * / ^ and brackets, with every product written out, as in 2*b - c/2."
        ) from None
    except (RecursionError, MemoryError):
        raise InputError(f"{what} is nested too deeply: {reprlib.repr(text)}.") from None


def _as_typed(text: str) -> str:
    """Typeset signs, powers and fractions as they would be typed."""
    text = _SUPERSCRIPT.sub(lambda power: f"^({unicodedata.normalize('NFKC', power[0])})", text)
    text = _VULGAR_FRACTION.sub(lambda part: f"({unicodedata.normalize('NFKC', part[0])})", text)
    return text.translate(_TYPOGRAPHY)


def _build(node: ast.expr, atoms: Mapping[str, Any]) -> sympy.Expr:
    match node:
        case ast.Name(id=key):
            atom: sympy.Expr = atoms[key]
            return atom
        case ast.UnaryOp(op=ast.UAdd(), operand=operand):
            return _build(operand, atoms)
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return _apply(operator.neg, _build(operand, atoms))
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
            return _apply(_OPERATORS[type(op)], _build(left, atoms), _build(right, atoms))
        case ast.Call(func=ast.Name(id=key), args=arguments, keywords=[]) if atoms[key].is_Symbol:
            name = atoms[key].name
            if name.lower() not in _FUNCTIONS or not arguments:
                hint = unknown_name("function", name, _FUNCTIONS)
                raise InputError(f"{hint} For a product, write {name}*(...).")
            return _apply(_FUNCTIONS[name.lower()], *(_build(a, atoms) for a in arguments))
    raise SyntaxError


def _apply(function: Callable[..., sympy.Expr], *arguments: sympy.Expr) -> sympy.Expr:
    """Call `function` unless the result would take for ever to work out."""
    if not all(_is_real(argument) for argument in arguments):
        return sympy.nan
    if function is sympy.Pow:
        base, exponent = arguments
        size = _magnitude(exponent)
        if size * _digits(base) > MAX_DIGITS or size * _degree(base) > MAX_DEGREE:
            raise InputError(
                f"A power may have {MAX_DIGITS} digits or degree {MAX_DEGREE}; one with an "
                f"exponent of {size:.3g} has more. Rescale the quantity."
            )
    elif function in _PERIODIC_OR_EXPONENTIAL and _magnitude(arguments[0]) > MAX_DIGITS * 2.3:
        raise InputError(
            f"A number may have {MAX_DIGITS} digits; {function}({_magnitude(arguments[0]):.3g}) "
            "needs more. Rescale the quantity."
        )
    result = function(*arguments)
    if result.is_Rational and _digits(result) > 2 * MAX_DIGITS:
        raise InputError(f"A fraction may have {2 * MAX_DIGITS} digits. Rescale the quantity.")
    return result


def _magnitude(exponent: sympy.Expr) -> float:
    """The part of an exponent that SymPy may multiply out."""
    if exponent.is_number:
        return abs(float(exponent))
    constant = exponent.as_coeff_Add()[0]
    terms: Any = sympy.Add.make_args(exponent)
    factors = [term.as_coeff_Mul()[0] for term in terms if term.has(sympy.log)]
    return max(abs(float(number)) for number in (constant, *factors))


def _digits(expression: sympy.Expr) -> float:
    if isinstance(expression, sympy.Rational):
        return math.log10(max(abs(expression.p), expression.q))
    parts = sum(_digits(number) for number in expression.atoms(sympy.Rational))
    size = abs(expression.evalf()) if expression.is_number else 0
    return max(parts, abs(float(sympy.log(size, 10)))) if size else parts


def _degree(expression: Any) -> float:
    if expression.is_number:
        return 0
    if expression.is_Pow:
        return _degree(expression.base) * max(_magnitude(expression.exp), 1)
    degrees = [_degree(argument) for argument in expression.args] or [1]
    return sum(degrees) if expression.is_Mul else max(degrees)

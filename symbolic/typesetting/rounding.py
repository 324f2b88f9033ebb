"""When a number is shown exactly, and when in decimals."""

from numbers import Complex, Rational, Real
from typing import Any

import mpmath
import sympy

from gamenoise.errors import InputError
from gamenoise.symbolic.algebra.implicit import Root
from gamenoise.symbolic.algebra.radicals import with_plain_roots
from gamenoise.symbolic.algebra.trees import length

DIGITS = 6
# Longer whole numbers in a result, and longer formulas for a plain number, are rounded.
_LONGEST_EXACT = 10**9
_LONGEST_FORMULA = 14
_MOST_PLACES = 30
_DOUBLE_BITS = 53


def expression(value: Any) -> Any:
    """A SymPy object as it is, and any other number as one. Floats keep six digits."""
    if isinstance(value, sympy.Basic | sympy.MatrixBase):
        return with_plain_roots(value)
    if isinstance(value, Rational):
        return sympy.sympify(value, strict=True)
    if isinstance(value, Real | mpmath.mpf):
        return sympy.Float(value, DIGITS) if value else sympy.S.Zero
    if isinstance(value, Complex):
        return expression(value.real) + expression(value.imag) * sympy.I
    raise InputError(f"A matrix to typeset must hold numbers or formulas, not {value!r}.")


def rounded(value: Any) -> Any:
    """Decimals in place of a plain number whose exact form nobody would read."""
    if not is_number(value):
        return value
    long = any(max(abs(n.p), n.q) > _LONGEST_EXACT for n in value.atoms(sympy.Rational))
    if long or length(value) > _LONGEST_FORMULA or value.has(sympy.CRootOf, Root, sympy.Float):
        return value.evalf(DIGITS)
    return value


def trimmed(formula: Any) -> Any:
    """A formula's long decimals and numerical roots in twelve digits, as some may yet cancel."""
    numbers = formula.atoms(sympy.Float, sympy.CRootOf, Root)
    long = (n for n in numbers if (n._prec > _DOUBLE_BITS if n.is_Float else n.is_number))
    return formula.xreplace({number: number.evalf(2 * DIGITS) for number in long})


def decimal(value: Any, *, always: bool = False) -> Any:
    """A parameter as it was most likely typed: 1/20 as 0.05, but 1/3, and mostly 1/2, as it is."""
    if not isinstance(value, sympy.Rational) or value.q <= (1 if always else 4):
        return value
    scaled, rest = divmod(abs(value.p) * 10**_MOST_PLACES, value.q)
    return value if rest else sympy.Float(value, scaled.bit_length() // 3 + 1)


def is_number(value: Any) -> bool:
    return isinstance(value, sympy.Expr) and value.is_number and not value.has(sympy.oo, sympy.nan)

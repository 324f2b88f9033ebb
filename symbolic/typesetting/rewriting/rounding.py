"""When a number is shown exactly, and when in decimals."""

from numbers import Complex, Real
from typing import Any

import mpmath
import sympy

from gamenoise.errors import InputError
from gamenoise.symbolic.algebra.implicit import Root
from gamenoise.symbolic.algebra.trees import length
from gamenoise.symbolic.typesetting.layout.numbers import DIGITS, DOUBLE_BITS, as_decimal

# Longer whole numbers in a result, and longer formulas for a plain number, are rounded.
_LONGEST_EXACT = 10**9
_LONGEST_FORMULA = 14
# Halves and quarters are as often typed as fractions.
_LARGEST_TYPED_DENOMINATOR = 4


def expression(value: Any) -> Any:
    """A SymPy object as it is, and any other number as one. Floats keep six digits."""
    if isinstance(value, (sympy.Basic, sympy.MatrixBase)):
        return value
    if hasattr(value, "denominator"):
        return sympy.Rational(int(value.numerator), int(value.denominator))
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
    long = (n for n in numbers if (n._prec > DOUBLE_BITS if n.is_Float else n.is_number))
    return formula.xreplace({number: number.evalf(2 * DIGITS) for number in long})


def as_typed(value: Any) -> Any:
    """A parameter as it was most likely typed: 1/20 as 0.05, but 1/3 and 1/2 as they are."""
    is_fine = value.is_Rational and value.q > _LARGEST_TYPED_DENOMINATOR
    return as_decimal(value) if is_fine else value


def is_number(value: Any) -> bool:
    return isinstance(value, sympy.Expr) and value.is_number and not value.has(sympy.oo, sympy.nan)

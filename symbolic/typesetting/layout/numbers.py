"""Numbers as text, the way they would be typed: 12, -1/3, 0.05 or 2.5e-7."""

import math
import sys
from decimal import Decimal
from functools import cache
from typing import Any

import sympy
from mpmath.libmp.libmpf import prec_to_dps, to_str

DIGITS = 6
DOUBLE_BITS = sys.float_info.mant_dig
# From this denominator on, a fraction that is exactly a decimal was most likely typed as one.
_LEAST_DECIMAL = 100
_MOST_PLACES = 30
# Python refuses to write out an int of thousands of digits, unless it is a Decimal.
_HUGE = 10**100
_FLOAT_EXPONENTS = range(sys.float_info.min_exp, sys.float_info.max_exp - DOUBLE_BITS)
_DIGITS_PER_BIT = math.log10(2)
_digits_of = cache(prec_to_dps)


def as_decimal(value: Any) -> Any:
    """A fraction as a Float with all its digits, if these come to an end."""
    if not value.is_Rational or value.q == 1:
        return value
    scaled, rest = divmod(abs(value.p) * 10**_MOST_PLACES, value.q)
    return value if rest else sympy.Float(value, math.ceil(scaled.bit_length() * _DIGITS_PER_BIT))


def fraction_text(value: Any) -> str:
    """A rational number of any type."""
    top, bottom = int(value.numerator), int(value.denominator)
    if bottom >= _LEAST_DECIMAL and bottom % 5 == 0 and 10**_MOST_PLACES % bottom == 0:
        return decimal_text(as_decimal(sympy.Rational(top, bottom)))
    if abs(top) + bottom > _HUGE:
        return f"{Decimal(top)}/{Decimal(bottom)}".removesuffix("/1")
    return str(top) if bottom == 1 else f"{top}/{bottom}"


def float_text(value: float, digits: int = DIGITS) -> str:
    text = f"{value:.{digits}g}" if value else "0"
    return _with_bare_exponent(text) if "e" in text else text


def decimal_text(value: Any) -> str:
    """A SymPy Float, in as many digits as it has. It may lie beyond the range of a float."""
    is_negative, mantissa, exponent, _ = value._mpf_
    digits = _digits_of(value._prec)
    if value._prec <= DOUBLE_BITS and exponent in _FLOAT_EXPONENTS:
        return float_text(math.ldexp(-mantissa if is_negative else mantissa, exponent), digits)
    text = to_str(value._mpf_, digits, min_fixed=-5)
    return _with_bare_exponent(text) if "e" in text else str(text.removesuffix(".0"))


def _with_bare_exponent(text: str) -> str:
    mantissa, exponent = text.split("e")
    return f"{mantissa.removesuffix('.0')}e{int(exponent)}"

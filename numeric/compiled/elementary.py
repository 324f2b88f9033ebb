"""Elementary functions of packs, good to a few units in the last place."""

import math

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from gamenoise.numeric.compiled.compiling import inlined
from gamenoise.numeric.compiled.packs import (
    PACK,
    Pack,
    from_bits,
    load,
    spread,
    to_bits,
    to_floats,
    where,
)

_ENTRIES = np.arange(PACK)
# ln 2 in two parts, the first of which has an exact product with any exponent.
_LN2_HIGH, _LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10
_LN2 = math.log(2)
# Adding this rounds to a whole number, and leaves it in the low bits with the exponent's bias.
_ROUNDER = 1.5 * 2.0**52 + 1023
_LEAST_EXPONENT = -708.0
_LARGEST_ATANH = 0.21


def _economised(series: list[float], terms: int, low: float, high: float) -> tuple[float, ...]:
    """So many coefficients, highest first, that do as well as a power series from low to high.

    Each highest power in turn is replaced by the rest of its Chebyshev polynomial.
    """
    kept = np.array(series)
    while len(kept) > terms:
        powers = Chebyshev.basis(len(kept) - 1, (low, high)).convert(kind=Polynomial).coef
        kept = kept[:-1] - kept[-1] / powers[-1] * powers[:-1]
    return tuple(kept[::-1].tolist())


_EXP_SERIES = _economised([1 / math.factorial(k) for k in range(14)], 12, -_LN2 / 2, _LN2 / 2)
_ATANH_SERIES = _economised([2 / k for k in range(1, 24, 2)], 8, 0, _LARGEST_ATANH**2)


@inlined
def entries() -> Pack:
    """0, 1, 2, ... as a pack of words."""
    return load(_ENTRIES, 0)


@inlined
def first_entries(count: int) -> Pack:
    """True in the first `count` entries."""
    return entries() < count


@inlined
def larger(first: Pack, second: Pack) -> Pack:
    return where(first > second, first, second)


@inlined
def smaller(first: Pack, second: Pack) -> Pack:
    return where(first < second, first, second)


@inlined
def polynomial(coefficients: tuple[float, ...], x: Pack) -> Pack:
    """An even number of coefficients, highest first, in two chains that the processor overlaps."""
    square, odd, even = x * x, spread(coefficients[0]), spread(coefficients[1])
    for k in range(2, len(coefficients), 2):
        odd, even = odd * square + coefficients[k], even * square + coefficients[k + 1]
    return odd * x + even


@inlined
def exp(x: Pack) -> Pack:
    """e^x for x up to 709. Results below the least normal float, 3e-308, are 0."""
    rounded = x * (1 / _LN2) + _ROUNDER
    twos = rounded - _ROUNDER
    rest = x - twos * _LN2_HIGH - twos * _LN2_LOW
    power = polynomial(_EXP_SERIES, rest) * from_bits(to_bits(rounded) << 52)
    return where(x > _LEAST_EXPONENT, power, 0.0)


@inlined
def log_ratio(top: Pack, bottom: Pack) -> Pack:
    """ln(top / bottom) of positive normal floats, accurate also where the two are close."""
    shift = (to_bits(top) - to_bits(bottom) + (1 << 51)) & -(1 << 52)
    near = from_bits(to_bits(top) - shift)
    return twice_atanh((near - bottom) / (near + bottom)) + to_floats(shift) * (_LN2 / 2.0**52)


@inlined
def twice_atanh(x: Pack) -> Pack:
    """ln((1 + x) / (1 - x)) for |x| up to `_LARGEST_ATANH`."""
    return x * polynomial(_ATANH_SERIES, x * x)

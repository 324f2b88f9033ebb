"""Arrays of numbers with a float's precision and an exponent that never overflows."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import mpmath
import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import ArrayLike

from gamenoise.errors import LimitError
from gamenoise.magnitudes import Number, float_if_it_fits
from gamenoise.table import Array, Floats

# The exponent of zero: below every other, yet a sum of a few is still finite.
ZERO_EXPONENT = -1e300
# Shifting by this many bits takes any mantissa out of a float's range.
_OUT_OF_RANGE = 2200
# The rounding of an exponent of this size already changes its power by 1e-6.
_LARGEST_LOGARITHM = 1e10


@dataclass(frozen=True, eq=False)
class Wide(NDArrayOperatorsMixin):
    """mantissa * 2 ** exponent, with |mantissa| in [1/2, 1) or 0, and a whole exponent.

    Arithmetic and NumPy's functions work on it, so a lambdified formula does too.
    """

    mantissa: Floats
    exponent: Floats

    @staticmethod
    def of(values: "ArrayLike | Wide", exponent: Floats | float = 0.0) -> "Wide":
        """values * 2 ** exponent."""
        if isinstance(values, Wide):
            return values
        mantissa, shift = np.frexp(np.asarray(values, float))
        return Wide(mantissa, np.where(mantissa == 0, ZERO_EXPONENT, shift + exponent))

    @staticmethod
    def exp(logarithm: Floats) -> "Wide":
        largest = np.max(abs(logarithm), initial=0, where=np.isfinite(logarithm))
        if largest > _LARGEST_LOGARITHM:
            raise LimitError(
                f"An exact chain may have rates down to exp(-{_LARGEST_LOGARITHM:.0e}), but this "
                f"one has an exponent of {largest:.3g}. Lower the selection."
            )
        bits = np.maximum(logarithm / math.log(2), ZERO_EXPONENT)
        whole = np.floor(bits)
        return Wide.of(np.exp2(bits - whole) * (bits > ZERO_EXPONENT), whole)

    @staticmethod
    def stack(rows: "Sequence[Wide]") -> "Wide":
        return Wide(np.stack([r.mantissa for r in rows]), np.stack([r.exponent for r in rows]))

    def pack(self) -> Floats:
        """Mantissas and exponents along a new first axis, as compiled code takes them."""
        return np.stack((self.mantissa, self.exponent))

    def __getitem__(self, index: Any) -> "Wide":
        return Wide(self.mantissa[index], self.exponent[index])

    def floats(self) -> Floats:
        """The nearest floats, which are 0 or inf beyond their range."""
        with np.errstate(over="ignore", under="ignore"):
            return _shifted(self.mantissa, self.exponent)

    def log(self) -> Floats:
        with np.errstate(divide="ignore"):
            logarithm: Floats = np.log(self.mantissa) + self.exponent * math.log(2)
        return logarithm

    def number(self) -> Number:
        """The value of an array with one entry."""
        return float_if_it_fits(mpmath.ldexp(self.mantissa.item(), int(self.exponent.item())))

    def sum(self) -> "Wide":
        top = self.exponent.max(initial=ZERO_EXPONENT)
        return Wide.of(_shifted(self.mantissa, self.exponent - top).sum(), top)

    def sum_by(self, groups: Array, count: int) -> "Wide":
        """The sum of each of `count` groups, given every entry's group."""
        top = np.full(count, ZERO_EXPONENT)
        np.maximum.at(top, groups, self.exponent)
        terms = _shifted(self.mantissa, self.exponent - top[groups])
        return Wide.of(np.bincount(groups, terms, count), top)

    def cumprod(self) -> "Wide":
        """The running products of positive entries."""
        # Moving whole powers of 2 to the exponent as they build up keeps the floats near 1.
        moved = np.rint(np.log2(self.mantissa).cumsum())
        before = np.concatenate(([0], moved))[:-1]
        factors = np.ldexp(self.mantissa, (before - moved).astype(np.int32))
        return Wide.of(factors.cumprod(), self.exponent.cumsum() + moved)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if method != "__call__" or options:
            return NotImplemented
        operands = [Wide.of(operand) for operand in inputs]
        if ufunc in _OPERATIONS:
            return _OPERATIONS[ufunc](*operands)
        result = ufunc(*(operand.floats() for operand in operands))
        return result if result.dtype == bool else Wide.of(result)


def _shifted(mantissa: Floats, bits: Floats) -> Floats:
    # np.clip takes several times as long on short arrays.
    within = np.minimum(np.maximum(bits, -_OUT_OF_RANGE), _OUT_OF_RANGE)
    shifted: Floats = np.ldexp(mantissa, within.astype(np.int32))
    return shifted


def _add(a: Wide, b: Wide) -> Wide:
    top = np.maximum(a.exponent, b.exponent)
    total = _shifted(a.mantissa, a.exponent - top) + _shifted(b.mantissa, b.exponent - top)
    return Wide.of(total, top)


def _power(base: Wide, power: Wide) -> Wide:
    powers = power.floats()
    sign = np.sign(base.mantissa) ** powers
    # Where the base is 0 the sign is the whole answer.
    logarithm = np.where(base.mantissa == 0, 0, abs(base).log())
    result: Wide = Wide.exp(logarithm * powers) * sign
    return result


def _larger(a: Wide, b: Wide, sign: int) -> Wide:
    first = sign * (a - b).mantissa > 0
    return Wide(np.where(first, a.mantissa, b.mantissa), np.where(first, a.exponent, b.exponent))


_OPERATIONS: dict[np.ufunc, Callable[..., Any]] = {
    np.add: _add,
    np.subtract: lambda a, b: a + -b,
    np.multiply: lambda a, b: Wide.of(a.mantissa * b.mantissa, a.exponent + b.exponent),
    np.divide: lambda a, b: Wide.of(a.mantissa / b.mantissa, a.exponent - b.exponent),
    np.negative: lambda a: Wide(-a.mantissa, a.exponent),
    np.absolute: lambda a: Wide(abs(a.mantissa), a.exponent),
    np.power: _power,
    np.sqrt: lambda a: a**0.5,
    np.exp: lambda a: Wide.exp(a.floats()),
    np.log: lambda a: Wide.of(a.log()),
    np.greater: lambda a, b: (a - b).mantissa > 0,
    np.maximum: lambda a, b: _larger(a, b, 1),
    np.minimum: lambda a, b: _larger(a, b, -1),
}

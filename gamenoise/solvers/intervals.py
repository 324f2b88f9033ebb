"""Interval arithmetic on NumPy arrays. FLINT's and mpmath's take one interval at a time."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

# More than the relative error of a constant or a library function, and of a sum or a product.
_SLACK, ROUNDING = np.array(2e-15), np.array(4 * np.finfo(float).eps)
# Either share of _SMALL is more than any underflow. NumPy is quicker with arrays than with floats.
_SMALL, _LARGEST, _LEAST = map(np.array, (1e-284, np.finfo(float).max, np.finfo(float).min))
_ABOVE, _BELOW = np.array(np.inf), np.array(-np.inf)


class Interval(NDArrayOperatorsMixin):
    """Bounds that every operation widens by its rounding error. What is undefined is unbounded."""

    def __init__(self, low: Any, high: Any, slack: Any = _SLACK) -> None:
        """The ends move outward by the share `slack`, which is None if they are exact."""
        if slack is not None:
            low, high = np.minimum(low, _LARGEST), np.maximum(high, _LEAST)
            low = np.fmax(low - (abs(low) + _SMALL) * slack, _BELOW)
            high = np.fmin(high + (abs(high) + _SMALL) * slack, _ABOVE)
        self.low, self.high = low, high

    @staticmethod
    def of(value: Any) -> "Interval":
        return value if isinstance(value, Interval) else Interval(value * 1.0, value * 1.0)

    def ball(self) -> tuple[Any, Any]:
        """The middle, and a radius with room for the rounding of a short dot product with it."""
        middle = (self.low + self.high) / 2
        return middle, (self.high - self.low) / 2 + _SLACK * abs(middle)

    def __getitem__(self, index: Any) -> "Interval":
        return Interval(self.low[index], self.high[index], None)

    def __setitem__(self, index: Any, part: "Interval") -> None:
        self.low[index], self.high[index] = part.low, part.high

    def __add__(self, other: Any) -> "Interval":
        other = Interval.of(other)
        return Interval(self.low + other.low, self.high + other.high, ROUNDING)

    def __mul__(self, other: Any) -> "Interval":
        other = Interval.of(other)
        a, b, c, d = [x * y for x in (self.low, self.high) for y in (other.low, other.high)]
        least = np.minimum(np.minimum(a, b), np.minimum(c, d))
        return Interval(least, np.maximum(np.maximum(a, b), np.maximum(c, d)), ROUNDING)

    def __neg__(self) -> "Interval":
        return Interval(-self.high, -self.low, None)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if ufunc is np.power:
            return _power(*inputs)
        if ufunc in _INCREASING:
            return Interval(ufunc(self.low), ufunc(self.high))
        if ufunc not in _ARITHMETIC:
            return NotImplemented
        return _ARITHMETIC[ufunc](*map(Interval.of, inputs))


def share(gaps: Sequence[Interval]) -> Interval:
    """1 / (1 + sum exp(gaps)): a probability, from the log-odds of the others against it."""
    most, least = sum(np.exp(g.high) for g in gaps), sum(np.exp(g.low) for g in gaps)
    return Interval(1 / (1 + most), 1 / (1 + least), _SLACK + len(gaps) * ROUNDING)


def _reciprocal(a: Interval) -> Interval:
    unbounded = np.where((a.low <= 0) & (a.high >= 0), np.nan, 0)
    return Interval(1 / a.high + unbounded, 1 / a.low + unbounded, ROUNDING)


def _power(base: Any, exponent: Any) -> Any:
    if isinstance(exponent, Interval) or exponent % 1:
        return np.exp(exponent * np.log(Interval.of(base)))
    if exponent < 0:
        return _reciprocal(_power(base, -exponent))
    low, high = base.low, base.high
    if not exponent % 2:
        low, high = np.maximum(np.maximum(low, -high), 0), np.maximum(-low, high)
    return base if exponent == 1 else Interval(low**exponent, high**exponent)


_INCREASING = (np.exp, np.log, np.sqrt, np.tanh, np.sinh, np.arctan)
_ARITHMETIC: dict[np.ufunc, Callable[..., Interval]] = {
    np.add: lambda a, b: a + b,
    np.subtract: lambda a, b: a + -b,
    np.multiply: lambda a, b: a * b,
    np.divide: lambda a, b: a * _reciprocal(b),
    np.maximum: lambda a, b: Interval(np.maximum(a.low, b.low), np.maximum(a.high, b.high)),
    np.minimum: lambda a, b: Interval(np.minimum(a.low, b.low), np.minimum(a.high, b.high)),
}

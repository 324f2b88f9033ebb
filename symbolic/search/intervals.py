"""Interval arithmetic on NumPy arrays. FLINT's and mpmath's take one interval at a time."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

# More than the rounding error of any one operation, and than any underflow.
_RELATIVE_SLACK = 2e-15
_ABSOLUTE_SLACK = 1e-300


class Interval(NDArrayOperatorsMixin):
    """Bounds that every operation widens by its rounding error. What is undefined is unbounded."""

    def __init__(self, low: Any, high: Any) -> None:
        largest = np.finfo(float).max
        low, high = np.minimum(low, largest), np.maximum(high, -largest)
        self.low = np.fmax(low - abs(low) * _RELATIVE_SLACK - _ABSOLUTE_SLACK, -np.inf)
        self.high = np.fmin(high + abs(high) * _RELATIVE_SLACK + _ABSOLUTE_SLACK, np.inf)

    @staticmethod
    def of(value: Any) -> "Interval":
        return value if isinstance(value, Interval) else Interval(value * 1.0, value * 1.0)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if ufunc is np.power:
            return _power(*inputs)
        if ufunc in _INCREASING:
            return Interval(ufunc(self.low), ufunc(self.high))
        if ufunc not in _ARITHMETIC:
            return NotImplemented
        return _ARITHMETIC[ufunc](*map(Interval.of, inputs))


def _product(a: Interval, b: Interval) -> Interval:
    corners = np.array([a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high])
    return Interval(corners.min(0), corners.max(0))


def _reciprocal(a: Interval) -> Interval:
    unbounded = np.where((a.low <= 0) & (a.high >= 0), np.nan, 0)
    return Interval(1 / a.high + unbounded, 1 / a.low + unbounded)


def _magnitude(a: Interval) -> Interval:
    return Interval(np.maximum(np.maximum(a.low, -a.high), 0), np.maximum(-a.low, a.high))


def _power(base: Any, exponent: Any) -> Any:
    if isinstance(exponent, Interval) or exponent % 1:
        return np.exp(exponent * np.log(Interval.of(base)))
    if exponent < 0:
        return _reciprocal(_power(base, -exponent))
    rising = base if exponent % 2 else _magnitude(base)
    return Interval(rising.low**exponent, rising.high**exponent)


_INCREASING = (np.exp, np.log, np.sqrt, np.tanh, np.sinh, np.arctan)
_ARITHMETIC: dict[np.ufunc, Callable[..., Interval]] = {
    np.add: lambda a, b: Interval(a.low + b.low, a.high + b.high),
    np.subtract: lambda a, b: Interval(a.low - b.high, a.high - b.low),
    np.negative: lambda a: Interval(-a.high, -a.low),
    np.multiply: _product,
    np.divide: lambda a, b: _product(a, _reciprocal(b)),
    np.maximum: lambda a, b: Interval(np.maximum(a.low, b.low), np.maximum(a.high, b.high)),
    np.minimum: lambda a, b: Interval(np.minimum(a.low, b.low), np.minimum(a.high, b.high)),
}

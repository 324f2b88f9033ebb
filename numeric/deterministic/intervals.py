"""Bounds on a function and its gradient over many boxes at once, for use in object arrays."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from gamenoise.table import Array, Floats

Operand: TypeAlias = "Interval | float"

# Every result is widened by this share, which covers the rounding of one operation.
_ROUNDING = 4 * np.finfo(float).eps


@dataclass(frozen=True, eq=False)
class Interval:
    """`low[0, box]` and `high[0, box]` bound the value; the other rows bound its derivatives."""

    low: Floats
    high: Floats

    @classmethod
    def rounded(cls, low: Floats, high: Floats) -> "Interval":
        return cls(low - _ROUNDING * abs(low), high + _ROUNDING * abs(high))

    @classmethod
    def variables(cls, low: Floats, high: Floats, gradient: bool = True) -> Array:
        """One interval for each coordinate of boxes that are given as rows."""
        boxes, count = low.shape
        units = np.broadcast_to(
            np.eye(count, count * gradient)[..., None], (count, count * gradient, boxes)
        )
        ends = [np.concatenate((end.T[:, None], units), axis=1) for end in (low, high)]
        return np.array(list(map(cls, *ends)), object)

    @property
    def value(self) -> "Interval":
        return Interval(self.low[:1], self.high[:1])

    def __add__(self, other: Operand) -> "Interval":
        if isinstance(other, Interval):
            return Interval.rounded(self.low + other.low, self.high + other.high)
        if other == 0:
            return self
        constant = other * np.eye(len(self.low), 1)
        return Interval.rounded(self.low + constant, self.high + constant)

    def __mul__(self, other: Operand) -> "Interval":
        if not isinstance(other, Interval):
            ends = self.low * other, self.high * other
            return Interval.rounded(*(ends if other >= 0 else ends[::-1]))
        return self._times(other.value) + other._with_value(0.0, 0.0)._times(self.value)

    def __pow__(self, exponent: float) -> "Interval | float":
        if exponent in (0, 1):
            return self if exponent else 1.0
        return self._composed(self._power(exponent), self._power(exponent - 1) * exponent)

    def __neg__(self) -> "Interval":
        return Interval(-self.high, -self.low)

    def __sub__(self, other: Operand) -> "Interval":
        return self + -other

    def __rsub__(self, other: float) -> "Interval":
        return -self + other

    def __truediv__(self, other: Operand) -> "Interval":
        return self * other**-1.0

    def __rtruediv__(self, other: float) -> "Interval | float":
        return self**-1.0 * other

    __radd__ = __add__
    __rmul__ = __mul__

    def exp(self) -> "Interval":
        value = self._rising(np.exp)
        return self._composed(value, value)

    def log(self) -> "Interval":
        return self._composed(self._rising(np.log), self._power(-1))

    def sqrt(self) -> "Interval | float":
        return self**0.5

    def tanh(self) -> "Interval":
        value = self._rising(np.tanh)
        return self._composed(value, 1 - value._power(2))

    def _rising(self, function: Callable[[Floats], Floats]) -> "Interval":
        return Interval.rounded(function(self.low[:1]), function(self.high[:1]))

    def _power(self, exponent: float) -> "Interval":
        """Bounds on the value's power. NaN, which decides nothing, where there is a pole."""
        low, high = self.low[:1], self.high[:1]
        ends = low**exponent, high**exponent
        at_zero = np.where((low <= 0) & (high >= 0), 0.0 if exponent > 0 else np.nan, ends[0])
        return Interval.rounded(np.min((*ends, at_zero), axis=0), np.max((*ends, at_zero), axis=0))

    def _times(self, factor: "Interval") -> "Interval":
        products = [a * b for a in (self.low, self.high) for b in (factor.low, factor.high)]
        return Interval.rounded(np.min(products, axis=0), np.max(products, axis=0))

    def _with_value(self, low: Floats | float, high: Floats | float) -> "Interval":
        result = Interval(self.low.copy(), self.high.copy())
        result.low[:1], result.high[:1] = low, high
        return result

    def _composed(self, value: "Interval", slope: "Interval") -> "Interval":
        return self._times(slope)._with_value(value.low, value.high)


def softmax(odds: Array) -> Array:
    """One player's probabilities from intervals of its log-odds against its last strategy."""
    odds = np.append(odds, odds[0] * 0.0)
    low, high = (np.array([getattr(v, end)[:1] for v in odds]) for end in ("low", "high"))
    others = ~np.eye(len(odds), dtype=bool)[..., None, None]
    # Each probability rises with its own log-odds and falls with the others', so these are sharp.
    least = 1 / (1 + np.exp(high - low[:, None]).sum(1, where=others))
    most = 1 / (1 + np.exp(low - high[:, None]).sum(1, where=others))
    x = [
        Interval.rounded(*ends)
        for ends in zip(least * (1 - 1e-13), most * (1 + 1e-13), strict=True)
    ]
    result = []
    for i, own in enumerate(x):
        leads = [(odds[i] - odds[j])._times(x[j]) for j in range(len(x)) if j != i]
        result.append(np.sum(leads)._composed(own, own))
    return np.array(result, object)

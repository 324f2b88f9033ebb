"""Bounds on a function and its gradient over many boxes at once, for use in object arrays."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from gamenoise.solvers.intervals import ROUNDING, Interval, share
from gamenoise.table import Array, Floats

Operand: TypeAlias = "Jet | float"


@dataclass(frozen=True, eq=False)
class Jet:
    """`rows[0, box]` bounds the value; the other rows bound its derivatives."""

    rows: Interval
    # Half the terms of a payoff matrix's product are 0, and sums skip them.
    is_zero: bool = False

    @classmethod
    def variables(cls, low: Floats, high: Floats, gradient: bool = True) -> Array:
        """One jet for each coordinate of boxes that are given as rows."""
        boxes, count = low.shape
        units = np.eye(count, count * gradient)[..., None].repeat(boxes, axis=-1)
        ends = [np.concatenate((end.T[:, None], units), axis=1) for end in (low, high)]
        return np.array([cls(Interval(a, b, slack=None)) for a, b in zip(*ends, strict=True)])

    def __add__(self, other: Operand) -> "Jet":
        if other == 0 or (isinstance(other, Jet) and other.is_zero):
            return self
        if isinstance(other, Jet):
            return other if self.is_zero else Jet(self.rows + other.rows)
        constant = other * np.eye(len(self.rows.low), 1)
        return Jet(self.rows + Interval(constant, constant, slack=None))

    def __mul__(self, other: Operand) -> "Jet":
        if other == 0:
            zeros = np.zeros_like(self.rows.low)
            return Jet(Interval(zeros, zeros, slack=None), is_zero=True)
        if not isinstance(other, Jet):
            ends = self.rows.low * other, self.rows.high * other
            low, high = ends if other >= 0 else ends[::-1]
            return Jet(Interval(low, high, ROUNDING))
        product = self.rows * other.rows[0]
        product[1:] = product[1:] + other.rows[1:] * self.rows[0]
        return Jet(product)

    def __pow__(self, exponent: float) -> Operand:
        if exponent in (0, 1):
            return self if exponent else 1.0
        return self._composed(self.rows[0] ** exponent, self.rows[0] ** (exponent - 1) * exponent)

    def __neg__(self) -> "Jet":
        return Jet(-self.rows)

    def __sub__(self, other: Operand) -> "Jet":
        return self + -other

    def __rsub__(self, other: float) -> "Jet":
        return -self + other

    def __truediv__(self, other: Operand) -> "Jet":
        return self * (other.reciprocal if isinstance(other, Jet) else 1 / other)

    def __rtruediv__(self, other: float) -> Operand:
        return self.reciprocal * other

    __radd__ = __add__
    __rmul__ = __mul__

    @cached_property
    def reciprocal(self) -> Operand:
        """Kept, since a rule may divide all its rates by one mean."""
        return self**-1.0

    def exp(self) -> "Jet":
        value = np.exp(self.rows[0])
        return self._composed(value, value)

    def log(self) -> "Jet":
        return self._composed(np.log(self.rows[0]), self.rows[0] ** -1)

    def sqrt(self) -> Operand:
        return self**0.5

    def tanh(self) -> "Jet":
        value: Any = np.tanh(self.rows[0])
        return self._composed(value, 1 - value**2)

    def _composed(self, value: Any, slope: Any) -> "Jet":
        rows = self.rows * slope
        rows[0] = value
        return Jet(rows)


def bounds_of(function: Callable[[Array], Array], variables: Array) -> Interval:
    """With the axes `[box, entry of the result, value then derivatives]`."""
    jets = function(variables) + variables[0] * 0.0  # the sum makes a jet of a constant too
    ends = np.array([(jet.rows.low, jet.rows.high) for jet in jets]).transpose(1, 3, 0, 2)
    return Interval(ends[0], ends[1], slack=None)


def softmax(odds: Array) -> Array:
    """One player's probabilities from jets of its log-odds against its last strategy."""
    odds = np.append(odds, odds[0] * 0.0)
    low, high = np.array([(v.rows.low[0], v.rows.high[0]) for v in odds]).swapaxes(0, 1)
    values = Interval(low, high, slack=None)
    order = np.arange(len(odds))
    x = share([values[order - shift] - values for shift in order[1:]])
    result = []
    for i, own in enumerate(odds):
        leads = [Jet((own - odds[j]).rows * x[j]) for j in range(len(odds)) if j != i]
        result.append(sum(leads[1:], leads[0])._composed(x[i], x[i]))
    return np.array(result)

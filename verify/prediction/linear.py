"""The process linearised at the start, over any span of time."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy.linalg

from gamenoise.numeric.deterministic.linear.growth import rates
from gamenoise.processes.process import Time
from gamenoise.table import Array, Floats

# A map whose eigenvalues are further from 1 than this is not close to any flow.
SMALL_STEP = 0.45
# What stands for 0 in a denominator or a logarithm.
TINY = 1e-300
_MOST_DOUBLINGS = 90
# So many e-foldings leave nothing of a deviation, or make any noise fill any region.
_LONG = 30


class Span(NamedTuple):
    """In the time `duration`, z becomes `carry` z plus Gaussian noise of covariance `spread`."""

    duration: float
    carry: Floats
    spread: Floats

    def then(self, later: "Span") -> "Span":
        spread = later.carry @ self.spread @ later.carry.T + later.spread
        return Span(self.duration + later.duration, later.carry @ self.carry, spread)


@dataclass(frozen=True, eq=False)
class Linear:
    """z gains `jacobian` z and noise of covariance `noise`, in a step or in unit time."""

    jacobian: Floats
    noise: Floats
    time: Time

    @cached_property
    def eigenvalues(self) -> Array:
        return np.linalg.eigvals(self.jacobian)

    @cached_property
    def rate(self) -> float:
        """The growth rate of the slowest mode. A map that forgets at once gets a finite one."""
        return max(float(rates(self.eigenvalues, self.time).max()), -_LONG * (1.0 + self.pace))

    @cached_property
    def pace(self) -> float:
        """The speed of the fastest mode."""
        return float(abs(self.eigenvalues).max())

    @property
    def smooth(self) -> bool:
        """Whether a diffusion in continuous time can stand for the process."""
        return self.time == "continuous" or self.pace <= SMALL_STEP

    @cached_property
    def half_back(self) -> Array:
        """What carries a map's noise back to the middle of its step, where a flow would add it."""
        identity = np.eye(len(self.noise))
        if self.time == "continuous":
            return identity
        return np.linalg.inv(scipy.linalg.sqrtm(identity + self.jacobian)).real

    @cached_property
    def stationary(self) -> Floats:
        """The covariance at which a stable process settles."""
        steps = _LONG if self.time == "discrete" else 0
        return self.span(_LONG / -self.rate + steps).spread

    def settles(self, duration: float) -> bool:
        """Whether the spread has all but stopped growing by then."""
        return self.rate * duration <= -2

    def span(self, duration: float) -> Span:
        """The exact change over `duration`, which a map rounds down to a whole number of steps."""
        size = len(self.noise)
        if self.time == "discrete":
            count = max(int(duration), 1)
            piece = Span(1.0, np.eye(size) + self.jacobian, self.noise)
        else:
            # Van Loan's block exponential, over a piece that is short enough not to overflow.
            count = 2 ** math.ceil(math.log2(max(duration * abs(self.jacobian).sum(1).max(), 1)))
            blocks = np.block([[-self.jacobian, self.noise], [0 * self.noise, self.jacobian.T]])
            both = scipy.linalg.expm(blocks * duration / count)
            carry = both[size:, size:].T
            piece = Span(duration / count, carry, carry @ both[:size, size:])
        total = piece
        # Repeated squaring, by the binary digits of the count.
        for digit in f"{count:b}"[1:]:
            total = total.then(total)
            if digit == "1":
                total = total.then(piece)
        return total

    def time_to_fill(self, reach: Floats) -> float:
        """Roughly when `|reach z|` is typically 1, or has stopped growing."""
        diffusive = 1 / np.trace(reach @ self.noise @ reach.T).clip(1e-30)
        span = self.span(min(diffusive, 1 / max(self.pace, 1e-30)) / 8)
        for _ in range(_MOST_DOUBLINGS):
            filled = np.trace(reach @ span.spread @ reach.T) >= 0.7
            if filled or self.settles(span.duration) or self.rate * span.duration >= _LONG:
                break
            span = span.then(span)
        return span.duration


def root(covariance: Floats) -> Floats:
    """L with L L^T = covariance, which may be singular; also for a stack."""
    variances, axes = np.linalg.eigh(covariance)
    factor: Floats = axes * np.sqrt(np.maximum(variances, 0))[..., np.newaxis, :]
    return factor

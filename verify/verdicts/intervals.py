"""Intervals for the error of a prediction that hold however often they are looked at."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtrit

from gamenoise.table import Floats
from gamenoise.verify.reporting.report import CONFIDENCE

# Samples grow by a fixed factor, so the looks are known beforehand and can share the risk evenly.
GROWTH = 1.6
LOOKS = 20
# About the half-width of an interval, in standard errors.
USUAL_WIDTH = 3.3


@dataclass(frozen=True)
class Comparison:
    """A prediction beside an estimate, in one or more `parts`, such as the bands of a spectrum.

    Errors are measured in `scale`. All four arrays count in `unit`, which may be beyond a float.
    """

    prediction: Floats
    estimate: Floats
    stderr: Floats
    scale: Floats
    parts: tuple[str, ...] = ("",)
    unit: Any = 1.0

    def errors(self, width: float) -> "Errors":
        """The prediction's errors, to `width` standard errors."""
        scale = abs(self.scale)
        return Errors((self.prediction - self.estimate) / scale, width * self.stderr / scale)


class Errors(NamedTuple):
    """The intervals centre +- margin, one for each part."""

    centre: Floats
    margin: Floats

    def within(self, tolerance: float) -> bool:
        """Whether every part is shown to be within the tolerance."""
        return bool(np.all(abs(self.centre) + self.margin <= tolerance))

    def signs(self, tolerance: float) -> Floats:
        """+1 or -1 for each part that is shown to be beyond the tolerance, and 0 for the rest."""
        signs: Floats = np.sign(self.centre) * (abs(self.centre) - self.margin > tolerance)
        return signs

    def beyond(self, tolerance: float) -> bool:
        """Whether some part is shown to be beyond the tolerance."""
        return bool(self.signs(tolerance).any())

    @property
    def largest(self) -> float:
        return float(abs(self.centre).max())

    @property
    def worst(self) -> int:
        """The part that is furthest off."""
        return int(abs(self.centre).argmax())

    def less(self, limit: "Errors") -> "Errors":
        """The approximation's part of the errors, given those in the limit."""
        return Errors(self.centre - limit.centre, self.margin)

    def towards(self, limit: "Errors", after: float) -> "Errors":
        """The errors once the approximation's part is `after` times as large as here."""
        return Errors(limit.centre + after * self.less(limit).centre, after * self.margin)

    def extrapolated(self, earlier: "Errors", before: float, after: float = 0.0) -> "Errors":
        """The errors once the approximation's part, `before` times as large `earlier`, is `after`
        times as large as here. By default that is the limit.
        """
        weight = (1 - after) / (before - 1)
        return Errors(
            self.centre + weight * (self.centre - earlier.centre),
            np.hypot((1 + weight) * self.margin, weight * earlier.margin),
        )


def critical_value(runs: int, comparisons: int) -> float:
    """The half-width, in standard errors, at which so many intervals hold at all looks together."""
    risk = (1 - CONFIDENCE) / (comparisons * LOOKS)
    return float(-stdtrit(max(runs - 1, 1), risk / 2))


def mean_and_stderr(values: Floats) -> tuple[Floats, Floats]:
    """Of `values[run, part]`. Runs are independent, so correlation within one does no harm."""
    return values.mean(0), values.std(0, ddof=1) / np.sqrt(len(values))

"""Where fixed points change stability, by following them in floats."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from gamenoise import numeric
from gamenoise.errors import UndefinedError
from gamenoise.expressions import Value
from gamenoise.processes.process import Process
from gamenoise.verify.experiments.base import Exact, Predictor, compare_numbers
from gamenoise.verify.fixed_points import candidates
from gamenoise.verify.quantities import Quantity, Threshold
from gamenoise.verify.verdicts.intervals import Comparison


class Thresholds(Exact):
    """Those of the point `at`, or of all fixed points."""

    is_limit = True

    def __init__(self, model: Process, predictor: Predictor, at: Value) -> None:
        super().__init__(model)
        self.predictor, self.at = predictor, at

    @property
    def method(self) -> str:
        return "continuation"

    def _points(self, quantity: Threshold) -> Iterator[numeric.FixedPoint]:
        for point in candidates(self.model, self.at):
            yield numeric.at(self.model, point.state, quantity.time)


class AnyThreshold(Thresholds):
    """For a formula, which gives one value. The threshold that is nearest to it counts."""

    def compare(self, quantity: Quantity) -> Comparison:
        assert isinstance(quantity, Threshold)
        comparisons = [
            compare_numbers(self.predictor(quantity, self.model, found.point.flat), found.value)
            for point in self._points(quantity)
            for found in point.critical(quantity.name)
            if found.changes_stability
        ]
        if not comparisons:
            raise no_threshold(quantity)
        return min(comparisons, key=_error)


class AllThresholds(Thresholds):
    """For a theory that lists each point's. None may be missing or extra, and the worst counts."""

    def compare(self, quantity: Quantity) -> Comparison:
        assert isinstance(quantity, Threshold)
        comparisons = []
        for point in self._points(quantity):
            found = [threshold.value for threshold in point.critical(quantity.name)]
            derived = self.predictor(quantity, self.model, point.flat)
            predicted = [float(threshold.value) for threshold in derived]
            comparisons += [_nearest(predicted, [value]) for value in found]
            comparisons += [_nearest([value], found) for value in predicted]
        if not comparisons:
            raise no_threshold(quantity)
        return max(comparisons, key=_error)


def no_threshold(quantity: Threshold) -> UndefinedError:
    return UndefinedError(
        f"No fixed point of this model changes stability as {quantity.name} varies. "
        "Try another parameter, or other values of the rest."
    )


def _nearest(predicted: Sequence[float], found: Sequence[float]) -> Comparison:
    """The best pair. One of the lists may be empty."""
    if not predicted:
        return replace(compare_numbers(math.nan, found[0]), parts=("the theory has none",))
    if not found:
        return replace(compare_numbers(predicted[0], math.nan), parts=("continuation finds none",))
    return min((compare_numbers(a, b) for a in predicted for b in found), key=_error)


def _error(comparison: Comparison) -> float:
    error = comparison.errors(0).largest
    return math.inf if math.isnan(error) else error

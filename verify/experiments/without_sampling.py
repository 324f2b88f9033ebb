"""Quantities that `numeric` works out without sampling: fixation probabilities and thresholds."""

import numpy as np

from gamenoise import numeric
from gamenoise.errors import UndefinedError
from gamenoise.expressions import Value
from gamenoise.processes.process import Process
from gamenoise.verify.experiments.base import Experiment, Predictor, compare_numbers
from gamenoise.verify.experiments.resizing import resized
from gamenoise.verify.fixed_points import candidates
from gamenoise.verify.quantities import FixationProbability, Quantity, Threshold
from gamenoise.verify.verdicts.intervals import Comparison

_LARGEST_CHAIN = {"continuous": 1_000_000, "discrete": 2_000}


class Exact(Experiment):
    """An experiment without error, which one look settles."""

    def __init__(self, model: Process, predictor: Predictor) -> None:
        super().__init__(model)
        self.predictor = predictor

    @property
    def first_runs(self) -> int:
        return 1

    @property
    def work_per_run(self) -> float:
        return 0.0

    def add_runs(self, count: int) -> None:
        self.runs += count


class Fixations(Exact):
    """From the Markov chain, since most fixation probabilities are too small to simulate."""

    @property
    def method(self) -> str:
        return "exact chain"

    def compare(self, quantity: Quantity) -> Comparison:
        assert isinstance(quantity, FixationProbability)
        truth = numeric.fixation_probability(self.model, quantity.mutant, quantity.resident)
        return compare_numbers(self.predictor(quantity, self.model, None), truth)

    def order(self, quantity: Quantity) -> float:
        return 0.5

    def larger(self) -> "Fixations | None":
        model = resized(self.model, 4)
        if model is None or model.size ** len(model.shape) > _LARGEST_CHAIN[model.time]:
            return None
        return Fixations(model, self.predictor)


class Thresholds(Exact):
    """By following the fixed points in floats. Of several, the nearest pair counts."""

    is_limit = True

    def __init__(self, model: Process, predictor: Predictor, at: Value) -> None:
        super().__init__(model, predictor)
        self.at = at

    @property
    def method(self) -> str:
        return "continuation"

    def compare(self, quantity: Quantity) -> Comparison:
        assert isinstance(quantity, Threshold)
        model, name = self.model, quantity.name
        comparisons = [
            compare_numbers(prediction, found.value)
            for point in candidates(model, self.at)
            for found in numeric.at(model, point.state, quantity.time).critical(name)
            if found.changes_stability
            for prediction in np.ravel(self.predictor(quantity, model, found.point.flat))
        ]
        if not comparisons:
            raise UndefinedError(
                f"No fixed point of this model changes stability as {name} varies. "
                "Try another parameter, or other values of the rest."
            )
        return min(comparisons, key=lambda comparison: comparison.errors(0).largest)

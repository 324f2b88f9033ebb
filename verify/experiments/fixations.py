"""Fixation probabilities from the exact chain, since most are too small to simulate."""

from functools import cached_property

import mpmath

from gamenoise import numeric
from gamenoise.magnitudes import Number
from gamenoise.processes.process import Process
from gamenoise.verify.experiments.base import Exact, Experiment, Predictor, compare_numbers
from gamenoise.verify.experiments.resizing import resized
from gamenoise.verify.quantities import FixationProbability, Quantity
from gamenoise.verify.verdicts.intervals import Comparison

_LARGEST_CHAIN = {"continuous": 1_000_000, "discrete": 2_000}
# Between these sizes of ln(N rho), selection is still gaining on drift.
_NEUTRAL, _SELECTED = 1e-9, 3.0


class Fixations(Exact):
    """One mutant among residents."""

    def __init__(self, model: Process, quantity: FixationProbability, predictor: Predictor) -> None:
        super().__init__(model)
        self.quantity, self.predictor = quantity, predictor

    @property
    def method(self) -> str:
        return "exact chain"

    def compare(self, quantity: Quantity) -> Comparison:
        return compare_numbers(self.predictor(quantity, self.model, None), self._probability)

    def follows(self, earlier: Experiment, quantity: Quantity) -> bool:
        """Not while weak selection gains on drift, when errors change little and then a lot."""
        assert isinstance(earlier, Fixations)
        is_weak = _NEUTRAL < earlier._selection < _SELECTED
        return not (is_weak and self._selection > 1.5 * earlier._selection)

    def order(self, quantity: Quantity) -> float:
        return 0.5

    def larger(self) -> "Fixations | None":
        model = resized(self.model, 4)
        if model is None or model.size ** len(model.shape) > _LARGEST_CHAIN[model.time]:
            return None
        return Fixations(model, self.quantity, self.predictor)

    @cached_property
    def _probability(self) -> Number:
        mutant, resident = self.quantity.mutant, self.quantity.resident
        return numeric.fixation_probability(self.model, mutant, resident)

    @property
    def _selection(self) -> float:
        """How far the probability is from the neutral 1 / N."""
        return float(abs(mpmath.log(self.size * self._probability)))

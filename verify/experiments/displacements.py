"""The mean of many runs against the deterministic orbit, which needs no fixed point."""

from functools import cached_property

import numpy as np

from gamenoise import numeric
from gamenoise.numeric.simulation.families import starting_point
from gamenoise.processes.process import Process
from gamenoise.regions import unit
from gamenoise.states import independent, nested
from gamenoise.table import Floats
from gamenoise.verify.experiments.base import Effort, Experiment, Predictor
from gamenoise.verify.experiments.costs import PER_RECORDED, work_per_time
from gamenoise.verify.experiments.resizing import resized, untied
from gamenoise.verify.quantities import Displacement, Quantity
from gamenoise.verify.verdicts.intervals import Comparison, mean_and_stderr

# The largest coordinates of the displacement, which are the ones compared.
_PARTS = 8
# Runs that end within about this of each other feel the drift as nearly linear.
_NARROW = 0.05


class Displacements(Experiment):
    """Errors are relative to the largest coordinate of the mean displacement."""

    def __init__(
        self,
        model: Process,
        quantity: Displacement,
        start: Floats,
        predictor: Predictor,
        effort: Effort,
    ) -> None:
        super().__init__(model)
        self.start = starting_point(model, nested(start, model.shape)) / unit(model)
        self.quantity, self.predictor, self.effort = quantity, predictor, effort
        self._given_start = start
        self._moves = np.empty((0, min(_PARTS, model.dimension)))

    @cached_property
    def work_per_run(self) -> float:
        simulation = work_per_time(self.model, self.start) * self.quantity.duration
        return simulation + 10 * PER_RECORDED * len(self.start)

    def add_runs(self, count: int) -> None:
        rng, workers = self.effort.rng, self.effort.workers
        start, duration = nested(self.start, self.model.shape), self.quantity.duration
        ends = numeric.simulate(self.model, start, duration, count, duration, rng, workers).states
        moves = (ends[:, -1] - self.start)[:, independent(self.model.shape)[self._compared]]
        self._moves = np.concatenate((self._moves, moves))
        self.runs += count

    def compare(self, quantity: Quantity) -> Comparison | None:
        estimate, stderr = mean_and_stderr(self._moves)
        if not self._moves.any():
            return None
        scale = np.full(len(estimate), max(abs(estimate).max(), stderr.max()))
        parts = tuple(f"in {self.model.flat_variables[k]}" for k in self._compared)
        return Comparison(self._prediction[self._compared], estimate, stderr, scale, parts)

    def is_near_limit(self, quantity: Quantity) -> bool:
        return bool(self._moves.std(0).max() <= _NARROW)

    def larger(self) -> "Displacements | None":
        model = resized(untied(self.model), 4)
        if model is None:
            return None
        larger = Displacements(model, self.quantity, self._given_start, self.predictor, self.effort)
        larger._compared = self._compared
        return larger

    @cached_property
    def _prediction(self) -> Floats:
        return np.asarray(self.predictor(self.quantity, self.model, self.start), float)

    @cached_property
    def _compared(self) -> np.typing.NDArray[np.intp]:
        return np.sort(np.argsort(-abs(self._prediction), kind="stable")[:_PARTS])

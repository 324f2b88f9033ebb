"""From quantities to rows: the experiment that each needs, within one budget and one seed."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Real

import numpy as np

from gamenoise import numeric
from gamenoise.errors import InputError
from gamenoise.expressions import Value
from gamenoise.numeric.defaults import whole_seed
from gamenoise.processes.process import Process, require_process
from gamenoise.states import split
from gamenoise.table import Floats
from gamenoise.verify.experiments.base import Effort, Experiment
from gamenoise.verify.experiments.costs import DEFAULT_BUDGET
from gamenoise.verify.experiments.displacements import Displacements
from gamenoise.verify.experiments.fixations import Fixations
from gamenoise.verify.experiments.passage_times.experiment import Course, PassageTimes
from gamenoise.verify.experiments.passage_times.passage import Passage
from gamenoise.verify.experiments.resizing import untied
from gamenoise.verify.experiments.stationary.base import Fluctuations, Setting
from gamenoise.verify.experiments.stationary.choice import affordable, can_decide
from gamenoise.verify.experiments.stationary.simulated import Simulated
from gamenoise.verify.experiments.thresholds import AllThresholds, AnyThreshold
from gamenoise.verify.fixed_points import starting_state
from gamenoise.verify.quantities import (
    Displacement,
    EscapeTime,
    FixationProbability,
    Fluctuation,
    Quantity,
    Threshold,
)
from gamenoise.verify.reporting.report import Report, Row, Sample
from gamenoise.verify.theory.formula import RADIUS, Formula
from gamenoise.verify.theory.linear_noise import LinearNoise
from gamenoise.verify.theory.nonstationary import predicted
from gamenoise.verify.verdicts.rows import rows_of
from gamenoise.verify.verdicts.study import Study

_MOST_POINTS = 3
_LARGEST_BUDGET = 1e9


class Checker:
    """Collects the rows, notes and samples of a report. Each study may spend `budget`.

    Where a method takes a `formula`, None stands for the model's own theory.
    """

    def __init__(
        self,
        model: Process,
        seed: int | None,
        tolerance: float | None,
        budget: float | None,
        workers: int | None,
    ) -> None:
        require_process(model, "A check")
        self.model, self.seed = model, whole_seed(seed)
        self.tolerance = None if tolerance is None else _positive(tolerance, "tolerance", 1)
        budget = DEFAULT_BUDGET if budget is None else _positive(budget, "budget", _LARGEST_BUDGET)
        self.effort = Effort(budget, np.random.default_rng(self.seed), workers)
        self.rows: list[Row] = []
        self.notes: list[str] = []
        self.samples: list[Sample] = []

    def report(self, command: str) -> Report:
        notes = tuple(dict.fromkeys(self.notes))
        return Report(self.model, tuple(self.rows), self.seed, command, notes, tuple(self.samples))

    def first_few(self, points: list[numeric.FixedPoint]) -> list[numeric.FixedPoint]:
        """The stable points that are checked, with a note if there are more."""
        if len(points) > _MOST_POINTS:
            self.notes.append(
                f"Of {len(points)} stable points the {_MOST_POINTS} most mixed were checked. "
                "Choose another with at=."
            )
        return points[:_MOST_POINTS]

    def experiment_at(
        self, theory: LinearNoise, quantities: Sequence[Fluctuation], formula: Formula | None = None
    ) -> Fluctuations:
        """The one at the theory's point that the budget allows."""
        linearised = LinearNoise(theory.point, derived=False) if theory.derived else theory
        setting = Setting(linearised, quantities, formula or theory)
        home = Simulated(untied(self.model), setting, self.effort)
        return affordable(home, self.tolerance, self.effort.budget)

    def can_decide(self, experiment: Fluctuations) -> bool:
        return can_decide(experiment, self.tolerance, self.effort.budget)

    def stationary_rows(self, home: Fluctuations, theory: LinearNoise) -> list[Row]:
        """The rows of an experiment from `experiment_at`."""
        rows = self._rows(home, home.setting.quantities, theory.point.flat)
        if home.size != int(self.model.size):
            self.notes.append(
                f"N = {self.model.size} costs more than the budget, so the runs began at "
                f"N = {home.size}. The error of a right theory falls as N grows."
            )
        if isinstance(home, Simulated) and (sample := home.sample(theory.covariance)):
            self.samples.append(sample)
        return rows

    def add_row(self, quantity: Quantity, at: Value, formula: Formula | None = None) -> None:
        """That of a quantity that is not a stationary one."""
        model, predictor, start = self.model, formula or predicted, None
        experiment: Experiment
        if isinstance(quantity, FixationProbability):
            experiment = Fixations(model, quantity, predictor)
        elif isinstance(quantity, Threshold):
            experiment = (AnyThreshold if formula else AllThresholds)(model, predictor, at)
        elif isinstance(quantity, EscapeTime):
            start = starting_state(model, at)
            portable = formula is None or RADIUS in formula.names
            course = Course(predictor, portable, predicted if formula else None, self.effort)
            experiment = PassageTimes(Passage(model, quantity.region, start), course)
        else:
            assert isinstance(quantity, Displacement)
            start = starting_state(model, at)
            experiment = Displacements(model, quantity, start, predictor, self.effort)
        self.rows += self._rows(experiment, [quantity], start)

    def _rows(
        self, home: Experiment, quantities: Sequence[Quantity], flat: Floats | None
    ) -> list[Row]:
        size = None if home.is_limit else int(self.model.size)
        rows = rows_of(Study(home, quantities, self.tolerance, self.effort.budget, size))
        if flat is None:
            return rows
        state = tuple(tuple(own.tolist()) for own in split(flat, self.model.shape))
        return [replace(row, state=state) for row in rows]


def _positive(value: object, name: str, limit: float) -> float:
    if not isinstance(value, Real) or not 0 < float(value) < limit:
        raise InputError(f"{name} must be a number above 0 and below {limit:g}, not {value!r}.")
    return float(value)

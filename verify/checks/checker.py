"""From quantities to rows: the experiment that each needs, within one budget and one seed."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Real

import numpy as np
import sympy

from gamenoise.errors import InputError
from gamenoise.expressions import Value
from gamenoise.numeric.defaults import whole_seed
from gamenoise.processes.process import Process, require_process
from gamenoise.states import split
from gamenoise.table import Floats
from gamenoise.verify.experiments.base import Experiment, Predictor
from gamenoise.verify.experiments.costs import DEFAULT_BUDGET
from gamenoise.verify.experiments.displacements import Displacements
from gamenoise.verify.experiments.fluctuations import Fluctuations, Setting
from gamenoise.verify.experiments.passages import Course, Passages
from gamenoise.verify.experiments.resizing import untied
from gamenoise.verify.experiments.schedule import Schedule
from gamenoise.verify.experiments.without_sampling import Fixations, Thresholds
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
from gamenoise.verify.theory.linear_noise import LinearNoise
from gamenoise.verify.verdicts.study import Study

# A check does not retreat to a smaller N than this.
_SMALLEST_STAND_IN = 100


class Inquiry:
    """Collects rows, notes and samples. Each study may spend `budget`."""

    def __init__(
        self,
        model: Process,
        seed: int | None,
        tolerance: float | None,
        budget: float | None,
        workers: int | None,
    ) -> None:
        require_process(model, "A check")
        self.model, self.workers = model, workers
        self.seed = whole_seed(seed)
        self.tolerance = None if tolerance is None else _positive(tolerance, "tolerance", 1)
        self.budget = DEFAULT_BUDGET if budget is None else _positive(budget, "budget", 1e9)
        self.rng = np.random.default_rng(self.seed)
        self.rows: list[Row] = []
        self.notes: list[str] = []
        self.samples: list[Sample] = []

    def report(self, command: str) -> Report:
        notes = tuple(dict.fromkeys(self.notes))
        return Report(self.model, tuple(self.rows), self.seed, command, notes, tuple(self.samples))

    def fluctuations(
        self,
        theory: LinearNoise,
        quantities: Sequence[Fluctuation],
        predictor: Predictor,
        suspect: bool = False,
    ) -> list[Row]:
        """Rows at a stable point, at the model's N or at the largest that the budget allows."""
        home = self.affordable(theory, quantities, predictor)
        rows = self._study(home, quantities, theory.point.flat, suspect)
        if home.size != int(self.model.size):
            self.notes.append(
                f"N = {self.model.size} costs more than the budget, so the runs began at "
                f"N = {home.size}. The error of a right theory falls as N grows."
            )
        if sample := home.sample(theory.covariance):
            self.samples.append(sample)
        return rows

    def affordable(
        self, theory: LinearNoise, quantities: Sequence[Fluctuation], predictor: Predictor
    ) -> Fluctuations:
        """The experiment at the largest N, up to the model's, that the budget can decide."""
        point = theory.point
        schedule = Schedule.at(point.eigenvalues, point.time == "discrete")
        setting = Setting(point.flat, schedule, quantities, predictor, self.rng, self.workers)
        home = stand_in = Fluctuations(untied(self.model), setting)
        while not self.can_decide(stand_in):
            smaller = stand_in.resized(sympy.Rational(1, 4))
            if smaller is None or smaller.model.size < _SMALLEST_STAND_IN:
                return stand_in if 2 * stand_in.work_per_run < home.work_per_run else home
            stand_in = smaller
        return stand_in

    def can_decide(self, experiment: Fluctuations) -> bool:
        return 2 * experiment.expected_work(self.tolerance) <= self.budget

    def other(
        self, quantity: Quantity, at: Value, predictor: Predictor, portable: bool
    ) -> list[Row]:
        """The row of a quantity that is not a stationary one."""
        model = self.model
        if isinstance(quantity, FixationProbability):
            return self._study(Fixations(model, predictor), [quantity], None)
        if isinstance(quantity, Threshold):
            return self._study(Thresholds(model, predictor, at), [quantity], None)
        start = starting_state(model, at)
        experiment: Experiment
        if isinstance(quantity, EscapeTime):
            course = Course(predictor, portable, self.budget, self.rng, self.workers)
            experiment = Passages(model, quantity.region, start, course)
        else:
            assert isinstance(quantity, Displacement)
            experiment = Displacements(model, quantity, start, predictor, self.rng, self.workers)
        return self._study(experiment, [quantity], start)

    def _study(
        self,
        home: Experiment,
        quantities: Sequence[Quantity],
        flat: Floats | None,
        suspect: bool = False,
    ) -> list[Row]:
        size = home.size and int(self.model.size)
        rows = Study(home, quantities, self.tolerance, self.budget, size, suspect).rows()
        if flat is None:
            return rows
        state = tuple(tuple(own.tolist()) for own in split(flat, self.model.shape))
        return [replace(row, state=state) for row in rows]


def _positive(value: object, name: str, limit: float) -> float:
    if not isinstance(value, Real) or not 0 < float(value) < limit:
        raise InputError(f"{name} must be a number above 0 and below {limit:g}, not {value!r}.")
    return float(value)

"""Runs for the experiments of one study, within its budget, and the errors that they show."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from gamenoise.verify.experiments.base import Experiment
from gamenoise.verify.quantities import Quantity
from gamenoise.verify.verdicts.intervals import GROWTH, LOOKS, Comparison, Errors, critical_value

# One N may use this share of the budget, so that some is left to follow a deviation.
_SHARE = 0.6
# A last look with fewer more runs than this would change little.
_LEAST_GROWTH = 1.2


class Look(NamedTuple):
    """The `number`th at an experiment, whose intervals are `width` standard errors each way."""

    number: int
    comparisons: dict[Quantity, Comparison | None]
    width: float


class Sampler:
    """All experiments but `home` may use `following` of the `budget` between them."""

    def __init__(
        self, home: Experiment, quantities: Sequence[Quantity], budget: float, following: float
    ) -> None:
        self.home, self.quantities = home, quantities
        self.budget, self.following = budget, following
        self.looks: dict[Experiment, Look] = {}

    def sample(self, experiment: Experiment) -> None:
        """Add runs, and take the next look."""
        experiment.add_runs(self._next_runs(experiment))
        comparisons = {quantity: experiment.compare(quantity) for quantity in self.quantities}
        parts = sum(len(comparison.parts) for comparison in comparisons.values() if comparison)
        width = critical_value(experiment.counted_runs, max(parts, 1))
        self.looks[experiment] = Look(self._count(experiment) + 1, comparisons, width)

    def can_sample(self, experiment: Experiment) -> bool:
        return self._next_runs(experiment) > 0

    def most_runs(self, experiment: Experiment) -> float:
        """With all of the budget that the experiment may still have."""
        others = {e: e.runs * e.work_per_run for e in self.looks if e is not experiment}
        allowed = min(_SHARE * self.budget, self.budget - sum(others.values()))
        if experiment is not self.home:
            others.pop(self.home, None)
            allowed = min(allowed, self.following - sum(others.values()))
        return allowed / experiment.work_per_run if experiment.work_per_run else math.inf

    def budget_for(self, experiment: Experiment, runs: float) -> float:
        """That which would allow so many runs."""
        return runs * experiment.work_per_run / _SHARE

    def comparison(self, experiment: Experiment, quantity: Quantity) -> Comparison | None:
        return self.looks[experiment].comparisons[quantity] if experiment in self.looks else None

    def errors(self, experiment: Experiment, quantity: Quantity) -> Errors | None:
        comparison = self.comparison(experiment, quantity)
        return comparison.errors(self.looks[experiment].width) if comparison else None

    def _count(self, experiment: Experiment) -> int:
        return self.looks[experiment].number if experiment in self.looks else 0

    def _next_runs(self, experiment: Experiment) -> int:
        """As many as the next look takes, or fewer if it is the last; 0 if there is none."""
        runs, most = experiment.runs, self.most_runs(experiment)
        if not runs:
            return experiment.first_runs if experiment.first_runs <= most else 0
        if experiment.gave_up or most < _LEAST_GROWTH * runs or self._count(experiment) == LOOKS:
            return 0
        return math.ceil(min(GROWTH * runs, most) - runs)

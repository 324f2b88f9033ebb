"""The one way to a verdict: sample until it is decided, and follow a deviation to larger N."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from gamenoise.verify.experiments.base import Experiment
from gamenoise.verify.quantities import Quantity
from gamenoise.verify.reporting.report import Row, Verdict
from gamenoise.verify.verdicts.intervals import GROWTH, LOOKS, Comparison, Errors, critical_value

GOOD = 0.05
MAX_STEPS = 12
UNSEEN = "not measurable at this N"
# One N may use this share of the budget, so that some is left to follow a deviation.
_SHARE = 0.6
# An interval this narrow, in tolerances, that still holds the tolerance is not worth narrowing,
# unless that takes no more than this share of the budget.
_FINEST, _CHEAP = 1 / 3, 0.04
# A change between two N beyond this says that they are not yet where powers of N describe it.
_LARGEST_CHANGE = 0.15


class Study:
    """Some quantities, measured by one chain of experiments within a budget of work.

    `home` is at the N that was asked for, `size`, unless that costs too much. A `suspect`
    prediction may be within the tolerance only by accident, so any error that can be resolved is
    followed.
    """

    def __init__(
        self,
        home: Experiment,
        quantities: Sequence[Quantity],
        tolerance: float | None,
        budget: float,
        size: int | None = None,
        suspect: bool = False,
    ) -> None:
        self.home, self.quantities, self.budget = home, quantities, budget
        self.size, self.suspect = size or home.size, suspect
        self.tolerances = {q: tolerance or q.tolerance for q in quantities}
        self.spent = 0.0
        self._smaller = home.smaller()
        self._chain = [home]
        self._looks: dict[Experiment, int] = {}
        self._comparisons: dict[Experiment, dict[Quantity, Comparison | None]] = {}
        self._widths: dict[Experiment, float] = {}

    def rows(self) -> list[Row]:
        """Sample until every quantity has its verdict or the budget ends."""
        while True:
            outcomes = [self._assess(quantity) for quantity in self.quantities]
            wanted = [outcome for outcome in outcomes if isinstance(outcome, Experiment)]
            if not wanted:
                pairs = zip(self.quantities, outcomes, strict=True)
                return [self._row(q, verdict) for q, verdict in pairs if isinstance(verdict, str)]
            self._sample(min(wanted, key=lambda experiment: experiment.size))

    def _assess(self, quantity: Quantity) -> Verdict | Experiment:
        """The verdict, or the experiment that needs more runs first."""
        if self._is_open(self.home, quantity):
            return self.home
        if not self._is_within(self.home, quantity):
            return "disagree" if self.home.is_limit else self._follow(quantity)
        errors = self._errors(self.home, quantity)
        if not self.suspect or errors is None:
            return "agree"
        if not errors.beyond(0):
            return self.home if self._can_sharpen(self.home, quantity) else "agree"
        outcome = self._follow(quantity)
        return outcome if outcome == "disagree" or isinstance(outcome, Experiment) else "agree"

    def _follow(self, quantity: Quantity) -> Verdict | Experiment:
        """What becomes of an error as N grows."""
        if self._smaller and (outcome := self._weigh(self._smaller, self.home, quantity)):
            return outcome
        for earlier, later in pairwise(self._onwards()):
            if not later.runs:
                return later if self._can_sample(later) else "inconclusive"
            if self._is_within(later, quantity):
                return "agree" if later.size <= self.size else self._right(quantity)
            if outcome := self._weigh(earlier, later, quantity):
                return outcome
            if self._is_open(later, quantity):
                return later
        return "inconclusive"

    def _weigh(
        self, earlier: Experiment, later: Experiment, quantity: Quantity
    ) -> Verdict | Experiment | None:
        """What two N say of the limit, or None if it takes a larger one."""
        now = self._errors(later, quantity)
        if now is None or not later.is_near_limit(quantity):
            return None
        if not earlier.runs:
            return earlier if self._can_sample(earlier) else None
        before = self._errors(earlier, quantity)
        if before is None or not earlier.is_near_limit(quantity):
            return None
        fall = (before.centre - now.centre) * np.sign(now.centre)
        steep = fall - now.margin - before.margin > _LARGEST_CHANGE * (1 + abs(now.centre))
        if steep.any() or not later.follows(earlier, quantity):
            return None
        tolerance = self.tolerances[quantity]
        ratio, order = later.size / earlier.size, later.order(quantity)
        limit = now.extrapolated(before, ratio**order)
        if np.any(now.signs(tolerance) * limit.signs(tolerance) > 0):
            return "disagree"
        remaining = (later.size / self.size) ** order
        if remaining < 1 and now.extrapolated(before, ratio**order, remaining).within(tolerance):
            return "agree"
        if limit.within(tolerance) and self._right(quantity) == "asymptotic":
            return "asymptotic"
        looks_wrong = min(now.largest, limit.largest) > tolerance
        dearer = later.work_per_run > 2 * earlier.work_per_run
        if (looks_wrong or dearer) and limit.margin.max() > _FINEST * tolerance:
            # The earlier interval counts for less in the limit, and may be this much wider.
            lagging = before.margin.max() > math.sqrt(ratio) * now.margin.max()
            return next(filter(self._can_sample, [earlier, later] if lagging else [later]), None)
        return None

    def _right(self, quantity: Quantity) -> Verdict:
        """For a prediction that is right in the limit: whether it is shown to be off at this N."""
        errors = self._errors(self.home, quantity)
        off = self.home.obstacle or (errors and errors.beyond(0))
        return "asymptotic" if off and self.home.size == self.size else "inconclusive"

    def _is_within(self, experiment: Experiment, quantity: Quantity) -> bool:
        errors = self._errors(experiment, quantity)
        return bool(errors and errors.within(self.tolerances[quantity]) and not experiment.obstacle)

    def _is_open(self, experiment: Experiment, quantity: Quantity) -> bool:
        """Whether more runs, which the budget allows, may yet show the prediction to hold here."""
        if not experiment.runs:
            return self._can_sample(experiment)
        errors, tolerance = self._errors(experiment, quantity), self.tolerances[quantity]
        if errors is None or experiment.obstacle or errors.within(tolerance):
            return False
        # Away from home a clear error is enough to go on, even one within the tolerance.
        at_home = experiment is self.home
        off = (errors.largest > tolerance or not at_home) and errors.beyond(tolerance / 2)
        return not off and self._can_sharpen(experiment, quantity)

    def _can_sharpen(self, experiment: Experiment, quantity: Quantity) -> bool:
        errors = self._errors(experiment, quantity)
        cheap = experiment.runs * experiment.work_per_run < _CHEAP * self.budget
        finest = (
            _FINEST * self.tolerances[quantity] / (3 if cheap and experiment is self.home else 1)
        )
        return bool(errors and errors.margin.max() > finest and self._can_sample(experiment))

    def _onwards(self) -> Iterator[Experiment]:
        for step in range(MAX_STEPS):
            if step == len(self._chain):
                if (larger := self._chain[-1].larger()) is None:
                    return
                self._chain.append(larger)
            yield self._chain[step]

    def _next_runs(self, experiment: Experiment) -> int:
        return math.ceil(experiment.runs * (GROWTH - 1)) or experiment.first_runs

    def _can_sample(self, experiment: Experiment) -> bool:
        count, work = self._next_runs(experiment), experiment.work_per_run
        return (
            self._looks.get(experiment, 0) < LOOKS
            and self.spent + count * work <= self.budget
            and (experiment.runs + count) * work <= _SHARE * self.budget
        )

    def _sample(self, experiment: Experiment) -> None:
        count = self._next_runs(experiment)
        experiment.add_runs(count)
        self.spent += count * experiment.work_per_run
        self._looks[experiment] = self._looks.get(experiment, 0) + 1
        comparisons = {quantity: experiment.compare(quantity) for quantity in self.quantities}
        parts = sum(len(c.parts) for c in comparisons.values() if c)
        self._comparisons[experiment] = comparisons
        self._widths[experiment] = critical_value(experiment.counted_runs, max(parts, 1))

    def _errors(self, experiment: Experiment, quantity: Quantity) -> Errors | None:
        comparison = self._comparisons.get(experiment, {}).get(quantity)
        return comparison.errors(self._widths[experiment]) if comparison else None

    def _row(self, quantity: Quantity, verdict: Verdict) -> Row:
        home = self.home
        comparison = self._comparisons.get(home, {}).get(quantity)
        prediction = estimate = margin = deviation = math.nan
        remarks = [home.obstacle, self._account(quantity, verdict)]
        if comparison and (errors := self._errors(home, quantity)):
            part = int(np.argmax(abs(errors.centre)))
            prediction, estimate, margin = (
                float(numbers[part]) * comparison.unit
                for numbers in (
                    comparison.prediction,
                    comparison.estimate,
                    comparison.stderr * self._widths[home],
                )
            )
            deviation = float(errors.centre[part])
            remarks.insert(0, comparison.parts[part])
        return Row(
            quantity=quantity,
            label=quantity.label(home.model),
            prediction=prediction,
            estimate=estimate,
            interval=(estimate - margin, estimate + margin),
            verdict=verdict,
            deviation=deviation,
            tolerance=self.tolerances[quantity],
            size=home.size or None,
            valid_from=self._valid_from(quantity) if verdict in ("agree", "asymptotic") else None,
            method=home.method,
            note="; ".join(filter(None, remarks)),
        )

    def _measured(self, quantity: Quantity) -> list[tuple[Experiment, Errors]]:
        return [(e, errors) for e in self._chain if (errors := self._errors(e, quantity))]

    def _account(self, quantity: Quantity, verdict: Verdict) -> str:
        """How the error changes with N, and what kept a verdict from being reached."""
        if verdict == "agree":
            return ""
        steps = []
        for experiment, errors in self._measured(quantity):
            part = np.argmax(abs(errors.centre))
            margin = f" +- {100 * errors.margin[part]:.2g}%" if errors.margin[part] else ""
            where = f" at N = {experiment.size}" if experiment.size else ""
            steps.append(f"{100 * errors.centre[part]:+.3g}%{margin}{where}")
        history = [f"off by {', '.join(steps)}"] if steps else []
        if self.home.runs and self._errors(self.home, quantity) is None:
            return "; ".join([UNSEEN, *history])
        short = verdict == "inconclusive" and not all(map(self._can_sample, self._chain))
        return "; ".join(history + ["a larger budget may decide it"] * short)

    def _valid_from(self, quantity: Quantity) -> int | None:
        """From the last error that was resolved and its power of N; at most an N shown good."""
        shown, estimated = math.inf, math.inf
        for experiment, errors in self._measured(quantity):
            if experiment.is_limit or experiment.obstacle:
                continue
            if errors.beyond(0):
                error = abs(errors.centre * errors.signs(0)).max()
                estimated = experiment.size * (error / GOOD) ** (1 / experiment.order(quantity))
            if errors.within(GOOD):
                shown = experiment.size
                break
        if any(e.obstacle and estimated <= e.size for e in self._chain):
            estimated = math.inf
        size = min(shown, float(f"{estimated:.2g}"))
        return math.ceil(size) if math.isfinite(size) else None

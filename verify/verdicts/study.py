"""The one way to a verdict: sample until it is decided, and follow a deviation to larger N."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gamenoise.verify.experiments.base import Experiment
from gamenoise.verify.quantities import Quantity
from gamenoise.verify.reporting.report import Verdict
from gamenoise.verify.verdicts.intervals import USUAL_WIDTH, Errors
from gamenoise.verify.verdicts.sampler import Sampler

_MOST_SIZES = 12
# Where the limit is known, larger N are measured only within this share of the budget.
_FOLLOWING = 0.15
# An interval this narrow, in tolerances, that still holds the tolerance is not worth narrowing.
_FINEST = 1 / 3
# It is narrowed further, at the N that was asked for, within this share of the budget.
_FINEST_IF_CHEAP, _CHEAP = 1 / 9, 0.04
# A change between two N beyond this says that they are not yet where powers of N describe it.
_LARGEST_CHANGE = 0.15
# A process that looks linear, and is this far from its linearisation, discredits the latter.
_LARGEST_DEPARTURE = 0.3


class Finding(NamedTuple):
    """A verdict, with the errors in the limit if it rests on them."""

    verdict: Verdict
    limit: Errors | None = None


class Study:
    """Some quantities, measured by one ladder of experiments at rising N within a budget of work.

    `home` is at the N that was asked for, `size`, unless that costs too much. The steps towards a
    verdict return either a finding or the experiment that needs more runs first.
    """

    def __init__(
        self,
        home: Experiment,
        quantities: Sequence[Quantity],
        tolerance: float | None,
        budget: float,
        size: int | None = None,
    ) -> None:
        self.home, self.size = home, size or home.size
        self.tolerances = {q: tolerance or q.tolerance for q in quantities}
        self.ladder = [home]
        self.smaller = home.smaller()
        self._limits = {q: found.errors(1) for q in quantities if (found := home.limit(q))}
        following = _FOLLOWING * budget if self._limits else budget
        self.sampler = Sampler(home, quantities, budget, following)

    def findings(self) -> dict[Quantity, Finding]:
        """Sample until every quantity has its verdict or the budget ends."""
        while True:
            outcomes = {quantity: self._assess(quantity) for quantity in self.tolerances}
            wanted = [outcome for outcome in outcomes.values() if isinstance(outcome, Experiment)]
            if not wanted:
                return {q: found for q, found in outcomes.items() if isinstance(found, Finding)}
            self.sampler.sample(min(wanted, key=lambda experiment: experiment.size))

    def measured(self, quantity: Quantity) -> list[tuple[Experiment, Errors]]:
        """The experiments of the ladder that say something of a quantity."""
        return [(e, errors) for e in self.ladder if (errors := self.sampler.errors(e, quantity))]

    def _assess(self, quantity: Quantity) -> Finding | Experiment:
        home = self.home
        if self._is_open(home, quantity):
            return home
        if not self._is_within(home, quantity):
            return Finding("disagree") if home.is_limit else self._follow(quantity)
        if not (home.doubts_accidents and self._is_suspect(quantity)):
            return Finding("agree")
        if home.size != self.size:
            return self._follow(quantity)
        # It may be within the tolerance by accident, so any error that can be resolved is followed.
        errors = self.sampler.errors(home, quantity)
        is_slight = errors and errors.largest < _FINEST_IF_CHEAP * self.tolerances[quantity]
        if is_slight or not self._is_off(quantity):
            return home if self._can_sharpen(home, quantity) else Finding("agree")
        outcome = self._follow(quantity)
        stands = isinstance(outcome, Experiment) or outcome.verdict == "disagree"
        return outcome if stands else Finding("agree")

    def _follow(self, quantity: Quantity) -> Finding | Experiment:
        """What becomes of an error as N grows."""
        if not self.home.runs:
            return Finding("inconclusive")
        if self.smaller and (outcome := self._weigh(self.smaller, self.home, quantity)):
            return outcome
        verdict: Verdict = "inconclusive"
        for earlier, later in pairwise(self._onwards()):
            if not later.runs:
                if self._is_worth_starting(later, earlier, quantity):
                    return later
                break
            if self._is_within(later, quantity) and not self._is_suspect(quantity):
                verdict = "agree" if later.size <= self.size else self._right(quantity)
                if not self._may_be_crossing(earlier, later, quantity):
                    return Finding(verdict)
                continue
            errors = self.sampler.errors(later, quantity)
            if errors and errors.beyond(self.tolerances[quantity]):
                verdict = "inconclusive"
            if outcome := self._weigh(earlier, later, quantity):
                return outcome
            if self._is_open(later, quantity):
                return later
        return self._by_limit(quantity) if verdict == "inconclusive" else Finding(verdict)

    def _weigh(
        self, earlier: Experiment, later: Experiment, quantity: Quantity
    ) -> Finding | Experiment | None:
        """What two N say of the limit, or None if it takes a larger one."""
        now = self.sampler.errors(later, quantity)
        if now is None or not later.is_near_limit(quantity):
            return None
        if not earlier.runs:
            return earlier if self.sampler.can_sample(earlier) else None
        before = self.sampler.errors(earlier, quantity)
        if before is None or not earlier.is_near_limit(quantity):
            return None
        if _falls_steeply(before, now) or not later.follows(earlier, quantity):
            return None
        tolerance = self.tolerances[quantity]
        ratio, order = later.size / earlier.size, later.order(quantity)
        limit = now.extrapolated(before, ratio**order)
        if np.any(now.signs(tolerance) * limit.signs(tolerance) > 0):
            return Finding("disagree")
        remaining = (later.size / self.size) ** order
        if not self._is_suspect(quantity):
            at_size = now.extrapolated(before, ratio**order, remaining)
            if remaining < 1 and at_size.within(tolerance):
                return Finding("agree")
            if limit.within(tolerance) and self._right(quantity) == "asymptotic":
                return Finding("asymptotic")
        looks_wrong = min(now.largest, limit.largest) > tolerance
        dearer = later.work_per_run > 2 * earlier.work_per_run
        if (looks_wrong or dearer) and limit.margin.max() > _FINEST * tolerance:
            # The earlier interval counts for less in the limit, and may be this much wider.
            lagging = before.margin.max() > math.sqrt(ratio) * now.margin.max()
            wanted = [earlier, later] if lagging else [later]
            return next(filter(self.sampler.can_sample, wanted), None)
        return None

    def _by_limit(self, quantity: Quantity) -> Finding | Experiment:
        """The verdict from the known limit, once the ladder can be climbed no further."""
        limit, tolerance = self._limits.get(quantity), self.tolerances[quantity]
        if limit is None:
            return Finding("inconclusive")
        is_off = self.home.size == self.size and self._is_off(quantity)
        for experiment, errors in self._anchors(quantity):
            if errors.less(limit).beyond(_LARGEST_DEPARTURE):
                return Finding("inconclusive")
            if is_off or experiment.size >= self.size:
                continue
            # The error at the N that was asked for lies between this one and that in the limit.
            remaining = (experiment.size / self.size) ** experiment.order(quantity)
            at_size = errors.towards(limit, remaining)
            if at_size.within(tolerance):
                return Finding("agree", limit)
            if not at_size.beyond(tolerance / 2) and self.sampler.can_sample(experiment):
                return experiment
            is_off = at_size.beyond(0)
        if is_off and limit.beyond(tolerance):
            return Finding("disagree", limit)
        is_right = is_off and limit.within(tolerance)
        return Finding("asymptotic" if is_right else "inconclusive", limit)

    def _anchors(self, quantity: Quantity) -> list[tuple[Experiment, Errors]]:
        """The largest N that was measured, if powers of N describe the rest of the way.

        If that leaves this N undecided, a smaller one says more for its cost.
        """
        anchors = self.measured(quantity)[-1:]
        is_undecided = self.home.size == self.size and not self._is_off(quantity)
        if (
            is_undecided
            and self.smaller
            and (errors := self.sampler.errors(self.smaller, quantity))
        ):
            anchors.append((self.smaller, errors))
        return [anchor for anchor in anchors if anchor[0].is_near_limit(quantity)]

    def _right(self, quantity: Quantity) -> Verdict:
        """For a prediction that is right in the limit: whether it is shown to be off at this N."""
        is_shown = self.home.size == self.size and self._is_off(quantity)
        return "asymptotic" if is_shown else "inconclusive"

    def _is_off(self, quantity: Quantity) -> bool:
        errors = self.sampler.errors(self.home, quantity)
        return bool(self.home.obstacle or (errors and errors.beyond(0)))

    def _is_suspect(self, quantity: Quantity) -> bool:
        """Whether the prediction misses the known limit, so that it can fit only by accident."""
        limit = self._limits.get(quantity)
        return limit is not None and limit.beyond(self.tolerances[quantity])

    def _may_be_crossing(self, earlier: Experiment, later: Experiment, quantity: Quantity) -> bool:
        """Whether an error may be small only because it is on its way to the other sign."""
        if (known := self._limits.get(quantity)) and known.within(self.tolerances[quantity]):
            return False
        if not later.is_near_limit(quantity):
            return True
        before, now = (self.sampler.errors(e, quantity) for e in (earlier, later))
        if before is None or now is None:
            return False
        limit = now.extrapolated(before, (later.size / earlier.size) ** later.order(quantity))
        return limit.beyond(self.tolerances[quantity])

    def _is_within(self, experiment: Experiment, quantity: Quantity) -> bool:
        errors = self.sampler.errors(experiment, quantity)
        return bool(errors and errors.within(self.tolerances[quantity]) and not experiment.obstacle)

    def _is_open(self, experiment: Experiment, quantity: Quantity) -> bool:
        """Whether more runs, which the budget allows, may yet show the prediction to hold here."""
        if not experiment.runs:
            return self.sampler.can_sample(experiment)
        errors, tolerance = self.sampler.errors(experiment, quantity), self.tolerances[quantity]
        if errors is None or experiment.obstacle or errors.within(tolerance):
            return False
        # Away from home a clear error is enough to go on, even one within the tolerance.
        at_home = experiment is self.home
        off = (errors.largest > tolerance or not at_home) and errors.beyond(tolerance / 2)
        return not off and self._can_sharpen(experiment, quantity)

    def _can_sharpen(self, experiment: Experiment, quantity: Quantity) -> bool:
        """Whether more runs are affordable and worth it."""
        errors, tolerance = self.sampler.errors(experiment, quantity), self.tolerances[quantity]
        if errors is None or not self.sampler.can_sample(experiment):
            return False
        cheap = experiment.runs * experiment.work_per_run < _CHEAP * self.sampler.budget
        finest = _FINEST_IF_CHEAP if cheap and experiment is self.home else _FINEST
        if errors.margin.max() <= finest * tolerance:
            return False
        # All of the budget must be able to show agreement, or an error of about the present size.
        least = errors.margin * math.sqrt(experiment.runs / self.sampler.most_runs(experiment))
        likely = abs(errors.centre) + errors.margin / USUAL_WIDTH
        return bool(least.max() < tolerance or np.any(least < likely))

    def _is_worth_starting(
        self, later: Experiment, earlier: Experiment, quantity: Quantity
    ) -> bool:
        """Whether all of the budget could show agreement there, or the error seen before."""
        if not self.sampler.can_sample(later):
            return False
        before = self.sampler.errors(earlier, quantity)
        least = USUAL_WIDTH * later.expected_scatter / math.sqrt(self.sampler.most_runs(later))
        return before is None or least < max(self.tolerances[quantity], before.largest)

    def _onwards(self) -> Iterator[Experiment]:
        for step in range(_MOST_SIZES):
            if step == len(self.ladder):
                if (larger := self.ladder[-1].larger()) is None:
                    return
                self.ladder.append(larger)
            yield self.ladder[step]


def _falls_steeply(before: Errors, now: Errors) -> bool:
    fall = (before.centre - now.centre) * np.sign(now.centre)
    return bool(np.any(fall - now.margin - before.margin > _LARGEST_CHANGE * (1 + abs(now.centre))))

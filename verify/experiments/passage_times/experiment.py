"""The experiment on a mean passage time."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import mpmath

from gamenoise import numeric
from gamenoise.errors import GameNoiseError
from gamenoise.verify.experiments.base import Effort, Experiment, Predictor, compare_numbers
from gamenoise.verify.experiments.passage_times.methods import Method, choose_method
from gamenoise.verify.experiments.passage_times.passage import Passage
from gamenoise.verify.experiments.resizing import largest_factor
from gamenoise.verify.prediction.result import Prediction
from gamenoise.verify.quantities import EscapeTime, Quantity
from gamenoise.verify.verdicts.intervals import Comparison

# Each step towards the limit has this many times the N, and may slow a map down this much.
_LARGER, _SLOWER = 16, 4
# What a right formula may neglect near the limit, and what is not worth slowing a map down for.
_SMALL, _NEGLIGIBLE = 0.05, 0.0125


@dataclass(frozen=True)
class Course:
    """What the experiments on one passage time share.

    A prediction that is not `portable` holds its radius as a number. It is carried to another
    radius by the factor by which the linear theory's time changes. A user's formula has the
    model's own theory as a `reference`.
    """

    predictor: Predictor
    portable: bool
    reference: Predictor | None
    effort: Effort


class PassageTimes(Experiment):
    """By simulation where the budget allows it, and else from the chain or by splitting."""

    def __init__(self, passage: Passage, course: Course, carried: Prediction | None = None) -> None:
        super().__init__(passage.model)
        self.passage, self.course, self._carried = passage, course, carried
        self._results: list[tuple[int, numeric.PassageTime]] = []

    @property
    def method(self) -> str:
        return self._method.name

    @property
    def first_runs(self) -> int:
        return self._method.first_runs

    @property
    def expected_scatter(self) -> float:
        return self._method.scatter

    @property
    def work_per_run(self) -> float:
        return self._method.work_per_run

    def add_runs(self, count: int) -> None:
        self.runs += count
        if result := self._method.measure(count):
            self._results.append((count, result))
        else:
            self.gave_up = True

    def compare(self, quantity: Quantity) -> Comparison | None:
        if not self._results or any(result.censored for _, result in self._results):
            return None
        runs = sum(count for count, _ in self._results)
        shares = [(mpmath.mpf(count) / runs, result) for count, result in self._results]
        mean = sum(share * result.mean for share, result in shares)
        stderr = mpmath.norm([share * result.stderr for share, result in shares])
        return compare_numbers(self._prediction.value, mean, stderr)

    def is_near_limit(self, quantity: Quantity) -> bool:
        """By the prediction's own estimate of its error; without one, by the steps and region."""
        if self._prediction.error is not None:
            return self._prediction.error <= _SMALL / 2
        escape = self.passage.escape
        return escape is None or (escape.coarseness <= _SMALL and escape.is_local)

    def order(self, quantity: Quantity) -> float:
        if self.passage.escape is None:
            # Times that grow as ln N have relative corrections that fall no faster than 1 / ln N.
            return 0.15
        # The error goes as a step over the radius, which a slower map shrinks by sqrt(_SLOWER).
        return math.log(_SLOWER, _LARGER) / 2 if self._is_coarse else 0.5

    def larger(self) -> "PassageTimes | None":
        return None if self.gave_up else self._rescaled(_LARGER, _SLOWER if self._is_coarse else 1)

    def limit(self, quantity: Quantity) -> Comparison | None:
        """For an escape from a fixed point, by the `reference` theory, which is exact there."""
        reference = self.course.reference
        if reference is None or self.passage.escape is None:
            return None
        factor = largest_factor(self.model)
        far = self._rescaled(factor, math.isqrt(factor) if self.model.time == "discrete" else 1)
        try:
            if far is None or not far.is_near_limit(quantity):
                return None
            truth = far._predict(reference)
        except GameNoiseError:
            # Neither a user's formula nor the theory need have a value there.
            return None
        return compare_numbers(far._prediction.value, truth.value, truth.value * (truth.error or 0))

    def _rescaled(self, factor: int, slower: int) -> "PassageTimes | None":
        if (passage := self.passage.rescaled(factor, slower)) is None:
            return None
        before, after, carried = self.passage.escape, passage.escape, None
        if before and after and not self.course.portable:
            value = self._prediction.value * (after.linear_time / before.linear_time)
            carried = replace(self._prediction, value=value)
        return PassageTimes(passage, self.course, carried)

    def _predict(self, predictor: Predictor) -> Prediction:
        found = predictor(EscapeTime(self.passage.region), self.model, self.passage.start)
        return found if isinstance(found, Prediction) else Prediction(found, "formula")

    @cached_property
    def _prediction(self) -> Prediction:
        return self._carried or self._predict(self.course.predictor)

    @cached_property
    def _method(self) -> Method:
        return choose_method(self.passage, self.course.effort)

    @property
    def _is_coarse(self) -> bool:
        """Whether this is an escape from a map whose steps still matter."""
        escape = self.passage.escape
        return self.model.time == "discrete" and bool(escape and escape.coarseness > _NEGLIGIBLE)

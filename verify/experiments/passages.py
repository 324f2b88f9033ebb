"""Mean passage times, and the limit in which the linear theory of escape is exact."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import mpmath
import numpy as np
import sympy

from gamenoise import numeric
from gamenoise.errors import GameNoiseError, LimitError
from gamenoise.expressions import substitute
from gamenoise.numeric.chains.lattice import inside
from gamenoise.numeric.passage.methods import Method
from gamenoise.numeric.simulation.families import starting_point
from gamenoise.processes.learning import Learning
from gamenoise.processes.population import Population
from gamenoise.processes.process import Process
from gamenoise.regions import Radial, Region, SlowestMode
from gamenoise.states import nested
from gamenoise.table import Floats
from gamenoise.verify.experiments.base import Effort, Experiment, Predictor, compare_numbers
from gamenoise.verify.experiments.costs import chain_work, work_per_time
from gamenoise.verify.experiments.resizing import resized, untied
from gamenoise.verify.prediction.result import Prediction
from gamenoise.verify.quantities import EscapeTime, Quantity
from gamenoise.verify.verdicts.intervals import Comparison

# Each step towards the limit has this many times the N, and may slow a map down this much.
_LARGER, _SLOWER = 16, 4
_PILOT_RUNS = 32
# About as many runs as a verdict takes, were the times exponential.
_USUAL_RUNS = 20_000
# No run is this many times longer than the mean, unless the tail is too heavy to measure.
_LONGEST = 200
# The share of the budget that one exact chain may take.
_CHAIN_SHARE = 0.15
# A stopping rule doubles the cost of a step.
_STOPPING = 2
# Splitting takes about this many relaxation times, times the barrier squared, for a run's worth.
_SPLITTING = 100
# The relative standard deviation that such a run's worth usually has.
_SPLITTING_SCATTER = 0.7
# Steps of this relative size leave errors of about as much.
_SMALL_STEP = 0.05
_SAME_STATE = 1e-6
_METHODS = {"simulate": "simulation", "exact": "exact chain", "splitting": "splitting"}
_FIRST_RUNS = {"simulate": 1000, "exact": 1, "splitting": 200}


@dataclass(frozen=True)
class Course:
    """What the experiments on one passage time share.

    A prediction that is not `portable` holds its radius as a number. It is carried to another
    radius by the factor by which the linear theory's time changes.
    """

    predictor: Predictor
    portable: bool
    effort: Effort


class _Plan(NamedTuple):
    """A method, the work of one of its runs, and the time at which a simulated run is cut off."""

    method: Method
    work_per_run: float
    limit: int | None = None


class Passages(Experiment):
    """By simulation where the budget allows it, and else from the chain or by splitting."""

    def __init__(
        self,
        model: Process,
        region: Region,
        start: Floats,
        course: Course,
        carried: Prediction | None = None,
    ) -> None:
        super().__init__(model)
        self.region, self.start, self.course = region, start, course
        self._carried = carried
        self._results: list[tuple[int, numeric.PassageTime]] = []

    @property
    def method(self) -> str:
        return _METHODS[self._plan.method]

    @property
    def first_runs(self) -> int:
        return _FIRST_RUNS[self._plan.method]

    @property
    def expected_scatter(self) -> float:
        return _SPLITTING_SCATTER if self._plan.method == "splitting" else 0.0

    @property
    def work_per_run(self) -> float:
        return self._plan.work_per_run

    def add_runs(self, count: int) -> None:
        self._results.append((count, self._measure(self._plan.method, count, self._plan.limit)))
        self.runs += count

    def compare(self, quantity: Quantity) -> Comparison | None:
        if any(result.censored for _, result in self._results):
            return None
        shares = [(mpmath.mpf(count) / self.runs, result) for count, result in self._results]
        mean = sum(share * result.mean for share, result in shares)
        stderr = mpmath.norm([share * result.stderr for share, result in shares])
        return compare_numbers(self._prediction.value, mean, stderr)

    def is_near_limit(self, quantity: Quantity) -> bool:
        """Steps and the region must be small; the more so, the higher the barrier."""
        if (self._prediction.error or 0) > _SMALL_STEP / 2:
            return False
        if self._point is None:
            return True
        barrier = _barrier(self._point, self._radius)
        small_steps = barrier * step_length(self._point) <= _SMALL_STEP * self._radius
        return small_steps and barrier * self._radius <= self.start[self.start > 0].min() / 2

    def order(self, quantity: Quantity) -> float:
        # Times that grow as ln N have relative corrections that fall no faster than 1 / ln N.
        return 0.15 if self._point is None else 0.5

    def larger(self) -> "Passages | None":
        """At a fixed radius the linear theory need not converge, so the barrier is kept instead.

        The radius shrinks as N grows, and a map is slowed down so that its steps shrink too.
        """
        if self._point is None or not isinstance(self.region, Radial):
            model = resized(self.model, _LARGER)
            return Passages(model, self.region, self.start, self.course) if model else None
        if (model := resized(untied(self.model), _LARGER)) is None:
            return None
        coarse = step_length(self._point) > _SMALL_STEP / _SLOWER * self._radius
        slower = _SLOWER if model.time == "discrete" and coarse else 1
        try:
            point = numeric.at(_slowed(model, slower), self._point.state)
        except GameNoiseError:
            return None
        before, after = self._point.slowest_mode, point.slowest_mode
        radius = self._radius * math.sqrt(slower * after.noise / before.noise / _LARGER)
        carried = None
        if not self.course.portable:
            # The barrier stays the same, so the shape of the noise drops out of the ratio.
            old = replace(before, unevenness=0).escape_time(self._radius, float(self.model.size))
            new = replace(after, unevenness=0).escape_time(radius, float(model.size))
            carried = replace(self._prediction, value=self._prediction.value * (new / old))
        region = replace(self.region, radius=float(f"{radius:.9g}"))
        return Passages(point.model, region, point.flat, self.course, carried)

    @cached_property
    def _prediction(self) -> Prediction:
        found = self._carried or self.course.predictor(
            EscapeTime(self.region), self.model, self.start
        )
        return found if isinstance(found, Prediction) else Prediction(found, "formula")

    @cached_property
    def _point(self) -> numeric.FixedPoint | None:
        """The start, if this is an escape by noise from a fixed point."""
        if not isinstance(self.region, Radial):
            return None
        try:
            point = numeric.at(self.model, nested(self.start, self.model.shape))
        except GameNoiseError:
            return None
        is_start = abs(point.flat - self.start).max() < _SAME_STATE
        return point if is_start and point.slowest_mode.noise else None

    @cached_property
    def _radius(self) -> float:
        if not isinstance(self.region, Radial):
            return 0.5
        return float(substitute(self.region.radius, self.model.values))

    @cached_property
    def _plan(self) -> _Plan:
        """From a short trial."""
        budget = self.course.effort.budget
        per_time = _STOPPING * work_per_time(self.model, self.start)
        if math.isinf(per_time):
            return _Plan("simulate", math.inf)
        affordable = budget / (4 * _USUAL_RUNS * per_time)
        pilot = self._measure("simulate", _PILOT_RUNS, math.ceil(20 * affordable))
        if pilot.censored or pilot.mean > affordable:
            if (work := self._chain_work()) <= _CHAIN_SHARE * budget:
                return _Plan("exact", work)
            if self._point is not None and self._point.stability == "stable":
                relaxations = _SPLITTING * _barrier(self._point, self._radius) ** 2
                return _Plan("splitting", relaxations / -self._point.slowest_mode.rate * per_time)
        if pilot.censored:
            return _Plan("simulate", math.inf)
        return _Plan("simulate", pilot.mean * per_time, math.ceil(_LONGEST * pilot.mean))

    def _chain_work(self) -> float:
        """inf if there is no chain, or no memory for it."""
        model, region = self.model, self.region
        if not isinstance(model, Population):
            return math.inf
        point = starting_point(model, nested(self.start, model.shape))
        if isinstance(region, SlowestMode):
            boundary = numeric.boundary(model, region, point)
        else:
            boundary = region.boundary(model, point)
        try:
            return chain_work(model, inside(boundary, self.size))
        except LimitError:
            return math.inf

    def _measure(self, method: Method, runs: int, limit: int | None) -> numeric.PassageTime:
        start, effort = nested(self.start, self.model.shape), self.course.effort
        return numeric.passage_time(
            self.model, self.region, start, method, runs, effort.rng, effort.workers, limit
        )


def step_length(point: numeric.FixedPoint) -> float:
    """How far one event or one step of a map moves the slowest mode."""
    size = float(point.model.size)
    return math.sqrt(point.slowest_mode.noise / size) if point.time == "discrete" else 1 / size


def _barrier(point: numeric.FixedPoint, radius: float) -> float:
    """1 + w, where the time to leave a stable point grows as exp(w)."""
    mode = point.slowest_mode
    return 1 + max(0, -mode.rate * radius**2 * float(point.model.size) / mode.noise)


def _slowed(model: Process, factor: int) -> Process:
    """The model whose map moves `factor` times less in a step."""
    if factor == 1:
        return model
    names = ("alpha", "beta") if isinstance(model, Learning) else set(model.parameters) - {"N"}
    share = sympy.Rational(1, factor)
    return model.subs({name: np.array(model.table(name).exact * share).tolist() for name in names})

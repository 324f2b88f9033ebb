"""The three ways to time a passage, what each costs, and the choice between them."""

import math
from abc import ABC, abstractmethod
from typing import ClassVar

from gamenoise import numeric
from gamenoise.errors import LimitError
from gamenoise.numeric.chains.lattice import inside
from gamenoise.processes.population import Population
from gamenoise.verify.experiments.base import Effort
from gamenoise.verify.experiments.costs import NANOSECOND, chain_work, work_per_time
from gamenoise.verify.experiments.passage_times.passage import Passage

# A trial has this many runs, and this many of them must end for it to say how long a run takes.
_PILOT_RUNS, _FEWEST_STOPPED = 32, 4
# Simulation is cheap if the budget buys this many runs, four times what a verdict usually takes.
_PLENTY_OF_RUNS = 80_000
# A trial is cut off at this many times the mean of a cheap simulation.
_PILOT_LENGTH = 20
# No run is this many times longer than the mean, unless the tail is too heavy to measure.
_LONGEST = 200
# A stopping rule doubles the cost of a step.
_STOPPING = 2
# Splitting takes about this many relaxation times, times the barrier squared, for a run's worth.
_SPLITTING = 100
# The shares of the budget that one exact chain may take, and one look by splitting.
_CHAIN_SHARE, _SPLITTING_SHARE = 0.15, 0.3


class Method(ABC):
    """`scatter` is the relative standard deviation of one run, where it is known beforehand."""

    name: ClassVar[str]
    first_runs: ClassVar[int]
    scatter: ClassVar[float] = 0.0

    def __init__(self, passage: Passage, effort: Effort, work_per_run: float) -> None:
        self.passage, self.effort, self.work_per_run = passage, effort, work_per_run

    @abstractmethod
    def measure(self, runs: int) -> numeric.PassageTime | None:
        """The result of so many more runs, or None if they took too much work."""


class Simulation(Method):
    """Runs are cut off at the time `limit`."""

    name, first_runs = "simulation", 1000

    def __init__(self, passage: Passage, effort: Effort, work_per_run: float, limit: float) -> None:
        super().__init__(passage, effort, work_per_run)
        self.limit = limit

    def measure(self, runs: int) -> numeric.PassageTime:
        passage, effort = self.passage, self.effort
        return numeric.passage_time(
            passage.model,
            passage.region,
            passage.state,
            runs=runs,
            seed=effort.rng,
            workers=effort.workers,
            limit=math.ceil(self.limit),
        )


class ExactChain(Method):
    name, first_runs = "exact chain", 1

    def measure(self, runs: int) -> numeric.PassageTime:
        passage = self.passage
        return numeric.passage_time(passage.model, passage.region, passage.state, "exact")


class Splitting(Method):
    """Its cost is hard to foresee, so it is capped, and corrected by what the runs took."""

    name, first_runs, scatter = "splitting", 200, 0.7
    _runs, _work = 0, 0.0

    def measure(self, runs: int) -> numeric.PassageTime | None:
        # Few checks need splitting, and its kernels are slow to import.
        from gamenoise.numeric.splitting.passage import split_passage

        passage, effort = self.passage, self.effort
        problem = passage.model, passage.boundary, passage.origin
        work = _SPLITTING_SHARE * effort.budget
        try:
            result = split_passage(*problem, runs, effort.rng, effort.workers, work / NANOSECOND)
            work = result.nanoseconds * NANOSECOND
        except LimitError:
            result = None
        self._runs, self._work = self._runs + runs, self._work + work
        self.work_per_run = self._work / self._runs
        return result


def choose_method(passage: Passage, effort: Effort) -> Method:
    """Simulation if a short trial shows it to be cheap; else the chain; else what costs least."""
    per_time = _STOPPING * work_per_time(passage.model, passage.start)
    if math.isinf(per_time):
        return Simulation(passage, effort, math.inf, math.inf)
    cheap = effort.budget / (_PLENTY_OF_RUNS * per_time)
    mean = _rough_mean(passage, effort, _PILOT_LENGTH * cheap)
    simulation = Simulation(passage, effort, mean * per_time, _LONGEST * mean)
    if mean <= cheap:
        return simulation
    if (work := _chain_work(passage)) <= _CHAIN_SHARE * effort.budget:
        return ExactChain(passage, effort, work)
    escape = passage.escape
    if escape is None or escape.point.stability != "stable":
        return simulation
    work = _SPLITTING * escape.barrier**2 / -escape.point.slowest_mode.rate * per_time
    return Splitting(passage, effort, work) if work < simulation.work_per_run else simulation


def _rough_mean(passage: Passage, effort: Effort, limit: float) -> float:
    """From a few runs. Those that are cut off count as they would for exponential times."""
    pilot = Simulation(passage, effort, 0, limit).measure(_PILOT_RUNS)
    stopped = _PILOT_RUNS - pilot.censored
    return pilot.mean * _PILOT_RUNS / stopped if stopped >= _FEWEST_STOPPED else math.inf


def _chain_work(passage: Passage) -> float:
    """inf if there is no chain, or no memory for it."""
    if not isinstance(passage.model, Population):
        return math.inf
    try:
        return chain_work(passage.model, inside(passage.boundary, int(passage.model.size)))
    except LimitError:
        return math.inf

"""Weighted runs in teams that never mix, so that the teams' results scatter as their error does."""

import numpy as np

from gamenoise.numeric.passage.first_exits import require_no_trap
from gamenoise.numeric.simulation.families import engine_for, estimated_work
from gamenoise.numeric.simulation.runs import TIMED_OUT, Runs, new_runs, require_room
from gamenoise.numeric.simulation.scheduling import finish
from gamenoise.numeric.simulation.stopping import stop_at
from gamenoise.numeric.splitting.levels import Levels, depths, main_axes, resample
from gamenoise.processes.process import Process
from gamenoise.regions import Boundary, unit
from gamenoise.table import Array, Floats, Integers

TEAMS = 20

# What it costs to sort and restart a run, for each entry of its state, and a round in itself.
_NANOSECONDS_A_RUN, _NANOSECONDS_AN_ENTRY, _NANOSECONDS_A_ROUND = 100, 5, 5e5
# The states are held so many times over during a round.
_COPIES = 3


class Swarm:
    """The runs that are still inside, in the order of their teams. Each team began with weight 1.

    `coordinates` are the runs' gauges and their places along the main axes, and `marks` are
    numbers that runs hand down to their children. `nanoseconds` estimates the work so far: it is
    not measured, so that a seed gives the same result on any machine.
    """

    def __init__(
        self,
        model: Process,
        boundary: Boundary,
        point: Array,
        rng: np.random.Generator,
        workers: int | None,
    ) -> None:
        self._model, self._boundary, self._rng, self._workers = model, boundary, rng, workers
        self._engine, self._stop = engine_for(model), stop_at(boundary)
        self._states = np.tile(self._engine.internal(point), (TEAMS, 1))
        self._gauges, self._axes = np.zeros(TEAMS), np.empty((0, len(point)))
        self._discrete, self._interval = model.time == "discrete", 1 / unit(model)
        self._cost = estimated_work(model, self._engine)
        self.teams, self.weights, self.marks = np.arange(TEAMS), np.ones(TEAMS), np.zeros(TEAMS)
        self.time = self.nanoseconds = 0.0
        self._survey()

    @property
    def interval(self) -> float:
        """The time between two splittings."""
        return max(1, round(self._interval)) if self._discrete else self._interval

    @property
    def points(self) -> Floats:
        return self._states[:, : self._axes.shape[1]]

    def by_team(self, values: Floats) -> Floats:
        return np.bincount(self.teams, values, TEAMS).astype(float)

    def turn_axes(self) -> None:
        self._axes = main_axes(self.points, self.weights, self._rng)
        self._survey()

    def advance(self, levels: Levels, longest: float) -> tuple[Floats, Floats]:
        """Split and merge, play for an interval, and choose the next one, up to `longest`.

        Gives each team's weighted time inside, and the weight that left.
        """
        before = self._split(levels)
        runs = self._play()
        inside = runs.outcomes == TIMED_OUT
        spent, left = self.by_team(self.weights * runs.clocks), self.by_team(self.weights * ~inside)
        kept = np.flatnonzero(inside & (self.weights > 0))
        self._states, self._gauges = runs.states, runs.gauges[kept]
        self.weights = self.weights[kept]
        self._take(kept)
        if len(kept):
            self._survey()
            # Between two splittings the average run should cross about one level.
            crossed = abs(np.minimum(self._depths.max(0), levels.deepest) - before[kept]).mean()
            interval = min(self._interval / np.clip(crossed, 0.5, 2) ** 0.5, longest)
            self._interval = max(interval, 1) if self._discrete else interval
        return spent, left

    def _survey(self) -> None:
        self.coordinates = np.vstack((self._gauges, self._axes @ self.points.T))
        self._depths = depths(self.coordinates, self.weights)

    def _take(self, rows: Integers) -> None:
        self._states = self._states.take(rows, axis=0)
        self.teams, self.marks = self.teams[rows], self.marks[rows]

    def _split(self, levels: Levels) -> Floats:
        """Gives the depth of each new run."""
        depth: Floats = np.minimum(self._depths.max(0), levels.deepest)
        ways = self.teams * len(self._depths) + self._depths.argmax(0)
        groups = ways * (int(depth.max()) + 1) + depth.astype(int)
        parents, self.weights = resample(groups, self.weights, levels.runs, self._rng)
        require_room(len(parents), _COPIES * self._states.shape[1])
        self._take(parents)
        return depth[parents]

    def _play(self) -> Runs:
        runs = new_runs(self._states, self._rng, self.interval)
        cost = len(runs.states) * self.interval * self._cost
        finish(self._engine, runs, self._stop, self._workers)
        self.time += self.interval
        self.nanoseconds += cost + _NANOSECONDS_A_ROUND + len(runs.states) * _NANOSECONDS_A_RUN
        self.nanoseconds += runs.states.size * _NANOSECONDS_AN_ENTRY
        require_no_trap(self._model, self._boundary, runs)
        return runs

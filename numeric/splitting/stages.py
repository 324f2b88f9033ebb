"""A stretch of time in which the rate of escape is measured, and tested for being steady."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from gamenoise.numeric.progress import Progress
from gamenoise.numeric.splitting.levels import Levels
from gamenoise.numeric.splitting.swarm import TEAMS, Swarm
from gamenoise.table import Floats

# A stage has at least this many rounds, and the swarm is looked at up to this often in it.
_ROUNDS, _LOOKS = 16, 128
_CELLS = 24
# The chance that a steady swarm is taken for one that drifts.
_FALSE_ALARM = 0.02
_ROUNDING = 1e-12
# With this correlation over a quarter of a stage, the stage is six relaxation times long.
_FORGOTTEN = 0.2


@dataclass(frozen=True)
class Stage:
    """By team: the weighted time `spent` inside, and the weight that `left` and that `remains`.

    The swarm was `steady` if it looked alike in both halves, and `mixed` if runs forgot their
    gauges.
    """

    length: float
    spent: Floats
    left: Floats
    remains: Floats
    steady: bool
    mixed: bool


def play_stage(swarm: Swarm, levels: Levels, length: float, progress: Progress) -> Stage:
    """Play for a time of this `length`, or a little more."""
    swarm.turn_axes()
    length = max(length, _ROUNDS * swarm.interval)
    edges = np.quantile(swarm.coordinates, np.arange(1, _CELLS) / _CELLS, axis=1).T
    totals, profiles, memory = np.zeros((2, TEAMS)), [], []
    for _ in range(4):
        end, next_look, looks = swarm.time + length / 4, swarm.time, []
        swarm.marks = swarm.coordinates[0]
        while swarm.time < end:
            totals += swarm.advance(levels, length / _ROUNDS)
            progress.show()
            if not len(swarm.weights):
                return Stage(
                    length, totals[0], totals[1], np.zeros(TEAMS), steady=False, mixed=False
                )
            if swarm.time >= next_look:
                looks.append(_profile(swarm, edges))
                next_look = swarm.time + length / _LOOKS
        profiles.append(np.mean(looks, axis=0))
        memory.append(_correlation(swarm.marks, swarm.coordinates[0], swarm.weights))
    steady = not _differ(profiles[0] + profiles[1], profiles[2] + profiles[3])
    mixed = bool(abs(np.mean(memory)) < _FORGOTTEN)
    return Stage(length, totals[0], totals[1], swarm.by_team(swarm.weights), steady, mixed)


def _correlation(first: Floats, second: Floats, weights: Floats) -> float:
    """1 if either is constant, which is no sign of forgetting."""
    covariance = np.cov(first, second, aweights=weights, ddof=0)
    scale = np.sqrt(covariance.diagonal()).prod()
    return float(covariance[0, 1] / scale) if scale > 0 else 1.0


def _profile(swarm: Swarm, edges: Floats) -> Floats:
    """For each team, the mean state and the share of the weight between each two edges."""
    shares = swarm.weights / swarm.by_team(swarm.weights)[swarm.teams]
    members = swarm.teams == np.arange(TEAMS)[:, np.newaxis]
    columns = [(members * shares) @ swarm.points]
    for coordinate, own in zip(swarm.coordinates, edges, strict=True):
        cells = swarm.teams * _CELLS + np.searchsorted(own, coordinate)
        columns.append(np.bincount(cells, shares, TEAMS * _CELLS).reshape(TEAMS, _CELLS))
    return np.hstack(columns)


def _differ(early: Floats, late: Floats) -> bool:
    """Student's test on the teams' changes, allowing for the number of columns."""
    scale = np.maximum(early + late, np.finfo(float).tiny).max(0)
    change = (late - early) / scale
    error = change.std(0, ddof=1) / np.sqrt(TEAMS) + _ROUNDING
    limit = stdtrit(TEAMS - 1, 1 - _FALSE_ALARM / (2 * change.shape[1]))
    return bool((abs(change.mean(0)) > limit * error).any())

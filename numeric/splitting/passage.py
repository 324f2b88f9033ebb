"""The mean passage time of a weighted ensemble.

Runs are split on their way out and merged on their way back, with weights that keep every
expected value as it is. So the weight S(t) that is still inside is unbiased at each time, and the
mean is the integral of S. That is followed until S is negligible, or else until the swarm has
forgotten its start: from then on S falls at a steady rate k, and the rest of the integral is S / k.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtrit

from gamenoise.errors import LimitError
from gamenoise.numeric.defaults import Seed, generator
from gamenoise.numeric.passage.result import PassageTime
from gamenoise.numeric.progress import Progress
from gamenoise.numeric.splitting.levels import DEEPEST, Levels
from gamenoise.numeric.splitting.stages import Stage, play_stage
from gamenoise.numeric.splitting.swarm import TEAMS, Swarm
from gamenoise.processes.process import Process
from gamenoise.regions import Boundary
from gamenoise.table import Array, Floats

DEFAULT_RUNS = 400

# The most work that is spent, for each of the plain runs that the result should be worth.
_NANOSECONDS_A_RUN = 2e8
# A relative error beyond this is itself too uncertain to report.
_VAGUEST = 0.3
# The part of the integral that is still to come is negligible below this share of the error.
_NEGLIGIBLE = 0.1
_FIRST_DEPTH = 10.0


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SplitPassageTime(PassageTime):
    """`nanoseconds` estimates the work that it took, the same on any machine."""

    nanoseconds: float


def split_passage(
    model: Process,
    boundary: Boundary,
    point: Array,
    runs: int | None,
    seed: Seed,
    workers: int | None,
    most_nanoseconds: float = math.inf,
) -> SplitPassageTime:
    """The mean with about the relative error of so many plain runs, 1 / sqrt(runs), or less.

    The estimated work stays within about `most_nanoseconds`, or else a `LimitError` is raised.
    """
    runs = runs or DEFAULT_RUNS
    target = 1 / math.sqrt(runs)
    budget = min(max(runs, DEFAULT_RUNS) * _NANOSECONDS_A_RUN, most_nanoseconds)
    swarm = Swarm(model, boundary, point, generator(seed), workers)
    spent, length, was_steady = np.zeros(TEAMS), 0.0, False
    levels = Levels.down_to(_FIRST_DEPTH, runs)
    with Progress("Splitting", lambda: swarm.nanoseconds / budget) as progress:
        while True:
            stage = play_stage(swarm, levels, length, progress)
            spent += stage.spent
            if not spent.any():
                return SplitPassageTime(model, "splitting", 0.0, 0.0, nanoseconds=swarm.nanoseconds)
            mean, error = _estimate(spent, stage)
            needed = _depth_needed(stage, swarm.interval, runs)
            settled = was_steady and stage.steady and stage.mixed and levels.deepest > needed - 1
            emptied = 1 - spent.mean() / mean <= _NEGLIGIBLE * min(error, target)
            # The next stage would cost about as much as all before it.
            last = 2 * swarm.nanoseconds > budget
            if emptied or (settled and error <= (_VAGUEST if last else min(target, _VAGUEST))):
                return SplitPassageTime(
                    model, "splitting", mean, mean * error, nanoseconds=swarm.nanoseconds
                )
            if last:
                raise _undecided(model, swarm.time, math.isfinite(mean), settled)
            was_steady, (levels, length) = stage.steady, _next(stage, levels, needed, runs)


def _next(stage: Stage, levels: Levels, needed: float, runs: int) -> tuple[Levels, float]:
    """Stages double in length, except while the levels are still being pushed outwards."""
    # Until the bulk has settled, time alone may take runs out, and deep levels would be a waste.
    allowed = levels.deepest * (2 if stage.mixed else 1)
    searching = stage.mixed and allowed < min(needed, DEEPEST)
    return Levels.down_to(min(allowed, needed), runs), stage.length * (1 if searching else 2)


def _depth_needed(stage: Stage, interval: float, runs: int) -> float:
    """That of the rarest events which one of so many plain runs would meet before it left."""
    if not stage.left.any():
        return math.inf
    return math.log(runs + 1) + math.log(stage.spent.sum() / interval) - math.log(stage.left.sum())


def _estimate(spent: Floats, stage: Stage) -> tuple[float, float]:
    """The mean, and a relative error of which 1.96 times is a 95% interval, by the jackknife."""
    columns = np.array([spent, stage.remains, stage.spent, stage.left])
    if not stage.remains.any():
        columns[3] = 1
    if np.count_nonzero(columns[3]) < 2:
        return math.inf, math.inf
    # Each team is left out in turn, and then none.
    chosen = 1 - np.eye(TEAMS, TEAMS + 1)
    past, remains, inside, left = columns @ chosen / chosen.sum(0)
    means = past + remains * inside / left
    spread = (means[:-1] / means[-1]).std() * math.sqrt(TEAMS - 1)
    return float(means[-1]), float(spread * stdtrit(TEAMS - 1, 0.975) / ndtri(0.975))


def _undecided(model: Process, time: float, any_left: bool, settled: bool) -> LimitError:
    if not any_left:
        finding = "hardly any weight left, so the region may be out of reach"
    elif settled:
        finding = f"the error stayed above {_VAGUEST:.0%}"
    else:
        finding = "the runs did not settle, as happens if they can linger in several places"
    return LimitError(
        f"Splitting needs a steady rate of escape, but in {time:.3g} {model.time_unit} {finding}. "
        'Raise runs to allow more work, take a smaller region or N, or use method="exact" for a '
        "population."
    )

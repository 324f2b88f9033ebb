"""Passage times by playing the process until it leaves."""

import math

from gamenoise.errors import LimitError, UndefinedError, abridged
from gamenoise.expressions import Value
from gamenoise.numeric.defaults import Seed
from gamenoise.numeric.passage.result import PassageTime
from gamenoise.numeric.simulation.engine import Engine
from gamenoise.numeric.simulation.families import as_probabilities, engine_for, estimated_work
from gamenoise.numeric.simulation.runs import ABSORBED, RUNNING, TIMED_OUT, Runs, new_runs
from gamenoise.numeric.simulation.scheduling import finish
from gamenoise.numeric.simulation.stopping import Stop, stop_at
from gamenoise.numeric.times import LONGEST_TIME, read_time
from gamenoise.processes.learning import Learning
from gamenoise.processes.process import Process
from gamenoise.regions import Boundary, unit
from gamenoise.table import Array

DEFAULT_RUNS = 1000

# Without a limit, time is granted in stages. A stage is worth this much estimated work for a
# number of runs in the range, and has at least the least length. The work is not measured, so
# that a seed gives the same result on any machine.
_STAGE_NANOSECONDS = 4e9
_FEWEST_RUNS, _MOST_RUNS = 16, 1000
_LEAST_STAGE = {"discrete": 10_000, "continuous": 100}
# Another stage follows if this share of the runs left in the last.
_ENCOURAGING = 0.05


def simulated_passage(
    model: Process,
    boundary: Boundary,
    point: Array,
    count: int | None,
    seed: Seed,
    workers: int | None,
    limit: Value,
) -> PassageTime:
    """The times of `count` runs from a point in the units of a run."""
    count = count or DEFAULT_RUNS
    last = math.inf if limit is None else float(read_time(model, limit, "limit"))
    engine, stop = engine_for(model), stop_at(boundary)
    runs = new_runs(engine.internal(point), seed, last, copies=count)
    if limit is None:
        _finish_in_stages(model, engine, runs, stop, workers)
        _require_some_purity(model, boundary, runs)
    else:
        finish(engine, runs, stop, workers)
    require_no_trap(model, boundary, runs)
    ends = as_probabilities(model, runs.states[:, : len(point)])
    mean = float(runs.clocks.mean())
    stderr = float(runs.clocks.std(ddof=1)) / math.sqrt(count) if count > 1 else math.inf
    return PassageTime(
        model, "simulate", mean, stderr, runs.clocks, ends, runs.outcomes != TIMED_OUT
    )


def require_no_trap(model: Process, boundary: Boundary, runs: Runs) -> None:
    """Refuse runs that were absorbed inside the region. Within a radius that counts as a stop."""
    if not boundary.radial and (runs.outcomes == ABSORBED).any():
        trap = runs.states[runs.outcomes == ABSORBED][0, : len(boundary.centre)] / unit(model)
        raise UndefinedError(
            f"The mean passage time is infinite: runs come to rest at ({abridged(trap)}), inside "
            "the region. Take one that ends them too, such as Extinction(), and select from its "
            "times by their ends."
        )


def _require_some_purity(model: Process, boundary: Boundary, runs: Runs) -> None:
    """With memory loss the edge of the simplex may be possible, and yet out of all reach."""
    forgetful = isinstance(model, Learning) and model.floats("alpha").any()
    if forgetful and not boundary.radial and (runs.outcomes == TIMED_OUT).all():
        raise LimitError(
            f"No run reached {boundary.kind} in {runs.marks[0]:,.0f} updates, and memory loss "
            'keeps learners mixed. Lower alpha, try method="splitting", or give a limit= to get '
            "the censored runs."
        )


def _finish_in_stages(
    model: Process, engine: Engine, runs: Runs, stop: Stop, workers: int | None
) -> None:
    """Raise the time limit, at least twofold each time, for as long as runs keep leaving."""
    nanoseconds = estimated_work(model, engine)
    inside, limit = len(runs.clocks), 0
    while True:
        affordable = _STAGE_NANOSECONDS / nanoseconds / min(max(inside, _FEWEST_RUNS), _MOST_RUNS)
        limit += max(limit, math.ceil(affordable), _LEAST_STAGE[model.time])
        runs.marks[0] = min(limit, LONGEST_TIME)
        late = finish(engine, runs, stop, workers).outcomes == TIMED_OUT
        if not 0 < late.sum() <= (1 - _ENCOURAGING) * inside:
            return
        inside, runs.outcomes[late], runs.marked[late] = int(late.sum()), RUNNING, 0

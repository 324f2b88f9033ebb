"""The time that a process takes to leave a region."""

from typing import Literal, TypeAlias, get_args

from gamenoise.errors import InputError, unknown_name
from gamenoise.expressions import Value
from gamenoise.limits import whole_number
from gamenoise.numeric.defaults import Seed
from gamenoise.numeric.passage.reach import require_way_out
from gamenoise.numeric.passage.result import PassageTime
from gamenoise.numeric.simulation.families import starting_point
from gamenoise.processes.process import Process
from gamenoise.regions import Boundary, Region, SlowestMode
from gamenoise.table import Array

Method: TypeAlias = Literal["simulate", "exact", "splitting"]


def passage_time(
    model: Process,
    region: Region,
    start: Value,
    method: Method = "simulate",
    runs: int | None = None,
    seed: Seed = None,
    workers: int | None = None,
    limit: Value = None,
) -> PassageTime:
    """The mean time until a run from `start` is first outside the region, in the model's time.

    `"simulate"` plays 1000 runs by default. Those that are still inside at the time `limit` are
    censored; without a limit it goes on for as long as runs keep leaving. `"exact"` solves a
    population's Markov chain, and `"splitting"` reaches times that are too long to play.
    """
    if str(method) not in get_args(Method):
        raise unknown_name("method", method, get_args(Method))
    if limit is not None and method != "simulate":
        raise InputError(
            f'Only the method "simulate" has a time limit, not "{method}". Leave it out.'
        )
    runs = None if runs is None else whole_number(runs, "runs")
    point = starting_point(model, start)
    boundary = _boundary(model, region, point)
    require_way_out(model, boundary)
    if method == "exact":
        from gamenoise.numeric.chains.passage import exact_passage

        return exact_passage(model, boundary, point)
    if method == "splitting":
        from gamenoise.numeric.splitting.passage import split_passage

        return split_passage(model, boundary, point, runs, seed, workers)
    from gamenoise.numeric.passage.first_exits import simulated_passage

    return simulated_passage(model, boundary, point, runs, seed, workers, limit)


def _boundary(model: Process, region: Region, point: Array) -> Boundary:
    if not isinstance(region, Region):
        raise InputError(
            f"The region must be one such as Ball(0.1) or Fixation(), not {region!r}. "
            "The order is passage_time(model, region, start)."
        )
    if isinstance(region, SlowestMode):
        # Only this region needs the deterministic solvers, which are slow to import.
        from gamenoise import numeric

        return numeric.boundary(model, region, point)
    return region.boundary(model, point)

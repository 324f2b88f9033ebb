"""The front door of sweeps."""

import threading
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import gamenoise
from gamenoise.errors import InputError
from gamenoise.expressions import Value
from gamenoise.numeric.defaults import whole_seed, worker_count
from gamenoise.numeric.progress import Progress
from gamenoise.numeric.sweeps.checkpoint import Checkpoint
from gamenoise.numeric.sweeps.dataset import assemble
from gamenoise.numeric.sweeps.dispatch import CLUSTER_BACKLOG, Dispatcher
from gamenoise.numeric.sweeps.fingerprint import fingerprint
from gamenoise.numeric.sweeps.grid import Grid, Point
from gamenoise.numeric.sweeps.job import Function, Job, Outcome, own_parameters
from gamenoise.outputs import Location
from gamenoise.processes.process import Process, require_process

if TYPE_CHECKING:
    import xarray


def sweep(
    function: Function,
    model: Process,
    grid: Mapping[Any, Iterable[Value]],
    executor: Any = None,
    seed: int | None = None,
    *,
    workers: int | None = None,
    checkpoint: Location | None = None,
) -> "xarray.Dataset":
    """`function(model.subs(...))` at every combination of the grid's values.

    The function returns a number, text or array, which becomes the variable `value`, or a dict of
    them. Each point has a seed that depends only on the sweep's seed and the point's values, so
    results are the same wherever they are worked out. Simulations without a seed draw on it, and
    the function gets it if it has a parameter `seed`. The grid may also name its other parameters.
    A point that raises has NaN for results and its message in `error`.

    `executor` is a `concurrent.futures.Executor` or a Dask client; without one, `workers` local
    processes work, by default one for each core. Each finished point is saved to the file
    `checkpoint`, from which the same sweep resumes.
    """
    require_process(model, "A sweep")
    keywords = own_parameters(function)
    axes = Grid.read(grid, model.names, keywords)
    pool, cores = _executor(executor), worker_count(workers)
    job = Job(function, model, keywords, whole_seed(seed), threads=1)
    points = list(axes)
    outcomes: dict[str, Outcome] = {}
    with ExitStack() as stack:
        saved = None if checkpoint is None else stack.enter_context(closing(Checkpoint(checkpoint)))
        if saved:
            identity = {"model": fingerprint(model), "function": fingerprint(function)}
            job = replace(job, seed=saved.resume(identity, job.seed, any_seed=seed is None))
            outcomes.update(saved.load())
        waiting = [point for point in points if point.key not in outcomes]
        release = gamenoise.__version__
        releases = saved.releases(release if waiting else None) if saved else release
        before, lock = len(outcomes), threading.Lock()
        progress = stack.enter_context(
            Progress("Sweeping", lambda: (len(outcomes) - before) / len(waiting))
        )

        def record(point: Point, outcome: Outcome) -> None:
            with lock:
                outcomes[point.key] = outcome
                # Failures are not saved, so that resuming tries them again.
                if saved and not isinstance(outcome, str):
                    saved.save(point.key, outcome)
                progress.show()

        dispatcher = Dispatcher(job, waiting, record)
        if pool is None:
            dispatcher.on_local_cores(cores)
        else:
            dispatcher.on_executor(lambda: pool, CLUSTER_BACKLOG)
    attributes = {"model": repr(model), "seed": str(job.seed), "gamenoise": releases}
    return assemble(axes, [outcomes[point.key] for point in points], attributes)


def _executor(executor: Any) -> Executor | None:
    if hasattr(executor, "get_executor"):
        # Without pure=False, Dask would hash the arguments and share the results of like calls.
        executor = executor.get_executor(pure=False)
    if executor is None or isinstance(executor, Executor):
        return executor
    raise InputError(
        f"The executor must be a concurrent.futures.Executor or a Dask client, not {executor!r}. "
        "For a number of local processes use workers=."
    )

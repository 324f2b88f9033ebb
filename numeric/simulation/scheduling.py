"""Threads, and slices of work so short that Ctrl-C is prompt and progress shows."""

import math
import time
from collections.abc import Iterator
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from threading import Event

import numpy as np

from gamenoise.numeric.defaults import worker_count
from gamenoise.numeric.progress import Progress
from gamenoise.numeric.simulation.engine import Engine
from gamenoise.numeric.simulation.runs import RUNNING, Runs
from gamenoise.numeric.simulation.stopping import NEVER, Stop
from gamenoise.table import Integers

SLICE_SECONDS = 0.2
_GROWTH = 16
# Work that is done by then is not worth starting threads for.
_SECONDS_ALONE = 0.001
# A workspace takes about ten times the memory of its lanes' states, which counts on huge graphs.
_SCRATCH_RATIO, _SCRATCH_BYTES = 10, 2e9


def finish(engine: Engine, runs: Runs, stop: Stop = NEVER, workers: int | None = None) -> Runs:
    """Take every run that is still RUNNING to its end, in place, on all cores by default."""
    threads = worker_count(workers)
    with Progress("Simulating", lambda: _share_done(runs)) as progress:
        alone_until = math.inf if threads == 1 else time.perf_counter() + _SECONDS_ALONE
        for left in _slices(engine, runs, stop, _unfinished(runs)):
            progress.show()
            if left > 1 and time.perf_counter() > alone_until:
                break
        else:
            return runs
        affordable = math.ceil(
            _SCRATCH_BYTES / (_SCRATCH_RATIO * engine.width * runs.states[0].nbytes)
        )
        shares = np.array_split(_unfinished(runs), min(threads, left, affordable))
        _in_threads([_slices(engine, runs, stop, share) for share in shares], progress)
    return runs


def _unfinished(runs: Runs) -> Integers:
    unfinished: Integers = (runs.outcomes == RUNNING).nonzero()[0]
    return unfinished


def _slices(engine: Engine, runs: Runs, stop: Stop, waiting: Integers) -> Iterator[int]:
    """Finish the waiting runs, pausing about every SLICE_SECONDS to say how many are left."""
    steps, workspace = engine.first_steps(len(waiting)), None
    while len(waiting):
        width = min(engine.width, len(waiting))
        if workspace is None or workspace.lanes.width != width:
            workspace = engine.workspace(width)
        started = time.perf_counter()
        begun = workspace.kernel(workspace.rule, workspace.lanes, stop, runs, waiting, steps)
        seconds = time.perf_counter() - started
        unfinished = waiting[:begun][runs.outcomes[waiting[:begun]] == RUNNING]
        waiting = waiting[begun - len(unfinished) :]
        waiting[: len(unfinished)] = unfinished
        # A slice that ended early, to narrow the lanes, says nothing of how long a step takes.
        if 2 * len(waiting) > width:
            steps = math.ceil(steps * SLICE_SECONDS / max(seconds, SLICE_SECONDS / _GROWTH))
        yield len(waiting)


def _in_threads(jobs: list[Iterator[int]], progress: Progress) -> None:
    cancelled = Event()

    def work(job: Iterator[int]) -> None:
        for _ in job:
            if cancelled.is_set():
                return

    with ThreadPoolExecutor(len(jobs)) as pool:
        try:
            pending = {pool.submit(work, job) for job in jobs}
            while pending:
                done, pending = wait(pending, SLICE_SECONDS, FIRST_EXCEPTION)
                for future in done:
                    future.result()
                progress.show()
        finally:
            cancelled.set()


def _share_done(runs: Runs) -> float:
    return float(np.where(runs.outcomes == RUNNING, runs.clocks / runs.marks[-1], 1).mean())

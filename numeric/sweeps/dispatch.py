"""Who works out which point."""

import queue
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import CancelledError, Executor, Future
from dataclasses import replace
from typing import TypeAlias

from gamenoise.numeric.sweeps.grid import Point
from gamenoise.numeric.sweeps.job import Job, Outcome, describe

# Starting processes takes longer than this, so a sweep that ends sooner does without them.
ALONE_SECONDS = 0.7
# The first point also pays for imports, so its time says little about the others.
FIRST_POINT_SECONDS = 1.5
# Enough to keep a large cluster busy, without holding a future for every point of a large grid.
CLUSTER_BACKLOG = 2000
_POLL_SECONDS = 0.1
_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}

Record: TypeAlias = Callable[[Point, Outcome], None]


class Dispatcher:
    """Takes points from `waiting` and passes each one's outcome to `record`."""

    def __init__(self, job: Job, points: list[Point], record: Record) -> None:
        self.job, self.waiting, self.record = job, deque(points), record
        self.handed_over, self.stopped = threading.Event(), threading.Event()

    def on_local_cores(self, workers: int) -> None:
        """Begin in this process, and hand over to others if the work turns out to be long."""
        if workers == 1 or len(self.waiting) < 2 or not self._can_travel():
            self.job = replace(self.job, threads=workers)
            self._here(float("inf"))
            return
        self.job = replace(self.job, threads=max(1, workers // len(self.waiting)))
        errors: list[BaseException] = []
        lasting = threading.Event()

        def hand_over() -> None:
            # With a time limit, because the first point alone may take hours.
            lasting.wait(FIRST_POINT_SECONDS + ALONE_SECONDS)
            if self.waiting and not self.stopped.is_set():
                self.handed_over.set()
                self._on_pool(workers, errors)

        handover = threading.Thread(target=hand_over)
        handover.start()
        try:
            self._here(0)
            self._here(ALONE_SECONDS)
            lasting.set()
            handover.join()
        finally:
            self.stopped.set()
            lasting.set()
            handover.join()
        if errors:
            raise errors[0]

    def on_executor(self, executor: Callable[[], Executor], backlog: int) -> None:
        """Points that are lost with a worker get a second try alone, to find the one at fault."""
        lost = self._submit_all(self.waiting, executor, backlog)
        for point, error in self._submit_all(deque(point for point, _ in lost), executor, 1):
            self.record(point, error)

    def _here(self, seconds: float) -> None:
        """Work out a point, and more while the time lasts and no other process is at work."""
        end = time.monotonic() + seconds
        while not self.handed_over.is_set() and (point := _next(self.waiting)):
            self.record(point, self.job(point))
            if time.monotonic() >= end:
                break

    def _can_travel(self) -> bool:
        try:
            return bool(self.job.pickled)
        except Exception:  # such as a function that uses an open file
            return False

    def _on_pool(self, workers: int, errors: list[BaseException]) -> None:
        import loky

        def pool() -> Executor:
            # This replaces a pool that has lost a process. Its workers never import __main__.
            executor: Executor = loky.get_reusable_executor(workers, timeout=30, env=_ONE_THREAD)
            return executor

        try:
            self.on_executor(pool, 2 * workers)
        except BaseException as error:
            errors.append(error)
        if errors or self.stopped.is_set():
            pool().shutdown(wait=False, kill_workers=True)  # type: ignore[call-arg]

    def _submit_all(
        self, points: deque[Point], executor: Callable[[], Executor], backlog: int
    ) -> list[tuple[Point, str]]:
        """Returns the points for which the executor itself failed."""
        running: dict[Future[Outcome], Point] = {}
        finished: queue.SimpleQueue[Future[Outcome]] = queue.SimpleQueue()
        lost = []
        try:
            while not self.stopped.is_set():
                while len(running) < backlog and (point := _next(points)):
                    future = self._submit(executor, point)
                    running[future] = point
                    future.add_done_callback(finished.put)
                if not running:
                    break
                try:
                    future = finished.get(timeout=_POLL_SECONDS)
                except queue.Empty:
                    continue
                point = running.pop(future)
                if error := CancelledError() if future.cancelled() else future.exception():
                    lost.append((point, describe(error)))
                else:
                    self.record(point, future.result())
        finally:
            for future in running:
                future.cancel()
        return lost

    def _submit(self, executor: Callable[[], Executor], point: Point) -> Future[Outcome]:
        try:
            return executor().submit(_evaluate, self.job, point)
        except Exception as error:  # a broken executor must not cost the points that are done
            failed: Future[Outcome] = Future()
            failed.set_exception(error)
            return failed


def _evaluate(job: Job, point: Point) -> Outcome:
    return job(point)


def _next(points: deque[Point]) -> Point | None:
    try:
        return points.popleft()
    except IndexError:
        return None

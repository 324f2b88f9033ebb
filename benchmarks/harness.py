"""A case, and how it is measured."""

import time
import tracemalloc
from collections.abc import Callable, Sequence
from dataclasses import dataclass

REPEATS = 3
# A call that takes this long is timed once.
LONG_SECONDS = 1.5
# A short call is repeated for this long, since three of them would mostly time cold caches.
LEAST_SECONDS = 0.1

Clock = Callable[[], float]


@dataclass(frozen=True)
class Peer:
    """Another way to do the job. `share` is the part of the job that one call does."""

    name: str
    run: Callable[[], object]
    share: float = 1.0
    # False where a first call has nothing to compile or import, and takes long.
    repeat: bool = True


@dataclass(frozen=True)
class Case:
    """A job, the peers to beat by the factor `ratio`, and its own limits, if it has any."""

    name: str
    run: Callable[[], object]
    peers: Sequence[Peer] = ()
    ratio: float = 1.0
    seconds: float | None = None
    megabytes: float | None = None
    # False where a first call is the thing to time, or where the work is in another process.
    repeat: bool = True


@dataclass(frozen=True)
class Measurement:
    case: Case
    seconds: float
    megabytes: float | None
    peer: str | None
    peer_seconds: float | None

    @property
    def ratio(self) -> float | None:
        return None if self.peer_seconds is None else self.peer_seconds / self.seconds

    @property
    def missed(self) -> bool:
        case = self.case
        return (
            (self.ratio is not None and self.ratio < case.ratio)
            or (case.seconds is not None and self.seconds > case.seconds)
            or (case.megabytes is not None and (self.megabytes or 0) > case.megabytes)
        )


def measure(case: Case, clock: Clock = time.perf_counter) -> Measurement:
    """The best time of the case and of its fastest peer, and the case's peak allocation."""
    seconds = _timed(case, clock)
    megabytes = _peak(case.run) if case.repeat else None
    times = {peer.name: _timed(peer, clock) / peer.share for peer in case.peers}
    fastest = min(times, key=times.__getitem__, default=None)
    return Measurement(case, seconds, megabytes, fastest, times.get(fastest or ""))


def _timed(job: Case | Peer, clock: Clock) -> float:
    return _best(job.run, clock) if job.repeat else _once(job.run, clock)


def _once(run: Callable[[], object], clock: Clock) -> float:
    start = clock()
    run()
    return clock() - start


def _best(run: Callable[[], object], clock: Clock) -> float:
    # The first call may compile or import, so it never stands alone.
    times = [_once(run, clock), _once(run, clock)]
    while len(times) <= REPEATS and times[-1] < LONG_SECONDS:
        times.append(_once(run, clock))
    end = time.perf_counter() + LEAST_SECONDS - sum(times[1:])
    while time.perf_counter() < end:
        times.append(_once(run, clock))
    return min(times[1:])


def _peak(run: Callable[[], object]) -> float:
    tracemalloc.start()
    try:
        run()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()

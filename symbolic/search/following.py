"""A solution followed along its last unknown by pseudo-arclength steps, and what befalls it."""

from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

import numpy as np

from gamenoise.errors import LimitError
from gamenoise.symbolic.search.systems import System
from gamenoise.table import Floats

_LONGEST_STEP = 0.08
_SHORTEST_STEP = 1e-9
_LARGEST_MOVE = 0.03
_MAX_STEPS = 5_000
# A growth rate below this, relative to the Jacobian, is rounding.
_NEUTRAL = 1e-11


class Event(NamedTuple):
    """A change of stability, or the end of the branch, where the last unknown turns back."""

    point: Floats
    kind: Literal["crossing", "fold", "pitchfork"]


class _Place(NamedTuple):
    point: Floats
    tangent: Floats


class Branch:
    """`growth(point)` is above 0 where a solution is unstable, and of order 1 at most."""

    def __init__(self, system: System, growth: Callable[[Floats], float]) -> None:
        self.system, self.growth = system, growth

    def events(self, start: Floats, end: float) -> Iterator[Event]:
        """From a solution towards `end` in the last unknown, until it turns or is no state."""
        direction = np.sign(end - start[-1])
        here = self._step(_Place(start, np.eye(len(start))[-1] * direction), 0)
        length, growth = _LONGEST_STEP / 8, self.growth(start)
        for _ in range(_MAX_STEPS):
            if here is None or length < _SHORTEST_STEP or direction * (here.point[-1] - end) > 0:
                return
            there = self._step(here, length)
            if there is None or not self._is_smooth(here, there):
                length /= 2
                continue
            turn = self._turn(here, there, length) if direction * there.tangent[-1] < 0 else None
            later = self.growth(turn.point if turn else there.point)
            # At a turn the growth rate is 0 but for the error in locating it.
            is_clear = abs(later) > 1e-4 if turn else max(growth, later) > _NEUTRAL
            if growth * later <= 0 and is_clear:
                yield Event(self._crossing(here, length, growth > 0), "crossing")
            if turn:
                yield turn
                return
            if self.system.states(there.point).min() < 0:
                return
            # Far from the start, the parameter is off by orders of magnitude and little happens.
            longest = _LONGEST_STEP * max(1, abs(there.point[-1] - start[-1]) / 2)
            here, growth, length = there, later, min(2 * length, longest)
        raise LimitError(
            f"The fixed point could not be followed in {_MAX_STEPS} steps. Use numeric.branches."
        )

    def _step(self, place: _Place, length: float) -> _Place | None:
        """Predict along the tangent and correct across it. Large unknowns count by their ratio."""
        scale = np.append(np.maximum(1, abs(place.point[:-1])), 1)
        point, last = place.point + length * scale * place.tangent, np.eye(len(scale))[-1]
        for _ in range(8):
            values, slopes = self.system.values(point), self.system.jacobian(point) * scale
            if not (np.isfinite(slopes).all() and np.isfinite(values).all()):
                return None
            sizes = np.maximum(abs(slopes).max(-1), np.finfo(float).tiny)
            bordered = np.vstack((slopes / sizes[:, np.newaxis], place.tangent))
            sides = np.column_stack((np.append(values / sizes, 0), last))
            change, tangent = np.linalg.lstsq(bordered, sides, rcond=1e-9)[0].T
            point = point - change * scale
            if abs(change).max() < 1e-9:
                return _Place(point, tangent / np.linalg.norm(tangent))
        return None

    def _is_smooth(self, here: _Place, there: _Place) -> bool:
        move = abs(self.system.states(there.point) - self.system.states(here.point)).max()
        return bool(here.tangent @ there.tangent > 0.97 and move < _LARGEST_MOVE)

    def _last_before(
        self, here: _Place, length: float, is_past: Callable[[_Place], bool], accuracy: float
    ) -> Floats:
        while (length := length / 2) > accuracy:
            trial = self._step(here, length)
            here = here if trial is None or is_past(trial) else trial
        return here.point

    def _crossing(self, here: _Place, length: float, was_unstable: bool) -> Floats:
        return self._last_before(
            here, length, lambda place: (self.growth(place.point) > 0) != was_unstable, 1e-16
        )

    def _turn(self, here: _Place, there: _Place, length: float) -> Event:
        """At a fold an eigenvalue changes sign; on the side branch of a pitchfork none does."""
        point = self._last_before(
            here, length, lambda p: p.tangent[-1] * here.tangent[-1] < 0, 1e-7
        )
        before, after = (
            np.linalg.slogdet(self.system.jacobian(place.point)[:, :-1]).sign
            for place in (here, there)
        )
        return Event(point, "fold" if before != after else "pitchfork")

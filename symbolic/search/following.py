"""A solution followed along its last unknown by pseudo-arclength steps, and what befalls it."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from gamenoise.errors import LimitError
from gamenoise.symbolic.search.systems import System
from gamenoise.table import Floats

_LONGEST_STEP = 0.08
_CROSSING_STEP = 2e-6
_SHORTEST_STEP = 1e-9
# Newton's method fails where two branches meet, so a parabola bridges this much of a turn.
_TURN_SPANS = {"fold": 1e-7, "pitchfork": 1e-4}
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

    @property
    def scale(self) -> Floats:
        """The units of the tangent, in which large unknowns count by their ratio."""
        return np.append(np.maximum(1, abs(self.point[:-1])), 1)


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
            there = self._advance(here, length)
            if there is None:
                length /= 2
                continue
            has_turned = direction * there.tangent[-1] < 0
            last, turn = self._turn(here, there, length) if has_turned else (there, None)
            later = self.growth(last.point)
            if growth * later <= 0 and max(growth, later) > _NEUTRAL:
                # A long step may have jumped to a branch that only comes close.
                if length > _CROSSING_STEP:
                    length /= 4
                    continue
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
        """Predict along the tangent and correct across it."""
        scale = place.scale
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

    def _advance(self, here: _Place, length: float) -> _Place | None:
        """A step, unless it lands on another branch, as it may where two of them meet."""
        there = self._step(here, length)
        if there is None:
            return None
        move = abs(self.system.states(there.point) - self.system.states(here.point)).max()
        return there if here.tangent @ there.tangent > 0.97 and move < _LARGEST_MOVE else None

    def _bracket(
        self, here: _Place, length: float, is_past: Callable[[_Place], bool], accuracy: float
    ) -> tuple[_Place, float]:
        """The last place before a change that lies within `length`, and how far it is at most."""
        while length > accuracy:
            length /= 2
            trial = self._advance(here, length)
            here = here if trial is None or is_past(trial) else trial
        return here, length

    def _crossing(self, here: _Place, length: float, was_unstable: bool) -> Floats:
        def is_past(place: _Place) -> bool:
            return _has_turned(here, place) or (self.growth(place.point) > 0) != was_unstable

        return self._bracket(here, length, is_past, 1e-15)[0].point

    def _turn(self, here: _Place, there: _Place, length: float) -> tuple[_Place, Event]:
        """The turn, and a place just before. Only at a fold does an eigenvalue change sign."""
        signs = {
            np.linalg.slogdet(self.system.jacobian(place.point)[:, :-1]).sign
            for place in (here, there)
        }
        kind: Literal["fold", "pitchfork"] = "fold" if len(signs) > 1 else "pitchfork"
        near, span = self._bracket(here, length, partial(_has_turned, here), _TURN_SPANS[kind])
        beyond = (self._advance(near, span * steps) for steps in (2, 4, 8, 16))
        before, after = self._advance(near, -span) or near, next(filter(None, beyond), there)
        distance = (after.point - before.point) / before.scale @ before.tangent
        bend = (after.tangent - before.tangent) / distance
        reach = -before.tangent[-1] / bend[-1]
        point = before.point + before.scale * (reach * before.tangent + reach**2 / 2 * bend)
        return before, Event(point, kind)


def _has_turned(first: _Place, second: _Place) -> bool:
    return bool(first.tangent[-1] * second.tangent[-1] < 0)

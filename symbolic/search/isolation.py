"""Every solution of a system in a box, with a proof that none is missing where one is in reach."""

from contextlib import suppress

import numpy as np

from gamenoise.proofs.boxes import halves, krawczyk, widened
from gamenoise.proofs.intervals import Interval
from gamenoise.symbolic.algebra.budget import Budget
from gamenoise.symbolic.search.systems import Compiled, System
from gamenoise.table import Array, Floats

_PROOF_SECONDS = 2.0
# Boxes in hand times entries of the Jacobian.
_MAX_ENTRIES = 1_000_000
_MAX_UNKNOWNS = 12
_NARROWEST = 1e-9
# Starts of Newton's method, times unknowns.
_STARTS = 2_400


def solutions(system: System, low: Floats, high: Floats) -> tuple[list[Floats], bool]:
    """The solutions whose state is not negative, and whether they are provably all.

    The box may be unbounded in an unknown y for which y - residual is bounded.
    """
    search = _Search(system, low, high)
    with np.errstate(all="ignore"), suppress(TypeError):
        search.run()
    proved = np.concatenate(search.proved)
    found = system.newton(proved) if len(proved) else proved
    complete = search.finished and len(found) == len(proved)
    if not complete:
        found = np.concatenate((found, system.newton(search.starts())))
    distinct: list[Floats] = []
    for point in found:
        tolerance = (1e-9 if complete else 1e-4) * (1 + abs(point))
        if not any((abs(point - other) < tolerance).all() for other in distinct):
            distinct.append(point)
    return distinct, complete


class _Search:
    """Branch and prune: a box goes if it holds no solution, or by Krawczyk's test exactly one."""

    def __init__(self, system: System, low: Floats, high: Floats) -> None:
        self.system, self.size = system, len(low)
        self.low, self.high = low[np.newaxis], high[np.newaxis]
        self.proved = [np.empty((0, self.size))]
        self.finished = False

    def run(self) -> None:
        system, budget = self.system, Budget(_PROOF_SECONDS)
        if len(system.residuals) != self.size:
            return
        pairs = zip(system.unknowns, system.residuals, strict=True)
        images = Compiled(system.unknowns, [unknown - residual for unknown, residual in pairs])
        while len(self.low) * self.size**2 <= _MAX_ENTRIES and not budget.spent:
            before = (self.high - self.low).sum(-1).mean()
            self._narrow(*images.bounds(self.low, self.high))
            least, most = system.values.bounds(self.low, self.high)
            inside = (system.states.bounds(self.low, self.high)[1] >= 0).all(-1)
            self._keep(inside & ((least <= 0) & (most >= 0)).all(-1))
            if self.size > _MAX_UNKNOWNS:
                return
            self._test()
            widths = self.high - self.low
            self.finished = not len(widths)
            if self.finished or (widths.max(-1) < _NARROWEST).all():
                return
            if widths.sum(-1).mean() > 0.7 * before:
                self.low, self.high = halves(self.low, self.high, widths.argmax(-1))

    def starts(self) -> Floats:
        """For Newton's method: the origin, and points of the boxes that are still in doubt."""
        generator = np.random.default_rng(0)
        origin = np.zeros((1, self.size))
        if not len(self.low):
            return origin
        chosen = generator.integers(len(self.low), size=_STARTS // self.size)
        low, high = (np.clip(ends[chosen], -1e3, 1e3) for ends in (self.low, self.high))
        return np.concatenate((origin, low + (high - low) * generator.random(low.shape)))

    def _test(self) -> None:
        centres, radii = widened(self.low, self.high)
        values = Interval(*self.system.values.bounds(centres, centres), slack=None)
        ends = self.system.slopes.bounds(centres - radii, centres + radii)
        least, most = (end.reshape(-1, self.size, self.size) for end in ends)
        image, reach, unique = krawczyk(centres, radii, values, Interval(least, most, slack=None))
        self.proved.append(image[unique])
        self._keep(~unique)
        self._narrow((image - reach)[~unique], (image + reach)[~unique])

    def _narrow(self, low: Floats, high: Floats) -> None:
        self.low, self.high = np.fmax(self.low, low), np.fmin(self.high, high)
        self._keep((self.low <= self.high).all(-1))

    def _keep(self, chosen: Array | np.bool) -> None:
        self.low, self.high = self.low[chosen], self.high[chosen]

"""Every solution of a system in a box, with a proof that none is missing where one is in reach."""

import numpy as np

from gamenoise.solvers.enclosure import PINNED, Bounds, Enclosure, enclose
from gamenoise.solvers.newton import distinct
from gamenoise.symbolic.algebra.budget import Budget
from gamenoise.symbolic.search.systems import Compiled, System
from gamenoise.table import Floats

_PROOF_SECONDS = 2.0
# Boxes in hand times entries of the Jacobian.
_MAX_ENTRIES = 1_000_000
_MAX_UNKNOWNS = 12
# Starts of Newton's method, times unknowns, and how far from 0 they may lie.
_STARTS, _FURTHEST = 2_400, 1e3
# Without a proof a solution may be multiple, and known to this share of its size only.
_ROUGH = 1e-4


def solutions(system: System, low: Floats, high: Floats) -> tuple[list[Floats], bool]:
    """The solutions whose state is not negative, and whether they are provably all.

    The box may be unbounded in an unknown y for which y - residual is bounded.
    """
    size, budget = len(low), Budget(_PROOF_SECONDS)

    def affordable(boxes: int) -> bool:
        return size <= _MAX_UNKNOWNS and boxes * size**2 <= _MAX_ENTRIES and not budget.spent

    enclosure = Enclosure(np.empty((0, size)), low[np.newaxis], high[np.newaxis])
    if len(system.residuals) == size:
        enclosure = enclose(_InIntervals(system), low, high, affordable)
    found = enclosure.zeros
    if not enclosure.proven:
        found = np.concatenate((found, system.newton(_starts(enclosure))))
    kept = distinct(np.arcsinh(found), 4 * PINNED if enclosure.proven else _ROUGH)
    return list(found[kept]), enclosure.proven


def _starts(enclosure: Enclosure) -> Floats:
    """The origin, and points of the boxes that are still in doubt."""
    generator, (boxes, size) = np.random.default_rng(0), enclosure.low.shape
    chosen = generator.integers(boxes, size=_STARTS // size)
    low, high = np.clip((enclosure.low[chosen], enclosure.high[chosen]), -_FURTHEST, _FURTHEST)
    return np.vstack((np.zeros(size), low + (high - low) * generator.random(low.shape)))


class _InIntervals:
    def __init__(self, system: System) -> None:
        pairs = zip(system.unknowns, system.residuals, strict=True)
        self.system = system
        self.images = Compiled(system.unknowns, [unknown - residual for unknown, residual in pairs])

    def narrowed(self, low: Floats, high: Floats) -> tuple[Floats, Floats]:
        """A solution is its own image. For learners, that is their response to it."""
        images = self.images.bounds(low, high)
        low, high = np.fmax(low, images.low), np.fmin(high, images.high)
        possible = (low <= high).all(-1) & (self.system.states.bounds(low, high).high >= 0).all(-1)
        return low[possible], high[possible]

    def bounds(self, centres: Floats, radii: Floats) -> Bounds:
        (boxes, size), low, high = centres.shape, centres - radii, centres + radii
        # The centres ride along as boxes of no width.
        values = self.system.values.bounds(np.vstack((low, centres)), np.vstack((high, centres)))
        slopes = self.system.slopes.bounds(low, high)[:, np.arange(size**2).reshape(size, size)]
        return Bounds(values[boxes:], values[:boxes], slopes)

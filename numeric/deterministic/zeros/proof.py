"""Every zero of a function of object arrays, by interval arithmetic on jets."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from gamenoise.numeric.deterministic.zeros.jets import Jet, bounds_of
from gamenoise.solvers.enclosure import Bounds, enclose
from gamenoise.table import Array, Floats

OnArrays: TypeAlias = Callable[[Array], Array]

# The proof is tried in at most this many dimensions, and given up after this many derivatives.
MAX_DIMENSION = 5
_MAX_WORK = 500_000
# So many of the boxes that stay in doubt give a point each.
_DOUBTS = 16


class Zeros(NamedTuple):
    """Points near zeros. If `proven`, there is one for each zero, to a few units of rounding."""

    points: Floats
    proven: bool


def zeros_in_box(
    function: OnArrays, low: Floats, high: Floats, totals: Floats, image: OnArrays | None = None
) -> Zeros:
    """Those between `low` and `high` at which `totals @ y` is at most 1.

    Every zero must be its own `image`, if one is given.
    """
    equations = _OnJets(function, totals, image)
    found = enclose(equations, low, high, equations.spend)
    in_doubt = ((found.low + found.high) / 2)[:: 1 + len(found.low) // _DOUBTS]
    return Zeros(np.concatenate((found.zeros, in_doubt)), found.proven)


@dataclass
class _OnJets:
    function: OnArrays
    totals: Floats
    image: OnArrays | None
    work: int = 0

    def spend(self, boxes: int) -> bool:
        size: int = self.totals.shape[1]
        self.work += boxes * size**2
        return size <= MAX_DIMENSION and self.work <= _MAX_WORK

    def narrowed(self, low: Floats, high: Floats) -> tuple[Floats, Floats]:
        if self.image:
            images = bounds_of(self.image, Jet.variables(low, high, gradient=False))[..., 0]
            low, high = np.fmax(low, images.low), np.fmin(high, images.high)
        possible = (low <= high).all(-1) & (low @ self.totals.T <= 1).all(-1)
        return low[possible], high[possible]

    def bounds(self, centres: Floats, radii: Floats) -> Bounds:
        # The centres ride along as boxes of no width.
        low, high = (np.vstack((corner, centres)) for corner in (centres - radii, centres + radii))
        jets = bounds_of(self.function, Jet.variables(low, high))
        over, central = jets[: len(centres)], jets[len(centres) :]
        return Bounds(central[..., 0], over[..., 0], over[..., 1:])

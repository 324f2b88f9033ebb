"""Every zero of a function of object arrays, by interval arithmetic on jets."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gamenoise.numeric.deterministic.zeros.jets import Jet, stacked
from gamenoise.solvers.enclosure import Bounds, enclose
from gamenoise.table import Array, Floats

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
    function: Callable[[Array], Array], low: Floats, high: Floats, totals: Floats
) -> Zeros:
    """Those between `low` and `high` at which `totals @ y` is at most 1."""
    equations = _OnJets(function, totals)
    found = enclose(equations, low, high, equations.spend)
    in_doubt = ((found.low + found.high) / 2)[:: 1 + len(found.low) // _DOUBTS]
    return Zeros(np.concatenate((found.zeros, in_doubt)), found.proven)


@dataclass
class _OnJets:
    function: Callable[[Array], Array]
    totals: Floats
    work: int = 0

    def spend(self, boxes: int) -> bool:
        size = self.totals.shape[1]
        self.work += boxes * size**2
        return size <= MAX_DIMENSION and self.work <= _MAX_WORK

    def narrowed(self, low: Floats, high: Floats) -> tuple[Floats, Floats]:
        possible = (low @ self.totals.T <= 1).all(-1)
        return low[possible], high[possible]

    def bounds(self, centres: Floats, radii: Floats) -> Bounds:
        # The centres ride along as boxes of no width.
        low, high = (np.vstack((corner, centres)) for corner in (centres - radii, centres + radii))
        y = Jet.variables(low, high)
        jets = stacked(self.function(y) + y[0] * 0.0)  # the sum makes a jet of a constant too
        over, central = jets[: len(centres)], jets[len(centres) :]
        return Bounds(central[..., 0], over[..., 0], over[..., 1:])

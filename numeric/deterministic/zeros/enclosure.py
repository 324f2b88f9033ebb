"""Every zero of a function in a box, by subdivision and Krawczyk's test."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gamenoise.numeric.deterministic.zeros.jets import Jet, stacked
from gamenoise.proofs.boxes import halves, krawczyk, widened
from gamenoise.table import Array, Floats

# The proof is tried in at most this many dimensions, and given up after this many derivatives.
MAX_DIMENSION = 5
_MAX_WORK = 500_000
_MAX_ROUNDS = 90
# Few boxes cost no less than this many, so each is cut several times in a round.
_BATCH = 128


class Enclosure(NamedTuple):
    """Points near zeros. If `proven`, there is one for each zero, to a few units of rounding."""

    points: Floats
    proven: bool


def enclose(
    function: Callable[[Array], Array], low: Floats, high: Floats, totals: Floats
) -> Enclosure:
    """The zeros between `low` and `high` at which `totals @ y` is at most 1.

    `function` takes and gives one object array. A box is settled when it is shown to have no
    zero, or exactly one and that is pinned down. A multiple zero is never settled.
    """
    size, low, high = len(low), low[np.newaxis], high[np.newaxis]
    zeros, spent = [low[:0]], 0
    with np.errstate(all="ignore"):
        for _ in range(_MAX_ROUNDS):
            spent += len(low) * size**2
            if not len(low) or spent > _MAX_WORK or size > MAX_DIMENSION:
                break
            try:
                settled, low, high = _narrowed(function, low, high)
            except TypeError:  # a function, such as abs, for which there are no bounds
                break
            zeros.append(settled)
            possible = (low @ totals.T <= 1).all(-1)
            low, high = low[possible], high[possible]
    undecided = ((low + high) / 2)[:: 1 + len(low) // 16]
    return Enclosure(np.concatenate([*zeros, undecided]), not len(low))


def _narrowed(
    function: Callable[[Array], Array], low: Floats, high: Floats
) -> tuple[Floats, Floats, Floats]:
    """The zeros that are settled now, and the smaller boxes that may hold others."""
    centres, radii = widened(low, high)
    # The centres ride along as boxes of no width.
    y = Jet.variables(np.vstack((centres - radii, centres)), np.vstack((centres + radii, centres)))
    bounds = stacked(function(y) + y[0] * 0.0)
    over, at = bounds[: len(low)], bounds[len(low) :]
    image, reach, single = krawczyk(centres, radii, at[..., 0], over[..., 1:])
    low, high = np.fmax(low, image - reach), np.fmin(high, image + reach)
    empty = (over.low[..., 0] > 0) | (over.high[..., 0] < 0) | (low > high)
    settled = single & (reach < 1e-9 * (1 + abs(centres))).all(-1)
    open_ = ~empty.any(-1) & ~settled
    influence = np.nan_to_num(np.maximum(-over.low, over.high)[open_, :, 1:].max(-2), posinf=1)
    return image[settled], *_split(low[open_], high[open_], influence, single[open_])


def _split(low: Floats, high: Floats, influence: Floats, spared: Array) -> tuple[Floats, Floats]:
    """Halve boxes across the side that matters most, but for those that shrink by themselves."""
    kept = low[spared], high[spared]
    low, high, influence = low[~spared], high[~spared], influence[~spared] + 1e-300
    for _ in range(6):
        low, high = halves(low, high, ((high - low) * influence).argmax(-1))
        influence = np.tile(influence, (2, 1))
        if 2 * len(low) > _BATCH:
            break
    return np.concatenate((kept[0], low)), np.concatenate((kept[1], high))

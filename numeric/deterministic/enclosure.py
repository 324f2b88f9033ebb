"""Every zero of a function in a box, by subdivision and Krawczyk's test."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gamenoise.numeric.deterministic.intervals import Interval
from gamenoise.table import Array, Floats

# The proof is tried in at most this many dimensions, and given up after this many derivatives.
MAX_DIMENSION = 5
_MAX_WORK = 500_000
_MAX_ROUNDS = 90
# Few boxes cost no less than this many, so each is cut several times in a round.
_BATCH = 128
# Boxes overlap, so that a zero on the side of one is inside another.
_OVERLAP = 1.1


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
    centres, radii = ((low + high) / 2)[np.newaxis], ((high - low) / 2)[np.newaxis]
    zeros, spent = [centres[:0]], 0
    with np.errstate(all="ignore"):
        for _ in range(_MAX_ROUNDS):
            spent += len(centres) * len(low) ** 2
            if not len(centres) or spent > _MAX_WORK or len(low) > MAX_DIMENSION:
                break
            try:
                settled, centres, radii = _narrowed(function, centres, radii)
            except TypeError:  # a function, such as abs, for which there are no bounds
                break
            zeros.append(settled)
            possible = ((centres - radii) @ totals.T <= 1).all(-1)
            centres, radii = centres[possible], radii[possible]
    undecided = centres[:: 1 + len(centres) // 16]
    return Enclosure(np.concatenate([*zeros, undecided]), not len(centres))


def _narrowed(
    function: Callable[[Array], Array], centres: Floats, radii: Floats
) -> tuple[Floats, Floats, Floats]:
    """The zeros that are settled now, and the smaller boxes that may hold others."""
    wide = _OVERLAP * radii + 1e-11 * (1 + abs(centres))
    # The centres ride along as boxes of no width.
    widths = np.concatenate((wide, 0 * wide))
    both = np.concatenate((centres, centres))
    middle, spread = _bounds(function, both - widths, both + widths)
    (over, at), (over_spread, at_spread) = np.split(middle, 2), np.split(spread, 2)
    slopes = over[..., 1:]
    usable = abs(np.linalg.det(np.nan_to_num(slopes))) > 1e-200
    identity = np.eye(centres.shape[1])
    inverse = np.linalg.inv(np.where(usable[:, None, None], np.nan_to_num(slopes), identity))
    slack = abs(identity - inverse @ slopes) + abs(inverse) @ over_spread[..., 1:]
    step = -(inverse @ at[..., :1])[..., 0]
    reach = (slack @ wide[..., None] + abs(inverse) @ at_spread[..., :1])[..., 0]

    empty = (abs(over[..., 0]) > over_spread[..., 0]) | (abs(step) > reach + radii)
    single = np.asarray((abs(step) + reach < wide).all(-1))
    settled = single & (reach < 1e-9 * (1 + abs(centres))).all(-1)
    open_ = ~empty.any(-1) & ~settled
    # Any zero of a box lies within `reach` of its Newton step.
    low, high = np.fmax(-radii, step - reach), np.fmin(radii, step + reach)
    remaining = (centres + (low + high) / 2)[open_], ((high - low) / 2)[open_]
    influence = np.nan_to_num((abs(slopes) + over_spread[..., 1:]).max(-2), nan=1, posinf=1)
    return (centres + step)[settled], *_split(*remaining, influence[open_], single[open_])


def _bounds(function: Callable[[Array], Array], low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """The middle and half the width of `[box, entry, value then derivatives]`."""
    variables = Interval.variables(low, high)
    results = function(variables) + variables[0] * 0.0
    lows, highs = (np.array([getattr(r, end) for r in results]) for end in ("low", "high"))
    return ((highs + lows) / 2).transpose(2, 0, 1), ((highs - lows) / 2).transpose(2, 0, 1)


def _split(
    centres: Floats, radii: Floats, influence: Floats, spared: Array
) -> tuple[Floats, Floats]:
    """Halve boxes across the side that matters most, but for those that shrink by themselves."""
    kept = centres[spared], radii[spared]
    centres, radii, influence = centres[~spared], radii[~spared], influence[~spared] + 1e-300
    for _ in range(6):
        side = (radii * influence).argmax(-1)
        half = radii / 2 * (np.arange(radii.shape[1]) == side[:, np.newaxis])
        centres = np.concatenate((centres - half, centres + half))
        radii, influence = np.tile(radii - half, (2, 1)), np.tile(influence, (2, 1))
        if 2 * len(centres) > _BATCH:
            break
    return np.concatenate((kept[0], centres)), np.concatenate((kept[1], radii))

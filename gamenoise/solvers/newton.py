"""Newton's method on a stack of starts, and the sorting of what it finds."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from gamenoise.table import Array, Floats

ROUNDING = 2e-16
# A value below this share of its terms is zero.
_TOLERANCE = 1e-12
# However large the unknowns, a value above this share is not zero.
_COARSEST = 1e-5
_ITERATIONS, _SHORTENINGS = 60, 6


def newton(
    function: Callable[[Floats], Floats],
    step: Callable[[Floats, Floats], Floats],
    starts: Floats,
    scale: float,
) -> tuple[Floats, NDArray[np.bool_]]:
    """Where damped steps lead from each row of `starts`, and whether `function` is zero there.

    `step(y, function(y))` is what to take from y, and `scale` the size of the function's terms.
    Steps go on until rounding stops them, so that multiple roots are found as well as floats allow.
    """
    y, last_steps = starts.astype(float), np.full(starts.shape, np.inf)
    with np.errstate(all="ignore"):
        values = function(y)
        errors = np.linalg.norm(values, axis=-1)
        active = np.flatnonzero(errors > ROUNDING * scale)
        for _ in range(_ITERATIONS):
            if not len(active):
                break
            last_steps[active] = steps = step(y[active], values[active])
            stuck = active
            for _ in range(_SHORTENINGS):
                trials = y[stuck] - steps
                reached = function(trials)
                error = np.linalg.norm(reached, axis=-1)
                better = error < errors[stuck]
                moved = stuck[better]
                y[moved], values[moved] = trials[better], reached[better]
                errors[moved] = error[better]
                stuck, steps = stuck[~better], steps[~better] / 3
                if not (errors[stuck] > _TOLERANCE * scale).any():
                    break
            goes_on = errors > ROUNDING * scale
            goes_on[stuck] = False
            active = active[goes_on[active]]
        # Large log-odds are rounded coarsely, and so are the probabilities that come from them.
        grain = np.minimum(10 * ROUNDING * abs(y).max(-1, initial=0), _COARSEST)
        allowed, left = scale * (_TOLERANCE + grain), abs(values).max(-1, initial=0)
        steep = (left > allowed) & (abs(last_steps).max(-1, initial=0) <= grain)
        if steep.any():
            # No float is nearer, and the next ones may be as far from zero as this one is.
            aside = np.outer(grain, np.cos(np.arange(y.shape[-1])))
            allowed += steep * abs(function(y + aside) - values).max(-1)
    return y, left <= allowed


def shortest_solution(
    matrices: Floats, right: Array, zero: float
) -> tuple[Floats, Floats, NDArray[np.bool_]]:
    """The least-squares solutions, the right singular vectors, and which of these are null."""
    finite = np.where(np.isfinite(matrices), matrices, 0)
    left, sizes, axes = np.linalg.svd(finite, full_matrices=False)
    null = sizes <= zero
    along = np.einsum("...ik,...i->...k", left, right) / np.where(null, np.inf, sizes)
    return np.einsum("...k,...kj->...j", along, axes), axes, null


def distinct(rows: Floats, tolerance: float = 1e-6) -> list[int]:
    """The first of each group of rows that agree to within the tolerance."""
    kept, left = [], np.arange(len(rows))
    while len(left):
        kept.append(int(left[0]))
        left = left[abs(rows[left] - rows[left[0]]).max(-1) > tolerance]
    return kept

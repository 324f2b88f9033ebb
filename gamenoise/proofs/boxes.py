"""Krawczyk's test and bisection, on a stack of boxes with one in each row."""

import numpy as np

from gamenoise.proofs.intervals import Interval
from gamenoise.table import Array, Floats


def widened(low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """Centres and radii of boxes that overlap, so that a zero on the side of one is inside it."""
    centres = (low + high) / 2
    return centres, 0.55 * (high - low) + 1e-11 * (1 + abs(centres))


def krawczyk(
    centres: Floats, radii: Floats, values: Interval, slopes: Interval
) -> tuple[Floats, Floats, Array]:
    """Newton's image of each centre, how far from it a zero can be, and if there is exactly one.

    `values` bound the function at the centres, and `slopes` its Jacobian over the boxes.
    """
    (value, value_error), (slope, slope_error) = values.ball(), slopes.ball()
    identity, finite = np.eye(centres.shape[1]), np.nan_to_num(slope, posinf=0, neginf=0)
    usable = abs(np.linalg.det(finite)) > 1e-200
    inverse = np.linalg.inv(np.where(usable[:, None, None], finite, identity))
    gain = abs(identity - inverse @ slope) + abs(inverse) @ slope_error
    image = centres - (inverse @ value[..., None])[..., 0]
    reach = (gain @ radii[..., None] + abs(inverse) @ value_error[..., None])[..., 0]
    reach += 1e-15 * abs(image)
    return image, reach, np.asarray((abs(image - centres) + reach < radii).all(-1))


def halves(low: Floats, high: Floats, axes: Array) -> tuple[Floats, Floats]:
    """Each box cut across its own axis: all lower halves, and then all upper ones."""
    cut, middle = np.eye(low.shape[1], dtype=bool)[axes], (low + high) / 2
    lows, highs = (low, np.where(cut, middle, low)), (np.where(cut, middle, high), high)
    return np.concatenate(lows), np.concatenate(highs)

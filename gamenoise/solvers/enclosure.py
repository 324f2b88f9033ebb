"""Every zero in a box, by subdivision and Krawczyk's test. Stacks have one box in each row."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, Protocol

import numpy as np

from gamenoise.solvers.intervals import Interval
from gamenoise.table import Array, Floats

_MAX_ROUNDS = 90
# A zero is pinned down once its box is this narrow, relative to its size.
PINNED = 1e-9
# Few boxes cost no less than this many, so each is cut up to six times in a round.
_BATCH, _MAX_CUTS = 128, 6


class Bounds(NamedTuple):
    """On the equations at the centres of boxes and over them, and on the Jacobians over them."""

    central: Interval
    values: Interval
    slopes: Interval


class Bounded(Protocol):
    """Equations in interval arithmetic. A function without such a form raises TypeError."""

    def bounds(self, centres: Floats, radii: Floats) -> Bounds: ...

    def narrowed(self, low: Floats, high: Floats) -> tuple[Floats, Floats]:
        """The parts of the boxes that may hold a wanted zero, by any argument that is cheap."""


class Enclosure(NamedTuple):
    """The zeros that are pinned down, perhaps with repeats, and the boxes that may hold others."""

    zeros: Floats
    low: Floats
    high: Floats

    @property
    def proven(self) -> bool:
        return not len(self.low)


def enclose(
    equations: Bounded, low: Floats, high: Floats, affordable: Callable[[int], bool]
) -> Enclosure:
    """The zeros between `low` and `high`, for as long as a round of so many boxes is `affordable`.

    A box is settled when it is shown to have no zero, or exactly one and that is pinned down.
    A multiple zero is never settled.
    """
    low, high = low[np.newaxis], high[np.newaxis]
    zeros = [low[:0]]
    with np.errstate(all="ignore"), suppress(TypeError):
        for _ in range(_MAX_ROUNDS):
            low, high = equations.narrowed(low, high)
            if not len(low) or not affordable(len(low)):
                break
            settled, low, high = _tested(equations, low, high)
            zeros.append(settled)
            if not len(low):
                break
    return Enclosure(np.concatenate(zeros), low, high)


def krawczyk(
    centres: Floats, radii: Floats, values: Interval, slopes: Interval
) -> tuple[Floats, Floats, Array]:
    """Newton's image of each centre, how far from it a zero can be, and if there is exactly one.

    `values` bound the function at the centres, and `slopes` its Jacobian over the boxes.
    """
    (value, value_error), (slope, slope_error) = values.ball(), slopes.ball()
    identity, finite = np.eye(centres.shape[1]), np.nan_to_num(slope, posinf=0, neginf=0)
    # The test is valid with any matrix, and sharp with the inverse of the Jacobian.
    usable = abs(np.linalg.det(finite)) > 1e-200
    inverse = np.linalg.inv(np.where(usable[:, None, None], finite, identity))
    gain = abs(identity - inverse @ slope) + abs(inverse) @ slope_error
    image = centres - (inverse @ value[..., None])[..., 0]
    reach = (gain @ radii[..., None] + abs(inverse) @ value_error[..., None])[..., 0]
    reach += 1e-15 * abs(image)
    return image, reach, np.asarray((abs(image - centres) + reach < radii).all(-1))


def _tested(equations: Bounded, low: Floats, high: Floats) -> tuple[Floats, Floats, Floats]:
    """The zeros that are settled now, and the smaller boxes that may hold others."""
    # The test takes boxes that overlap, so that a zero on the side of one is inside it.
    centres = (low + high) / 2
    radii = 0.55 * (high - low) + PINNED / 100 * (1 + abs(centres))
    central, values, slopes = equations.bounds(centres, radii)
    image, reach, single = krawczyk(centres, radii, central, slopes)
    low, high = np.fmax(low, image - reach), np.fmin(high, image + reach)
    empty = ((values.low > 0) | (values.high < 0) | (low > high)).any(-1)
    settled = single & (reach < PINNED * (1 + abs(centres))).all(-1)
    # A box with a single zero shrinks by itself.
    whole, cut = ~empty & ~settled & single, ~empty & ~single
    steepness = np.nan_to_num(np.maximum(-slopes.low, slopes.high)[cut].max(-2), posinf=1)
    lows, highs = _subdivided(low[cut], high[cut], steepness + np.finfo(float).tiny)
    return image[settled], np.concatenate((low[whole], lows)), np.concatenate((high[whole], highs))


def _subdivided(low: Floats, high: Floats, steepness: Floats) -> tuple[Floats, Floats]:
    """Each box halved across the side along which the equations change most, and so on."""
    for _ in range(_MAX_CUTS):
        across = np.eye(low.shape[1], dtype=bool)[((high - low) * steepness).argmax(-1)]
        # Large log-odds are cut by their ratio, since little happens out there.
        middle = np.sinh((np.arcsinh(low) + np.arcsinh(high)) / 2)
        low = np.concatenate((low, np.where(across, middle, low)))
        high = np.concatenate((np.where(across, middle, high), high))
        steepness = np.tile(steepness, (2, 1))
        if 2 * len(low) > _BATCH:
            break
    return low, high

"""One step along a curve of zeros: predict, correct, and choose the next length.

These functions run as they are on any system, and the numeric route has Numba compile the same
ones, so they keep to what it can read. A place is the coordinates followed by the parameter.
A `sign` is that of a determinant, which changes where curves cross; 0 means failure.
"""

from typing import Any, NamedTuple

import numpy as np

from gamenoise.table import Floats

# A step across a point where curves meet is this short, lest it jump a narrow gap between two.
CROSSING = 1e-4
# After a correction this small, the next would be lost in rounding.
CONVERGED = 1e-6
_SHORTEST = 1e-10
_CORRECTIONS = 7
# The angle in radians by which a step should turn; twice as much is refused.
_TURN = 0.25
# Beyond these log-odds play is all but pure, little is left to happen, and steps grow.
_PURE = 50


class Track(NamedTuple):
    """The range of the parameter, the longest step, and how lengths are measured.

    A change in an entry counts as `spread / sqrt(softness^2 + entry^2)`, which makes lengths
    relative for large entries, so that a range of many decades takes few steps.
    """

    low: float
    high: float
    stride: float
    spread: Floats
    softness: Floats


def linearised(system: Any, place: Floats, normal: Floats) -> tuple[Floats, Floats, float]:
    """Newton's step within the plane that has this normal, a tangent, and the sign."""
    result: tuple[Floats, Floats, float] = system(place, normal)
    return result


def weights(track: Track, place: Floats) -> Floats:
    """The length of a unit change in each entry."""
    scaled: Floats = track.spread / np.sqrt(track.softness * track.softness + place * place)
    return scaled


def length_of(change: Floats, scale: Floats) -> float:
    return float(np.sqrt(np.square(change * scale).sum()))


def largest(place: Floats) -> float:
    """The largest coordinate, without its sign."""
    return float(max(place[:-1].max(), -place[:-1].min())) if len(place) > 1 else 0.0


def is_leaving(track: Track, place: Floats, tangent: Floats) -> bool:
    """Whether the place is at an end of the range, and faces outward."""
    return bool(place[-1] == (track.high if tangent[-1] > 0 else track.low))


def corrected(
    system: Any, track: Track, place: Floats, normal: Floats, patient: bool
) -> tuple[Floats, Floats, float]:
    """The place on the curve, its unit tangent and its sign. If `patient`, steps may grow."""
    scale, last = weights(track, place), np.inf
    for _ in range(4 * _CORRECTIONS if patient else _CORRECTIONS):
        change, tangent, sign = linearised(system, place, normal)
        size = length_of(change, scale)
        if sign == 0 or not size < max(last / 2, CONVERGED / 1000):
            break
        place, last = place - change, np.inf if patient else size
        # Large log-odds may differ by little, and then their differences must be right too.
        if size < CONVERGED and largest(change) < CONVERGED * (1 + CONVERGED * largest(place)):
            return place, tangent / length_of(tangent, scale), sign
    return place, place, 0.0


def advanced(
    system: Any,
    track: Track,
    place: Floats,
    tangent: Floats,
    sign: float,
    bend: Floats,
    length: float,
) -> tuple[Floats, Floats, float, Floats, float]:
    """The next place, with its tangent, sign and curvature, and the length of step to try there."""
    scale = weights(track, place)
    while length > _SHORTEST:
        guess, normal = place + length * (tangent + length / 2 * bend), tangent * scale * scale
        end = min(max(guess[-1], track.low), track.high)
        landing = end != guess[-1]
        if landing:
            share = (end - place[-1]) / (guess[-1] - place[-1])
            guess, normal, length = place + share * (guess - place), 0 * normal, share * length
            normal[-1] = 1 if end == track.high else -1
        after, onward, after_sign = corrected(system, track, guess, normal, False)
        if length < 100 * CROSSING and after_sign != 0:
            # Near a crossing Newton's method is slow to gain the last digits.
            after, onward, after_sign = corrected(system, track, after, normal, False)
        if landing:
            after[-1] = end
        turn = length_of(onward - tangent, scale)
        near = length_of(after - guess, scale) < length / 2 + CONVERGED and turn < 2 * _TURN
        same = after_sign == sign or (after_sign != 0 and length <= CROSSING)
        if near and same and track.low <= after[-1] <= track.high:
            stride = track.stride * (1 + np.log1p(largest(after) / _PURE))
            longer = min(length * min(2.0, _TURN / (turn + 1e-9)), stride)
            return after, onward, after_sign, (onward - tangent) / length, longer
        length /= 2
    return place, tangent, 0.0, bend, length

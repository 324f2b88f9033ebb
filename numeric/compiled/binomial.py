"""Exact binomial variates for packs, with a chance p of at most 1/2 and any number of trials n.

Small means are drawn by inversion. The others are drawn by transformed rejection with a squeeze
(the method known as BTRS), whose cost does not grow with n.
"""

import math

import numpy as np

from gamenoise.numeric.compiled.compiling import inlined
from gamenoise.numeric.compiled.elementary import exp, log_ratio, polynomial, smaller
from gamenoise.numeric.compiled.packs import (
    Pack,
    absolute,
    flags,
    floor,
    spread,
    sqrt,
    where,
)

# The mean from which rejection is used. Its hat covers the distribution from 10 on.
LARGE_MEAN = 14.0

# Inversion ends at a term this small, in case rounding left the terms' sum short of 1.
_NEGLIGIBLE = 1e-20
_RECIPROCALS = 1 / np.arange(1, 128)

_STIRLING_SERIES = (-691 / 360360, 1 / 1188, -1 / 1680, 1 / 1260, -1 / 360, 1 / 12)
_SERIES_FROM = 11
_STIRLING_ERRORS = np.array(
    [math.lgamma(x) - (x - 0.5) * math.log(x) + x - math.log(2 * math.pi) / 2 for x in range(1, 11)]
)


@inlined
def chance_of_none(n: Pack, p: Pack) -> Pack:
    """(1 - p)^n, also where p is lost in 1 - p."""
    q = 1.0 - p
    return exp(n * (log_ratio(q, spread(1.0)) + ((1.0 - q) - p)))


@inlined
def inverted(n: Pack, p: Pack, none: Pack, u: Pack) -> Pack:
    """The least k whose cumulative probability reaches u, given the chance of `none`."""
    odds, term, left, k = p / (1.0 - p), none, n, spread(0.0)
    for reciprocal in _RECIPROCALS:
        u -= term
        further = (u > 0.0) & (term > _NEGLIGIBLE)
        if not flags(further):
            break
        k = where(further, k + 1.0, k)
        term *= left * (odds * reciprocal)
        left -= 1.0
    return smaller(k, n)


@inlined
def proposed(n: Pack, p: Pack, u: Pack, v: Pack) -> tuple[Pack, Pack, Pack]:
    """From two uniforms: a candidate, whether the squeeze accepts it, and a height under the hat.

    The candidate is to be accepted if the height is at most P(candidate) / P(mode).
    """
    deviation = sqrt(n * p * (1.0 - p))
    b = 1.15 + 2.53 * deviation
    a = -0.0873 + 0.0248 * b + 0.01 * p
    edge = 0.5 - absolute(u - 0.5)
    # The division does not wait for the square root, which shortens a single run's update.
    k = floor(a * ((2.0 * u - 1.0) / edge) + (b * (u - 0.5) + (n * p + 0.5)))
    squeezed = (edge >= 0.07) & (v * b <= 0.92 * b - 4.2)
    height = v * (2.83 * b + 5.1) * deviation * edge * edge / (b * (a + b * edge * edge))
    return k, squeezed, height


@inlined
def accepted(n: Pack, p: Pack, k: Pack, height: Pack) -> Pack:
    """The full test of a candidate."""
    possible = (k >= 0.0) & (k <= n)
    mode = floor((n + 1.0) * p)
    relative = log_relative_chance(n, p, where(possible, k, mode), mode)
    return possible & (log_ratio(height, spread(1.0)) <= relative)


@inlined
def log_relative_chance(n: Pack, p: Pack, k: Pack, mode: Pack) -> Pack:
    """ln(P(k) / P(mode)), arranged so that no term is much larger than |k - mode|."""
    hits, misses = k + 1.0, n - k + 1.0
    mode_hits, mode_misses = mode + 1.0, n - mode + 1.0
    return (
        (mode_hits - 0.5) * log_ratio(mode_hits, hits)
        + (mode_misses - 0.5) * log_ratio(mode_misses, misses)
        + (k - mode) * log_ratio(p * misses, (1.0 - p) * hits)
        + (_stirling_series(mode_hits) + _stirling_series(mode_misses))
        - (_stirling_error(hits) + _stirling_error(misses))
    )


@inlined
def _stirling_series(x: Pack) -> Pack:
    reciprocal = 1.0 / x
    return reciprocal * polynomial(_STIRLING_SERIES, reciprocal * reciprocal)


@inlined
def _stirling_error(x: Pack) -> Pack:
    """What Stirling's formula lacks of ln Gamma(x), for whole x."""
    error = _stirling_series(x)
    if flags(x < _SERIES_FROM):
        for small in range(1, _SERIES_FROM):
            error = where(x == small, _STIRLING_ERRORS[small - 1], error)
    return error

"""The formulas that Figs. 3, 4 and 5 of Realpe-Gomez et al. draw beside the escape times."""

from collections.abc import Sequence

import sympy

from gamenoise import Evolution, Learning, numeric, symbolic

_ASYMPTOTES = {"logarithmic": "Eq. 54", "exponential": "Eq. 56"}


def linear_theory(
    model: Learning | Evolution, R: float, sizes: Sequence[int], law: str
) -> dict[str, list[sympy.Expr]]:
    """The time to leave the Hawk-Dove centre at each N: in full, and by the `law` of large N."""
    mode = numeric.at(model, [0.5, 0.5]).slowest_mode
    variance = mode.noise / 2  # the mode counts both strategies, and the region only the first
    processes = [(mode.rate, variance / N, R) for N in sizes]
    return {
        "Eq. 13": [symbolic.mean_escape_time(*process) for process in processes],
        _ASYMPTOTES[law]: [symbolic.escape_asymptotes(*each)[law].leading for each in processes],
    }

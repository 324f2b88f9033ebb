"""The rate of one orbit, compiled once for all learners whose payoffs are linear."""

from contextlib import suppress
from typing import Any

import numba
import numpy as np

from gamenoise.table import Floats, Integers


def _logarithmic_rate(u: Floats, _: float, terms: Floats, starts: Integers) -> Floats:
    """`Learners.advance` of a flow. `terms` has the rows of the gain, alpha, and -inf if absent."""
    size, x, rate = len(u), np.empty(len(u)), np.zeros(len(u))
    for player in range(len(starts) - 1):
        own, top, total = range(starts[player], starts[player + 1]), -np.inf, 0.0
        for j in own:
            top = max(top, u[j] + terms[-1, j])
        for j in own:
            x[j] = np.exp(u[j] + terms[-1, j] - top)
            total += x[j]
        for j in own:
            x[j] /= total
            for i in range(size):
                rate[i] += x[j] * terms[j, i]
    for player in range(len(starts) - 1):
        own, mean = range(starts[player], starts[player + 1]), 0.0
        for j in own:
            mean += x[j] * rate[j]
        for j in own:
            rate[j] -= mean + terms[-2, j] * u[j]
    return rate


logarithmic_rate: Any = numba.njit(_logarithmic_rate, error_model="numpy")
with suppress(RuntimeError):  # neither the install nor the user's cache folder is writable
    logarithmic_rate.enable_caching()

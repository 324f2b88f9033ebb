"""Steps along branches and orbits, compiled once for all learners whose payoffs are linear."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numba
import numpy as np
from numba.extending import overload, register_jitable

from gamenoise.numeric.deterministic.curves import stepping
from gamenoise.numeric.deterministic.equations.learners import Learners
from gamenoise.numeric.deterministic.equations.models import Varying
from gamenoise.states import offsets
from gamenoise.table import Floats, Integers


class Affine(NamedTuple):
    """The drift (gain[0] + p gain[1]) x - (loss[0] + p loss[1]) y, at the parameter p."""

    gain: Floats
    loss: Floats
    starts: Integers


def affine(flows: Varying, low: float, high: float) -> Affine | None:
    """The flows in this form, if they have it."""
    values, parts = (low, high, low + (high - low) / np.pi), []
    for flow in map(flows, values):
        if not isinstance(flow, Learners) or flow.gain is None or not flow.logit.all():
            return None
        parts.append(np.vstack((flow.space.relative(flow.gain), flow.alpha[flow.space.free])).T)
    slope = (parts[1] - parts[0]) / (high - low)
    level = parts[0] - low * slope
    if (abs(level + values[2] * slope - parts[2]) > 1e-14 * abs(parts[2]).max(0)).any():
        return None
    both = np.array([level, slope])
    return Affine(both[..., :-1].copy(), both[..., -1].copy(), offsets(flow.space.shape))


@register_jitable(error_model="numpy", fastmath={"contract"})
def _eliminated(matrix: Floats) -> float:
    """Solve in place for the last two columns, and give the sign of the determinant."""
    size, sign = len(matrix), 1.0
    for k in range(size):
        pivot = k
        for i in range(k, size):
            pivot = i if abs(matrix[i, k]) > abs(matrix[pivot, k]) else pivot
        for j in range(k, size + 2):
            matrix[k, j], matrix[pivot, j] = matrix[pivot, j], matrix[k, j]
        sign *= np.sign(matrix[k, k]) * (1 if pivot == k else -1)
        top = matrix[k, k:]
        for i in range(k + 1, size):
            row = matrix[i, k:]
            factor = row[0] / top[0]
            # Half of the entries start as zeros, since no player's payoffs depend on itself.
            for j in range(len(row) if factor else 0):
                row[j] -= factor * top[j]
    for k in range(size - 1, -1, -1):
        for column in (size, size + 1):
            matrix[k, column] /= matrix[k, k]
            for i in range(k):
                matrix[i, column] -= matrix[i, k] * matrix[k, column]
    return sign


@register_jitable(error_model="numpy")
def _state(place: Floats, starts: Integers) -> Floats:
    x = np.empty(starts[-1])
    for player in range(len(starts) - 1):
        first, last = starts[player], starts[player + 1] - 1
        top = total = 0.0
        for j in range(first, last):
            top = max(top, place[j - player])
        for j in range(first, last + 1):
            x[j] = np.exp((place[j - player] if j < last else 0.0) - top)
            total += x[j]
        for j in range(first, last + 1):
            x[j] /= total
    return x


def _linearised(system: Any, place: Any, normal: Any) -> Any:
    gain, loss, starts = system
    size, value, x = len(place) - 1, place[-1], _state(place, starts)
    matrix = np.zeros((size + 1, size + 3))
    for i in range(size):
        row, level, slope = matrix[i], gain[0, i], gain[1, i]
        for player in range(len(starts) - 1):
            mean = change = 0.0
            for j in range(starts[player], starts[player + 1]):
                mean += (level[j] + value * slope[j]) * x[j]
                change += slope[j] * x[j]
            for j in range(starts[player], starts[player + 1] - 1):
                row[j - player] = (level[j] + value * slope[j] - mean) * x[j]
            row[size] += change
            row[size + 1] += mean
        row[i] -= loss[0, i] + value * loss[1, i]
        row[size] -= loss[1, i] * place[i]
        row[size + 1] -= (loss[0, i] + value * loss[1, i]) * place[i]
    for j in range(size + 1):
        matrix[size, j] = normal[j]
    matrix[size, size + 2] = 1
    sign = _eliminated(matrix)
    return matrix[:, size + 1].copy(), matrix[:, size + 2].copy(), sign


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


def _followed(system: Any, track: Any, place: Any, tangent: Any, sign: Any, most: int) -> Any:
    """A row of place, tangent and sign for each step, until the curve or the range ends."""
    size, length, bend = len(place), track.stride / 4, 0 * tangent
    rows, count = np.empty((64, 2 * size + 1)), 0
    while count < most and not stepping.is_leaving(track, place, tangent):
        place, tangent, sign, bend, length = stepping.advanced(
            system, track, place, tangent, sign, bend, length
        )
        if not sign:
            break
        if count == len(rows):
            rows = np.concatenate((rows, rows))
        for j in range(size):
            rows[count, j], rows[count, size + j] = place[j], tangent[j]
        rows[count, -1] = sign
        count += 1
    return rows[:count]


overload(stepping.linearised, strict=False, jit_options={"error_model": "numpy"})(
    lambda system, place, normal: _linearised
)
for _function in (
    stepping.weights,
    stepping.length_of,
    stepping.largest,
    stepping.is_leaving,
    stepping.corrected,
    stepping.advanced,
):
    register_jitable(error_model="numpy")(_function)

# Numba's cache watches this file only, so the name stands for the other.
_followed.__qualname__ += hashlib.sha256(Path(stepping.__file__).read_bytes()).hexdigest()[:12]
followed: Any = numba.njit(_followed, error_model="numpy")
logarithmic_rate: Any = numba.njit(_logarithmic_rate, error_model="numpy")
with suppress(RuntimeError):  # neither the install nor the user's cache folder is writable
    followed.enable_caching()
    logarithmic_rate.enable_caching()

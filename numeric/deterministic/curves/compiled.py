"""Steps along a branch, compiled once for all learners whose payoffs are a matrix or a table."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numba
import numpy as np
from numba.extending import overload, register_jitable

from gamenoise.forms import Group, NormalForm
from gamenoise.numeric.deterministic.curves.flows import FlowCurves
from gamenoise.numeric.deterministic.curves.ranges import inner_value
from gamenoise.numeric.deterministic.equations.learners import Learners
from gamenoise.numeric.deterministic.equations.models import Varying
from gamenoise.numeric.deterministic.equations.payoffs import Payoffs
from gamenoise.solvers import stepping
from gamenoise.solvers.continuation import MAX_STEPS, Node, too_long
from gamenoise.states import offsets
from gamenoise.table import Floats, Integers

# A larger group is quicker to sum by the numbers of its strategies than profile by profile.
_MAX_PROFILES = 1_024


class Affine(NamedTuple):
    """Learners whose numbers are `terms[0] + p terms[1]` at the parameter p.

    These are alpha and beta for each entry of a state, and then the payoffs: a matrix if their
    `degree` in the state is 1, and else the table of a normal form.
    """

    terms: Floats
    starts: Integers
    degree: int


class CompiledCurves(FlowCurves):
    """For a curve that starts at an end of the range, and so cannot close."""

    system: Affine

    def corrected(self, place: Floats, normal: Floats, patient: bool = False) -> Node | None:
        node = Node(*_corrected(*self.system, *self.track, place, normal, patient))
        return node if node.orientation else None

    def follow(
        self, node: Node, doubts: Callable[[Node, Node], bool] | None = None
    ) -> Iterator[Node]:
        places, tangents, signs = _followed(*self.system, *self.track, *node, MAX_STEPS)
        if len(signs) == MAX_STEPS:
            raise too_long()
        return map(Node, places, tangents, signs.tolist())


def quickest_curves(
    flows: Varying, low: float, high: float, unit: float, stride: float
) -> FlowCurves:
    """`CompiledCurves` if the flows have the form for that, and else plain ones."""
    system = _affine(flows, low, high)
    if system is None:
        return FlowCurves(flows, low, high, unit, stride)
    curves = CompiledCurves(flows, low, high, unit, stride)
    curves.system = system
    return curves


def _affine(flows: Varying, low: float, high: float) -> Affine | None:
    values, numbers = (float(low), float(high), inner_value(low, high)), list[Floats]()
    for flow in map(flows, values):
        table = _table(flow.payoffs) if isinstance(flow, Learners) and flow.in_full else None
        if table is None:
            return None
        assert isinstance(flow, Learners)
        numbers += flow.alpha, flow.beta, table.ravel()
    terms = _line(*values, np.concatenate(numbers))
    if not len(terms):
        return None
    assert table is not None
    return Affine(terms, offsets(flow.space.shape), max(1, table.ndim - 2))


def _table(payoffs: Payoffs) -> Floats | None:
    form, table = payoffs.form, payoffs.table
    if payoffs.matrix is not None:
        matrix: Floats = payoffs.matrix
        return matrix
    if isinstance(form, Group) and form.strategies**form.size <= _MAX_PROFILES:
        composition = np.array(0)
        for successor in form.successors:
            composition = successor[composition]
        return np.stack([table[:, composition].swapaxes(0, p) for p in range(form.size)])
    return table if isinstance(form, NormalForm) and len(form.shape) > 2 else None


def _entry(function: Callable[..., Any]) -> Any:
    """Compiled on first use, and cached. Tuples are slow to pass, so their fields come apart."""
    # Numba's cache watches this file only, so the name stands for the other.
    function.__qualname__ += hashlib.sha256(Path(stepping.__file__).read_bytes()).hexdigest()[:12]
    dispatcher: Any = numba.njit(function, error_model="numpy")
    with suppress(RuntimeError):  # neither the install nor the user's cache folder is writable
        dispatcher.enable_caching()
    return dispatcher


@_entry
def _line(low: float, high: float, inner: float, numbers: Floats) -> Floats:
    """The level and slope of numbers that are given at three values; nothing if one is bent."""
    count = len(numbers) // 3
    terms = np.empty((2, count))
    for k in range(count):
        first, last, middle = numbers[k], numbers[count + k], numbers[2 * count + k]
        slope = (last - first) / (high - low)
        terms[0, k], terms[1, k] = first - low * slope, slope
        if not abs(first + (inner - low) * slope - middle) <= 1e-14 * (abs(first) + abs(last)):
            return np.empty((0, count))
    return terms


@_entry
def _corrected(*fields: Any) -> Any:
    place, normal, patient = fields[8:]
    return stepping.corrected(fields[:3], stepping.Track(*fields[3:8]), place, normal, patient)


@_entry
def _followed(*fields: Any) -> Any:
    """The places, tangents and signs of the steps, until the curve or the range ends."""
    system, track = fields[:3], stepping.Track(*fields[3:8])
    place, tangent, sign, most = fields[8:]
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
    return rows[:count, :size], rows[:count, size:-1], rows[:count, -1]


def _linearised(system: Any, place: Any, normal: Any) -> Any:
    """Of the drift beta (payoff - the last payoff) - alpha y."""
    terms, starts, degree = system
    size, entries, players = len(place) - 1, starts[-1], len(starts) - 1
    value, x = place[-1], _state(place, starts)
    level, slope = terms[0, 2 * entries :], terms[1, 2 * entries :]
    if degree > 1:
        level, slope = _derivatives(level, slope, x, starts)
    # The bordered Jacobian, and two right sides: the drift, and that for the tangent.
    matrix = np.zeros((size + 1, size + 3))
    for player in range(players):
        last = starts[player + 1] - 1
        for own in range(starts[player], last):
            row, odds = matrix[own - player], place[own - player]
            alpha = terms[0, own] + value * terms[1, own]
            beta = terms[0, entries + own] + value * terms[1, entries + own]
            lead = change = 0.0
            for other in range(players):
                mean = 0.0
                for j in range(starts[other], starts[other + 1]):
                    moving = slope[own * entries + j] - slope[last * entries + j]
                    gap = level[own * entries + j] - level[last * entries + j] + value * moving
                    row[j - other] = gap  # the last lands in a cell that is yet to be filled
                    mean += gap * x[j]
                    change += moving * x[j]
                for j in range(starts[other], starts[other + 1] - 1):
                    row[j - other] = beta * (row[j - other] - mean) * x[j]
                lead += mean
            # By Euler's rule, the derivative of a payoff times the state is its degree times it.
            lead, change = lead / degree, change / degree
            row[own - player] -= alpha
            row[size] = terms[1, entries + own] * lead + beta * change - terms[1, own] * odds
            row[size + 1] = beta * lead - alpha * odds
    for j in range(size + 1):
        matrix[size, j] = normal[j]
    matrix[size, size + 2] = 1
    sign = _eliminated(matrix)
    return matrix[:, size + 1], matrix[:, size + 2], sign


@register_jitable(error_model="numpy")
def _derivatives(level: Floats, slope: Floats, x: Floats, starts: Integers) -> Any:
    """The flat matrices d payoff_i / d x_j of two flat tables."""
    players, entries = len(starts) - 1, starts[-1]
    profiles, found = len(level) // players, np.zeros((2, entries * entries))
    chosen, earlier = starts[:-1].copy(), np.empty(players)
    for profile in range(profiles):
        for player in range(players):
            # The chance of the profile but for the player and one other, from both ends.
            chance = later = 1.0
            for other in range(players):
                earlier[other] = chance
                chance *= 1.0 if other == player else x[chosen[other]]
            for other in range(players - 1, -1, -1):
                if other != player:
                    cell, chance = chosen[player] * entries + chosen[other], earlier[other] * later
                    found[0, cell] += level[player * profiles + profile] * chance
                    found[1, cell] += slope[player * profiles + profile] * chance
                    later *= x[chosen[other]]
        for player in range(players - 1, -1, -1):
            chosen[player] += 1
            if chosen[player] < starts[player + 1]:
                break
            chosen[player] = starts[player]
    return found[0], found[1]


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

"""`Dynamics.project` and `advance` in compiled code, for the layouts that `compiled` makes.

A few small orbits would spend nearly all their time in calling NumPy. These kernels are compiled
once for all models, since a population's rules reach them as a list of instructions.
"""

import math
from collections.abc import Callable
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from gamenoise.numeric.compiled import elementary
from gamenoise.numeric.compiled.compiling import inlined, kernel
from gamenoise.numeric.compiled.packs import PACK, Pack, load, spread, store
from gamenoise.numeric.deterministic.equations.calculation import LARGEST_EXPONENT
from gamenoise.numeric.deterministic.equations.populations import RARE
from gamenoise.table import Array, Floats, Integers

# A matrix in memory. Its `stride` from row to row, or `step` from column to column, is 0 where it
# is broadcast.
MATRIX = np.dtype([(name, np.int64) for name in ("start", "rows", "columns", "stride", "step")])
INSTRUCTION = np.dtype([("code", np.int64), ("result", MATRIX), ("a", MATRIX), ("b", MATRIX)])
# The rates of a block from its first source and target on, or an entry of the next generation.
OUTCOME = np.dtype([("source", np.int64), ("target", np.int64), ("values", MATRIX)])


class Code(IntEnum):
    """The operations of a `Calculation`. Those up to `exp` are carried out on packs."""

    Add, Mul, divide, exp = range(4)
    Pow, Min, Max, Abs, log, sqrt, sin, cos, tan, atan, sinh, cosh, tanh = range(4, 17)


class Players(NamedTuple):
    """What all dynamics have. `memory` starts with the state x and the payoffs.

    Player k has the entries from `starts[k]`. The payoffs are the sum of the rows of `weights`,
    each times the monomial in that row of `powers`, or without `powers` times that entry of x.
    A row of `weights` is 0 outside its `spans`.
    """

    starts: Integers
    logarithmic: Array
    powers: Integers
    weights: Floats
    spans: Integers
    memory: Floats


class Reinforcement(NamedTuple):
    """Learners' push is (`always` + `played` x) times the payoffs; u has the factor `retained`."""

    always: Floats
    played: Floats
    retained: Floats


class Reproduction(NamedTuple):
    """A population's rules. The `outcomes` are rates if it `jumps`, or the next generation."""

    instructions: Any
    outcomes: Any
    jumps: bool
    discrete: bool


@inlined
def _project(players: Players, u: Floats) -> None:
    starts, logarithmic, x = players.starts, players.logarithmic, players.memory
    for player in range(len(starts) - 1):
        own, top, total = range(starts[player], starts[player + 1]), -math.inf, 0.0
        for k in own:
            top = max(top, u[k]) if logarithmic[k] else top
        # Logarithms may be shifted only if the player has nothing else.
        for k in own:
            top = top if logarithmic[k] else 0.0
        for k in own:
            x[k] = math.exp(u[k] - top) if logarithmic[k] else max(u[k], 0.0)
            total += x[k]
        for k in own:
            x[k] /= total


@inlined
def _pay(players: Players, size: int) -> None:
    x, payoffs = players.memory, players.memory[size:]
    for k in range(size):
        payoffs[k] = 0.0
    for row in range(len(players.weights)):
        monomial = 1.0 if len(players.powers) else x[row]
        for k in range(size if len(players.powers) else 0):
            monomial *= x[k] ** players.powers[row, k]
        first, last = players.spans[row, 0], players.spans[row, 1]
        paid, weights = payoffs[first:last], players.weights[row, first:last]
        for k in range(len(paid)):
            paid[k] += monomial * weights[k]


@inlined
def _learn(players: Players, rule: Reinforcement, u: Floats, advanced: Floats) -> None:
    size, starts, x = len(u), players.starts, players.memory
    _pay(players, size)
    for player in range(len(starts) - 1):
        own, mean = range(starts[player], starts[player + 1]), 0.0
        for k in own:
            advanced[k] = (rule.always[k] + rule.played[k] * x[k]) * x[size + k]
            mean += x[k] * advanced[k]
        for k in own:
            advanced[k] = advanced[k] - mean + rule.retained[k] * u[k]


@inlined
def _evolve(players: Players, rule: Reproduction, u: Floats, advanced: Floats) -> None:
    size, logarithmic, x = len(u), players.logarithmic, players.memory
    for k in range(size):
        x[k] = max(x[k], RARE) if logarithmic[k] else x[k]
    _pay(players, size)
    for instruction in rule.instructions:
        _carry_out(instruction, players.memory)
    if rule.jumps:
        _net_arrivals(rule.outcomes, players.memory, advanced)
    else:
        for k in range(size):
            advanced[k] = players.memory[rule.outcomes[k].values.start] - (
                0.0 if rule.discrete else x[k]
            )
    for k in range(size):
        if logarithmic[k]:
            relative = advanced[k] / x[k]
            advanced[k] = u[k] + math.log(max(relative, RARE)) if rule.discrete else relative


@inlined
def _net_arrivals(outcomes: Any, memory: Floats, arrivals: Floats) -> None:
    for k in range(len(arrivals)):
        arrivals[k] = 0.0
    for block in outcomes:
        source, target, matrix = block.source, block.target, block.values
        arriving, step = arrivals[target : target + matrix.columns], matrix.step
        for row in range(matrix.rows):
            rates = memory[matrix.start + row * matrix.stride :]
            leaving, staying = 0.0, source + row - target
            for column in range(len(arriving)):
                rate = rates[np.uint64(column * step)] if column != staying else 0.0
                arriving[column] += rate
                leaving += rate
            arrivals[source + row] -= leaving


@inlined
def _carry_out(instruction: Any, memory: Floats) -> None:
    code, result, a, b = instruction.code, instruction.result, instruction.a, instruction.b
    out, first, second = result.start, a.start, b.start
    columns, a_step, b_step = result.columns, a.step, b.step
    for _ in range(result.rows):
        if code <= Code.exp:
            for k in range(0, columns, PACK):
                left, right = _pack(memory, first, a_step, k), _pack(memory, second, b_step, k)
                store(memory, out + k, _on_packs(code, left, right))
        else:
            for k in range(columns):
                left, right = memory[first + k * a_step], memory[second + k * b_step]
                memory[out + k] = _on_numbers(code, left, right)
        out, first, second = out + result.stride, first + a.stride, second + b.stride


@inlined
def _pack(memory: Floats, start: int, step: int, column: int) -> Pack:
    return load(memory, start + column) if step else spread(memory[np.uint64(start)])


@inlined
def _on_packs(code: int, a: Pack, b: Pack) -> Pack:
    if code == Code.Add:
        return a + b
    if code == Code.Mul:
        return a * b
    if code == Code.divide:
        return a / b
    return elementary.exp(elementary.smaller(a, spread(LARGEST_EXPONENT)))


@inlined
def _on_numbers(code: int, a: float, b: float) -> float:
    if code == Code.Pow:
        return math.pow(a, b)
    if code == Code.Min:
        return min(a, b)
    if code == Code.Max:
        return max(a, b)
    if code == Code.Abs:
        return abs(a)
    if code == Code.log:
        return math.log(a)
    if code == Code.sqrt:
        return math.sqrt(a)
    if code == Code.sin:
        return math.sin(a)
    if code == Code.cos:
        return math.cos(a)
    if code == Code.tan:
        return math.tan(a)
    if code == Code.atan:
        return math.atan(a)
    if code == Code.sinh:
        return math.sinh(a)
    return math.cosh(a) if code == Code.cosh else math.tanh(a)


@inlined
def _mirror(players: Players, advanced: Floats) -> None:
    """Give every player the entries of the first."""
    count = players.starts[1]
    for k in range(count, len(advanced)):
        advanced[k] = advanced[k - count]


class Kernels(NamedTuple):
    """The entry points of a flow and of a map."""

    rates: Callable[..., None]
    steps: Callable[..., None]


def _kernels(advance: Callable[..., None]) -> Kernels:
    def rates(
        flat: Floats, out: Floats, gone: Floats, alike: Array, players: Players, rule: Any
    ) -> None:
        """du/dt of orbits that are laid end to end. `gone` is -inf for an absent strategy."""
        size = players.starts[-1]
        for orbit in range(len(alike)):
            own = slice(orbit * size, (orbit + 1) * size)
            u, advanced, absent = flat[own], out[own], gone[own]
            for k in range(size):
                advanced[k] = u[k] + absent[k]
            _project(players, advanced)
            advance(players, rule, u, advanced)
            if alike[orbit]:
                _mirror(players, advanced)

    def steps(
        ends: Floats, counts: Integers, states: Floats, alike: Array, players: Players, rule: Any
    ) -> None:
        """Move the rows of `ends` on by each of the counts, and keep `states[count, orbit]`."""
        size = players.starts[-1]
        advanced = players.memory[-size:]
        for orbit in range(len(alike)):
            u = ends[orbit]
            _project(players, u)
            for kept in range(len(counts)):
                for _ in range(counts[kept]):
                    advance(players, rule, u, advanced)
                    if alike[orbit]:
                        _mirror(players, advanced)
                    for k in range(size):
                        u[k] = advanced[k]
                    _project(players, u)
                for k in range(size):
                    states[kept, orbit, k] = players.memory[k]

    return Kernels(kernel(rates, advance.__name__), kernel(steps, advance.__name__))


KERNELS = {Reinforcement: _kernels(_learn), Reproduction: _kernels(_evolve)}

"""`Dynamics.project` and `advance` in compiled code, for the layouts that `compiled` makes.

Each entry of a state is a pack, whose lanes belong to orbits that are taken side by side.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from gamenoise.numeric.compiled.compiling import inlined, kernel
from gamenoise.numeric.compiled.elementary import exp, larger, log_ratio
from gamenoise.numeric.compiled.packs import PACK, Pack, load, spread, store
from gamenoise.numeric.deterministic.equations.populations import RARE
from gamenoise.numeric.deterministic.motion.instructions import carry_out, carry_out_in_lanes
from gamenoise.table import Array, Floats, Integers

# The rows of the players' memory. To advance is to write the next u, or du/dt, over u.
ROWS = U, X, PAYOFFS, MONOMIALS = range(4)
# So many rows of weights are added to the payoffs in one pass over them.
TOGETHER = 4


class Players(NamedTuple):
    """What all dynamics have. Player k has the entries from `starts[k]`.

    The payoffs are the sum of the rows of `weights`, each times the monomial in that row of
    `powers`, or without `powers` times that entry of x. The rows that are taken `TOGETHER` are 0
    outside their `spans`.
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
    """A population's rules, whose `memory` starts with a pack for each frequency and payoff.

    They leave entry k of dx/dt, if the process `jumps`, or of the next generation at `results[k]`.
    Rules with `arrays` take one orbit at a time, and find these entries once more as a vector.
    """

    instructions: Any
    results: Integers
    memory: Floats
    arrays: bool
    jumps: bool
    discrete: bool


@inlined
def _get(row: Floats, k: int) -> Pack:
    return load(row, k * PACK)


@inlined
def _put(row: Floats, k: int, value: Pack) -> None:
    store(row, k * PACK, value)


@inlined
def _at(k: int, lane: int) -> Any:
    """Unsigned, which spares the test for an index from the end."""
    return np.uint64(k * PACK + lane)


@inlined
def _project(players: Players, u: Floats) -> None:
    starts, logarithmic, x = players.starts, players.logarithmic, players.memory[X]
    for player in range(len(starts) - 1):
        own, top, total = range(starts[player], starts[player + 1]), spread(-math.inf), spread(0.0)
        for k in own:
            if not logarithmic[k]:
                # Logarithms may be shifted only if the player has nothing else.
                top = spread(0.0)
                break
            top = larger(top, _get(u, k))
        for k in own:
            weight = exp(_get(u, k) - top) if logarithmic[k] else larger(spread(0.0), _get(u, k))
            _put(x, k, weight)
            total += weight
        for k in own:
            _put(x, k, _get(x, k) / total)


@inlined
def _pay(players: Players, lanes: int) -> None:
    powers, x, payoffs = players.powers, players.memory[X], players.memory[PAYOFFS]
    monomials, size = players.memory[MONOMIALS if len(powers) else X], players.starts[-1]
    for row in range(len(powers)):
        monomial = spread(1.0)
        for k in range(size):
            monomial = _times_power(monomial, _get(x, k), powers[row, k])
        _put(monomials, row, monomial)
    for k in range(size):
        _put(payoffs, k, spread(0.0))
    if lanes > 1:
        _add_rows(players, monomials, payoffs, False)
    else:
        _add_rows(players, monomials, payoffs, True)
        for k in range(size - 1, -1, -1):
            _put(payoffs, k, spread(payoffs[k]))


@inlined
def _times_power(product: Pack, base: Pack, power: int) -> Pack:
    while power:
        product = product * base if power % 2 else product
        base, power = base * base, power // 2
    return product


@inlined
def _add_rows(players: Players, monomials: Floats, payoffs: Floats, alone: bool) -> None:
    """An orbit that is `alone` would waste the other lanes, so its packs run along the payoffs."""
    weights, stride = players.weights, players.weights.shape[1]
    for group in range(len(players.spans)):
        row = group * TOGETHER
        factors = (
            _factor(monomials, row, alone),
            _factor(monomials, row + 1, alone),
            _factor(monomials, row + 2, alone),
            _factor(monomials, row + 3, alone),
        )
        first, last = players.spans[group, 0], players.spans[group, 1]
        for k in range(first // PACK, -(-last // PACK)) if alone else range(first, last):
            paid = _get(payoffs, k)
            for r in range(TOGETHER):
                if alone:
                    paid += factors[r] * load(weights, (row + r) * stride + k * PACK)
                else:
                    paid += factors[r] * weights[np.uint64(row + r), np.uint64(k)]
            _put(payoffs, k, paid)


@inlined
def _factor(monomials: Floats, row: int, alone: bool) -> Pack:
    return spread(monomials[_at(row, 0)]) if alone else _get(monomials, row)


@inlined
def _learn(players: Players, rule: Reinforcement, lanes: int) -> None:
    starts, memory = players.starts, players.memory
    u, x, pushes = memory[U], memory[X], memory[PAYOFFS]
    _pay(players, lanes)
    for player in range(len(starts) - 1):
        own, mean = range(starts[player], starts[player + 1]), spread(0.0)
        for k in own:
            push = (rule.always[k] + rule.played[k] * _get(x, k)) * _get(pushes, k)
            _put(pushes, k, push)
            mean += _get(x, k) * push
        for k in own:
            _put(u, k, _get(pushes, k) - mean + rule.retained[k] * _get(u, k))


@inlined
def _evolve(players: Players, rule: Reproduction, lanes: int) -> None:
    size, logarithmic, memory = players.starts[-1], players.logarithmic, players.memory
    u, x, results = memory[U], memory[X], memory[PAYOFFS]
    for k in range(size):
        if logarithmic[k]:
            _put(x, k, larger(spread(RARE), _get(x, k)))
    _pay(players, lanes)
    _follow_rules(rule, x, memory[PAYOFFS], lanes)
    for k in range(size):
        before, after = _get(x, k), _get(results, k)
        if not rule.discrete:
            change = after if rule.jumps else after - before
            _put(u, k, change / before if logarithmic[k] else change)
        elif logarithmic[k]:
            _put(u, k, _get(u, k) + log_ratio(larger(RARE * before, after), before))
        else:
            _put(u, k, after)


@inlined
def _follow_rules(rule: Reproduction, x: Floats, payoffs: Floats, lanes: int) -> None:
    """Their results take the place of the payoffs."""
    size, memory = len(rule.results), rule.memory
    if rule.arrays:
        vector = memory[2 * size * PACK :]
        for lane in range(lanes):
            for k in range(size):
                vector[k], vector[size + k] = x[_at(k, lane)], payoffs[_at(k, lane)]
                _put(memory, k, spread(x[_at(k, lane)]))
                _put(memory, size + k, spread(payoffs[_at(k, lane)]))
            carry_out(rule.instructions, memory)
            for k in range(size):
                payoffs[_at(k, lane)] = memory[rule.results[k]]
    else:
        for k in range(size):
            _put(memory, k, _get(x, k))
            _put(memory, size + k, _get(payoffs, k))
        carry_out_in_lanes(rule.instructions, memory, lanes)
        for k in range(size):
            _put(payoffs, k, load(memory, rule.results[k]))


@inlined
def _mirror(players: Players, alike: Array) -> None:
    """In the lanes that are marked, give every player the entries of the first."""
    count, u = players.starts[1], players.memory[U]
    for lane in range(len(alike)):
        if alike[lane]:
            for k in range(count, players.starts[-1]):
                u[_at(k, lane)] = u[_at(k - count, lane)]


class Kernels(NamedTuple):
    """The entry points of a flow and of a map."""

    rates: Callable[..., None]
    steps: Callable[..., None]


def _kernels(advance: Callable[..., None]) -> Kernels:
    def rates(
        flat: Floats, out: Floats, gone: Floats, alike: Array, players: Players, rule: Any
    ) -> None:
        """du/dt of orbits that are laid end to end. `gone` is -inf for an absent strategy."""
        size, u, x = players.starts[-1], players.memory[U], players.memory[X]
        for first in range(0, len(alike), PACK):
            lanes = min(PACK, len(alike) - first)
            for lane in range(lanes):
                own, absent = flat[(first + lane) * size :], gone[(first + lane) * size :]
                for k in range(size):
                    u[_at(k, lane)], x[_at(k, lane)] = own[k], own[k] + absent[k]
            _project(players, x)
            advance(players, rule, lanes)
            _mirror(players, alike[first : first + lanes])
            for lane in range(lanes):
                _unpack(u, lane, out[(first + lane) * size :][:size])

    def steps(
        ends: Floats,
        counts: Integers,
        states: Floats,
        kept: int,
        alike: Array,
        players: Players,
        rule: Any,
    ) -> None:
        """Move the rows of `ends` on by each of the counts, and fill `states[orbit, kept:]`."""
        size, u, x = players.starts[-1], players.memory[U], players.memory[X]
        for first in range(0, len(alike), PACK):
            lanes = min(PACK, len(alike) - first)
            for lane in range(lanes):
                for k in range(size):
                    u[_at(k, lane)] = ends[first + lane, k]
            _project(players, u)
            for later in range(len(counts)):
                for _ in range(counts[later]):
                    advance(players, rule, lanes)
                    _mirror(players, alike[first : first + lanes])
                    _project(players, u)
                for lane in range(lanes):
                    _unpack(x, lane, states[first + lane, kept + later])
            for lane in range(lanes):
                _unpack(u, lane, ends[first + lane])

    return Kernels(kernel(rates, advance.__name__), kernel(steps, advance.__name__))


@inlined
def _unpack(row: Floats, lane: int, state: Floats) -> None:
    for k in range(len(state)):
        state[k] = row[_at(k, lane)]


KERNELS = {Reinforcement: _kernels(_learn), Reproduction: _kernels(_evolve)}

"""Compiled state reduction (Grassmann, Taksar and Heyman) on dense fronts.

Taking a state k out of a chain adds a_ik a_kj / d_k to the rate from i to j, where d_k is the sum
of k's rates to the states that remain. Nothing is subtracted, so no digits cancel. Each number is
a mantissa and a binary exponent, at `[0, place]` and `[1, place]`, so none leaves a float's range.

A block's front is the dense matrix of rates among its members: its own states first, then the
later ones that they are joined to. What is left of it is handed to the parent block on a stack.
"""

from typing import NamedTuple

import numpy as np

from gamenoise.numeric.chains.dissection import NO_CHILD, Tree
from gamenoise.numeric.chains.wide import ZERO_EXPONENT
from gamenoise.numeric.compiled.compiling import inlined, kernel
from gamenoise.numeric.compiled.elementary import entries, larger, smaller
from gamenoise.numeric.compiled.packs import (
    PACK,
    Pack,
    from_bits,
    largest,
    load,
    padded,
    spread,
    store,
    summed,
    to_bits,
    to_floats,
    where,
)
from gamenoise.table import Floats, Integers

# Terms this many bits below a sum are as good as 0, and still normal floats.
_NEGLIGIBLE = -900.0
# Adding this to a whole number leaves it, with the exponent's bias, in the low bits.
_BIAS = 1.5 * 2.0**52 + 1023
# The bits of a float's fraction, and those of 1/2.
_FRACTION, _EXPONENT_OF_HALF = 2**52 - 1, 1022
_HALF = _EXPONENT_OF_HALF << 52
# Rows that are updated together, so that a pivot's row is fetched once for all of them.
_TILE = 8


class Steps(NamedTuple):
    """Steps by the ranks of their ends. Block k takes in those from `starts[k]` on."""

    sources: Integers
    targets: Integers
    rates: Floats
    starts: Integers


class Layout(NamedTuple):
    """Where each block's `members` begin, and its parts of the stack and of the factors."""

    members: Integers
    member_starts: Integers
    stack_starts: Integers
    factor_starts: Integers


class Factors(NamedTuple):
    """For each state k in turn: d_k, and a_kj / d_k and a_jk for its front's later members j."""

    totals: Floats
    rows: Floats
    columns: Floats


class Scratch(NamedTuple):
    mantissas: Floats
    exponents: Floats
    stack: Floats
    places: Integers


@kernel
def lay_out(tree: Tree, steps: Steps, layout: Layout, seen: Integers) -> bool:
    """Fill in the members and the stack, unless `layout.members` is too short."""
    end = top = 0
    for block in range(len(tree.children)):
        if end + len(seen) > len(layout.members):
            return False
        for state in range(tree.starts[block], tree.starts[block + 1]):
            end = _enrol(layout, seen, block, state, end)
        rim = end
        for step in range(steps.starts[block], steps.starts[block + 1]):
            end = _enrol(layout, seen, block, max(steps.sources[step], steps.targets[step]), end)
        for side in range(2):
            child = tree.children[block, side]
            if child != NO_CHILD:
                top = min(top, layout.stack_starts[child])
                for k in range(_rim_start(tree, layout, child), layout.member_starts[child + 1]):
                    end = _enrol(layout, seen, block, layout.members[k], end)
        layout.member_starts[block + 1], layout.stack_starts[block] = end, top
        top += (end - rim) ** 2
    return True


@kernel
def reduce_blocks(
    tree: Tree, steps: Steps, layout: Layout, factors: Factors, work: Scratch, first: int, last: int
) -> None:
    """Eliminate the blocks from `first` up to `last`, given that all before them are."""
    for block in range(first, last):
        size = layout.member_starts[block + 1] - layout.member_starts[block]
        own, stride = tree.starts[block + 1] - tree.starts[block], padded(size)
        _assemble(tree, steps, layout, work, block, size, stride)
        for top in range(0, size, _TILE):
            start = layout.factor_starts[block]
            for k in range(min(own, top + _TILE)):
                if k >= top:
                    _divide_row(work, factors, tree.starts[block] + k, k, size, stride, start)
                for i in range(max(top, k + 1), min(size, top + _TILE)):
                    _bypass(work, factors, k, i, stride, start + i - k - 1)
                start += size - k - 1
        place = layout.stack_starts[block]
        for i in range(own, size):
            for j in range(i * stride + own, i * stride + size):
                work.stack[0, place], work.stack[1, place] = work.mantissas[j], work.exponents[j]
                place += 1


@kernel
def substitute(tree: Tree, layout: Layout, factors: Factors, x: Floats) -> None:
    """Turn the inflow `x` of each state into the time spent there. The outside comes last."""
    members, rows, columns, place = layout.members, factors.rows, factors.columns, 0
    for block in range(len(tree.children)):
        for k in range(layout.member_starts[block], _rim_start(tree, layout, block)):
            mantissa, exponent = _normal(x[0, members[k]], x[1, members[k]])
            if mantissa == 0:
                place += layout.member_starts[block + 1] - k - 1
                continue
            for j in range(k + 1, layout.member_starts[block + 1]):
                _add(x, members[j], mantissa * rows[0, place], exponent + rows[1, place])
                place += 1
    x[0, -1], x[1, -1] = 0.0, ZERO_EXPONENT
    for block in range(len(tree.children) - 1, -1, -1):
        for k in range(_rim_start(tree, layout, block) - 1, layout.member_starts[block] - 1, -1):
            state = members[k]
            inflow, twos = x[0, state], x[1, state]
            for j in range(layout.member_starts[block + 1] - 1, k, -1):
                place, other = place - 1, members[j]
                mantissa, exponent = (
                    x[0, other] * columns[0, place],
                    x[1, other] + columns[1, place],
                )
                inflow, twos = _sum(inflow, twos, mantissa, exponent)
            x[0, state], x[1, state] = _normal(
                inflow / factors.totals[0, state], twos - factors.totals[1, state]
            )


@inlined
def _rim_start(tree: Tree, layout: Layout, block: int) -> int:
    return int(layout.member_starts[block] + tree.starts[block + 1] - tree.starts[block])


@inlined
def _enrol(layout: Layout, seen: Integers, block: int, state: int, end: int) -> int:
    if seen[state] == block:
        return end
    seen[state], layout.members[end] = block, state
    return end + 1


@inlined
def _assemble(
    tree: Tree, steps: Steps, layout: Layout, work: Scratch, block: int, size: int, stride: int
) -> None:
    members, places = layout.members, work.places
    for k in range(size):
        places[members[layout.member_starts[block] + k]] = k
    for k in range(0, size * stride, PACK):
        store(work.mantissas, k, spread(0.0))
        store(work.exponents, k, spread(ZERO_EXPONENT))
    for step in range(steps.starts[block], steps.starts[block + 1]):
        k = places[steps.sources[step]] * stride + places[steps.targets[step]]
        _add_to_front(work, k, steps.rates[0, step], steps.rates[1, step])
    for side in range(2):
        child = tree.children[block, side]
        if child != NO_CHILD:
            place, end = layout.stack_starts[child], layout.member_starts[child + 1]
            rim = _rim_start(tree, layout, child)
            for i in range(rim, end):
                row = places[members[i]] * stride
                for j in range(rim, end):
                    k = row + places[members[j]]
                    _add_to_front(work, k, work.stack[0, place], work.stack[1, place])
                    place += 1


@inlined
def _divide_row(
    work: Scratch, factors: Factors, state: int, k: int, size: int, stride: int, place: int
) -> None:
    """Turn row k into the chances of where a step from k leads."""
    mantissas, exponents, row = work.mantissas, work.exponents, k * stride
    first, after = row + k // PACK * PACK, row + k + 1
    tops, sums = spread(ZERO_EXPONENT), spread(0.0)
    for j in range(first, row + stride, PACK):
        tops = larger(tops, where(entries() + j < after, ZERO_EXPONENT, load(exponents, j)))
    top = largest(tops)
    for j in range(first, row + stride, PACK):
        later = where(entries() + j < after, 0.0, load(mantissas, j))
        store(mantissas, j, later)
        sums += where(later > 0.0, later * _twos(load(exponents, j) - top), 0.0)
    total = summed(sums)
    factors.totals[0, state], factors.totals[1, state] = total, top
    for j in range(first, row + stride, PACK):
        bits = to_bits(load(mantissas, j) / total)
        exponent = load(exponents, j) - top + to_floats((bits >> 52) - _EXPONENT_OF_HALF)
        store(mantissas, j, where(bits != 0, from_bits(bits & _FRACTION | _HALF), 0.0))
        store(exponents, j, where(bits != 0, exponent, ZERO_EXPONENT))
    for j in range(size - k - 1):
        factors.rows[0, place + j] = mantissas[after + j]
        factors.rows[1, place + j] = exponents[after + j]


@inlined
def _bypass(work: Scratch, factors: Factors, k: int, i: int, stride: int, place: int) -> None:
    """Send the steps from i to k on to where k leads."""
    mantissas, exponents, row, pivot = work.mantissas, work.exponents, i * stride, k * stride
    mantissa, exponent = _normal(mantissas[row + k], exponents[row + k])
    factors.columns[0, place], factors.columns[1, place] = mantissa, exponent
    if mantissa != 0:
        for j in range(k // PACK * PACK, stride, PACK):
            old, new = load(exponents, row + j), load(exponents, pivot + j) + exponent
            kept, added = load(mantissas, row + j), load(mantissas, pivot + j) * mantissa
            scale = _twos(smaller(old - new, new - old))
            store(mantissas, row + j, where(old > new, kept + added * scale, added + kept * scale))
            store(exponents, row + j, larger(old, new))


@inlined
def _twos(exponent: Pack) -> Pack:
    return from_bits(to_bits(larger(exponent, _NEGLIGIBLE) + _BIAS) << 52)


@inlined
def _normal(mantissa: float, exponent: float) -> tuple[float, float]:
    """`math.frexp` without the call."""
    if mantissa == 0:
        return 0.0, ZERO_EXPONENT
    bits = np.float64(mantissa).view(np.int64)
    fraction = np.int64(bits & _FRACTION | _HALF).view(np.float64)
    return fraction, exponent + ((bits >> 52) - _EXPONENT_OF_HALF)


@inlined
def _sum(first: float, first_twos: float, second: float, second_twos: float) -> tuple[float, float]:
    top = max(first_twos, second_twos)
    return first * _two(first_twos - top) + second * _two(second_twos - top), top


@inlined
def _two(exponent: float) -> float:
    bits = np.float64(max(exponent, _NEGLIGIBLE) + _BIAS).view(np.int64)
    return float(np.int64(bits << 52).view(np.float64))


@inlined
def _add(x: Floats, k: int, mantissa: float, exponent: float) -> None:
    x[0, k], x[1, k] = _sum(x[0, k], x[1, k], mantissa, exponent)


@inlined
def _add_to_front(work: Scratch, k: int, mantissa: float, exponent: float) -> None:
    work.mantissas[k], work.exponents[k] = _sum(
        work.mantissas[k], work.exponents[k], mantissa, exponent
    )

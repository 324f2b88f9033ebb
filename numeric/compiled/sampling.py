"""Exact multinomial samples, for many independent cells at once.

Few trials are drawn one by one, for a pack of cells at a time. Up to about a hundred are drawn cell
by cell, many to a pack, as 16 bits nearly always decide a trial. More are shared out down a
binary tree of the categories, with one binomial variate at each fork. The forks that the first
try does not settle are queued, so that the costly tests run on full packs where there are many.
"""

import math
from typing import NamedTuple

import numpy as np

from gamenoise.numeric.compiled import binomial
from gamenoise.numeric.compiled.compiling import inlined, spliced
from gamenoise.numeric.compiled.elementary import entries, first_entries, larger, smaller
from gamenoise.numeric.compiled.packs import (
    DIGITS,
    PACK,
    Pack,
    absolute,
    append,
    buffer,
    count_flags,
    digits_below,
    digits_equal,
    flags,
    load,
    lowest_flag,
    negated,
    rows,
    spread,
    store,
    where,
)
from gamenoise.numeric.compiled.streams import STRIDE, Words, scrambled, uniform
from gamenoise.table import Floats, Integers

# Rounding errors grow as the root of the trials, and are below 1e-9 up to here.
MOST_TRIALS = 10**12
# The most trials that are faster to draw by their digits than down the tree.
MOST_BY_DIGITS = 128
_BASE = 2**16
# Of a cell's stream, two packs of words give `DIGITS` trials, whose fractions are the next words.
_FIRST_WORDS = np.arange(1, 2 * PACK + 1, dtype=np.uint64) * STRIDE
_PAST_THE_FRACTIONS = np.uint64((2 * PACK + DIGITS) * int(STRIDE) % 2**64)
_TINY = np.finfo(float).tiny


class _Queue(NamedTuple):
    """Forks that are still to be drawn. `targets` are flat positions in the counts."""

    targets: Integers
    trials: Floats
    chances: Floats
    counters: Words


class Sampler(NamedTuple):
    """`multinomial` fills `counts[category, cell]` from `weights`, `trials` and `seeds`.

    Weights need not sum to 1. A seed is a fresh random word for each cell and each sample.
    `trials` may be lowered, but not raised above the largest that the sampler was made for.
    """

    cells: int
    weights: Floats
    trials: Floats
    seeds: Words
    counts: Floats
    # The number of trials to draw one by one, or 0 for another way.
    singly: int
    by_digits: bool
    uniforms: Floats
    sums: Floats
    chances: Floats
    small: _Queue
    large: _Queue


def most_drawn_singly(categories: int) -> int:
    """The number of trials up to which drawing each on its own is the fastest way."""
    return 20 if categories == 2 else 32


def sampling_cost(trials: float, categories: int) -> float:
    """Roughly the processor cycles that a pack of cells takes."""
    if trials <= most_drawn_singly(categories):
        return 10 + 2 * trials * categories
    if trials <= MOST_BY_DIGITS:
        return 10 + 40 * categories * math.ceil(trials / DIGITS)
    return 10 + 150 * (categories - 1)


def new_sampler(
    cells: int, trials: float, categories: int, weights: Floats | None = None
) -> Sampler:
    """A sampler with so many `trials` in every cell. The `weights` may be kept elsewhere."""
    singly = int(trials) if trials <= most_drawn_singly(categories) else 0
    by_digits = not singly and trials <= MOST_BY_DIGITS
    forks = 0 if trials <= MOST_BY_DIGITS else categories // 2 * (cells + PACK)
    block = rows(3 * categories + 2, cells)
    block[-1, :cells] = trials
    small, large = _new_queues(forks) if forks else _NO_QUEUES
    return Sampler(
        cells=cells,
        weights=rows(categories, cells) if weights is None else weights,
        trials=block[-1],
        seeds=block[-2].view(np.uint64),
        counts=block[:categories],
        singly=singly,
        by_digits=by_digits,
        uniforms=buffer(singly * PACK) if singly else _NO_UNIFORMS,
        sums=block[categories : 2 * categories],
        chances=block[2 * categories : -2],
        small=small,
        large=large,
    )


def _new_queues(room: int) -> list[_Queue]:
    block = rows(8, room)
    targets, counters = block.view(np.int64), block.view(np.uint64)
    return [_Queue(targets[k], block[k + 1], block[k + 2], counters[k + 3]) for k in (0, 4)]


_NO_QUEUES, _NO_UNIFORMS = _new_queues(0), buffer(0)


@spliced
def multinomial(sampler: Sampler) -> None:
    """Draw a sample in every cell."""
    if sampler.singly:
        _draw_singly(sampler)
    elif sampler.by_digits:
        _draw_by_digits(sampler)
    else:
        _draw_down_the_tree(sampler)


@inlined
def _draw_singly(sampler: Sampler) -> None:
    categories, stride = sampler.counts.shape
    last = (categories - 1) * stride
    for cell in range(0, sampler.cells, PACK):
        total = spread(0.0)
        for at in range(cell + last, cell - 1, -stride):
            total += load(sampler.weights, at)
        trials, counter = load(sampler.trials, cell), load(sampler.seeds, cell)
        # `later` counts the draws that fall in the tail of the categories, as the tail grows.
        tail, later, left = load(sampler.weights, cell + last), spread(0.0), trials
        for trial in range(sampler.singly):
            counter += STRIDE
            draw = where(left > 0.0, uniform(counter) * total, total)
            store(sampler.uniforms, trial * PACK, draw)
            later, left = where(draw < tail, later + 1.0, later), left - 1.0
        store(sampler.counts, cell + last, later)
        for at in range(cell + last - stride, cell, -stride):
            tail += load(sampler.weights, at)
            within = spread(0.0)
            for trial in range(sampler.singly):
                within = where(load(sampler.uniforms, trial * PACK) < tail, within + 1.0, within)
            store(sampler.counts, at, within - later)
            later = within
        store(sampler.counts, cell, trials - later if categories > 1 else trials)


@inlined
def _draw_by_digits(sampler: Sampler) -> None:
    """A trial is a uniform number below `_BASE`, and falls in a tail if it is below its limit."""
    categories, stride = sampler.counts.shape
    _set_limits(sampler)
    for cell in range(sampler.cells):
        left, counter = int(sampler.trials.flat[cell]), sampler.seeds.flat[cell]
        while left > 0:
            low = scrambled(load(_FIRST_WORDS, 0) + counter)
            high = scrambled(load(_FIRST_WORDS, PACK) + counter)
            in_use = -1 if left >= DIGITS else (1 << left) - 1
            for category in range(1, categories):
                at = category * stride + cell
                limit = sampler.sums.flat[at]
                whole = min(int(limit), _BASE - 1)
                count = count_flags(digits_below(low, high, whole) & in_use)
                tied = digits_equal(low, high, whole) & in_use
                if tied:
                    count += _break_ties(tied, limit - whole, counter)
                sampler.counts.flat[at] += count
            left, counter = left - DIGITS, counter + _PAST_THE_FRACTIONS
    for cell in range(0, sampler.cells, PACK):
        tail = load(sampler.trials, cell)
        for at in range(cell, cell + (categories - 1) * stride, stride):
            later = load(sampler.counts, at + stride)
            store(sampler.counts, at, tail - later)
            tail = later


@inlined
def _set_limits(sampler: Sampler) -> None:
    """`sums[category]` becomes `_BASE` times the chance of that category or a later one."""
    categories, stride = sampler.counts.shape
    for cell in range(0, sampler.cells, PACK):
        total = spread(0.0)
        for at in range(cell + (categories - 1) * stride, cell - 1, -stride):
            total += load(sampler.weights, at)
            store(sampler.sums, at, total)
        for at in range(cell + stride, categories * stride, stride):
            # A cell without any weight gives NaN, for which `larger` takes the 0.
            store(sampler.sums, at, larger(load(sampler.sums, at) / total * _BASE, 0.0))
            store(sampler.counts, at, spread(0.0))


@inlined
def _break_ties(tied: int, limit: float, counter: np.uint64) -> int:
    """How many of the flagged trials have a fraction below the limit's. Each has its own word."""
    count = 0
    while tied:
        word, tied = len(_FIRST_WORDS) + 1 + lowest_flag(tied), tied & (tied - 1)
        count += flags(uniform(spread(counter + np.uint64(word) * STRIDE)) < limit) & 1
    return count


@spliced
def _draw_down_the_tree(sampler: Sampler) -> None:
    categories, stride = sampler.counts.shape
    levels = _weigh_forks(sampler)
    for cell in range(0, sampler.cells, PACK):
        store(sampler.counts, cell, load(sampler.trials, cell))
    # Each fork takes the next-but-so-many word of its cell's stream, so that none is used twice.
    leap = np.uint64(categories) * STRIDE
    for level in range(levels - 1, -1, -1):
        nodes = ((categories - 1) >> level) + 1
        half = (nodes + 1) // 2
        small, large = _try_forks(sampler, half, nodes, leap)
        _invert(sampler.small, small, sampler.counts)
        while large:
            large = _try_again(sampler.large, large, sampler.counts, leap)
        for node in range(nodes - half):
            for at in range(node * stride, node * stride + sampler.cells, PACK):
                passed = load(sampler.counts, at + half * stride)
                store(sampler.counts, at, load(sampler.counts, at) - passed)


@inlined
def _weigh_forks(sampler: Sampler) -> int:
    """Fold the categories in half until one is left, and give the number of folds.

    `chances[node]` is the chance that a trial passes to that node from the one it was folded
    onto, or minus the chance that it stays if that is smaller. Nothing is subtracted.
    """
    nodes, stride = sampler.counts.shape
    levels, source = 0, sampler.weights
    while nodes > 1:
        half = (nodes + 1) // 2
        for node in range(half):
            for at in range(node * stride, node * stride + sampler.cells, PACK):
                total = staying = load(source, at)
                if node + half < nodes:
                    passing = load(source, at + half * stride)
                    total = staying + passing
                    chance = where(total > 0.0, smaller(staying, passing) / total, 0.0)
                    # A chance of -0 would lose its sign in a comparison.
                    signed = where(passing <= staying, chance, -_TINY - chance)
                    store(sampler.chances, at + half * stride, signed)
                store(sampler.sums, at, total)
        nodes, levels, source = half, levels + 1, sampler.sums
    return levels


@inlined
def _try_forks(sampler: Sampler, half: int, nodes: int, leap: np.uint64) -> tuple[int, int]:
    """Settle the forks of one level that are cheap to settle, and give the queues' lengths."""
    stride = sampler.counts.shape[1]
    small = large = 0
    is_lone = sampler.cells <= PACK and nodes - half == 1
    for node in range(half, nodes):
        for cell in range(0, sampler.cells, PACK):
            at = node * stride + cell
            n, chance = load(sampler.counts, at - half * stride), load(sampler.chances, at)
            counter = load(sampler.seeds, cell) + np.uint64(node) * STRIDE
            p, u, k = absolute(chance), uniform(counter), spread(0.0)
            targets, is_large = entries() + at, n * p >= binomial.LARGE_MEAN
            if flags(is_large) and is_lone:
                k = where(is_large, _settled(n, p, is_large, counter, leap), k)
            elif flags(is_large):
                candidate, squeezed, _ = binomial.proposed(n, p, u, uniform(counter + leap))
                k, unsure = where(is_large, candidate, k), is_large & negated(squeezed)
                large = _enqueue(sampler.large, large, unsure, targets, n, chance, counter)
            if flags(negated(is_large)):
                # The chance of any success is at most the mean.
                unsure = negated(is_large) & (u < n * p)
                small = _enqueue(sampler.small, small, unsure, targets, n, chance, counter)
            store(sampler.counts, at, _passed(k, n, chance))
    return small, large


@inlined
def _settled(n: Pack, p: Pack, unsure: Pack, counter: Pack, leap: np.uint64) -> Pack:
    """What the queue would make of these forks, for a pack that has no others to wait for."""
    # Idle entries get numbers that are quick to test.
    n, p, k = where(unsure, n, 1e6), where(unsure, p, 0.5), spread(0.0)
    while True:
        candidate, _, height = binomial.proposed(n, p, uniform(counter), uniform(counter + leap))
        k, counter = where(unsure, candidate, k), counter + leap + leap
        unsure &= negated(binomial.accepted(n, p, candidate, height))
        if not flags(unsure):
            return k


@inlined
def _invert(queue: _Queue, length: int, counts: Floats) -> None:
    for first in range(0, length, PACK):
        n = where(first_entries(length - first), load(queue.trials, first), 0.0)
        chance = load(queue.chances, first)
        p, u = absolute(chance), 1.0 - uniform(load(queue.counters, first))
        k = binomial.inverted(n, p, binomial.chance_of_none(n, p), u)
        store(queue.trials, first, _passed(k, n, chance))
    for entry in range(length):
        counts.flat[queue.targets[entry]] = queue.trials[entry]


@inlined
def _try_again(queue: _Queue, length: int, counts: Floats, leap: np.uint64) -> int:
    """Give every queued candidate the full test, and queue the next one where it fails."""
    rejected = 0
    for first in range(0, length, PACK):
        targets, n = load(queue.targets, first), load(queue.trials, first)
        chance, counter = load(queue.chances, first), load(queue.counters, first)
        p = absolute(chance)
        k, _, height = binomial.proposed(n, p, uniform(counter), uniform(counter + leap))
        store(queue.trials, first, _passed(k, n, chance))
        for entry in range(first, min(first + PACK, length)):
            counts.flat[queue.targets[entry]] = queue.trials[entry]
        failed = negated(binomial.accepted(n, p, k, height)) & first_entries(length - first)
        rejected = _enqueue(queue, rejected, failed, targets, n, chance, counter + leap + leap)
    return rejected


@inlined
def _passed(k: Pack, n: Pack, chance: Pack) -> Pack:
    return where(chance < 0.0, n - k, k)


@inlined
def _enqueue(
    queue: _Queue, length: int, chosen: Pack, targets: Pack, n: Pack, chance: Pack, counter: Pack
) -> int:
    append(queue.targets, length, targets, chosen)
    append(queue.trials, length, n, chosen)
    append(queue.chances, length, chance, chosen)
    longer: int = append(queue.counters, length, counter, chosen)
    return longer

"""The order in which states are eliminated: nested dissection of the lattice."""

from itertools import combinations, islice
from typing import NamedTuple

import numpy as np

from gamenoise.states import Shape, independent, owners
from gamenoise.table import Integers

NO_CHILD = -1

# Fewer states than this are not worth cutting in two, and a line is taken this many at a time.
_SMALLEST_CUT, _STRETCH = 48, 6
_MOST_DIAGONALS = 10


class Tree(NamedTuple):
    """Block k holds the states `order[starts[k]:starts[k + 1]]` and follows its two `children`.

    No step joins two blocks unless one descends from the other.
    """

    order: Integers
    starts: Integers
    children: Integers


def one_block(count: int) -> Tree:
    """For states of which each can lead to any other."""
    return Tree(np.arange(count), np.array([0, count]), np.full((1, 2), NO_CHILD))


def dissect(counts: Integers, shape: Shape) -> Tree:
    """For states, in lexicographic order, that change by one individual at a time."""
    if np.count_nonzero(np.ptp(counts, axis=0)) <= 2:
        return _line(len(counts))
    levels = _levels(counts, shape)
    blocks: list[Integers] = []
    children: list[tuple[int, int]] = []

    def place(states: Integers) -> int:
        if not len(states):
            return NO_CHILD
        halves = NO_CHILD, NO_CHILD
        if len(states) >= _SMALLEST_CUT:
            own, middle = levels.take(states, axis=1), len(states) // 2
            ordered = own.copy()
            ordered.partition(middle, axis=1)
            # The cut through the median of the level that takes the fewest states.
            own -= ordered[:, middle, np.newaxis]
            side = own[(own == 0).sum(1).argmin()]
            halves, states = (place(states[side < 0]), place(states[side > 0])), states[side == 0]
        blocks.append(states)
        children.append(halves)
        return len(blocks) - 1

    place(np.arange(len(counts)))
    return Tree(np.concatenate(blocks), np.cumsum([0, *map(len, blocks)]), np.array(children))


def _line(count: int) -> Tree:
    starts = np.append(np.arange(0, count, _STRETCH), count)
    previous = np.arange(len(starts) - 1) - 1
    children = np.column_stack((previous, np.full_like(previous, NO_CHILD)))
    return Tree(np.arange(count), starts, children)


def _levels(counts: Integers, shape: Shape) -> Integers:
    """Rows of numbers that no step changes by more than 1, so that each value of one is a cut."""
    owner, columns = owners(shape), (counts - counts.min(0)).T.astype(np.int32)
    # Of two strategies, the second's count makes the same cuts as the first's.
    rows = [columns[k] for k in range(len(owner)) if shape[owner[k]] > 2 or k in independent(shape)]
    pairs = ((i, j) for i, j in combinations(independent(shape), 2) if owner[i] != owner[j])
    for i, j in islice(pairs, _MOST_DIAGONALS):
        rows += [columns[i] + columns[j], columns[i] - columns[j]]
    return np.array(rows)

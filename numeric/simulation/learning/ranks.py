"""Where a composition stands among the rows of `states.compositions`."""

import numpy as np

from gamenoise.table import Integers


def ways_to_share(members: int, strategies: int) -> Integers:
    """`[s, m]`: in how many ways m members can be shared among the strategies from s on."""
    ways = np.ones((strategies, members + 1), np.int64)
    for strategy in range(strategies - 2, -1, -1):
        ways[strategy] = np.cumsum(ways[strategy + 1])
    return ways


def rank(counts: Integers, ways: Integers) -> Integers:
    """The row of each composition along the last axis, or -1 if a count is negative."""
    possible = counts.min(-1, keepdims=True) >= 0
    counts = counts * possible
    remaining = np.cumsum(counts[..., ::-1], axis=-1)[..., ::-1]
    strategies = np.arange(counts.shape[-1] - 1)
    skipped = ways[strategies, remaining[..., :-1]] - ways[strategies, remaining[..., 1:]]
    return np.where(possible[..., 0], skipped.sum(-1), -1)

"""Rows or columns in groups of a limited size."""

from collections.abc import Sequence
from itertools import pairwise


def spans(sizes: Sequence[float], most: float, count: int | None = None) -> list[range]:
    """Runs of at most `count` consecutive items, whose sizes add up to at most `most`."""
    starts, total = [0], 0.0
    for k, size in enumerate(sizes):
        total += size
        if k > starts[-1] and (total > most or k - starts[-1] == count):
            starts.append(k)
            total = size
    return [range(start, stop) for start, stop in pairwise([*starts, len(sizes)])]

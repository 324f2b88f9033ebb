"""The states at which a model is tried for negative rates."""

import math
from functools import lru_cache
from itertools import product

import numpy as np

from gamenoise.limits import require_memory
from gamenoise.states import Shape, compositions
from gamenoise.table import Floats, Integers

MAX_PROBES = 20_000
_GRID_POINTS = 2_000
# The counts, the state, the payoffs and what a rule makes of them.
_BYTES_AN_ENTRY = 40


@lru_cache(maxsize=32)
def probe_states(shape: Shape, degree: int | None) -> Floats:
    """The pure states, which hold the extremes of linear payoffs; for other degrees, a grid."""
    allowance = _GRID_POINTS ** (1 / len(shape))
    grids = []
    for strategies in shape:
        steps = 1 if degree == 1 else _finest(strategies, allowance)
        grids.append(compositions(steps, strategies) / steps)
    return np.array([np.concatenate(vectors) for vectors in product(*grids)])


def probe_counts(strategies: int, size: int, degree: int) -> Integers:
    """Counts of one population, among them the extremes at which any two strategies meet."""
    steps = 1 if degree == 1 else min(size, _finest(strategies, _GRID_POINTS))
    states = math.comb(steps + strategies - 1, steps) * math.comb(strategies + 1, 2)
    require_memory(
        _BYTES_AN_ENTRY * states * strategies,
        f"Trying the rates of {strategies} strategies without self-interaction",
        'Allow self-interaction, take rule="fermi"',
    )
    pairs = compositions(2, strategies)
    grid = compositions(steps, strategies)
    if steps == size:
        return grid
    bulk = grid * (size - 2) // steps
    bulk[np.arange(len(bulk)), grid.argmax(1)] += size - 2 - bulk.sum(1)
    counts: Integers = (bulk[:, np.newaxis] + pairs).reshape(-1, strategies)
    return counts


def _finest(strategies: int, allowance: float) -> int:
    steps = 1
    while math.comb(steps + strategies, strategies - 1) <= allowance:
        steps += 1
    return steps

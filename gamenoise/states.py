"""States: one probability vector per player. Inside the package they are joined end to end."""

from collections.abc import Sized
from decimal import Decimal
from itertools import accumulate, pairwise
from typing import TypeAlias

import numpy as np
import sympy

from gamenoise.errors import InputError, LimitError, abridged
from gamenoise.expressions import Value
from gamenoise.table import Array, Floats, Integers, Table, is_row

# The number of strategies of each player or population.
Shape: TypeAlias = tuple[int, ...]

# Sums may miss 1 by this much, as those of rounded floats do.
SUM_TOLERANCE = 1e-6
MAX_COUNT = 10**15


def offsets(shape: Shape) -> Integers:
    """Where each player's vector starts in a flat state, and where the last one ends."""
    return np.fromiter(accumulate(shape, initial=0), np.int64, len(shape) + 1)


def owners(shape: Shape) -> Integers:
    """The player to whom each entry of a flat state belongs."""
    return np.arange(len(shape)).repeat(shape)


def independent(shape: Shape) -> Integers:
    """The entries that Jacobians and covariances use: each player's strategies but the last."""
    owner = owners(shape)
    return np.flatnonzero(owner[:-1] == owner[1:])


def split(flat: Array, shape: Shape) -> list[Array]:
    """Each player's part of the last axis."""
    return [flat[..., start:end] for start, end in pairwise(accumulate(shape, initial=0))]


def nested(flat: Floats, shape: Shape) -> Floats | list[Floats]:
    """A flat state as users write it: one array if the players have equally many strategies."""
    return flat.reshape(len(shape), -1) if len(set(shape)) == 1 else split(flat, shape)


def totals(flat: Array, shape: Shape) -> Array:
    """Each player's sum over the last axis."""
    return np.add.reduceat(flat, offsets(shape)[:-1], axis=-1)


def read_vectors(vectors: Value, shape: Shape, what: str) -> Table:
    """One vector per player, flattened.

    They may be flat already, as results are, and a single one stands for the same for everybody.
    """
    equally_long = len(set(shape)) == 1
    if not equally_long and (lengths := _row_lengths(vectors)):
        if lengths != shape:
            raise _misshapen(what, shape, f"lengths {abridged(lengths)}")
        return Table.read([entry for row in vectors for entry in row], what)
    table = Table.read(vectors, what)
    if table.shape == (sum(shape),):
        return table
    if equally_long and table.shape == (len(shape), shape[0]):
        return table.rearranged(np.ravel)
    if equally_long and table.shape == (shape[0],):
        return table.rearranged(lambda vector: np.full((len(shape), shape[0]), vector).ravel())
    raise _misshapen(what, shape, f"an array of shape {table.shape}")


def read_state(state: Value, shape: Shape, what: str = "The state") -> Floats:
    """The user's state as flat floats on the simplex."""
    return _on_simplex(read_vectors(state, shape, what).floats, shape, what)


def read_states(states: Value, shape: Shape, what: str = "The state") -> Floats:
    """One state as `[k]`, or a stack of them as `[state, k]`. Each may be flat already."""
    if len(set(shape)) > 1 and (lengths := _row_lengths(states)) and set(lengths) != {sum(shape)}:
        # Vectors of different lengths make no array, so each state is read on its own.
        if _row_lengths(next(iter(states))):
            return np.array([read_state(state, shape, what) for state in states])
        return read_state(states, shape, what)
    array = Table.read(states, what).floats
    by_player, flat = (len(shape), shape[0]), (sum(shape),)
    if array.size and array.shape != by_player and array.shape[1:] in (by_player, flat):
        return _on_simplex(array.reshape(len(array), -1), shape, what)
    return read_state(array, shape, what)


def read_exact_state(state: Value, shape: Shape, what: str = "The state") -> Array:
    """The user's state as flat SymPy expressions on the simplex. It may hold symbols."""
    vectors = []
    for player, vector in enumerate(split(read_vectors(state, shape, what).exact, shape)):
        total = sympy.cancel(sympy.Add(*vector))
        negative = any(entry.is_negative for entry in vector)
        if negative or not total.is_number or abs(total - 1) > SUM_TOLERANCE:
            raise _off_simplex(what, player, vector)
        vectors.append(vector / total)
    return np.concatenate(vectors)


def require_countable(size: int) -> None:
    """Refuse populations whose counts floats cannot tell apart."""
    if size > MAX_COUNT:
        raise LimitError(
            f"Individuals are counted up to N = {MAX_COUNT:.0e}, not {Decimal(size):.3g}. "
            "Use numeric.trajectory for the limit of large N."
        )


def nearest_counts(flat: Floats, shape: Shape, size: int) -> Integers:
    """The nearest state of populations of `size` individuals, by largest remainders."""
    require_countable(size)
    counts = []
    for share in split(flat * size, shape):
        whole = np.floor(share).astype(np.int64)
        whole[np.argsort(whole - share, kind="stable")[: size - whole.sum()]] += 1
        counts.append(whole)
    return np.concatenate(counts)


def compositions(total: int, parts: int) -> Integers:
    """Every way to share `total` among `parts`, one a row, in lexicographic order."""
    rows = np.empty((1, 0), np.int64)
    left = np.array([total])
    for _ in range(parts - 1):
        parent = np.repeat(np.arange(len(left)), left + 1)
        share = np.arange(len(parent)) - (np.cumsum(left + 1) - left - 1)[parent]
        rows, left = np.column_stack((rows[parent], share)), left[parent] - share
    return np.column_stack((rows, left))


def ways_to_share(total: int, parts: int) -> Integers:
    """`[s, m]`: in how many ways m, up to `total`, can be shared among the parts from s on."""
    ways = np.ones((parts, total + 1), np.int64)
    for part in range(parts - 2, -1, -1):
        ways[part] = np.cumsum(ways[part + 1])
    return ways


def composition_ranks(counts: Integers) -> Integers:
    """The row of `compositions` for counts along the last axis, or -1 if one is negative."""
    possible = counts.min(-1, keepdims=True) >= 0
    remaining = np.cumsum((counts * possible)[..., ::-1], axis=-1)[..., ::-1]
    ways, parts = ways_to_share(remaining.max(), counts.shape[-1]), np.arange(counts.shape[-1] - 1)
    skipped = ways[parts, remaining[..., :-1]] - ways[parts, remaining[..., 1:]]
    return np.where(possible[..., 0], skipped.sum(-1), -1)


def _on_simplex(flat: Floats, shape: Shape, what: str) -> Floats:
    """Flat states, or a stack of them, scaled so that no rounding is left in their sums."""
    starts = offsets(shape)[:-1]
    sums = np.add.reduceat(flat, starts, axis=-1)
    off = (np.minimum.reduceat(flat, starts, axis=-1) < 0) | (abs(sums - 1) > SUM_TOLERANCE)
    if off.any():
        *row, player = np.argwhere(off)[0]
        raise _off_simplex(what, player, split(flat[tuple(row)], shape)[player])
    scaled: Floats = flat / sums.repeat(shape, axis=-1)
    return scaled


def _row_lengths(entries: Value) -> tuple[int, ...]:
    """The length of each row, or nothing if the entries are not all rows."""
    rows = list(entries) if np.iterable(entries) and isinstance(entries, Sized) else []
    # A row from pandas or xarray is not an array, but has an ndim.
    if all(is_row(row) or getattr(row, "ndim", 0) == 1 for row in rows):
        return tuple(map(len, rows))
    return ()


def _misshapen(what: str, shape: Shape, found: str) -> InputError:
    return InputError(
        f"{what} must be one vector per player or population, of lengths {abridged(shape)}, "
        f"not {found}. Two players with two strategies take [[0.5, 0.5], [0.5, 0.5]]."
    )


def _off_simplex(what: str, player: int, vector: Array) -> InputError:
    return InputError(
        f"{what} must hold probabilities that are at least 0 and sum to 1, but vector "
        f"{player + 1} is ({abridged(vector)}). Give a probability for every strategy."
    )

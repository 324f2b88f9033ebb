"""Where, in the plane of two parameters, the principal fixed point changes stability."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product

import numpy as np

from gamenoise.errors import InputError, abridged
from gamenoise.expressions import Value
from gamenoise.limits import whole_number
from gamenoise.numeric.deterministic.curves.branching import branches
from gamenoise.numeric.deterministic.curves.ranges import read_range
from gamenoise.numeric.deterministic.equations.models import freed
from gamenoise.processes.process import Process, Time
from gamenoise.table import Array, Floats, Integers


@dataclass(frozen=True, eq=False, repr=False)
class StabilityBoundary:
    """`values[i]` is a pair of the parameters `names` with a bifurcation of `kinds[i]`.

    Each row of `segments` holds two such i that are neighbours on one curve.
    """

    names: tuple[str, str]
    values: Floats
    kinds: Array
    frequencies: Floats
    segments: Integers

    def __repr__(self) -> str:
        kinds = abridged(sorted(set(self.kinds)))
        return (
            f"StabilityBoundary({len(self.values)} points in {' and '.join(self.names)}: {kinds})"
        )


def stability_boundary(
    model: Process, ranges: Mapping[str, Value], lines: int = 16, time: Time | None = None
) -> StabilityBoundary:
    """The thresholds of the point from uniform play, in `{name: (low, high), other: (low, high)}`.

    The principal branch is followed along `lines` values of each parameter, and every point
    found is exact. Points of one kind on the sides of one cell of that grid are joined.
    """
    if not isinstance(ranges, Mapping) or len(ranges) != 2:
        raise InputError(
            f'Give two ranges, such as {{"alpha": (0, 1), "beta": (0, 2)}}, not {ranges!r}.'
        )
    first, second = names = tuple(map(str, ranges))
    model, lines = freed(model, names), whole_number(lines, "lines", 2)
    spans = [read_range(model, *pair) for pair in zip(names, ranges.values(), strict=True)]
    # The outer lines lie just inside, since an end such as alpha = 0 is a model of another kind.
    grids = [low + (high - low) * np.linspace(1e-3, 1, lines) for low, high in spans]
    found = []
    for axis in (0, 1):
        for fixed in grids[1 - axis].clip(*spans[1 - axis]).tolist():
            line = model.subs({names[1 - axis]: fixed})
            branch = branches(line, names[axis], spans[axis], principal=True, time=time)
            for met in branch.bifurcations:
                if met.changes_stability:
                    pair = (met.value, fixed) if axis == 0 else (fixed, met.value)
                    found.append((pair, met.kind, met.frequency))
    values = np.reshape([pair for pair, _, _ in found], (-1, 2))
    kinds = np.array([kind for _, kind, _ in found])
    frequencies = np.array([frequency for _, _, frequency in found])
    return StabilityBoundary(
        (first, second), values, kinds, frequencies, _joined(values, kinds, grids)
    )


def _joined(values: Floats, kinds: Array, grids: list[Floats]) -> Integers:
    """Pairs of points of one kind that lie on the sides of one cell of the grid."""
    cells = defaultdict(list)
    for row, (pair, kind) in enumerate(zip(values, kinds, strict=True)):
        sides = [
            set(np.searchsorted(grid, value + 1e-9 * np.ptp(grid) * np.array([-1, 1])).tolist())
            for grid, value in zip(grids, pair, strict=True)
        ]
        for cell in product(*sides):
            cells[kind, cell].append(row)
    scaled = values / [np.ptp(grid) for grid in grids]
    segments = set()
    for rows in cells.values():
        # Of more than two points in a cell, each goes with its nearest that is not the same.
        gaps = np.linalg.norm(scaled[rows][:, np.newaxis] - scaled[rows], axis=-1)
        gaps[gaps < 1e-8] = np.inf
        for row, apart in zip(rows, gaps, strict=True):
            if np.isfinite(apart.min()):
                segments.add(tuple(sorted((row, rows[apart.argmin()]))))
    return np.array(sorted(segments), np.int64).reshape(-1, 2)

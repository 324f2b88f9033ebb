"""The points of a sweep."""

import json
import math
import reprlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sized
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from gamenoise.errors import InputError, require_known
from gamenoise.expressions import Value, exact
from gamenoise.limits import require_memory
from gamenoise.table import Array

_BYTES_PER_POINT = 1000


class Point(NamedTuple):
    """`key` names the point by its exact values, whatever else is in the grid."""

    key: str
    values: dict[str, Value]


@dataclass(frozen=True)
class Axis:
    """One parameter's values as given, as exact text, and as the dataset's coordinate."""

    values: list[Value]
    keys: list[str]
    coordinate: Array


@dataclass(frozen=True)
class Grid:
    axes: dict[str, Axis]

    @classmethod
    def read(
        cls, grid: Mapping[Any, Iterable[Value]], numbers: Collection[str], free: Collection[str]
    ) -> "Grid":
        """The user's grid. The names in `numbers` take numbers, and those in `free` text too."""
        if not isinstance(grid, Mapping) or not grid:
            raise InputError(
                f'The grid must be a dict such as {{"N": [10, 100]}}, not {reprlib.repr(grid)}.'
            )
        given = {str(name): _sized(name, values) for name, values in grid.items()}
        require_known("parameter", given, [*numbers, *free])
        size = math.prod(map(len, given.values()))
        require_memory(size * _BYTES_PER_POINT, f"A grid of {size:,} points", "Use fewer values")
        return cls({n: _axis(n, list(values), n in numbers) for n, values in given.items()})

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(axis.values) for axis in self.axes.values())

    def __iter__(self) -> Iterator[Point]:
        axes = self.axes.values()
        for keys, values in zip(
            product(*(axis.keys for axis in axes)),
            product(*(axis.values for axis in axes)),
            strict=True,
        ):
            key = json.dumps(dict(zip(self.axes, keys, strict=True)), sort_keys=True)
            yield Point(key, dict(zip(self.axes, values, strict=True)))


def _sized(name: object, values: Any) -> Collection[Value]:
    listed = isinstance(values, Sized) and not isinstance(values, str | bytes)
    if not listed or getattr(values, "ndim", 1) != 1 or len(values) == 0:
        raise InputError(
            f"The values of {name} must be a list or an array of one or more, not "
            f"{reprlib.repr(values)}. Give a single value with model.subs."
        )
    collection: Collection[Value] = values.tolist() if isinstance(values, np.ndarray) else values
    return collection


def _axis(name: str, values: list[Value], numeric: bool) -> Axis:
    if not numeric and all(isinstance(value, str) for value in values):
        axis = Axis(values, values, np.array(values))
    else:
        numbers = [exact(value, f"A value of {name}") for value in values]
        if formulas := [number for number in numbers if not number.is_number]:
            raise InputError(f"The values of {name} must be numbers, not {formulas[0]}.")
        whole = all(n.is_Integer and abs(n) < 2**63 for n in numbers)
        axis = Axis(
            values, list(map(str, numbers)), np.array(numbers, np.int64 if whole else float)
        )
    if len(set(axis.coordinate.tolist())) < len(values):
        raise InputError(
            f"The values of {name} must differ, and {reprlib.repr(values)} has one twice. "
            "To repeat a point, give the function a parameter `repeat` and sweep that too."
        )
    return axis

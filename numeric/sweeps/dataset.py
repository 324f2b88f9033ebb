"""The outcomes of all points as labelled arrays."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from gamenoise.errors import InputError
from gamenoise.numeric.sweeps.grid import Grid
from gamenoise.numeric.sweeps.job import Outcome
from gamenoise.table import Array

if TYPE_CHECKING:
    import xarray

ERROR = "error"


def assemble(
    grid: Grid, outcomes: list[Outcome], attributes: Mapping[str, Any]
) -> "xarray.Dataset":
    """One variable for each name in the results, and `error`. Outcomes are in the grid's order."""
    import xarray

    columns: dict[str, dict[int, Array]] = {}
    errors = [
        outcome if isinstance(outcome, str) else _enter(columns, index, outcome, grid)
        for index, outcome in enumerate(outcomes)
    ]
    if all(errors):
        raise InputError(f"Every point of the sweep failed. The first: {errors[0]}")
    variables = {}
    for name, column in columns.items():
        values = _stacked(column, len(outcomes))
        inner = [f"{name}_{axis}" for axis in range(values.ndim - 1)]
        variables[name] = ([*grid.axes, *inner], values.reshape(*grid.shape, *values.shape[1:]))
    # Of objects, because fixed-width text would give every point the room of the longest message.
    variables[ERROR] = (list(grid.axes), np.array(errors, object).reshape(grid.shape))
    coordinates = {name: axis.coordinate for name, axis in grid.axes.items()}
    return xarray.Dataset(variables, coordinates, {**attributes, "failed": sum(map(bool, errors))})


def _enter(
    columns: dict[str, dict[int, Array]], index: int, results: dict[str, Any], grid: Grid
) -> str:
    """Add a point's results to the columns, or say why they do not fit."""
    arrays = {}
    for name, value in results.items():
        if name == ERROR or name in grid.axes:
            return f"A result cannot be called {name}, as the dataset uses that name. Rename it."
        if value is None:
            continue
        try:
            arrays[name] = array = _array(value)
        except ValueError:
            return f"The result {name} is not a rectangular array of numbers or of text."
        first = next(iter(columns.get(name, {}).values()), array)
        if array.size and first.size and _nature(array) != _nature(first):
            return f"The result {name} is {_nature(array)} here, and {_nature(first)} elsewhere."
    for name, array in arrays.items():
        if array.size:
            columns.setdefault(name, {})[index] = array
    return ""


def _array(value: Any) -> Array:
    """With NaN for None. Ragged lists, and text among numbers, raise a ValueError."""
    array = np.array(value)
    if array.dtype.kind in "OU":
        items = [np.nan if item is None else item for item in np.array(value, object).flat]
        if len({isinstance(item, str) for item in items}) > 1:
            raise ValueError
        array = np.array(items).reshape(array.shape)
    return array


def _nature(array: Array) -> str:
    return f"{'text' if array.dtype.kind == 'U' else 'numbers'} with {array.ndim} axes"


def _stacked(column: dict[int, Array], count: int) -> Array:
    """Points without a result, and arrays shorter than others, are filled with NaN or ""."""
    shapes = {array.shape for array in column.values()}
    dtype = np.result_type(*{array.dtype for array in column.values()})
    if len(column) == count and len(shapes) == 1:
        return np.array([array[()] for array in column.values()], dtype)
    shape = (count, *map(max, zip(*shapes, strict=True)))
    if dtype.kind == "U":
        values = np.zeros(shape, dtype)
    else:
        values = np.full(shape, np.nan, np.result_type(dtype, float))
    for index, array in column.items():
        corner: tuple[Any, ...] = (index, *map(slice, array.shape))
        values[corner] = array[()]
    return values

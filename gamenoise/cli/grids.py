"""The grid of a sweep as typed, and its results as a table."""

import math
from collections.abc import Iterable
from itertools import islice, product
from typing import TYPE_CHECKING, Any

import numpy as np

from gamenoise.cli import lists
from gamenoise.errors import InputError, abridged
from gamenoise.expressions import exact
from gamenoise.limits import require_memory, whole_number
from gamenoise.symbolic.typesetting.writer import Writer

if TYPE_CHECKING:
    import xarray

_MOST_ROWS, _MOST_ENTRIES = 30, 6
_BYTES_PER_VALUE = 1000


def read_grid(texts: Iterable[str]) -> dict[str, list[Any]]:
    grid: dict[str, list[Any]] = {}
    for text in texts:
        name, values = lists.assignment(text, "--vary")
        if name in grid:
            raise InputError(f"--vary gives {name} twice. Keep one range.")
        grid[name] = _range(name, values) if ":" in values else lists.bare_list(values, name)
    return grid


def describe_sweep(out: Writer, dataset: "xarray.Dataset") -> None:
    axes = dataset["error"].dims
    names = [name for name in dataset.data_vars if name != "error"]
    places = islice(product(*map(range, dataset["error"].shape)), _MOST_ROWS)
    points = (dataset.isel(dict(zip(axes, place, strict=True))) for place in places)
    out.table(
        list(map(str, (*axes, *names))),
        ([_cell(point[name].values) for name in (*axes, *names)] for point in points),
    )
    out.note_cut(_MOST_ROWS, dataset["error"].size, "points")
    if dataset.attrs["failed"]:
        first = next(filter(None, dataset["error"].values.flat))
        out.say(f"{dataset.attrs['failed']:,} of the points failed, the first with {first}")


def _range(name: str, text: str) -> list[Any]:
    parts = text.split(":")
    if len(parts) < 3 or parts[3:] not in ([], ["log"]):
        raise InputError(f"A range is LOW:HIGH:COUNT or LOW:HIGH:COUNT:log, not {text!r}.")
    low, high, count = (exact(part, f"The range of {name}") for part in parts[:3])
    if not all(number.is_number and math.isfinite(number) for number in (low, high, count)):
        raise InputError(f"A range needs numbers below 1e308, not {text!r}.")
    size = whole_number(float(count), "The count in LOW:HIGH:COUNT", least=2)
    require_memory(_BYTES_PER_VALUE * size, f"A range of {size} values", "Ask for fewer")
    values: list[Any]
    if not parts[3:]:
        values = [low + (high - low) * k / (size - 1) for k in range(size)]
    elif min(float(low), float(high)) > 0:
        # Rounded, so that 0.001:1:4:log has 0.01 and not 0.010000000000000002.
        values = [float(f"{x:.12g}") for x in np.geomspace(float(low), float(high), size)]
    else:
        raise InputError(f"A log range needs positive ends, from 1e-308 up, not {text!r}.")
    # Sizes are whole, wherever the steps fall.
    return list(dict.fromkeys(round(float(n)) for n in values)) if name == "N" else values


def _cell(values: Any) -> str:
    shown = [
        f"{x:.5g}" if isinstance(x, float | complex) else str(x)
        for x in values.flat[: _MOST_ENTRIES + 1].tolist()
    ]
    return abridged(shown, _MOST_ENTRIES) if any(shown) else ""

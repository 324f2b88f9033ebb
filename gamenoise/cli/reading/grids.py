"""The grid of a sweep as typed."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from gamenoise.cli.reading import lists
from gamenoise.errors import InputError
from gamenoise.expressions import exact
from gamenoise.limits import require_memory, whole_number

_BYTES_PER_VALUE = 1000


def read_grid(texts: Iterable[str]) -> dict[str, list[Any]]:
    grid: dict[str, list[Any]] = {}
    for text in texts:
        name, values = lists.assignment(text, "--vary")
        if name in grid:
            raise InputError(f"--vary gives {name} twice. Keep one range.")
        grid[name] = _range(name, values) if ":" in values else lists.bare_list(values, name)
    return grid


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

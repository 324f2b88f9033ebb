"""Checks on the size of a job, made before anything is allocated."""

import math
import os
from numbers import Real
from typing import Any

from gamenoise.errors import InputError, LimitError

MEMORY_VARIABLE = "GAMENOISE_MEMORY_GB"
DEFAULT_MEMORY_GB = 4


def require_memory(size: float, what: str, way_out: str) -> None:
    """Refuse a job that needs `size` bytes if that is past the memory limit."""
    setting = os.environ.get(MEMORY_VARIABLE, DEFAULT_MEMORY_GB)
    try:
        limit = float(setting)
    except ValueError:
        raise InputError(f"{MEMORY_VARIABLE} must be a number, not {setting!r}.") from None
    if size > limit * 1e9:
        raise LimitError(
            f"{what} needs {min(size, 1e300) / 1e9:.3g} GB, and the limit is {limit:g} GB. "
            f"{way_out}, or set {MEMORY_VARIABLE} higher."
        )


def whole_number(value: object, name: str, least: int = 1) -> int:
    """A count such as `runs`, which may be typed as 1e4."""
    number: Any = value
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if is_number and least <= number < math.inf and number == int(number):
        return int(number)
    raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}.")

"""A user's `duration` and `every`, read in one way for runs and for orbits."""

import math
from fractions import Fraction

import numpy as np
import sympy

from gamenoise.errors import InputError
from gamenoise.expressions import Value, exact
from gamenoise.limits import require_memory
from gamenoise.processes.process import Process
from gamenoise.table import Floats

# Up to here a float counts whole updates exactly.
LONGEST_TIME = 2**53
# These keep the terms of a fraction within the range of a float.
_LONGEST_FLOW = _LARGEST_DENOMINATOR = 10**100
# A float such as 1 / 3 falls just short of what it stands for, which must not add an interval.
_ALMOST_ONE = 1 - Fraction(1, 10**14)


def read_time(model: Process, value: Value, name: str, flow: bool = False) -> Fraction:
    """A length of the model's time, which is whole if that is discrete and this is no `flow`."""
    longest = _LONGEST_FLOW if flow else LONGEST_TIME
    if type(value) is int and 0 <= value <= longest:  # SymPy would take longer than a short run
        return Fraction(value)
    number, whole = exact(value, name), model.time == "discrete" and not flow
    if number.is_number and (number.is_Integer or not whole) and 0 <= float(number) <= longest:
        if isinstance(number, sympy.Rational):
            return Fraction(number.p, number.q).limit_denominator(_LARGEST_DENOMINATOR)
        return Fraction(float(number)).limit_denominator(_LARGEST_DENOMINATOR)
    raise InputError(
        f"{name} must be a {'whole number' if whole else 'number'} of {model.time_unit} from 0 to "
        f"{longest:.0e}, not {value!r}."
    )


def read_span(model: Process, value: Value, name: str, flow: bool = False) -> Fraction:
    """The same where 0 will not do."""
    span = read_time(model, value, name, flow)
    if span == 0:
        raise InputError(f"{name} must be positive, not {value!r}.")
    return span


def record_times(duration: Fraction, every: Fraction, bytes_each: float) -> Floats:
    """0, every, 2 every, ..., duration, if a record of so many bytes at each time fits."""
    intervals = math.ceil(duration / every * (1 if every.denominator == 1 else _ALMOST_ONE))
    require_memory(
        (intervals + 1.0) * min(bytes_each + 8, 1e100),
        f"A record of {intervals + 1:.6g} times",
        "Ask for fewer runs or starts, or record less often with every=",
    )
    times = np.arange(intervals + 1.0) * every.numerator / every.denominator
    times[-1] = duration.numerator / duration.denominator
    return times

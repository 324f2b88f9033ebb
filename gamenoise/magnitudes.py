"""Numbers that may lie beyond the range or the precision of a float."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

import mpmath
from mpmath.ctx_mp import MPContext

# A float where one can hold the value, and an mpmath number beyond.
Number: TypeAlias = float | mpmath.mpf

FLOAT_BITS = sys.float_info.mant_dig

_new_context: Any = MPContext
_this_thread = threading.local()


def float_if_it_fits(real: Any) -> Number:
    """A float if one holds the value to its full precision, and else an mpmath.mpf."""
    size = abs(real)
    is_beyond = 0 < size < sys.float_info.min or sys.float_info.max < size < mpmath.inf
    return mpmath.mpmathify(real) if is_beyond else float(real)


def few_digits(number: Any, digits: int = 5, *, strip_zeros: bool = True) -> str:
    """A number of any size as text."""
    return str(mpmath.nstr(mpmath.mpf(number), digits, strip_zeros=strip_zeros))


@contextmanager
def working_precision(bits: int) -> Iterator[Any]:
    """mpmath's functions and numbers at a precision that no other thread can see or change.

    `mpmath.workprec` would set the precision of the whole process. A result should leave the
    block as a float, a SymPy number, or through `float_if_it_fits`.
    """
    if not hasattr(_this_thread, "context"):
        _this_thread.context = _new_context()
    with _this_thread.context.workprec(bits):
        yield _this_thread.context

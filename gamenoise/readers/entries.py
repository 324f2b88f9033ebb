"""Many payoffs, each given as text, as one exact table."""

import re
import sys
from collections.abc import Callable, Sequence
from decimal import Decimal

import numpy as np
import sympy

from gamenoise.errors import LimitError
from gamenoise.expressions import exact
from gamenoise.table import MAX_ENTRIES, Floats, Table

DECIMAL = r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
NUMBER = re.compile(rf"{DECIMAL}(?: ?/ ?[0-9]+)?")

_FRACTION = re.compile(r"([-+]?[0-9]{1,100})(?:/([1-9][0-9]{0,100}))?")
_DECIMAL_CHARACTERS = b"0123456789+-.eE"
# A decimal of this many digits is the shortest form of the nearest float, if that is a normal one.
_SAFE_DIGITS = 15


def read_entries(
    texts: Sequence[str], place: Callable[[int], str], check: Callable[[str, str], None]
) -> Table:
    """A flat table of floats if they hold every entry exactly, and else of SymPy expressions.

    `place(index)` names an entry in messages. `check(text, place)` may refuse an entry that is
    not a plain number.
    """
    if len(texts) > MAX_ENTRIES:
        raise LimitError(f"A game may have {MAX_ENTRIES:,} payoffs, not {len(texts):,}.")
    floats = _lossless_floats(texts)
    if floats is not None:
        return Table(floats)
    known: dict[str, sympy.Expr] = {}
    for index, text in enumerate(texts):
        if text in known:
            continue
        if fraction := _FRACTION.fullmatch(text):
            known[text] = sympy.Rational(int(fraction[1]), int(fraction[2] or 1))
        else:
            check(text, place(index))
            known[text] = exact(text, place(index))
    return Table(np.fromiter(map(known.__getitem__, texts), object, len(texts)))


def _lossless_floats(texts: Sequence[str]) -> Floats | None:
    joined = ",".join(texts).encode("ascii", "replace")
    if joined.translate(None, _DECIMAL_CHARACTERS + b","):
        return None
    try:
        floats: Floats = np.fromiter(map(float, texts), float, len(texts))
        commas = np.flatnonzero(np.frombuffer(joined, np.uint8) == ord(","))
        lengths = np.diff(commas, prepend=-1, append=len(joined)) - 1
        safe = (lengths <= _SAFE_DIGITS) & (abs(floats) >= sys.float_info.min) & np.isfinite(floats)
        for text in {texts[index] for index in np.flatnonzero(~safe).tolist()}:
            if text != (shortest := repr(float(text))) and Decimal(text) != Decimal(shortest):
                return None
    except (ValueError, ArithmeticError):
        return None
    return floats + 0.0  # which turns -0.0 into 0.0

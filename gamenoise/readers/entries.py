"""Many payoffs, given as lines of text, as one exact array."""

import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any

import numpy as np
import orjson
import simdjson
import sympy

from gamenoise.errors import LimitError
from gamenoise.expressions import exact
from gamenoise.table import MAX_ENTRIES, Array, Floats

DECIMAL = r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
NUMBER = re.compile(rf"{DECIMAL}(?: ?/ ?[0-9]+)?")
NUMERAL_CHARACTERS = b"0123456789+-.eE "

# Numbers that are well within the limits of `exact`, and need none of its parsing.
_FRACTION = re.compile(r"([-+]?[0-9]{1,100})(?:/([1-9][0-9]{0,100}))?")
_MODEST_DECIMAL = re.compile(r"[-+]?[0-9]{1,100}(?:\.[0-9]{1,100})?(?:[eE][-+]?[0-9]{1,3})?")
_LONG_EXPONENT = re.compile(rb"[eE][-+]?[0-9]{3}")
# Lines are read in blocks that stay in the processor's cache.
_BLOCK_CHARACTERS = 50_000


def read_entries(
    lines: list[str],
    separator: str,
    count: int,
    place: Callable[[int], str],
    check: Callable[[str, str], None],
) -> Array:
    """The `count` entries between the separators of these lines, in a flat array.

    It holds floats if every entry is the shortest decimal of its float, which is the number that
    a `Table` takes a float for, and else SymPy expressions. `place(index)` names an entry in
    messages. `check(text, place)` may refuse an entry that is not a plain number.
    """
    if count > MAX_ENTRIES:
        raise LimitError(f"A game may have {MAX_ENTRIES:,} payoffs, not {count:,}.")
    floats = _lossless_floats(lines, separator, count)
    if floats is not None:
        return floats
    texts = cut(lines, separator)
    known: dict[str, sympy.Expr] = {}
    for index, text in enumerate(texts):
        if text in known:
            continue
        if fraction := _FRACTION.fullmatch(text):
            known[text] = sympy.Rational(int(fraction[1]), int(fraction[2] or 1))
        elif _MODEST_DECIMAL.fullmatch(text):
            known[text] = sympy.Rational.from_coprime_ints(*Decimal(text).as_integer_ratio())
        else:
            check(text, place(index))
            known[text] = exact(text, place(index))
    return np.fromiter(map(known.__getitem__, texts), object, len(texts))


def cut(lines: list[str], separator: str) -> list[str]:
    """The entries of all lines."""
    return list(map(str.strip, separator.join(lines).split(separator)))


def without(text: str, characters: bytes) -> str:
    """The text without these ASCII characters. This is the quickest look at a long line."""
    return text.encode(errors="replace").translate(None, characters).decode()


def _lossless_floats(lines: list[str], separator: str, count: int) -> Floats | None:
    floats, filled = np.empty(count), 0
    parser = simdjson.Parser()
    for block in _blocks(lines, separator):
        numerals = block.encode("ascii", "replace")
        if separator != ",":
            if b"," in numerals:
                return None
            numerals = numerals.translate(bytes.maketrans(separator.encode(), b","))
        values = _parsed(numerals, parser)
        if values is None or not _are_shortest(numerals, values):
            return None
        np.add(values, 0.0, out=floats[filled : filled + len(values)])  # which turns -0.0 into 0.0
        filled += len(values)
    return floats if filled == count else None


def _blocks(lines: list[str], separator: str) -> Iterator[str]:
    step = _BLOCK_CHARACTERS // (len(lines[0]) + 1) + 1
    return (separator.join(lines[start : start + step]) for start in range(0, len(lines), step))


def _parsed(numerals: bytes, parser: simdjson.Parser) -> Floats | None:
    """The nearest floats to decimals between commas, if that is all there is."""
    if b"[" in numerals:
        return None
    try:
        array: Any = parser.parse(b"[%b]" % numerals)
        return np.frombuffer(array.as_buffer(of_type="d"))
    except (ValueError, TypeError, RuntimeError):
        pass  # JSON has no +1, .5 or 007, and no integers beyond 64 bits
    if numerals.translate(None, NUMERAL_CHARACTERS + b","):
        return None
    try:
        return np.fromiter(map(float, numerals.split(b",")), float)
    except ValueError:
        return None


def _are_shortest(numerals: bytes, values: Floats) -> bool:
    """Whether each decimal has the value of the shortest one that rounds to the same float."""
    # That is certain up to 15 digits, for floats that are normal and finite.
    if not _has_long_numeral(numerals) and not _may_leave_range(numerals):
        return True
    shortest = orjson.dumps(values, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1]
    if shortest == numerals:
        return True
    pairs = zip(numerals.split(b","), shortest.split(b","), strict=True)
    try:
        return all(Decimal(a.decode()) == Decimal(b.decode()) for a, b in pairs if a != b)
    except ArithmeticError:
        return False


def _has_long_numeral(numerals: bytes) -> bool:
    """Whether 16 characters in a row are without a comma."""
    comma_within = np.frombuffer(numerals, np.uint8) == ord(",")
    for width in (1, 2, 4, 8):
        comma_within = comma_within[:-width] | comma_within[width:]
    return not comma_within.all()


def _may_leave_range(numerals: bytes) -> bool:
    return (b"e" in numerals or b"E" in numerals) and bool(_LONG_EXPONENT.search(numerals))

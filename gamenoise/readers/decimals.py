"""Many decimals as the nearest floats, and whether that loses anything.

A `Table` takes a float for the shortest decimal that rounds to it, so 0.1 stands for 1/10, but
no float stands for 0.10000000000000001.
"""

import re
import struct
import sys
from collections.abc import Iterator
from decimal import Decimal

import numpy as np
import orjson

from gamenoise.table import Floats

NUMERAL_CHARACTERS = b"0123456789+-.eE "

_LONG_EXPONENT = re.compile(rb"[eE][-+]?[0-9]{3}")
# Lines are read in blocks that stay in the processor's cache.
_BLOCK_CHARACTERS = 50_000


def nearest_floats(lines: list[str], separator: str, count: int, point: str) -> Floats | None:
    """The `count` entries between the separators, if all are decimals in the range of a float."""
    # Any other comma or point would change its meaning in JSON.
    if any(mark in line for mark in {",", "."} - {separator, point} for line in lines):
        return None
    floats, filled = np.empty(count), 0
    for numerals in _blocks(lines, separator, point):
        values = _parsed(numerals)
        if values is None or _may_leave_range(numerals, values):
            return None
        np.add(values, 0.0, out=floats[filled : filled + len(values)])  # which turns -0.0 into 0.0
        filled += len(values)
    return floats if filled == count else None


def are_lossless(floats: Floats, lines: list[str], separator: str, point: str) -> bool:
    """Whether the `nearest_floats` of these lines stand for exactly what is written."""
    end = 0
    for numerals in _blocks(lines, separator, point):
        start, end = end, end + numerals.count(b",") + 1
        if not _are_shortest(numerals, floats[start:end]):
            return False
    return True


def _blocks(lines: list[str], separator: str, point: str) -> Iterator[bytes]:
    """Some lines at a time, with commas between the entries and with decimal points."""
    step = _BLOCK_CHARACTERS // (len(lines[0]) + 1) + 1
    for start in range(0, len(lines), step):
        numerals = separator.join(lines[start : start + step]).encode("ascii", "replace")
        yield _replaced(_replaced(numerals, point, "."), separator, ",")


def _replaced(numerals: bytes, old: str, new: str) -> bytes:
    """Three times as fast as `translate`, and faster still than `replace` on short numerals."""
    if old == new:
        return numerals
    codes = np.frombuffer(numerals, np.uint8)
    changes = (codes == ord(old)) * np.uint8(ord(old) ^ ord(new))
    replaced: bytes = (codes ^ changes).tobytes()
    return replaced


def _parsed(numerals: bytes) -> Floats | None:
    """The nearest floats to decimals between commas, if that is all there is."""
    if not numerals.strip() or b"t" in numerals or b"f" in numerals:  # true would pass for 1
        return None
    try:
        numbers = orjson.loads(b"[%b]" % numerals)
        # Twice as fast as NumPy's own ways from a list to an array.
        return np.frombuffer(struct.Struct(f"{len(numbers)}d").pack(*numbers))
    except (orjson.JSONDecodeError, struct.error):
        pass  # JSON has no +1, .5 or 007
    if numerals.translate(None, NUMERAL_CHARACTERS + b","):
        return None
    try:
        return np.fromiter(map(float, numerals.split(b",")), float)
    except ValueError:
        return None


def _are_shortest(numerals: bytes, values: Floats) -> bool:
    """Whether each decimal has the value of the shortest one that rounds to the same float."""
    # That is certain up to 15 digits, for floats that are normal and finite.
    if not _has_long_numeral(numerals, len(values)):
        return True
    shortest = orjson.dumps(values, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1]
    if shortest == numerals:
        return True
    # The usual difference is a rare small number, written as 1e-05 here and 0.00001 there.
    numerals, shortest = _from_first_difference(numerals, shortest)
    numerals, shortest = _from_first_difference(numerals[::-1], shortest[::-1])
    pairs = zip(numerals[::-1].split(b","), shortest[::-1].split(b","), strict=True)
    try:
        return all(Decimal(a.decode()) == Decimal(b.decode()) for a, b in pairs if a != b)
    except ArithmeticError:
        return False


def _from_first_difference(first: bytes, second: bytes) -> tuple[bytes, bytes]:
    """Both lists of numerals, without those at the start that they share."""
    length = min(len(first), len(second))
    alike = np.frombuffer(first, np.uint8, length) == np.frombuffer(second, np.uint8, length)
    start = first.rfind(b",", 0, alike.argmin()) + 1
    return first[start:], second[start:]


def _has_long_numeral(numerals: bytes, count: int) -> bool:
    """Whether 16 characters in a row are without a comma."""
    if len(numerals) >= 16 * count:
        return True
    comma_within = np.frombuffer(numerals, np.uint8) == ord(",")
    for width in (1, 2, 4, 8):
        comma_within = comma_within[:-width] | comma_within[width:]
    return not comma_within.all()


def _may_leave_range(numerals: bytes, values: Floats) -> bool:
    """Whether a numeral is too large for a float, or may be too small, as 1e-400 is."""
    sizes = abs(values)
    if sizes.max() > sys.float_info.max:
        return True
    has_exponent = b"e" in numerals or b"E" in numerals
    is_tiny = has_exponent and sizes.min() < sys.float_info.min
    return bool(is_tiny and _LONG_EXPONENT.search(numerals))

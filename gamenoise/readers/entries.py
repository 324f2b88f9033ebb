"""Many payoffs, given as lines of text, as one exact table."""

import re
from collections.abc import Callable
from decimal import Decimal

import numpy as np
import sympy

from gamenoise.errors import LimitError
from gamenoise.expressions import exact
from gamenoise.readers.decimals import are_lossless, nearest_floats
from gamenoise.readers.deferred import DeferredTable
from gamenoise.table import MAX_ENTRIES, Array, Table

DECIMAL = r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
NUMBER = re.compile(rf"{DECIMAL}(?: ?/ ?[0-9]+)?")

# Numbers that are well within the limits of `exact`, and need none of its parsing.
_FRACTION = re.compile(r"([-+]?[0-9]{1,100})(?:/([1-9][0-9]{0,100}))?")
_MODEST_DECIMAL = re.compile(r"[-+]?[0-9]{1,100}(?:\.[0-9]{1,100})?(?:[eE][-+]?[0-9]{1,3})?")


def read_entries(
    lines: list[str],
    separator: str,
    count: int,
    place: Callable[[int], str],
    check: Callable[[str, str], None],
) -> Table:
    """The `count` entries between the separators of these lines, in a flat table.

    `place(index)` names an entry in messages. `check(text, place)` may refuse an entry that is
    not a plain number.
    """
    require_count(count)
    decimals = read_decimals(lines, separator, count)
    return decimals or Table(_expressions(cut(lines, separator), place, check))


def read_decimals(lines: list[str], separator: str, count: int, point: str = ".") -> Table | None:
    """The same, or None unless all entries are decimals."""
    floats = nearest_floats(lines, separator, count, point)
    if floats is None:
        return None

    def read_template() -> Array:
        if are_lossless(floats, lines, separator, point):
            return floats
        texts = [text.replace(point, ".") for text in cut(lines, separator)]
        return _expressions(texts, lambda _: "A payoff", lambda *_: None)

    return DeferredTable(floats, read_template)


def require_count(count: int) -> None:
    """Refuse more payoffs than a game may have."""
    if count > MAX_ENTRIES:
        raise LimitError(f"A game may have {MAX_ENTRIES:,} payoffs, not {count:,}.")


def cut(lines: list[str], separator: str) -> list[str]:
    """The entries of all lines."""
    return list(map(str.strip, separator.join(lines).split(separator)))


def without(text: str, characters: bytes) -> str:
    """The text without these ASCII characters. This is the quickest look at a long line."""
    return text.encode(errors="replace").translate(None, characters).decode()


def _expressions(
    texts: list[str], place: Callable[[int], str], check: Callable[[str, str], None]
) -> Array:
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

"""What one cell of a payoff table holds."""

import re
import reprlib
from collections.abc import Sequence

from gamenoise.errors import InputError
from gamenoise.expressions import exact
from gamenoise.readers.entries import DECIMAL, without

_DIGIT = re.compile("[0-9]")
_NUMERIC_START = re.compile(r"[-+\N{MINUS SIGN}0-9.,;/()\[\]\s]")
_USUAL_CHARACTERS = b"0123456789-+.,;/()[] \t"
_RARE_CHARACTERS = re.compile(r"[eE\N{MINUS SIGN}\s]*")
_LONE_E = re.compile(r"[eE](?<![0-9.][eE])")
_FLAT_PAIR = re.compile(r"\(([^,;()\[\]]*)[,;]([^,;()\[\]]*)\)")
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
MISSING = r"[-+]?(?:nan?|n/a|<na>|nat|null|none|inf|infinity|true|false|#.*)"
# Most of these would pass for arithmetic.
_NOT_PAYOFFS = {
    rf"|{MISSING}": "is missing or not finite. Fill it in (a formula must have been calculated)",
    rf"[^\W\d]{{3,}} -{DECIMAL}": "may be a word before a number. For a difference, write a - 1",
    rf"{DECIMAL} +[-+]{DECIMAL}": "may be two payoffs. Write a pair as (3, -3), and a sum as 3 - 3",
    rf"\d+-{_MONTH}(?:-\d+)?|{_MONTH}-\d+|\d+([-/])\d+\1\d+(?: [\d:]+)?": (
        "is a date, which spreadsheets make of fractions such as 1/2. Format the cell as text"
    ),
    rf"\((?!-){DECIMAL}\)": "may be a negative number. Use a minus sign, or no brackets",
}


def is_numeric(text: str) -> bool:
    """Whether a cell, or a row of them, holds only numbers."""
    if not (_NUMERIC_START.match(text) and _DIGIT.search(text)):
        return False
    rare = without(text, _USUAL_CHARACTERS)
    return not rare or bool(_RARE_CHARACTERS.fullmatch(rare) and not _LONE_E.search(text))


def is_payoff(cell: str) -> bool:
    """Whether a cell could be one payoff, such as 3, b - c or the symbol C."""
    try:
        exact(cell)
    except InputError:
        return False
    return True


def is_pair(cell: str) -> bool:
    """Whether a cell could be two payoffs."""
    found = parts(cell) if "," in cell or ";" in cell else []
    return len(found) == 2 and all(is_numeric(part) or is_payoff(part) for part in found)


def parts(cell: str) -> list[str]:
    """The payoffs in `3,3`, `3; 3`, `(3, 3)` or `[max(a, b), 0]`."""
    separator = ";" if ";" in cell else ","
    if "(" not in cell:
        return [part.strip() for part in cell.strip("[]").split(separator)]
    if pair := _FLAT_PAIR.fullmatch(cell):
        return [pair[1].strip(), pair[2].strip()]
    found = rejoined(cell.split(separator), separator)
    if len(found) == 1 and cell[0] + cell[-1] in ("()", "[]"):
        inner = rejoined(cell[1:-1].split(separator), separator)
        found = inner if len(inner) > 1 else found
    return [part.strip() for part in found]


def rejoined(pieces: Sequence[str], separator: str) -> list[str]:
    """Undo the cuts that fell inside brackets."""
    groups: list[list[str]] = []
    depth = 0
    for piece in pieces:
        if depth <= 0:
            groups.append([])
        groups[-1].append(piece)
        depth += piece.count("(") + piece.count("[") - piece.count(")") - piece.count("]")
    return list(map(separator.join, groups)) if depth == 0 else list(pieces)


def require_payoff(text: str, place: str) -> None:
    """Refuse what spreadsheets leave in place of a payoff."""
    for pattern, fault in _NOT_PAYOFFS.items():
        if re.fullmatch(pattern, text, re.IGNORECASE):
            raise InputError(f"{place}, {reprlib.repr(text)}, {fault}.")

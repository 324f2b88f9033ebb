"""What one cell of a payoff table holds, and what the commas in a table's cells mean."""

import re
import reprlib
from collections.abc import Callable, Sequence
from typing import Literal, TypeAlias

from gamenoise.errors import InputError
from gamenoise.expressions import exact
from gamenoise.readers.entries import DECIMAL

Comma: TypeAlias = Literal["pair", "decimal"]

_NUMERIC = re.compile(r"(?=.*[0-9])(?:[-+\N{MINUS SIGN}0-9.,;/()\[\]\s]|(?<=[0-9.])[eE])+")
# A cell that may be a pair or one number with a decimal comma.
_TWO_READINGS = re.compile(r"[-+\N{MINUS SIGN}]?[0-9]+(?:\.[0-9]{3})*,[0-9]+(?:[eE][-+]?[0-9]+)?")
_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}(?:\.[0-9]+)?")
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


def is_numeric(cell: str) -> bool:
    """Whether a cell holds only numbers, one or several."""
    return bool(_NUMERIC.fullmatch(cell))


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


def comma_meaning(
    cells: Sequence[str], width: int, separator: str | None, place: Callable[[int], str]
) -> Comma:
    """What the commas mean, if the table as a whole leaves one reading."""
    marked = [index for index, cell in enumerate(cells) if "," in cell]
    if not marked or any(";" in cell for cell in cells):
        return "decimal"
    subject = f"{place(marked[0])}, {reprlib.repr(cells[marked[0]])},"
    choose = "the option comma='pair' or comma='decimal'"
    if separator != ";" and all(_THOUSANDS.fullmatch(cells[index]) for index in marked):
        raise InputError(f"{subject} may have a thousands separator. Remove it, or use {choose}.")
    if not all(_TWO_READINGS.fullmatch(cells[index]) for index in marked):
        return "pair"
    if len(marked) < len(cells):
        if separator in (";", "\t"):
            return "decimal"
    # Where commas part the cells, or numbers are stored as such, decimals are not written so.
    elif separator in (",", None) or (separator != ";" and _mirrored(cells, width)):
        return "pair"
    example = cells[marked[0]][:40]
    raise InputError(
        f"{subject} may be the pair ({example.replace(',', ', ')}) or the decimal "
        f"{with_point(example)}. Choose with {choose}."
    )


def with_point(text: str) -> str:
    """A payoff with decimal commas, written with points."""
    if _TWO_READINGS.fullmatch(text):
        text = text.replace(".", "")
    return re.sub(r"(?<=[0-9]),(?=[0-9])", ".", text)


def _mirrored(cells: Sequence[str], width: int) -> bool:
    """Whether pairs would make a symmetric game, which decimals would not do by chance."""
    pairs = [cell.split(",") for cell in cells]
    transposed = [pair[::-1] for column in range(width) for pair in pairs[column::width]]
    return len(cells) == width**2 and pairs == transposed

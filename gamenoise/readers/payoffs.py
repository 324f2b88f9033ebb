"""The payoff cells of a table as one matrix or two, which turns on what their commas mean."""

import math
import re
import reprlib
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Literal, TypeAlias

from gamenoise.errors import InputError
from gamenoise.readers.cells import parts, require_payoff
from gamenoise.readers.decimals import NUMERAL_CHARACTERS
from gamenoise.readers.entries import cut, read_decimals, read_entries, require_count, without
from gamenoise.readers.layout import Layout
from gamenoise.table import Table

Comma: TypeAlias = Literal["pair", "decimal"]

# Parts the cells where one of them holds the file's own separator.
_BOUNDARY = "\0"
# A cell that may be a pair or one number with a decimal comma.
_TWO_READINGS = re.compile(r"[-+\N{MINUS SIGN}]?[0-9]+(?:\.[0-9]{3})*,[0-9]+(?:[eE][-+]?[0-9]+)?")
_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}(?:\.[0-9]+)?")
_COMMA_BETWEEN_DIGITS = re.compile(r"(?<=[0-9]),(?=[0-9])")


@dataclass(frozen=True)
class _Body:
    """The payoff cells, as one line for each row with `boundary` between the cells."""

    layout: Layout
    lines: list[str]
    boundary: str

    @classmethod
    def of(cls, layout: Layout) -> "_Body":
        labelled, boundary = bool(layout.row_labels), layout.rows[0].separator
        heads = "".join([cell for row in layout.rows for cell in row.head[labelled:]])
        if _BOUNDARY in heads or any(_BOUNDARY in row.tail for row in layout.rows):
            raise InputError("The table holds a null character. Save it again as UTF-8 text.")
        if boundary in heads:
            boundary = _BOUNDARY
        return cls(layout, [row.joined(boundary, labelled) for row in layout.rows], boundary)

    @cached_property
    def cells(self) -> list[str]:
        return cut(self.lines, self.boundary)

    @property
    def size(self) -> int:
        return math.prod(self.layout.shape)

    def has(self, mark: str) -> bool:
        return mark != self.boundary and any(mark in line for line in self.lines)

    def subject(self, index: int) -> str:
        return f"{self.layout.place(index)}, {reprlib.repr(self.cells[index])},"


def read_payoffs(layout: Layout, separator: str | None, comma: Comma | None) -> Table:
    """A stack of one matrix, or two. `comma` is None unless the user has said what it means."""
    body = _Body.of(layout)
    require_count(body.size)
    if body.has(",") and (comma or _comma_meaning(body, separator)) == "decimal":
        if decimals := read_decimals(body.lines, body.boundary, body.size, point=","):
            return _stacked(decimals, layout.shape)
        body = _with_points(body)
    players = 1
    if body.has(",") or body.has(";"):
        body, players = _split(body)
    entries = read_entries(
        body.lines,
        body.boundary,
        body.size * players,
        lambda index: layout.place(index // players),
        require_payoff,
    )
    return _stacked(entries, layout.shape)


def _stacked(entries: Table, shape: tuple[int, int]) -> Table:
    return entries.rearranged(lambda flat: flat.reshape(*shape, -1).transpose(2, 0, 1))


def _comma_meaning(body: _Body, separator: str | None) -> Comma:
    """What the commas mean, if the table as a whole leaves one reading."""
    if body.has(";"):
        return "decimal"
    # Between semicolons a comma does not mark thousands, and a whole number rules out pairs.
    if separator == ";" and not body.has("."):
        marks = "".join([without(line, NUMERAL_CHARACTERS + b";") for line in body.lines])
        if not marks.strip(",") and len(marks) < body.size:
            return "decimal"
    marked = [cell for cell in body.cells if "," in cell]
    subject = body.subject(body.cells.index(marked[0]))
    choose = "the option comma='pair' or comma='decimal'"
    if separator != ";" and all(map(_THOUSANDS.fullmatch, marked)):
        raise InputError(f"{subject} may have a thousands separator. Remove it, or use {choose}.")
    all_marked = len(marked) == len(body.cells)
    # Where commas part the cells, or numbers are stored as such, decimals are not written so.
    if (all_marked and separator in (",", None)) or not all(map(_TWO_READINGS.fullmatch, marked)):
        return "pair"
    if not all_marked and separator in (";", "\t"):
        return "decimal"
    if all_marked and separator != ";" and _mirrored(body.cells, body.layout.shape[1]):
        return "pair"
    example = marked[0][:40]
    raise InputError(
        f"{subject} may be the pair ({example.replace(',', ', ')}) or the decimal "
        f"{_with_point(example)}. Choose with {choose}."
    )


def _mirrored(cells: list[str], width: int) -> bool:
    """Whether pairs would make a symmetric game, which decimals would not do by chance."""
    pairs = [cell.split(",") for cell in cells]
    transposed = [pair[::-1] for column in range(width) for pair in pairs[column::width]]
    return len(cells) == width**2 and pairs == transposed


def _with_points(body: _Body) -> _Body:
    """The body with its decimal commas written as points."""
    changed = list(map(_with_point, body.cells))
    if changed != body.cells:
        for index, cell in enumerate(body.cells):
            if "." in cell and "," not in cell:
                raise InputError(
                    f"{body.subject(index)} has a point, and others have a decimal comma. "
                    "Use one decimal mark, and no thousands separators."
                )
    return replace(body, lines=[body.boundary.join(changed)])


def _with_point(cell: str) -> str:
    if _TWO_READINGS.fullmatch(cell):
        cell = cell.replace(".", "")
    return _COMMA_BETWEEN_DIGITS.sub(".", cell)


def _split(body: _Body) -> tuple[_Body, int]:
    """The body with a cell for each payoff, and how many payoffs each cell had."""
    boundary = body.boundary
    pairs = boundary.join("," * body.layout.shape[1])
    if boundary != " " and all(without(line, NUMERAL_CHARACTERS) == pairs for line in body.lines):
        return _Body(body.layout, [line.replace(boundary, ",") for line in body.lines], ","), 2
    split = list(map(parts, body.cells))
    count = min(max(map(len, split)), 2)
    for index, found in enumerate(split):
        if len(found) != count:
            longest = body.cells[split.index(max(split, key=len))]
            raise InputError(
                f"{body.subject(index)} is not a pair, in a table with cells such as "
                f"{reprlib.repr(longest)}. Give every cell one payoff or every cell two, without "
                "thousands separators."
            )
    return replace(body, lines=[boundary.join(chain.from_iterable(split))]), count

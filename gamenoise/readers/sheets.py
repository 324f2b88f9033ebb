"""Rows of cells, as they stand in delimited text or a spreadsheet."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import orjson

_LONG_LINE = 2000


class Row:
    """A row's number in the file, from 1, and its cells up to the last one that is filled.

    The cells are those of `head` and then those between the separators of `tail`. A tail stays
    in one piece, because making a string of each cell takes far longer than reading its number.
    """

    __slots__ = ("head", "number", "separator", "tail", "width")

    def __init__(self, number: int, head: list[str], tail: str = "", separator: str = ",") -> None:
        self.number, self.head, self.tail, self.separator = number, head, tail, separator
        self.width = len(head) + (_count(separator, tail) + 1 if tail else 0)

    @property
    def cells(self) -> list[str]:
        if not self.tail:
            return self.head
        return [*self.head, *map(str.strip, self.tail.split(self.separator))]

    @property
    def first(self) -> str:
        return self.head[0]

    @property
    def last(self) -> str:
        return self.tail.rpartition(self.separator)[2].strip() if self.tail else self.head[-1]

    @property
    def indent(self) -> int:
        """The number of empty cells before the first that is filled."""
        return 0 if self.head[0] else next(i for i, cell in enumerate(self.cells) if cell)

    def from_column(self, column: int) -> "Row":
        """The row without the cells to the left of this column."""
        missing = max(column + 1 - len(self.head), 0)
        pieces = self.tail.split(self.separator, missing) if self.tail else []
        head = [*self.head, *map(str.strip, pieces[:missing])]
        return Row(self.number, head[column:], "".join(pieces[missing:]), self.separator)

    def joined(self, separator: str, skip_first: bool = False) -> str:
        """The cells between these separators, perhaps with spaces around them."""
        cells = self.head[skip_first:]
        if self.tail:
            cells.append(self.tail.replace(self.separator, separator))
        return separator.join(cells)


@dataclass(frozen=True)
class Sheet:
    """The rows that are not empty. `separator` is None for cells that did not come from text."""

    rows: list[Row]
    separator: str | None = None

    @classmethod
    def of(cls, values: Iterable[Sequence[object]]) -> "Sheet":
        """The rows of a spreadsheet or a data frame."""
        rows = (_row_of(number, row) for number, row in enumerate(values, start=1))
        return cls([row for row in rows if row.width])


def trimmed(cells: Iterable[str]) -> list[str]:
    """The cells without the spaces around them, up to the last one that is filled."""
    kept = list(map(str.strip, cells))
    while kept and not kept[-1]:
        kept.pop()
    return kept


def _count(character: str, line: str) -> int:
    if len(line) < _LONG_LINE:
        return line.count(character)
    return int(np.count_nonzero(np.frombuffer(line.encode(), np.uint8) == ord(character)))


def _row_of(number: int, values: Sequence[object]) -> Row:
    if set(map(type, values[1:])) == {float}:
        # The shortest decimals, as from `str`, but ten times as fast.
        tail = orjson.dumps(values[1:])[1:-1].decode().replace(".0,", ",").removesuffix(".0")
        return Row(number, [_cell(values[0]).strip()], tail)
    return Row(number, trimmed(map(_cell, values)))


def _cell(value: object) -> str:
    """Workbooks hold every number as a float, but the label 1 is not "1.0"."""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)

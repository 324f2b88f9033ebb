"""Rows of cells, as they stand in delimited text or a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby, islice
from typing import NamedTuple

from gamenoise.errors import InputError

# In order of preference: a file with tabs or semicolons may well have commas in its cells.
_SEPARATORS = "\t;,"
_QUOTED = re.compile(r'"[^"]*"')
_LINES_SAMPLED = 200


class Row(NamedTuple):
    """A row's number in the file, from 1, and its cells up to the last one that is filled."""

    number: int
    cells: list[str]


@dataclass(frozen=True)
class Sheet:
    """The rows that are not empty. `separator` is None for cells that did not come from text."""

    rows: list[Row]
    separator: str | None = None

    @classmethod
    def of(cls, rows: Iterable[Iterable[str]], separator: str | None = None) -> "Sheet":
        kept = []
        for number, row in enumerate(rows, start=1):
            cells = list(map(str.strip, row))
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                kept.append(Row(number, cells))
        return cls(kept, separator)


def split_text(text: str) -> Sheet:
    """Text whose cells are separated by tabs, semicolons, commas or spaces."""
    separator = find_separator(text)
    lines = io.StringIO(text, newline=None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        return Sheet.of(reader, separator)
    except csv.Error as error:
        raise InputError(
            f"Row {reader.line_num} cannot be split into cells ({error}). Check its quotes."
        ) from None


def find_separator(text: str) -> str:
    """The separator that cuts the longest run of lines into equally many cells."""
    unquoted = _QUOTED.sub("_", text).replace("\r", "\n").split("\n")
    lines = list(islice(filter(str.strip, unquoted), _LINES_SAMPLED))

    def longest_run(separator: str) -> int:
        runs = groupby(line.count(separator) for line in lines)
        return max((len(list(run)) for count, run in runs if count), default=0)

    best = max((s for s in _SEPARATORS if s in text), key=longest_run, default=" ")
    # A comma in a title alone does not make it the separator.
    return best if any(best in line for line in lines[len(lines) // 2 :]) else " "

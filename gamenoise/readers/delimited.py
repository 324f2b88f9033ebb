"""Text whose cells are separated by tabs, semicolons, commas or spaces."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice

import numpy as np

from gamenoise.errors import InputError
from gamenoise.readers.cells import rejoined
from gamenoise.readers.sheets import Row, Sheet, trimmed

# In order of preference: a file with tabs or semicolons may well have commas in its cells.
_SEPARATORS = "\t;,"
_QUOTED = re.compile(r'"[^"]*"')
_TWO_SPACES = int.from_bytes(b"  ")
_LINES_SAMPLED = 200


def read_sheet(text: str) -> Sheet:
    """The rows of a payoff table. Pairs typed as (3,3) or [3,3] need no quotes."""
    separator, lines = _find_separator(_lines(text)), _lines(text)
    lined_up = separator == " " and _has_two_spaces(text)
    rows = (
        _row(number, _single_spaced(line) if lined_up else line, lines, separator)
        for number, line in enumerate(lines, start=1)
    )
    return Sheet([row for row in rows if row.width], separator)


def read_cells(text: str) -> list[list[str]]:
    """The cells of every row, with an empty list for an empty row."""
    lines = io.StringIO(text, newline=None).readlines()
    rows = list(_records(lines, _find_separator(lines), first_number=1))
    cells = list(chain.from_iterable(rows))
    tidy = all(cells) and cells == list(map(str.strip, cells))
    return rows if tidy else list(map(trimmed, rows))


def _lines(text: str) -> Iterator[str]:
    """Lines may end as on any system. `find` is several times as fast as `split` on long ones."""
    start = 0
    while start < len(text):
        end = text.find("\n", start)
        end = len(text) if end < 0 else end
        line = text[start:end].removesuffix("\r")
        yield from line.split("\r") if "\r" in line else [line]
        start = end + 1


def _row(number: int, line: str, following: Iterator[str], separator: str) -> Row:
    """The row that starts on `line`, and goes on in the `following` lines if a quote is open."""
    if separator == " ":
        line = line.lstrip(" ")
    head, tail = _head_and_tail(line, separator)
    if '"' in head:
        lines = [head] if tail else map("{}\n".format, chain([head], following))
        cells = next(_records(lines, separator, number))
    else:
        cells = head.split(separator)
    cells = list(map(str.strip, cells)) if tail else trimmed(cells)
    if "(" in head or "[" in head:
        cells = rejoined(cells, separator)
    return Row(number, cells, tail, separator)


def _head_and_tail(line: str, separator: str) -> tuple[str, str]:
    """Part a line after its first cell, or later, so that every separator in the tail counts."""
    filled = line.rstrip(separator + " ")
    last_mark = max(filled.rfind('"'), filled.rfind(")"), filled.rfind("]"), 0)
    cut = filled.find(separator, last_mark)
    head, tail = filled[:cut], filled[cut + 1 :]
    ends_in_blank, quote_is_open = tail[-1:].isspace(), head.count('"') % 2
    return (line, "") if cut < 0 or ends_in_blank or quote_is_open else (head, tail)


def _single_spaced(line: str) -> str:
    """Columns may be lined up with spaces. Those within quotes are left as they are."""
    quoted, quote, rest = line.rpartition('"')
    while _has_two_spaces(rest):
        rest = rest.replace("  ", " ")
    return quoted + quote + rest


def _has_two_spaces(text: str) -> bool:
    """`"  " in text`, which takes ten times as long among many single spaces."""
    encoded = text.encode()
    pairs = np.ndarray(max(len(encoded) - 1, 0), np.uint16, encoded, strides=1)
    return bool((pairs[::2] == _TWO_SPACES).any() or (pairs[1::2] == _TWO_SPACES).any())


def _records(lines: Iterable[str], separator: str, first_number: int) -> Iterator[list[str]]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        yield from reader
    except csv.Error as error:
        raise InputError(
            f"Row {first_number + reader.line_num - 1} cannot be split into cells ({error}). "
            "Check its quotes."
        ) from None


def _find_separator(lines: Iterable[str]) -> str:
    """The separator that cuts the longest run of lines into equally many cells."""
    sample = list(islice(filter(str.strip, lines), _LINES_SAMPLED))
    if any('"' in line for line in sample):
        sample = list(filter(None, _QUOTED.sub("_", "\n".join(sample)).split("\n")))

    def longest_run(separator: str) -> int:
        runs = groupby(line.count(separator) for line in sample)
        return max(len(list(run)) for count, run in runs if count)

    found = [mark for mark in _SEPARATORS if any(mark in line for line in sample)] or [" "]
    best = max(found, key=longest_run) if len(found) > 1 else found[0]
    # A comma in a title alone does not make it the separator.
    return best if any(best in line for line in sample[len(sample) // 2 :]) else " "

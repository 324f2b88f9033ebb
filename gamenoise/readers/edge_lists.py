"""Graphs from edge lists: one edge a row, perhaps with a weight.

Rows are lists of cells. Empty ones are kept, and those that are passed over are emptied, so that
`rows[i]` is always row i + 1 of the file.
"""

import re
import reprlib
from collections.abc import Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from gamenoise.errors import InputError
from gamenoise.readers.cells import MISSING
from gamenoise.readers.delimited import read_cells
from gamenoise.readers.entries import NUMBER
from gamenoise.readers.networks import INT64_DIGITS, build_graph, node_number, node_numbers

if TYPE_CHECKING:
    import networkx

Rows: TypeAlias = list[list[str]]

_WHOLE = f"[0-9]{{1,{INT64_DIGITS}}}+"
# Two whole numbers on every line, as in most large files.
_BARE_NUMBERS = re.compile(
    rf"[\r\n]*+{_WHOLE}([ \t,;]){_WHOLE}(?:[\r\n]++{_WHOLE}\1{_WHOLE})*+[\r\n]*"
)
_COMMENT = re.compile(
    r"^[ \t]*(?:#(?!N/A|[A-Z/0]+[!?])|%|```|sep=).*|[ \t]#\s.*| \{[^{}\n]*\}[ \t]*$", re.MULTILINE
)
# A number other than 0.
_WEIGHT = re.compile(rf"(?=[-+]?[0.]*[1-9]){NUMBER.pattern}")
_MAYBE_NUMBER = re.compile(r"\n-?[0-9]")
_SOURCE = re.compile(r"(source|src|from|start|head|ego)\w*|(node|vertex|id|v)[ _]?[1ai]|[ui]", re.I)
_TARGET = re.compile(
    r"(target|dst|dest|end|tail|alter)\w*|to|(node|vertex|id|v)[ _]?[2bj]|[vj]", re.I
)


def parse(text: str, header: bool | None) -> "networkx.Graph[Any]":
    """A name on its own is a node without edges. `header` is None unless the user has said."""
    if any(mark in text for mark in "#%`={"):
        text = _COMMENT.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))
    if not header and (bare := _BARE_NUMBERS.fullmatch(text)):
        return build_graph(np.fromstring(text.replace(bare[1], " "), int, sep=" "), slice(None))
    rows = _node_columns(read_cells(text), header)
    names = list(chain.from_iterable(rows))
    if not all(names):
        number = next(number for number, row in enumerate(rows, start=1) if "" in row)
        raise InputError(f"An edge needs two nodes, and row {number} lacks one. Fill it in.")
    numbers = node_numbers(names)
    if numbers is None:
        _refuse_stray_text(rows, names)
    widths = np.fromiter(map(len, rows), int, len(rows))
    return build_graph(names if numbers is None else numbers, np.repeat(widths == 2, widths))


def _node_columns(rows: Rows, header: bool | None) -> Rows:
    """The rows without title, header, weights and other columns."""
    start = next((index for index, row in enumerate(rows) if len(row) > 1), len(rows))
    for number, row in enumerate(rows[:start], start=1):
        if row and node_number(row[0]) is not None and start < len(rows):
            raise InputError(
                f"Row {number}, {row[0]}, may be a node or a count of nodes. Remove a count, and "
                "list nodes without edges last."
            )
    if start < len(rows) and (_is_header(rows, start) if header is None else header):
        return [[]] * (start + 1) + _under_header(rows, start)
    return _lone_nodes(rows, start) + _without_weights(rows, start)


def _lone_nodes(rows: Rows, start: int) -> Rows:
    """A name on its own, above the first edge, is a title if it cannot be a node."""
    set_apart = start == 0 or not rows[start - 1]
    if set_apart or all(node_number(row[0]) is not None for row in rows[start:] if row):
        return [[]] * start
    return [row if row and " " not in row[0] else [] for row in rows[:start]]


def _is_header(rows: Rows, start: int) -> bool:
    first = rows[start]
    if any(map(NUMBER.fullmatch, first)):
        return False

    def others() -> Iterator[str]:
        return chain.from_iterable(row[:2] for row in islice(rows, start + 1, None))

    if not set(first[:2]).isdisjoint(others()):
        return False
    if _end_columns(first):
        return True
    if not any(others()):
        return False
    if all(map(NUMBER.fullmatch, set(others()))):
        return True
    raise InputError(
        f"Row {start + 1}, {reprlib.repr(first)}, may be a header or an edge apart from the "
        "rest. Name the columns source and target, or pass header=True or header=False."
    )


def _end_columns(header: list[str]) -> list[int] | None:
    found = [
        [index for index, name in enumerate(header) if pattern.fullmatch(name)]
        for pattern in (_SOURCE, _TARGET)
    ]
    return [indices[0] for indices in found] if all(found) else None


def _under_header(rows: Rows, start: int) -> Rows:
    """The two columns that hold the ends of the edges, below the header `rows[start]`."""
    header, body = rows[start], rows[start + 1 :]
    columns = _end_columns(header)
    if columns is None and len(header) > 2:
        raise InputError(
            f"The header {reprlib.repr(header)} does not say which columns hold the edges. "
            "Call them source and target."
        )
    for number, row in enumerate(body, start=start + 2):
        if len(row) > len(header):
            raise InputError(f"Row {number} has more cells than the header. Name every column.")
    if len(header) == 2:
        return body
    source, target = columns or (0, 1)
    return [row[source : source + 1] + row[target : target + 1] for row in body]


def _without_weights(rows: Rows, start: int) -> Rows:
    """Refuses adjacency lists and matrices, of which the first two columns would pass for edges."""
    body = rows[start:]
    widths = set(map(len, body))
    if max(widths, default=0) <= 2:
        return body
    cells = {row[2] for row in body if len(row) == 3}
    weights = set() if 2 in widths else set(filter(_WEIGHT.fullmatch, cells))
    for number, row in enumerate(body, start=start + 1):
        if len(row) > 2 and not (len(row) == 3 and row[2] in weights):
            raise InputError(
                f"Each row must be two nodes, or each two nodes and a weight other than 0, and row "
                f"{number} is {reprlib.repr(row)}. With more columns, add a header that names "
                "source and target; start a title with #."
            )
        del row[2:]
    return body


def _refuse_stray_text(rows: Rows, names: list[str]) -> None:
    """Text among numbered nodes may be a slip, such as "about 1", rather than a node's name."""
    if not _MAYBE_NUMBER.search("\n" + "\n".join(names)):
        return
    distinct = set(names)
    words = {name for name in distinct if node_number(name) is None}
    if words == distinct:
        return
    all_missing = all(re.fullmatch(MISSING, word, re.IGNORECASE) for word in words)
    for column in (0, 1):
        cells = {n: row[column] for n, row in enumerate(rows, start=1) if len(row) > column}
        stray = [number for number, cell in cells.items() if cell in words]
        if stray and (all_missing or 2 * len(stray) <= len(cells)):
            raise InputError(
                f"The nodes are numbered, but row {stray[0]} has {reprlib.repr(cells[stray[0]])}. "
                "Fill in its number, or give every node a name, such as n1 for 1."
            )

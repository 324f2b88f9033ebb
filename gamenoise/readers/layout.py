"""Where the title, the labels and the payoffs of a table are.

A symbol looks like a label, so a row or column counts as labels only on good evidence, and a
table that could be read in two ways is refused.
"""

import re
import reprlib
import unicodedata
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, TypeAlias

from gamenoise.errors import InputError, abridged
from gamenoise.expressions import NAME
from gamenoise.readers.cells import is_numeric, is_pair, is_payoff
from gamenoise.readers.sheets import Row

Sides: TypeAlias = Literal["both", "rows", "columns", "none"]

_HEADING = re.compile(r"strateg|player|payoff|action|label|index|\b(rows?|name|game)\b", re.I)
_LETTER = re.compile(r"-?\w_?[0-9]*")
_TOTAL = re.compile(r"(grand )?(totals?|sum)", re.I)


@dataclass(frozen=True)
class Layout:
    """The rows that hold payoffs, their labels, and the number of columns left of the table."""

    rows: list[Row]
    margin: int
    row_labels: list[str] | None
    column_labels: list[str] | None

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), self.rows[0].width - bool(self.row_labels)

    def place(self, index: int) -> str:
        """Where in the file the payoff cell with this flat index is."""
        row, column = divmod(index, self.shape[1])
        column += self.margin + bool(self.row_labels)
        return f"The payoff in row {self.rows[row].number}, column {column + 1}"


def find_layout(rows: list[Row], sides: Sides | None) -> Layout:
    """The table in a sheet's rows. `sides` says which have labels, if the user has said."""
    rows = _without_notes(rows)
    if not rows:
        raise InputError("There is no table of payoffs here. Write rows such as 3,0 and 5,1.")
    rows = _without_title(rows)
    if margin := _margin(rows):
        rows = [row.from_column(margin) for row in rows]
    header, width = rows[0], rows[-1].width
    if header.width == width - 1 and header.first and sides in (None, "both"):
        header = rows[0] = Row(header.number, ["", *header.cells])  # R leaves the corner out
    _require_rectangle(rows)
    if sides is None and _TOTAL.fullmatch(rows[-1].first):
        raise InputError(f"Row {rows[-1].number} holds totals, not payoffs. Remove it.")
    sides = sides or _labelled_sides(rows)
    top, left = sides in ("both", "columns"), sides in ("both", "rows")
    if len(rows) <= top or width <= left:
        raise InputError("The table has labels but no payoffs. Fill them in.")
    return Layout(
        rows[top:],
        margin,
        _labels([row.first for row in rows[top:]], "row") if left else None,
        _labels(header.cells[left:], "column") if top else None,
    )


def _without_notes(rows: list[Row]) -> list[Row]:
    """The rows up to the last payoffs."""
    end = len(rows)
    while end and _is_remark(rows[end - 1]):
        end -= 1
    # A note is set apart; a bare label right under the table is a row without its payoffs.
    if 0 < end < len(rows):
        apart = rows[end].number > rows[end - 1].number + 1
        end = end if apart or rows[end].first.startswith(("#", "```")) else len(rows)
    return rows[:end]


def _without_title(rows: list[Row]) -> list[Row]:
    """The rows from the header or the first payoffs."""
    width, indent = rows[-1].width, rows[-1].indent
    for index, row in enumerate(rows[:-1]):
        filled = row.width == width and all(row.cells[indent + 1 :])
        if filled and row.indent == indent + 1 and not _has_numbers(row):
            return rows[index:]  # a header under an empty corner: what is above it is a title
        if filled and is_numeric(row.last):
            break
    for index, (row, following) in enumerate(pairwise(rows)):
        if not _is_title(row, following, width):
            return rows[index:]
    return rows[-1:]


def _is_remark(row: Row) -> bool:
    return row.indent == row.width - 1 and not is_numeric(row.last)


def _is_title(row: Row, following: Row, width: int) -> bool:
    if _is_remark(row) or row.first.split(" ")[0] == "#":
        return True
    # A title with a separator in it, unless it may be the header.
    apart = following.number > row.number + 1 and is_numeric(following.first)
    fits = row.width in (width, width - 1) and not apart
    return not fits and " " in row.first and not _has_numbers(row)


def _has_numbers(row: Row) -> bool:
    return any(map(is_numeric, row.cells))


def _margin(rows: list[Row]) -> int:
    """The columns left of the table, which are empty but for the row player's name."""
    corner = rows[0].indent - 1
    outside = [cell for row in rows for cell in row.cells[:corner] if cell] if corner > 0 else []
    named = len(outside) == 1 and len(rows) > 2 and not _holds_payoffs(outside[0])
    return corner if named else min(row.indent for row in rows)


def _require_rectangle(rows: list[Row]) -> None:
    longest = max(rows, key=lambda row: row.width)
    for row in rows:
        if row.width != longest.width:
            raise InputError(
                f"Every row needs equally many cells, but row {row.number} "
                f"({reprlib.repr(row.cells)}) has {row.width} and row {longest.number} has "
                f"{longest.width}. Fill in empty cells, remove what is not part of the table, "
                'and put pairs in quotes, as in "3,0".'
            )


def _labelled_sides(rows: list[Row]) -> Sides:
    corner, *across = rows[0].cells
    down = [row.first for row in rows[1:]]
    same = sorted(map(str.casefold, across)) == sorted(map(str.casefold, down))
    heading = not corner or _HEADING.search(corner)
    if heading and same:
        return "both"
    top, left = (bool(edge) and not any(map(_holds_payoffs, edge)) for edge in (across, down))
    if heading and (
        ((top or _counted(across)) and (left or _counted(down))) or _pairs_within(rows)
    ):
        return "both"
    if not corner:
        raise _unclear("The first cell is empty, and the rest of its row and column", "both")
    if _holds_payoffs(corner) or not (top or left):
        return "none"
    if top and left:
        return _two_edges(rows, [corner, *across, *down], same)
    if top:
        return _one_edge("columns", [corner, *across], rows[1:])
    return _one_edge("rows", [corner, *down], [row.from_column(1) for row in rows])


def _holds_payoffs(cell: str) -> bool:
    return is_numeric(cell) or is_pair(cell)


def _pairs_within(rows: list[Row]) -> bool:
    """Whether every cell holds a pair but for those of the first row and column."""
    return all(
        is_pair(cell) == (i > 0 and j > 0)
        for i, row in enumerate(rows)
        for j, cell in enumerate(row.cells)
    )


def _counted(edge: list[str]) -> bool:
    """Whether the labels count up from 0 or 1, as those of a data frame do."""
    return any(edge == [str(first + n) for n in range(len(edge))] for first in (0, 1))


def _two_edges(rows: list[Row], edges: list[str], same: bool) -> Sides:
    """The first row and column are without numbers, so they hold labels or symbols."""
    if _pairs_within(rows):
        return "both"
    if min(len(rows), rows[0].width) < 3:
        return "none"
    body = [row.from_column(1) for row in rows[1:]]
    numeric, letter = _all_numeric(body), _LETTER.fullmatch(edges[0])
    if (numeric and same and not letter) or ((numeric or same) and not all(map(is_payoff, edges))):
        return "both"
    # Symbols on the edges would be likely to turn up inside too, or the inside to look like them.
    cells = [cell for row in body for cell in row.cells]
    inside = set(NAME.findall(" ".join(cells)))
    apart = inside.isdisjoint(NAME.findall(" ".join(edges)))
    if same or (apart and not (letter and inside.issuperset(cells))):
        raise _unclear("The first row and column", "both")
    return "none"


def _one_edge(side: Sides, edge: list[str], body: list[Row]) -> Sides:
    """The edge that would label this side is without numbers, and `body` is all the rest."""
    depth = len(body) if side == "columns" else body[0].width
    cells = (cell for row in body for cell in row.cells)
    if depth < 2 or not (_all_numeric(body) or all(map(is_pair, cells))):
        return "none"
    square_with_edge = depth + 1 == len(edge)
    if square_with_edge and all(map(is_payoff, edge)) and not is_pair(body[-1].last):
        raise _unclear(f"The cells of the first {'row' if side == 'columns' else 'column'}", side)
    return side


def _all_numeric(rows: list[Row]) -> bool:
    return all(is_numeric(row.joined(row.separator)) for row in rows)


def _unclear(what: str, sides: Sides) -> InputError:
    return InputError(
        f"{what} may be labels or payoffs. Choose with the option labels={sides!r} or "
        "labels='none'."
    )


def _labels(cells: list[str], side: str) -> list[str]:
    if not all(cells):
        raise InputError(f"Every {side} needs a label, or none may have one: {abridged(cells)}.")
    return [unicodedata.normalize("NFC", cell) for cell in cells]

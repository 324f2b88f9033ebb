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
    """A rectangle of payoff cells, its labels, and how many columns stand to its left."""

    rows: list[Row]
    indent: int
    row_labels: list[str] | None
    column_labels: list[str] | None

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.rows[0].cells)

    def place(self, index: int) -> str:
        """Where in the file the payoff cell with this flat index is."""
        row, column = divmod(index, self.shape[1])
        return f"The payoff in row {self.rows[row].number}, column {self.indent + column + 1}"


def find_layout(rows: list[Row], sides: Sides | None) -> Layout:
    """The table in a sheet's rows. `sides` says which have labels, if the user has said."""
    rows = _without_notes(rows)
    if not rows:
        raise InputError("There is no table of payoffs here. Write rows such as 3,0 and 5,1.")
    indent = _margin(rows)
    rows = _from_column(rows, indent)
    first, width = rows[0], len(rows[-1].cells)
    if len(first.cells) == width - 1 and first.cells[0] and sides in (None, "both"):
        rows[0] = Row(first.number, ["", *first.cells])  # R leaves the corner out
    _require_rectangle(rows)
    grid = [row.cells for row in rows]
    if sides is None and _TOTAL.fullmatch(grid[-1][0]):
        raise InputError(f"Row {rows[-1].number} holds totals, not payoffs. Remove it.")
    sides = sides or _labelled_sides(grid)
    top, left = int(sides in ("both", "columns")), int(sides in ("both", "rows"))
    if len(grid) <= top or width <= left:
        raise InputError("The table has labels but no payoffs. Fill them in.")
    return Layout(
        _from_column(rows[top:], left),
        indent + left,
        _labels([row[0] for row in grid[top:]], "row") if left else None,
        _labels(grid[0][left:], "column") if top else None,
    )


def _from_column(rows: list[Row], column: int) -> list[Row]:
    return [Row(row.number, row.cells[column:]) if column else row for row in rows]


def _without_notes(rows: list[Row]) -> list[Row]:
    """The rows from the header or the first payoffs to the last payoffs."""
    end = len(rows)
    while end and _is_remark(rows[end - 1]):
        end -= 1
    # A note is set apart; a bare label right under the table is a row without its payoffs.
    if 0 < end < len(rows):
        apart = rows[end].number > rows[end - 1].number + 1
        end = end if apart or rows[end].cells[0].startswith(("#", "```")) else len(rows)
    rows = rows[:end]
    if not rows:
        return rows
    width, indent = len(rows[-1].cells), _indent(rows[-1])
    for index, row in enumerate(rows[:-1]):
        filled = len(row.cells) == width and all(row.cells[indent + 1 :])
        if filled and _indent(row) == indent + 1 and not any(map(is_numeric, row.cells)):
            return rows[index:]  # a header under an empty corner: what is above it is a title
        if filled and is_numeric(row.cells[-1]):
            break
    for index, (row, following) in enumerate(pairwise(rows)):
        if not _is_title(row, following, width):
            return rows[index:]
    return rows[-1:]


def _is_remark(row: Row) -> bool:
    lone = _indent(row) == len(row.cells) - 1
    return lone and not is_numeric(row.cells[-1])


def _is_title(row: Row, following: Row, width: int) -> bool:
    if _is_remark(row) or row.cells[0].split(" ")[0] == "#":
        return True
    # A title with a separator in it, unless it may be the header.
    apart = following.number > row.number + 1 and is_numeric(following.cells[0])
    fits = len(row.cells) in (width, width - 1) and not apart
    return not fits and not any(map(is_numeric, row.cells)) and " " in row.cells[0]


def _margin(rows: list[Row]) -> int:
    """The columns left of the table, which are empty but for the row player's name."""
    corner = _indent(rows[0]) - 1
    outside = [cell for row in rows for cell in row.cells[: max(corner, 0)] if cell]
    named = len(outside) == 1 and len(rows) > 2 and not _holds_payoffs(outside[0])
    return corner if named else min(map(_indent, rows))


def _indent(row: Row) -> int:
    return 0 if row.cells[0] else next(index for index, cell in enumerate(row.cells) if cell)


def _require_rectangle(rows: list[Row]) -> None:
    longest = max(rows, key=lambda row: len(row.cells))
    for row in rows:
        if len(row.cells) != len(longest.cells):
            raise InputError(
                f"Every row needs equally many cells, but row {row.number} "
                f"({reprlib.repr(row.cells)}) has {len(row.cells)} and row {longest.number} has "
                f"{len(longest.cells)}. Fill in empty cells, remove what is not part of the table, "
                'and put pairs in quotes, as in "3,0".'
            )


def _labelled_sides(grid: list[list[str]]) -> Sides:
    corner, across, down = grid[0][0], grid[0][1:], [row[0] for row in grid[1:]]
    same = sorted(map(str.casefold, across)) == sorted(map(str.casefold, down))
    top, left = (bool(edge) and not any(map(_holds_payoffs, edge)) for edge in (across, down))
    if not corner or _HEADING.search(corner):
        if same or ((top or _counted(across)) and (left or _counted(down))) or _pairs_within(grid):
            return "both"
        if not corner:
            raise _unclear("The first cell is empty, and the rest of its row and column", "both")
    if _holds_payoffs(corner):
        return "none"
    if top and left:
        return _two_edges(grid, same)
    if top or left:
        return _one_edge(grid if top else [list(column) for column in zip(*grid, strict=True)], top)
    return "none"


def _holds_payoffs(cell: str) -> bool:
    return is_numeric(cell) or is_pair(cell)


def _pairs_within(grid: list[list[str]]) -> bool:
    """Whether every cell holds a pair but for those of the first row and column."""
    return all(
        is_pair(cell) == (i > 0 and j > 0)
        for i, row in enumerate(grid)
        for j, cell in enumerate(row)
    )


def _counted(edge: list[str]) -> bool:
    """Whether the labels count up from 0 or 1, as those of a data frame do."""
    return any(edge == [str(first + n) for n in range(len(edge))] for first in (0, 1))


def _two_edges(grid: list[list[str]], same: bool) -> Sides:
    """The first row and column are without numbers, so they hold labels or symbols."""
    if _pairs_within(grid):
        return "both"
    if min(len(grid), len(grid[0])) < 3:
        return "none"
    edges = grid[0] + [row[0] for row in grid[1:]]
    body = [cell for row in grid[1:] for cell in row[1:]]
    numeric, letter = all(map(is_numeric, body)), _LETTER.fullmatch(edges[0])
    if (numeric and same and not letter) or ((numeric or same) and not all(map(is_payoff, edges))):
        return "both"
    # Symbols on the edges would be likely to turn up inside too, or the inside to look like them.
    inside = set(NAME.findall(" ".join(body)))
    apart = inside.isdisjoint(NAME.findall(" ".join(edges)))
    if same or (apart and not (letter and inside.issuperset(body))):
        raise _unclear("The first row and column", "both")
    return "none"


def _one_edge(grid: list[list[str]], top: bool) -> Sides:
    """The first row of `grid`, which is transposed unless `top`, is without numbers."""
    side: Sides = "columns" if top else "rows"
    body = [cell for row in grid[1:] for cell in row]
    if len(grid) < 3 or not (all(map(is_numeric, body)) or all(map(is_pair, body))):
        return "none"
    if len(grid) == len(grid[0]) and all(map(is_payoff, grid[0])) and not is_pair(body[-1]):
        raise _unclear(f"The cells of the first {'row' if top else 'column'}", side)
    return side


def _unclear(what: str, sides: Sides) -> InputError:
    return InputError(
        f"{what} may be labels or payoffs. Choose with the option labels={sides!r} or "
        "labels='none'."
    )


def _labels(cells: list[str], side: str) -> list[str]:
    if not all(cells):
        raise InputError(f"Every {side} needs a label, or none may have one: {abridged(cells)}.")
    return [unicodedata.normalize("NFC", cell) for cell in cells]

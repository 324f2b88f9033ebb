"""A table of cells as a two-player game."""

import reprlib
from itertools import chain
from typing import Literal, TypeAlias, get_args

import numpy as np

from gamenoise.errors import InputError, abridged, unknown_name
from gamenoise.forms import NormalForm
from gamenoise.game import Game
from gamenoise.readers.cells import (
    Comma,
    comma_meaning,
    parts,
    rejoined,
    require_payoff,
    with_point,
)
from gamenoise.readers.entries import read_entries
from gamenoise.readers.layout import Layout, Sides, find_layout
from gamenoise.readers.sheets import Row, Sheet
from gamenoise.table import Table

Kind: TypeAlias = Literal["symmetric", "zero-sum"]


def table_game(sheet: Sheet, kind: Kind | None, comma: Comma | None, sides: Sides | None) -> Game:
    """The game of `read_game`, from cells of any source."""
    for name, value, choices in (
        ("kind", kind, Kind),
        ("comma", comma, Comma),
        ("labels", sides, Sides),
    ):
        if value is not None and value not in get_args(choices):
            raise unknown_name(f"choice of {name}", value, get_args(choices))
    layout = find_layout([_whole_cells(row, sheet.separator) for row in sheet.rows], sides)
    payoffs = _payoffs(layout, sheet.separator, comma)
    rows, columns = layout.row_labels, layout.column_labels
    if rows and columns and (order := _column_order(rows, columns)):
        payoffs, columns = payoffs.rearranged(lambda a: a[..., order]), rows
    if len(payoffs.template) == 2:
        if kind:
            raise InputError("A table of pairs says what game it is. Leave out the option kind.")
        if layout.shape[1] == 1 and not columns:
            raise InputError(
                "One column of pairs may be the rows of a matrix. If it is, take away the brackets "
                "or quotes around each row; if not, give the column a label."
            )
    elif kind == "zero-sum":
        payoffs = payoffs.rearranged(lambda a: np.concatenate((a, 0 - a)))
    else:
        _require_symmetric(layout.shape, rows, columns)
        payoffs = payoffs.rearranged(lambda a: np.stack((a[0], a[0].T)))
        rows, columns = rows or columns, columns or rows
    numbers = [list(range(1, count + 1)) for count in layout.shape]
    return Game.of(NormalForm(layout.shape), payoffs, [rows or numbers[0], columns or numbers[1]])


def _whole_cells(row: Row, separator: str | None) -> Row:
    """Pairs typed as (3,3) or [3,3] need no quotes."""
    text = "".join(row.cells)
    if separator and ("(" in text or "[" in text):
        return Row(row.number, rejoined(row.cells, separator))
    return row


def _payoffs(layout: Layout, separator: str | None, comma: Comma | None) -> Table:
    """One matrix of payoffs, or two."""
    cells = list(chain.from_iterable(row.cells for row in layout.rows))
    text, count = "".join(cells), 1
    if "," in text or ";" in text:
        comma = comma or comma_meaning(cells, layout.shape[1], separator, layout.place)
        if comma == "decimal":
            cells = _with_points(cells, layout)
        cells, count = _split(cells, layout)
    table = read_entries(cells, lambda index: layout.place(index // count), require_payoff)
    return table.rearranged(lambda a: a.reshape(-1, count).T.reshape(count, *layout.shape))


def _with_points(cells: list[str], layout: Layout) -> list[str]:
    changed = list(map(with_point, cells))
    if changed != cells:
        for index in (i for i, cell in enumerate(cells) if "." in cell and "," not in cell):
            raise InputError(
                f"{layout.place(index)}, {reprlib.repr(cells[index])}, has a point, and others "
                "have a decimal comma. Use one decimal mark, and no thousands separators."
            )
    return changed


def _split(cells: list[str], layout: Layout) -> tuple[list[str], int]:
    split = list(map(parts, cells))
    count = min(max(map(len, split)), 2)
    for index in (i for i, found in enumerate(split) if len(found) != count):
        raise InputError(
            f"{layout.place(index)}, {reprlib.repr(cells[index])}, is not a pair, in a table with "
            f"cells such as {reprlib.repr(cells[split.index(max(split, key=len))])}. Give every "
            "cell one payoff or every cell two, without thousands separators."
        )
    return list(chain.from_iterable(split)), count


def _column_order(rows: list[str], columns: list[str]) -> list[int] | None:
    """Where each row's label is among the columns, if they have the same labels."""
    for spelling in (str, str.casefold):
        position = {spelling(label): index for index, label in enumerate(columns)}
        if len(position) == len(columns) and sorted(position) == sorted(map(spelling, rows)):
            return [position[spelling(label)] for label in rows]
    return None


def _require_symmetric(
    shape: tuple[int, int], rows: list[str] | None, columns: list[str] | None
) -> None:
    if shape[0] != shape[1] or shape[0] < 2:
        raise InputError(
            f"Single payoffs make a symmetric game, which needs a square table of two rows or "
            f'more, not {shape[0]} by {shape[1]}. Give each cell a pair in quotes, as in "3,0", '
            "or use the option kind='zero-sum'; labels='rows' or 'columns' marks one-sided labels."
        )
    if rows and columns:
        shared = set(rows) & set(columns)
        if any(row != column and row in shared for row, column in zip(rows, columns, strict=True)):
            raise InputError(
                f"The rows ({abridged(rows)}) and columns ({abridged(columns)}) of a symmetric "
                "game must be the same strategies. Spell their labels alike."
            )

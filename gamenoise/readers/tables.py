"""A table of cells as a two-player game."""

from typing import Literal, TypeAlias, get_args

import numpy as np

from gamenoise.errors import InputError, abridged, unknown_name
from gamenoise.forms import NormalForm
from gamenoise.game import Game
from gamenoise.readers.layout import Sides, find_layout
from gamenoise.readers.payoffs import Comma, read_payoffs
from gamenoise.readers.sheets import Sheet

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
    layout = find_layout(sheet.rows, sides)
    table = read_payoffs(layout, sheet.separator, comma)
    rows, columns = layout.row_labels, layout.column_labels
    if rows and columns and rows != columns and (order := _column_order(rows, columns)):
        table, columns = table.rearranged(lambda a: a[..., order]), rows
    if table.shape[0] == 2:
        if kind:
            raise InputError("A table of pairs says what game it is. Leave out the option kind.")
        if layout.shape[1] == 1 and not columns:
            raise InputError(
                "One column of pairs may be the rows of a matrix. If it is, take away the brackets "
                "or quotes around each row; if not, give the column a label."
            )
    elif kind == "zero-sum":
        table = table.rearranged(lambda a: np.concatenate((a, 0 - a)))
    else:
        _require_symmetric(layout.shape, rows, columns)
        table = table.rearranged(lambda a: np.stack((a[0], a[0].T)))
        rows, columns = rows or columns, columns or rows
    numbers = [list(range(1, count + 1)) for count in layout.shape]
    strategies = [rows or numbers[0], columns or numbers[1]]
    return Game.of(NormalForm(layout.shape), table, strategies)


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

"""A table that is too large: its cells wrapped, and then split into parts."""

import math
from collections.abc import Sequence
from itertools import chain, zip_longest

from gamenoise.symbolic.typesetting.blocks import Table
from gamenoise.symbolic.typesetting.boxes import EMPTY, Box, Grid, Row, levels, row
from gamenoise.symbolic.typesetting.fitting.breaking import Room, lines
from gamenoise.symbolic.typesetting.fitting.spans import spans

# The widths to which cells may be wrapped, in percent of the line.
_CELL_WIDTHS = range(100, 18, -2)


def tables(table: Table, room: Room, gap: float, height: float = math.inf) -> list[Table]:
    """Parts that each fit, all with the header and the first column. `gap` parts two columns."""
    grid = [table.header, *table.rows]
    cell = Room(_cell_width(grid, room, gap), room.measure)
    header, *rows = (_wrapped(cells, cell) for cells in grid)
    columns = zip(*header, *chain.from_iterable(rows), strict=True)
    first, *others = (max(map(room.measure, column)) + gap for column in columns)
    heights = [sum(levels(Row(line)) for line in wrapped) for wrapped in rows]
    parts = []
    for span in spans(others, room.width - first):
        kept = [0, *(column + 1 for column in span)]
        titles = tuple(_stacked([line[column] for line in header]) for column in kept)
        for part in spans(heights, height - len(header)):
            body = (tuple(line[column] for column in kept) for k in part for line in rows[k])
            parts.append(Table(titles, tuple(body)))
    return parts


def _wrapped(cells: Sequence[Box], room: Room) -> list[tuple[Box, ...]]:
    """One row as the lines that it takes."""
    return list(zip_longest(*(lines(cell, room) for cell in cells), fillvalue=EMPTY))


def _cell_width(grid: Sequence[Sequence[Box]], room: Room, gap: float) -> float:
    """The widest cells with which the table is in one part, unless those are too narrow to read."""
    widths = [max(map(room.measure, column)) for column in zip(*grid, strict=True)]
    for percent in _CELL_WIDTHS:
        most = room.width * percent / 100
        if sum(min(width, most) + gap for width in widths) <= room.width:
            return most
    return room.width / 2 - gap


def _stacked(parts: list[Box]) -> Box:
    parts = [part for part in parts if part != EMPTY]
    return Grid(tuple((part,) for part in parts), "left") if len(parts) > 1 else row(*parts)

"""Displays, matrices and tables rearranged until they fit the page."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, zip_longest

from gamenoise.symbolic.typesetting.blocks import Display, Equation, MatrixDisplay, Table
from gamenoise.symbolic.typesetting.boxes import (
    EMPTY,
    EQUALS,
    PRIME,
    QUAD,
    TIMES,
    Atom,
    Box,
    Fenced,
    Grid,
    Row,
    Scripts,
    bold,
    digits,
    joined,
    label,
    levels,
    marked,
    row,
)
from gamenoise.symbolic.typesetting.breaking import Room, lines

# TeX cannot break a matrix or a table across pages, and amsmath stops at ten columns.
MOST_LEVELS = 24
MOST_COLUMNS = 10
_ZERO = digits(0)


def aligned(block: Display | MatrixDisplay, room: Room) -> list[Equation]:
    """One equation for each line. A line that continues another has an empty left side."""
    equations = block.equations if isinstance(block, Display) else _matrix(block, room)
    margin = max(room.measure(equation.left) for equation in equations)
    if margin > room.width / 4 and not all(
        room.narrowed(margin).holds(equation.right) for equation in equations
    ):
        equations = [Equation(EMPTY, row(e.left, e.right)) for e in equations]
        margin = 0
    room = room.narrowed(margin)
    result = []
    for equation in equations:
        whole = room.holds(equation.right)
        first, *rest = lines(equation.right, room if whole else room.narrowed(room.measure(QUAD)))
        result += [Equation(equation.left, first), *(Equation(EMPTY, row(QUAD, r)) for r in rest)]
    return result


def tables(table: Table, room: Room, gap: float, height: float = math.inf) -> list[Table]:
    """The table with wide cells wrapped, in parts that each fit. `gap` separates two columns."""
    grid = [table.header, *table.rows]
    cell = Room(_cell_width(grid, room, gap), room.measure)
    header, *rows = ([*zip_longest(*(lines(c, cell) for c in r), fillvalue=EMPTY)] for r in grid)
    columns = zip(*header, *chain.from_iterable(rows), strict=True)
    first, *others = (max(map(room.measure, column)) + gap for column in columns)
    heights = [sum(levels(Row(line)) for line in wrapped) for wrapped in rows]
    return [
        Table(
            tuple(_stacked([line[c] for line in header]) for c in kept),
            tuple(tuple(line[c] for c in kept) for r in part for line in rows[r]),
        )
        for kept in ([0, *(c + 1 for c in span)] for span in _spans(others, room.width - first))
        for part in _spans(heights, height - len(header))
    ]


def _cell_width(grid: Sequence[Sequence[Box]], room: Room, gap: float) -> float:
    """The widest cells with which the table is in one part, unless those are too narrow to read."""
    widths = [max(map(room.measure, column)) for column in zip(*grid, strict=True)]
    for percent in range(100, 18, -2):
        most = room.width * percent / 100
        if sum(min(width, most) + gap for width in widths) <= room.width:
            return most
    return room.width / 2 - gap


def _stacked(parts: list[Box]) -> Box:
    parts = [part for part in parts if part != EMPTY]
    return Grid(tuple((part,) for part in parts), "left") if len(parts) > 1 else row(*parts)


def _spans(sizes: Sequence[float], most: float, count: int | None = None) -> list[range]:
    """Runs of consecutive items, each run with sizes that add up to at most `most`."""
    starts, total = [0], 0.0
    for k, size in enumerate(sizes):
        total += size
        if k > starts[-1] and (total > most or k - starts[-1] == count):
            starts.append(k)
            total = size
    return [range(a, b) for a, b in zip(starts, [*starts[1:], len(sizes)], strict=True)]


def _matrix(matrix: MatrixDisplay, room: Room) -> list[Equation]:
    cells = matrix.cells
    whole = _part(matrix, range(len(cells)), range(len(cells[0])))
    heights = [levels(Row(line)) for line in cells]
    free = room.narrowed(room.measure(row(matrix.name, EQUALS, EQUALS, QUAD)))
    if sum(heights) <= MOST_LEVELS and len(cells[0]) <= MOST_COLUMNS and free.holds(whole):
        return [Equation(matrix.name, _scaled(matrix, whole))]
    if matrix.name == EMPTY:
        matrix = replace(matrix, name=bold("M"), relation=EQUALS)
    columns = [Grid(tuple((cell,) for cell in column)) for column in zip(*cells, strict=True)]
    widths = [room.measure(column) for column in columns]
    is_repetitive = len(widths) <= 4 and len(set(chain(*cells))) <= len(widths)
    if max(widths) > room.width / 4 or is_repetitive:
        return _entries(matrix)
    return [
        Equation(_indexed(matrix.name, rows, span), _scaled(matrix, _part(matrix, rows, span)))
        for rows in _spans(heights, MOST_LEVELS)
        for span in _spans(widths, 0.58 * room.width, MOST_COLUMNS)
    ]


def _part(matrix: MatrixDisplay, rows: range, columns: range) -> Box:
    return Fenced("(", Grid(tuple(tuple(matrix.cells[i][j] for j in columns) for i in rows)), ")")


def _scaled(matrix: MatrixDisplay, box: Box) -> Box:
    factor = [] if matrix.factor is None else [matrix.factor, TIMES]
    return row(matrix.relation, *factor, box)


def _entries(matrix: MatrixDisplay) -> list[Equation]:
    """Each distinct entry once, after the places in which it stands."""
    if matrix.factor is not None:
        rest = replace(matrix, name=marked(matrix.name, PRIME), factor=None)
        return [Equation(matrix.name, _scaled(matrix, rest.name)), *_entries(rest)]
    places: dict[Box, list[Box]] = {}
    is_vector = len(matrix.cells[0]) == 1
    for i, line in enumerate(matrix.cells):
        for j, cell in enumerate(line):
            spans = (range(i, i + 1), range(j, j + 1))[: 1 if is_vector else 2]
            places.setdefault(cell, []).append(_indexed(matrix.name, *spans))
    equations = [
        Equation(first, row(*(b for o in others for b in (EQUALS, o)), matrix.relation, cell))
        for cell, (first, *others) in places.items()
        if cell != _ZERO
    ]
    zeros = [Equation(EMPTY, row(QUAD, label("and the other entries are 0")))]
    return equations + zeros * (_ZERO in places)


def _indexed(name: Box, *spans: range) -> Box:
    ends = ([digits(span[0] + 1), *[digits(span[-1] + 1)] * (len(span) > 1)] for span in spans)
    index = joined(Atom("sign", ","), (joined(Atom("sign", ":"), pair) for pair in ends))
    if isinstance(name, Scripts) and name.sub is None:
        return replace(name, sub=index)
    return Scripts(name if isinstance(name, Atom) else Fenced("[", name, "]"), index)

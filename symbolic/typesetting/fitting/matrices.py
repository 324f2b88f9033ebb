"""A matrix whole if it fits, and otherwise in blocks or entry by entry."""

from dataclasses import replace
from itertools import chain, product

from gamenoise.symbolic.typesetting.blocks import Equation, MatrixDisplay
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
    Scripts,
    bold,
    digits,
    is_kind,
    label,
    levels,
    marked,
    row,
)
from gamenoise.symbolic.typesetting.fitting.breaking import Room
from gamenoise.symbolic.typesetting.fitting.spans import spans

# TeX cannot break a matrix across pages, and amsmath stops at ten columns.
_MOST_LEVELS = 24
MOST_COLUMNS = 10
# Shares of a line: what a block may always take, and the most for a column of formulas in one.
_BLOCK_SHARE, _FORMULA_SHARE = 0.58, 0.25
# Up to this many columns, a matrix with few distinct entries is shorter as a list of them.
_MOST_REPETITIVE = 4
_ZERO = digits(0)
_EMPTY_MATRIX = Fenced("(", Grid(((EMPTY,),)), ")")


def matrix_equations(matrix: MatrixDisplay, room: Room) -> list[Equation]:
    cells = matrix.cells
    rows, columns = range(len(cells)), range(len(cells[0]))
    heights = [max(map(levels, line)) for line in cells]
    if sum(heights) <= _MOST_LEVELS and len(columns) <= MOST_COLUMNS:
        whole = _block(matrix, rows, columns)
        if room.holds(row(matrix.name, EQUALS, EQUALS, QUAD, whole)):
            return [Equation(matrix.name, _scaled(matrix, whole))]
    if matrix.name == EMPTY:
        matrix = replace(matrix, name=bold("M"), relation=EQUALS)
    gap = room.measure(_EMPTY_MATRIX.inner)
    widths = [max(map(room.measure, column)) + gap for column in zip(*cells, strict=True)]
    if _is_better_listed(cells, max(widths) / room.width):
        return _entries(matrix)
    # The last block has the longest name.
    frame = row(_indexed(matrix.name, rows[-2:], columns[-2:]), _scaled(matrix, _EMPTY_MATRIX))
    free = max(room.width - room.measure(frame) + gap, _BLOCK_SHARE * room.width)
    parts = product(spans(heights, _MOST_LEVELS), spans(widths, free, MOST_COLUMNS))
    return [
        Equation(_indexed(matrix.name, *part), _scaled(matrix, _block(matrix, *part)))
        for part in parts
    ]


def _is_better_listed(cells: tuple[tuple[Box, ...], ...], widest: float) -> bool:
    """`widest` is the share of a line that the widest column takes."""
    count = len(cells[0])
    if count <= _MOST_REPETITIVE and len(set(chain(*cells))) <= count:
        return True
    return widest > (_BLOCK_SHARE if is_kind(cells[0][0], "number") else _FORMULA_SHARE)


def _block(matrix: MatrixDisplay, rows: range, columns: range) -> Box:
    lines = (matrix.cells[k][columns.start : columns.stop] for k in rows)
    return Fenced("(", Grid(tuple(lines)), ")")


def _scaled(matrix: MatrixDisplay, box: Box) -> Box:
    if matrix.factor is None:
        return row(matrix.relation, box)
    return row(matrix.relation, matrix.factor, TIMES, box)


def _entries(matrix: MatrixDisplay) -> list[Equation]:
    """Each distinct entry once, after the places in which it stands."""
    if matrix.factor is not None:
        rest = replace(matrix, name=marked(matrix.name, PRIME), factor=None)
        return [Equation(matrix.name, _scaled(matrix, rest.name)), *_entries(rest)]
    places: dict[Box, list[Box]] = {}
    for i, line in enumerate(matrix.cells):
        for j, cell in enumerate(line):
            indices = (i, j) if len(line) > 1 else (i,)
            place = _indexed(matrix.name, *(range(k, k + 1) for k in indices))
            places.setdefault(cell, []).append(place)
    zeros = places.pop(_ZERO, None)
    equations = []
    for cell, (first, *others) in places.items():
        equal = (box for other in others for box in (EQUALS, other))
        equations.append(Equation(first, row(*equal, matrix.relation, cell)))
    if not equations:
        whole = _indexed(matrix.name, range(len(matrix.cells)), range(len(matrix.cells[0])))
        return [Equation(whole, row(matrix.relation, _ZERO))]
    if zeros:
        equations.append(Equation(EMPTY, row(QUAD, label("and the other entries are 0"))))
    return equations


def _indexed(name: Box, *ranges: range) -> Box:
    """The name with a subscript such as 1:9,4, which counts from 1."""
    ends = (f"{r.start + 1}:{r.stop}" if len(r) > 1 else str(r.stop) for r in ranges)
    index = digits(",".join(ends))
    if isinstance(name, Scripts) and name.sub is None:
        return replace(name, sub=index)
    return Scripts(name if isinstance(name, Atom) else Fenced("[", name, "]"), index)

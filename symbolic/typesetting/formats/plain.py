"""Blocks as text for a terminal."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence

from rich.cells import cell_len, set_cell_size

from gamenoise.symbolic.typesetting import blocks
from gamenoise.symbolic.typesetting.boxes import Box, Fenced, Grid, Row, label
from gamenoise.symbolic.typesetting.fitting.breaking import Room
from gamenoise.symbolic.typesetting.fitting.displays import aligned
from gamenoise.symbolic.typesetting.fitting.tables import tables
from gamenoise.symbolic.typesetting.formats.plain_math import formula, visible

WIDTH = 100
_INDENT = "    "
_GAP = "  "
_RULES = {1: "=", 2: "-", 3: "."}


def page(parts: Iterable[blocks.Block], width: int = WIDTH) -> str:
    """The blocks in lines of at most `width` characters."""
    room = Room(width - len(_INDENT), _columns)
    return "\n\n".join(filter(None, (_block(part, room) for part in parts)))


def _block(block: blocks.Block, room: Room) -> str:
    match block:
        case blocks.Heading(text, level):
            return f"{visible(text)}\n{_RULES[level] * cell_len(visible(text))}"
        case blocks.Paragraph(parts):
            words = "".join(visible(p) if isinstance(p, str) else formula(p) for p in parts)
            return textwrap.fill(words, int(room.width) + len(_INDENT), break_on_hyphens=False)
        case blocks.Display() | blocks.MatrixDisplay():
            return _indented(_display(aligned(block, room)))
        case blocks.Table():
            return "\n\n".join(map(_table, tables(block, room, len(_GAP))))
        case blocks.Command(text):
            return _indented([visible(text)])
        case blocks.Figure():
            return ""


def _display(equations: list[blocks.Equation]) -> Iterator[str]:
    margin = max(_columns(equation.left) for equation in equations)
    for equation in equations:
        padding = label(" " * (margin - _columns(equation.left)))
        yield from _drawn(Row((padding, equation.left, equation.right)))


def _table(table: blocks.Table) -> str:
    header, *rows = _lined_up([table.header, *table.rows])
    return _indented([header, "-" * cell_len(header), *rows])


def _columns(box: Box) -> int:
    return max(map(cell_len, _drawn(box)))


def _drawn(box: Box) -> list[str]:
    """The box as lines, of which there are several if it ends in a matrix."""
    match box:
        case Fenced("(", Grid(rows), ")") | Grid(rows, "center"):
            return [f"[ {line} ]" for line in _lined_up(rows)]
        case Row((*before, Fenced("(", Grid(), ")") | Row() as last)):
            head = "".join(map(formula, before))
            first, *rest = _drawn(last)
            return [head + first, *(" " * cell_len(head) + line for line in rest)]
    return [formula(box)]


def _lined_up(rows: Sequence[Sequence[Box]]) -> list[str]:
    texts = [list(map(formula, cells)) for cells in rows]
    widths = [max(map(cell_len, column)) for column in zip(*texts, strict=True)]
    return [_GAP.join(map(set_cell_size, cells, widths)) for cells in texts]


def _indented(lines: Iterable[str]) -> str:
    return "\n".join(_INDENT + line.rstrip() for line in lines)

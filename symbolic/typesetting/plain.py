"""Blocks as text for a terminal. Arithmetic is written as it would be typed."""

import textwrap
from collections.abc import Collection, Iterable, Sequence

from rich.cells import cell_len

from gamenoise.symbolic.typesetting import blocks, fitting
from gamenoise.symbolic.typesetting.boxes import (
    Atom,
    Box,
    Bracket,
    Fenced,
    Fraction,
    Grid,
    Root,
    Row,
    Scripts,
)
from gamenoise.symbolic.typesetting.breaking import Room

WIDTH = 100
_INDENT = "    "
_GAP = "  "
_ASCII = {
    "·": "*",
    "±": "+-",
    "≈": "~",
    "∝": "~",
    "≤": "<=",
    "≥": ">=",
    "≠": "!=",
    "→": "->",
    "←": "<-",
    "∈": "in",
    "∞": "oo",
    "∂": "d",
    "∑": "sum",
    "∏": "product",
    "∫": "integral",
    "†": "H",
    "…": "...",
    "⟨": "<",
    "⟩": ">",
    "⌊": "floor(",
    "⌋": ")",
    "⌈": "ceiling(",
    "⌉": ")",
}
_RULES = {1: "=", 2: "-", 3: "."}


def page(parts: Iterable[blocks.Block], width: int = WIDTH) -> str:
    """The blocks in lines of at most `width` characters."""
    room = Room(width - len(_INDENT), _columns)
    return "\n\n".join(filter(None, (_block(part, room) for part in parts)))


def formula(box: Box) -> str:
    """A box on one line."""
    match box:
        case Atom():
            return _atom(box)
        case Row(
            (Atom("number", mantissa), Atom("binary", "*"), Scripts(Atom(_, "10"), None, sup))
        ) if sup:
            return f"{mantissa}e{formula(sup)}"
        case Row((Scripts(Atom("word") as function, None, sup), Fenced() as argument)) if sup:
            return f"{formula(function)}{formula(argument)}^{formula(sup)}"
        case Row(items):
            return "".join(map(formula, items))
        case Fraction(top, bottom):
            return f"{_closed(top, ['binary'])}/{_closed(bottom)}"
        case Root(inner):
            return f"sqrt({formula(inner)})"
        case Scripts(base, sub, sup):
            return _scripts(base, sub, sup)
        case Fenced(_, Grid() as grid, ")"):
            return formula(grid)
        case Fenced(opening, inner, closing):
            return (
                _ASCII.get(opening, opening) + formula(inner) + _ASCII.get(closing, closing or "}")
            )
        case Bracket(glyph):
            return _ASCII.get(glyph, glyph)
        case Grid(rows, "left"):
            return "; ".join(" ".join(map(formula, cells)) for cells in rows)
        case Grid(rows):
            return "[" + ", ".join(f"[{', '.join(map(formula, cells))}]" for cells in rows) + "]"


def visible(text: str) -> str:
    """Text in which control characters cannot steer the terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else " " if c.isspace() else ascii(c)[1:-1] for c in text)


def _atom(atom: Atom) -> str:
    if atom.kind in ("name", "word", "text"):
        return visible(atom.text)
    text = _ASCII.get(atom.text, atom.text)
    if atom.kind == "relation" or (atom.kind == "binary" and text in ("+", "-", "+-")):
        return f" {text} "
    return f"{text} " if atom.kind == "comma" else text


def _scripts(base: Box, sub: Box | None, sup: Box | None) -> str:
    text = formula(base)
    if sub is not None:
        index = formula(sub)
        text += index if not text else f"_{index}" if index.isalnum() else f"[{index}]"
    if sup is not None:
        is_mark = isinstance(sup, Atom) and sup.kind == "mark"
        text += formula(sup) if is_mark else f"^{_closed(sup)}"
    return text + " " * (isinstance(base, Atom) and base.kind == "large")


def _closed(box: Box, kinds: Collection[str] = ("binary", "times", "sign", "space")) -> str:
    """The box, in brackets if signs of these kinds join its parts."""
    is_open = isinstance(box, Fraction) or (
        isinstance(box, Row) and any(_has(i, kinds) for i in box.items)
    )
    return f"({formula(box)})" if is_open else formula(box)


def _has(box: Box, kinds: Collection[str]) -> bool:
    if isinstance(box, Row):
        return any(_has(item, kinds) for item in box.items)
    return isinstance(box, Atom) and box.kind in kinds


def _columns(box: Box) -> float:
    return max(map(cell_len, _drawn(box)))


def _drawn(box: Box) -> list[str]:
    """The box as lines, of which there are several if it ends in a matrix."""
    match box:
        case Fenced("(", Grid(rows), ")") | Grid(rows, "center"):
            return [f"[ {line} ]" for line in _lined_up([list(map(formula, r)) for r in rows])]
        case Row((*before, Fenced("(", Grid(), ")") | Row() as last)):
            head = "".join(map(formula, before))
            first, *rest = _drawn(last)
            return [head + first, *(" " * cell_len(head) + line for line in rest)]
    return [formula(box)]


def _lined_up(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    padded = ((t + " " * (w - cell_len(t)) for t, w in zip(r, widths, strict=True)) for r in rows)
    return [_GAP.join(cells) for cells in padded]


def _block(block: blocks.Block, room: Room) -> str:
    match block:
        case blocks.Heading(text, level):
            return f"{visible(text)}\n{_RULES[level] * cell_len(visible(text))}"
        case blocks.Paragraph(parts):
            words = "".join(visible(p) if isinstance(p, str) else formula(p) for p in parts)
            return textwrap.fill(words, int(room.width) + len(_INDENT), break_on_hyphens=False)
        case blocks.Display() | blocks.MatrixDisplay():
            equations = fitting.aligned(block, room)
            margin = max(cell_len(formula(equation.left)) for equation in equations)
            pads = [Atom("text", " " * (margin - cell_len(formula(e.left)))) for e in equations]
            rows = (Row((pad, e.left, e.right)) for pad, e in zip(pads, equations, strict=True))
            return _indented(line for row in rows for line in _drawn(row))
        case blocks.Table():
            return "\n\n".join(map(_table, fitting.tables(block, room, len(_GAP))))
        case blocks.Command(text):
            return _indented([visible(text)])
        case blocks.Figure():
            return ""


def _table(table: blocks.Table) -> str:
    header, *rows = _lined_up([list(map(formula, cells)) for cells in (table.header, *table.rows)])
    return _indented([header, "-" * cell_len(header), *rows])


def _indented(lines: Iterable[str]) -> str:
    return "\n".join(_INDENT + line.rstrip() for line in lines)

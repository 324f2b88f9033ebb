"""Boxes as LaTeX for math mode."""

import re
from functools import lru_cache

from gamenoise.symbolic.typesetting.boxes import (
    EMPTY,
    Atom,
    Box,
    Bracket,
    Fenced,
    Fraction,
    Grid,
    Root,
    Row,
    Scripts,
    is_tall,
    levels,
    scientific,
    spaced,
)
from gamenoise.symbolic.typesetting.escaping import escaped
from gamenoise.symbolic.typesetting.fitting.matrices import MOST_COLUMNS
from gamenoise.symbolic.typesetting.glyphs import GREEK, SIGNS

_OPERATORS = re.compile("exp|ln|min|max|det|(sin|cos|tan)h?|arc(sin|cos|tan)")
_SIGNS = {sign: spelling.tex for sign, spelling in SIGNS.items()} | {"{": r"\{", "}": r"\}"}
_BRACKET_SIZES = {1: "big", 2: "bigg"}


def formula(box: Box) -> str:
    if isinstance(box, Atom):
        kind, text = box
        if kind != "number":
            return _atom(box)
        return formula(scientific(text)) if "e" in text else text
    match box:
        case Row() if box is EMPTY:
            return ""
        case Row():
            return " ".join(filter(None, map(formula, spaced(box.items))))
        case Scripts():
            return _scripts(box)
        case Fraction(top, bottom):
            return rf"\frac{{{formula(top)}}}{{{formula(bottom)}}}"
        case Root(inner):
            return rf"\sqrt{{{formula(inner)}}}"
        case Fenced("(", Grid(rows, "center") as grid, ")") if len(rows[0]) <= MOST_COLUMNS:
            return f"\\begin{{pmatrix}}\n{_cells(grid)}\n\\end{{pmatrix}}"
        case Fenced():
            return _fenced(box)
        case Bracket(glyph, height, opens):
            size = _BRACKET_SIZES.get(height, "Bigg")
            return f"\\{size}{'l' if opens else 'r'}{_delimiter(glyph)}"
        case Grid(rows, align):
            columns = align[0] * len(rows[0])
            return f"\\begin{{array}}{{@{{}}{columns}@{{}}}}\n{_cells(box)}\n\\end{{array}}"


def line_start(latex: str) -> str:
    """Keep a line from starting with what `\\\\` would take for its argument."""
    return f"{{}}{latex}" if latex.startswith(("[", "*")) else latex


def _scripts(box: Scripts) -> str:
    latex = formula(box.base)
    # Without braces, the scripts would be a second pair on the base's last item.
    if box.base is EMPTY or isinstance(_last(box.base), Scripts):
        latex = f"{{{latex}}}"
    if box.sub is not None:
        latex += f"_{{{formula(box.sub)}}}"
    if box.sup is not None:
        latex += f"^{{{formula(box.sup)}}}"
    return latex


def _last(box: Box) -> Box:
    return _last(box.items[-1]) if isinstance(box, Row) and box.items else box


def _fenced(box: Fenced) -> str:
    left, inner, right = _delimiter(box.opening), formula(box.inner), _delimiter(box.closing)
    if is_tall(box.inner):
        return rf"\left{left} {inner} \right{right}"
    if box.opening == "|":
        left, right = r"\lvert", r"\rvert"
    return f"{left} {inner}{right}" if left.startswith("\\") else f"{left}{inner}{right}"


def _delimiter(glyph: str) -> str:
    return _SIGNS.get(glyph, glyph) or "."


@lru_cache(maxsize=4096)
def _atom(atom: Atom) -> str:
    text = atom.text
    match atom.kind:
        case "name" | "bold" if text in GREEK:
            return f"\\{text}" if atom.kind == "name" else rf"\boldsymbol{{\{text}}}"
        case "name" if text.isascii() and text.isalpha():
            return text if len(text) == 1 else rf"\mathit{{{text}}}"
        case "name":
            return rf"\text{{\itshape {escaped(text)}}}"
        case "bold":
            return rf"\mathbf{{{text}}}"
        case "word" if _OPERATORS.fullmatch(text):
            return f"\\{text}"
        case "word" if text.isascii() and text.isalnum():
            return rf"\mathrm{{{text}}}"
        case "word" | "text":
            return rf"\text{{{escaped(text)}}}"
        case "times":
            return ""
        case "space":
            return r"\," if len(text) == 1 else r"\quad"
        case "binary" if text == "/":
            return r"\mathbin{\big/}"
    return _SIGNS.get(text, text)


def _cells(grid: Grid) -> str:
    if levels(grid) == len(grid.rows):
        return " \\\\\n".join([line_start(" & ".join(map(formula, row))) for row in grid.rows])
    style = r"\displaystyle "
    rows = (style + f" & {style}".join(map(formula, row)) for row in grid.rows)
    return " \\\\[2.2ex]\n".join(rows)

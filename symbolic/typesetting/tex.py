"""Blocks as LaTeX. A snippet needs amsmath alone."""

import re
from collections.abc import Iterable
from functools import lru_cache

from gamenoise.symbolic.typesetting import blocks, fitting
from gamenoise.symbolic.typesetting.boxes import (
    EMPTY,
    TIMES,
    Atom,
    Box,
    Bracket,
    Fenced,
    Fraction,
    Grid,
    Root,
    Row,
    Scripts,
    levels,
    spaced,
)
from gamenoise.symbolic.typesetting.breaking import Room, lines
from gamenoise.symbolic.typesetting.letters import GREEK, MATH_SIGNS, escaped, printable
from gamenoise.symbolic.typesetting.widths import is_tall, points

# In points at a type size of 10. The text of the article class is at least this wide at any size.
SNIPPET_WIDTH = 330.0
PAGE_WIDTH = 450.0

_PREAMBLE = rf"""\documentclass[a4paper]{{article}}
\usepackage{{amsmath,graphicx}}
\usepackage[textwidth={PAGE_WIDTH + 4:g}pt,vmargin=25mm]{{geometry}}
\setlength{{\parindent}}{{0pt}}
\setlength{{\parskip}}{{1ex}}
\raggedbottom
"""
# Loose lines, and page breaks in displays, are allowed; overfull lines and pages never arise.
_SETTINGS = r"\setlength{\emergencystretch}{\linewidth}\allowdisplaybreaks"
_SECTIONS = {1: "section", 2: "subsection", 3: "subsubsection"}
_OPERATORS = re.compile("exp|ln|min|max|det|(sin|cos|tan)h?|arc(sin|cos|tan)")
_SIGNS = MATH_SIGNS | {":": "{:}"}
_COLUMN_GAP = 10.0
_TABLE_ROWS = 25
_LONG_WORD = 24


def document(text: blocks.Document, width: float = PAGE_WIDTH) -> str:
    """A file for pdflatex."""
    title = rf"{{\raggedright\LARGE\bfseries {_words(text.title)}\par}}\medskip"
    body = _blocks(text.blocks, Room(min(width, PAGE_WIDTH), points), numbered=True)
    return f"{_PREAMBLE}{_SETTINGS}\n\\begin{{document}}\n{title}\n\n{body}\n\\end{{document}}\n"


def snippet(parts: Iterable[blocks.Block], width: float = SNIPPET_WIDTH) -> str:
    """Text to paste into a document."""
    parts = list(parts)
    body = _blocks(parts, Room(width, points), numbered=False)
    if len(parts) == 1 and not isinstance(parts[0], blocks.Paragraph) and body.count("\\\\") < 20:
        return body
    return f"\\begingroup{_SETTINGS}\n{body}\n\\par\\endgroup"


def formula(box: Box) -> str:
    """A box for math mode."""
    if isinstance(box, Atom):
        return box.text if box.kind == "number" else _atom(box)
    match box:
        case Row(items):
            return " ".join(filter(None, map(formula, spaced(items) if TIMES in items else items)))
        case Fraction(top, bottom):
            return rf"\frac{{{formula(top)}}}{{{formula(bottom)}}}"
        case Root(inner):
            return rf"\sqrt{{{formula(inner)}}}"
        case Scripts(base, sub, sup):
            scripts = (f"{s}{{{formula(b)}}}" for s, b in (("_", sub), ("^", sup)) if b is not None)
            bare = base != EMPTY and not isinstance(_last(base), Scripts)
            return (formula(base) if bare else f"{{{formula(base)}}}") + "".join(scripts)
        case Fenced("(", Grid(rows, "center") as grid, ")") if len(rows[0]) <= fitting.MOST_COLUMNS:
            return f"\\begin{{pmatrix}}\n{_cells(grid)}\n\\end{{pmatrix}}"
        case Fenced(opening, inner, closing):
            left, right = (_SIGNS.get(glyph, glyph) or "." for glyph in (opening, closing))
            if is_tall(inner):
                return rf"\left{left} {formula(inner)} \right{right}"
            if opening == "|":
                left, right = r"\lvert", r"\rvert"
            return f"{left}{' ' * (len(left) > 1)}{formula(inner)}{right}"
        case Bracket(glyph, height, opens):
            size = "big" if height == 1 else "bigg" if height == 2 else "Bigg"
            return f"\\{size}{'l' if opens else 'r'}{_SIGNS.get(glyph, glyph) or '.'}"
        case Grid(rows, align):
            columns = align[0] * len(rows[0])
            return f"\\begin{{array}}{{@{{}}{columns}@{{}}}}\n{_cells(box)}\n\\end{{array}}"


def _last(box: Box) -> Box:
    return _last(box.items[-1]) if isinstance(box, Row) and box.items else box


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
        case "mark":
            return text.replace("'", r"\prime")
        case "times":
            return ""
        case "space":
            return r"\," if len(text) == 1 else r"\quad"
        case "binary" if text == "/":
            return r"\mathbin{\big/}"
        case "sign" if text in "-,":
            return f"{{{text}}}" if text == "," else text
    return _SIGNS.get(text, text)


def _cells(grid: Grid) -> str:
    tall = levels(grid) > len(grid.rows)
    style, gap = (r"\displaystyle ", "[2.2ex]") if tall else ("", "")
    rows = (style + _unbracketed(f" & {style}".join(map(formula, row))) for row in grid.rows)
    return f" \\\\{gap}\n".join(rows)


def _unbracketed(latex: str) -> str:
    """Keep a line from starting with what `\\\\` would take for its argument."""
    return f"{{}}{latex}" if latex.startswith(("[", "*")) else latex


def _blocks(parts: Iterable[blocks.Block], room: Room, *, numbered: bool) -> str:
    text = ""
    for part in parts:
        # A blank line before a display would leave a gap.
        is_display = isinstance(part, blocks.Display | blocks.MatrixDisplay)
        text += ("\n" if is_display else "\n\n") + _block(part, room, numbered)
    return text.lstrip()


def _block(block: blocks.Block, room: Room, numbered: bool) -> str:
    match block:
        case blocks.Heading(text, level):
            command = _SECTIONS[level] + "*" * (level > 2) if numbered else "paragraph*"
            return f"\\{command}{{{_words(text)}{'' if numbered else '.'}}}"
        case blocks.Paragraph(parts):
            return "".join(_words(p) if isinstance(p, str) else _inline(p, room) for p in parts)
        case blocks.Display() | blocks.MatrixDisplay():
            return _display(fitting.aligned(block, room))
        case blocks.Table():
            return "\n\n".join(map(_table, fitting.tables(block, room, _COLUMN_GAP, _TABLE_ROWS)))
        case blocks.Figure(file, _, caption):
            size = r"width=\linewidth,height=0.235\textheight,keepaspectratio"
            return (
                "\\begin{center}\\begin{minipage}{0.9\\linewidth}\\centering\n"
                f"\\includegraphics[{size}]{{{file}}}\\par\n{{\\small {_words(caption)}\\par}}\n"
                "\\end{minipage}\\end{center}"
            )
        case blocks.Command(text):
            typed = r"\textquotesingle{}".join(map(_words, text.split("'")))
            return rf"{{\raggedright\small\ttfamily {typed}\par}}"


def _display(equations: list[blocks.Equation]) -> str:
    sides = [(_unbracketed(formula(e.left)), formula(e.right)) for e in equations]
    if len(sides) == 1:
        return f"\\begin{{equation*}}\n{' '.join(sides[0]).strip()}\n\\end{{equation*}}"
    body = " \\\\\n".join(f"{left} &{right}".strip() for left, right in sides)
    return f"\\begin{{align*}}\n{body}\n\\end{{align*}}"


def _table(table: blocks.Table) -> str:
    header, *rows = (
        " & ".join(map(_cell, cells)) + r" \\" for cells in (table.header, *table.rows)
    )
    tall = any(levels(Row(cells)) > 1 for cells in table.rows)
    spacing = rf"\def\arraystretch{{{1.5 if tall else 1.2}}}\tabcolsep={_COLUMN_GAP / 2:g}pt"
    opening = rf"{{\nopagebreak\smallskip\centering{spacing}"
    columns = rf"\begin{{tabular}}{{{'l' * len(table.header)}}}"
    body = [r"\hline", header, r"\hline", *rows, r"\hline"]
    return "\n".join([opening, columns, *body, r"\end{tabular}", r"\par\medskip}"])


def _cell(box: Box) -> str:
    if isinstance(box, Atom) and box.kind == "text":
        return escaped(box.text)
    return "" if box == EMPTY else f"${formula(box)}$"


def _inline(box: Box, room: Room) -> str:
    return " ".join(f"${formula(line)}$" for line in lines(box, room.narrowed(room.width / 4)))


def _words(text: str) -> str:
    """Escaped text, in which a line may end inside a very long word."""
    return "".join(map(_breakable, re.split(r"(\s+)", printable(text))))


def _breakable(text: str) -> str:
    if len(text) <= _LONG_WORD:
        return escaped(text)
    return r"\allowbreak{}".join(escaped(text[k : k + 8]) for k in range(0, len(text), 8))

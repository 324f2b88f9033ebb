"""Blocks as LaTeX. A snippet needs amsmath alone."""

import re
from collections.abc import Iterable

from gamenoise.symbolic.typesetting import blocks
from gamenoise.symbolic.typesetting.boxes import EMPTY, Atom, Box, Row, levels
from gamenoise.symbolic.typesetting.escaping import escaped, printable
from gamenoise.symbolic.typesetting.fitting.breaking import Room, lines
from gamenoise.symbolic.typesetting.fitting.displays import aligned
from gamenoise.symbolic.typesetting.fitting.tables import tables
from gamenoise.symbolic.typesetting.fitting.widths import points
from gamenoise.symbolic.typesetting.formats.tex_math import formula, line_start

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
_SECTIONS = {1: "section", 2: "subsection", 3: "subsubsection*"}
_COLUMN_GAP = 10.0
_TABLE_ROWS = 25
# A display of fewer lines needs no page break.
_SHORT_DISPLAY = 20
# A longer word may end a line after any of its pieces.
_LONG_WORD, _PIECE = 24, 8


def document(text: blocks.Document, width: float = PAGE_WIDTH) -> str:
    """A file for pdflatex."""
    title = rf"{{\raggedright\LARGE\bfseries {_words(text.title)}\par}}\medskip"
    body = _blocks(text.blocks, Room(min(width, PAGE_WIDTH), points), numbered=True)
    return f"{_PREAMBLE}{_SETTINGS}\n\\begin{{document}}\n{title}\n\n{body}\n\\end{{document}}\n"


def snippet(parts: Iterable[blocks.Block], width: float = SNIPPET_WIDTH) -> str:
    """Text to paste into a document."""
    parts = list(parts)
    body = _blocks(parts, Room(width, points), numbered=False)
    is_one_display = len(parts) == 1 and not isinstance(parts[0], blocks.Paragraph)
    if is_one_display and body.count("\\\\") < _SHORT_DISPLAY:
        return body
    return f"\\begingroup{_SETTINGS}\n{body}\n\\par\\endgroup"


def _blocks(parts: Iterable[blocks.Block], room: Room, *, numbered: bool) -> str:
    text = ""
    for part in parts:
        # A blank line before a display would leave a gap.
        is_display = isinstance(part, (blocks.Display, blocks.MatrixDisplay))
        text += ("\n" if is_display else "\n\n") + _block(part, room, numbered)
    return text.lstrip()


def _block(block: blocks.Block, room: Room, numbered: bool) -> str:
    match block:
        case blocks.Display() | blocks.MatrixDisplay():
            return _display(aligned(block, room))
        case blocks.Heading(text, level) if numbered:
            return f"\\{_SECTIONS[level]}{{{_words(text)}}}"
        case blocks.Heading(text):
            return rf"\paragraph*{{{_words(text)}.}}"
        case blocks.Paragraph(parts):
            return "".join(_words(p) if isinstance(p, str) else _inline(p, room) for p in parts)
        case blocks.Table():
            return "\n\n".join(map(_table, tables(block, room, _COLUMN_GAP, _TABLE_ROWS)))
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
    sides = [(line_start(formula(e.left)), formula(e.right)) for e in equations]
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
    return r"\allowbreak{}".join(escaped(text[k : k + _PIECE]) for k in range(0, len(text), _PIECE))

"""The parts of a text, in no particular format."""

from dataclasses import dataclass
from typing import TypeAlias

from gamenoise.symbolic.typesetting.boxes import Box


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 1


@dataclass(frozen=True)
class Paragraph:
    """Words, which are escaped, and formulas in line."""

    parts: tuple[str | Box, ...]


@dataclass(frozen=True)
class Equation:
    """`right` begins with its relation sign, unless `left` is empty."""

    left: Box
    right: Box


@dataclass(frozen=True)
class Display:
    """Equations on lines of their own, aligned at their relation signs."""

    equations: tuple[Equation, ...]


@dataclass(frozen=True)
class MatrixDisplay:
    """name = factor (cells). If that does not fit, it is given in parts or entry by entry."""

    name: Box
    relation: Box
    factor: Box | None
    cells: tuple[tuple[Box, ...], ...]


@dataclass(frozen=True)
class Table:
    """The first column names the rows, and is repeated if the table is split."""

    header: tuple[Box, ...]
    rows: tuple[tuple[Box, ...], ...]


@dataclass(frozen=True)
class Figure:
    """A picture: a file for LaTeX to include, and the same as a PNG for a page to embed."""

    file: str
    png: bytes
    caption: str


@dataclass(frozen=True)
class Command:
    """A line to type into a shell."""

    text: str


Block: TypeAlias = Heading | Paragraph | Display | MatrixDisplay | Table | Figure | Command


@dataclass(frozen=True)
class Document:
    title: str
    blocks: tuple[Block, ...]

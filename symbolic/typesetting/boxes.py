"""A formula as nested boxes, which every output format can draw and the line breaker can cut."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from gamenoise.symbolic.typesetting.letters import GREEK

Kind: TypeAlias = Literal[
    "name",  # italic; `alpha` is drawn as the Greek letter
    "bold",  # a matrix or vector
    "word",  # upright, such as the name of a function
    "text",  # a label, shown as typed
    "number",
    "sign",  # any other glyph that takes no space around it
    "mark",  # a star or prime
    "large",  # a sum, product or integral sign
    "binary",
    "relation",
    "comma",
    "times",  # a product that needs no sign unless a line ends there
    "space",
]


class Atom(NamedTuple):
    kind: Kind
    text: str


@dataclass(slots=True, unsafe_hash=True)
class Row:
    items: tuple["Box", ...]
    # `widths.points` keeps its answer here, as the line breaker asks again and again.
    width: float | None = field(default=None, init=False, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Fraction:
    top: "Box"
    bottom: "Box"


@dataclass(frozen=True, slots=True)
class Root:
    inner: "Box"


@dataclass(frozen=True, slots=True)
class Scripts:
    base: "Box"
    sub: "Box | None" = None
    sup: "Box | None" = None


@dataclass(frozen=True, slots=True)
class Fenced:
    opening: str
    inner: "Box"
    closing: str


@dataclass(frozen=True, slots=True)
class Bracket:
    """One side of a fence that spans lines, as tall as `levels` stacked rows."""

    glyph: str
    levels: int
    opens: bool


@dataclass(frozen=True, slots=True)
class Grid:
    rows: tuple[tuple["Box", ...], ...]
    align: Literal["center", "left"] = "center"


Box: TypeAlias = Atom | Row | Fraction | Root | Scripts | Fenced | Bracket | Grid

EMPTY = Row(())
PLUS = Atom("binary", "+")
MINUS = Atom("binary", "-")
NEGATIVE = Atom("sign", "-")
CROSS = Atom("binary", "*")
SLASH = Atom("sign", "/")
TIMES = Atom("times", "*")
EQUALS = Atom("relation", "=")
ABOUT = Atom("relation", "≈")
COMMA = Atom("comma", ",")
THIN = Atom("space", " ")
QUAD = Atom("space", "  ")
ELLIPSIS = Atom("sign", "…")
STAR = Atom("mark", "*")
PRIME = Atom("mark", "'")


def row(*items: Box) -> Box:
    return items[0] if len(items) == 1 else Row(items)


def joined(separator: Box, items: Iterable[Box]) -> Box:
    return row(*[box for item in items for box in (separator, item)][1:])


def bracketed(*items: Box) -> Fenced:
    """Round brackets around a comma-separated list."""
    return Fenced("(", joined(COMMA, items), ")")


def applied(function: str | Box, *arguments: Box) -> Box:
    return row(word(function) if isinstance(function, str) else function, bracketed(*arguments))


def marked(box: Box, mark: Box) -> Scripts:
    """The box with a superscript, which stands above its subscript if it has one."""
    if isinstance(box, Scripts) and box.sup is None:
        return Scripts(box.base, box.sub, mark)
    return Scripts(box, sup=mark)


def name(text: str) -> Atom:
    return Atom("name", text)


def bold(text: str) -> Atom:
    return Atom("bold", text)


def word(text: str) -> Atom:
    return Atom("word", text)


def label(text: str) -> Atom:
    return Atom("text", text)


def digits(number: object) -> Atom:
    return Atom("number", str(number))


def spaced(items: tuple[Box, ...]) -> list[Box]:
    """The items with a thin space for each product in which words would run together."""
    # What stands beyond the row's ends is unknown, so an empty row counts as a word.
    neighbours = zip((EMPTY, *items), items, (*items[1:], EMPTY), strict=False)
    return [
        THIN if item == TIMES and (_is_word(before) or _is_word(after)) else item
        for before, item, after in neighbours
    ]


def _is_word(box: Box) -> bool:
    if isinstance(box, Atom):
        return box.kind == "word" or (
            len(box.text) > 1 and box.kind == "name" and box.text not in GREEK
        )
    return isinstance(box, Row | Root) or (isinstance(box, Scripts) and _is_word(box.base))


def levels(box: Box) -> int:
    """How many rows of symbols are stacked in the box."""
    if isinstance(box, Atom):
        return 2 if box.kind == "large" else 1
    match box:
        case Row(items):
            return max(map(levels, items), default=1)
        case Fraction(top, bottom):
            return levels(top) + levels(bottom)
        case Root(inner) | Fenced(_, inner, _) | Scripts(inner):
            return levels(inner)
        case Grid(rows):
            return sum(levels(Row(cells)) for cells in rows)
    return 1

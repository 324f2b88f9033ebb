"""A formula as nested boxes, which every output format can draw and the line breaker can cut."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from gamenoise.symbolic.typesetting.glyphs import GREEK, MULTIPLIED, SUBTRACTED

Kind: TypeAlias = Literal[
    "name",  # italic; `alpha` is drawn as the Greek letter
    "bold",  # a matrix or vector
    "word",  # upright, such as the name of a function
    "text",  # a label, shown as typed
    "number",  # as typed: 12, 0.5 or 2.5e-7, and in a matrix also -1/3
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


@dataclass(slots=True, unsafe_hash=True)
class Grid:
    rows: tuple[tuple["Box", ...], ...]
    align: Literal["center", "left"] = "center"
    # As for a row.
    width: float | None = field(default=None, init=False, compare=False, repr=False)


Box: TypeAlias = Atom | Row | Fraction | Root | Scripts | Fenced | Bracket | Grid

EMPTY = Row(())
PLUS = Atom("binary", "+")
MINUS = Atom("binary", SUBTRACTED)
NEGATIVE = Atom("sign", SUBTRACTED)
CROSS = Atom("binary", MULTIPLIED)
SLASH = Atom("sign", "/")
TIMES = Atom("times", MULTIPLIED)
EQUALS = Atom("relation", "=")
ABOUT = Atom("relation", "≈")
COMMA = Atom("comma", ",")
THIN = Atom("space", " ")
QUAD = Atom("space", "  ")
ELLIPSIS = Atom("sign", "…")
STAR = Atom("mark", "\N{ASTERISK OPERATOR}")
PRIME = Atom("mark", "\N{PRIME}")
PARTIAL = Atom("sign", "∂")
SEMICOLON = Atom("comma", ";")
_INDEX_COMMA = Atom("sign", ",")


def row(*items: Box) -> Box:
    return items[0] if len(items) == 1 else Row(items)


def joined(separator: Box, items: Iterable[Box]) -> Box:
    boxes: list[Box] = []
    for item in items:
        boxes += separator, item
    return row(*boxes[1:])


def bracketed(*items: Box) -> Fenced:
    """Round brackets around a comma-separated list."""
    return Fenced("(", joined(COMMA, items), ")")


def applied(function: str | Box, *arguments: Box) -> Box:
    return row(word(function) if isinstance(function, str) else function, bracketed(*arguments))


def subscripted(base: Box, *indices: Box) -> Scripts:
    return Scripts(base, joined(_INDEX_COMMA, indices))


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


def scientific(text: str) -> Box:
    """The number 2.5e-7 as it is drawn: 2.5 times a power of ten."""
    mantissa, _, exponent = text.partition("e")
    return Row((digits(mantissa), CROSS, Scripts(digits(10), sup=digits(exponent))))


def relation(sign: str) -> Atom:
    return Atom("relation", sign)


def is_kind(box: Box | None, *kinds: Kind) -> bool:
    return isinstance(box, Atom) and box.kind in kinds


def spaced(items: tuple[Box, ...]) -> list[Box]:
    """The items with a thin space for each product in which words would run together."""
    result = list(items)
    for k, item in enumerate(items):
        # What stands beyond the row's ends is unknown, and may be a word.
        if item is TIMES and (
            k in (0, len(items) - 1) or _is_word(items[k - 1]) or _is_word(items[k + 1])
        ):
            result[k] = THIN
    return result


def _is_word(box: Box) -> bool:
    if isinstance(box, Atom):
        return box.kind == "word" or (
            box.kind == "name" and len(box.text) > 1 and box.text not in GREEK
        )
    return _is_word(box.base) if isinstance(box, Scripts) else isinstance(box, (Row, Root))


def levels(box: Box) -> int:
    """How many rows of symbols are stacked in the box."""
    if isinstance(box, Atom):
        return 2 if box.kind == "large" else 1
    match box:
        case Row(items):
            return max(map(levels, items)) if items else 1
        case Fraction(top, bottom):
            return levels(top) + levels(bottom)
        case Root(inner) | Fenced(_, inner, _) | Scripts(inner):
            return levels(inner)
        case Grid(rows):
            return sum([max(map(levels, cells)) for cells in rows])
    return 1


def is_tall(box: Box) -> bool:
    """Whether brackets around the box must grow."""
    return isinstance(box, Grid) or levels(box) > 1

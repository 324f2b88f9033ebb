"""Line breaks: a box of any width as lines that fit, cut at the loosest joints first."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

from gamenoise.symbolic.typesetting.boxes import (
    COMMA,
    CROSS,
    EMPTY,
    QUAD,
    SEMICOLON,
    SLASH,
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
    bracketed,
    digits,
    is_kind,
    joined,
    levels,
    row,
    scientific,
)

# A part that is wider than this share of a line is cut, so that signs and brackets can join it.
_FULL = 0.9
_OVER = Atom("binary", "/")
_SPACE = Atom("text", " ")
_RAISED_TO = Atom("binary", "↑")
# No line ends with one of these.
_LEADING = frozenset({"binary", "relation", "times", "sign", "word", "large", "space"})


class Room(NamedTuple):
    """A width, and the way to measure a box in the same unit."""

    width: float
    measure: Callable[[Box], float]

    def holds(self, box: Box) -> bool:
        return self.measure(box) <= self.width

    def narrowed(self, by: float) -> "Room":
        return Room(self.width - by, self.measure)


def lines(box: Box, room: Room) -> list[Box]:
    """The box as lines that each fit the room. A line that continues another starts with a sign."""
    if room.holds(box):
        return [box]
    room = room.narrowed(room.measure(CROSS))
    filled: list[list[Box]] = []
    free = -1.0
    for piece in _cut(box, room):
        width = room.measure(piece)
        if width > free:
            filled.append([])
            piece, free = _with_visible_product(piece), room.width
        filled[-1].append(piece)
        free -= width
    return [row(*line) for line in filled]


def _pieces(box: Box, room: Room) -> list[Box]:
    return [box] if room.measure(box) <= _FULL * room.width else _cut(box, room)


def _cut(box: Box, room: Room) -> list[Box]:
    match box:
        case Row(items):
            return _cut_row(items, room)
        case Fenced(_, Grid(), _) if room.holds(box):
            return [box]
        case Fenced(opening, inner, closing):
            pieces = _pieces(inner, room)
            height = max(map(levels, pieces))
            pieces[:1] = _glued(Bracket(opening, height, opens=True), pieces[0], room)
            pieces[-1:] = _glued(pieces[-1], Bracket(closing, height, opens=False), room)
            return pieces
        case Fraction():
            return _cut(_unstacked(box, room), room)
        case Root(inner):
            return _cut(Scripts(bracketed(inner), sup=row(digits(1), SLASH, digits(2))), room)
        case Scripts():
            return _cut_scripts(box, room)
        case Grid(rows, align):
            cells = (joined(COMMA if align == "center" else QUAD, cells) for cells in rows)
            return _pieces(joined(SEMICOLON, cells), room)
        case Atom("number", text) if "e" in text:
            return _cut(scientific(text), room)
        case Atom(kind, text) if len(text) > 1:
            words = re.findall(r"\S+\s*|\s+", text)
            parts = words if len(words) > 1 else [text[: len(text) // 2], text[len(text) // 2 :]]
            return [piece for part in parts for piece in _pieces(Atom(kind, part), room)]
    return [box]


def _cut_row(items: tuple[Box, ...], room: Room) -> list[Box]:
    """Signs and coefficients stay with what follows them, and commas with what comes before."""
    pieces: list[Box] = []
    is_waiting = False
    for item, following in zip_longest(items, items[1:]):
        parts = _pieces(item, room)
        kind = item.kind if isinstance(item, Atom) else None
        if pieces and (is_waiting or kind == "comma" or item == _SPACE):
            parts[:1] = _glued(pieces.pop(), parts[0], room)
        pieces += parts
        is_waiting = kind in _LEADING or (kind == "number" and following == TIMES)
    return pieces


def _unstacked(fraction: Fraction, room: Room) -> Box:
    """A wide fraction as (1 / bottom) (top), or as (top) / (bottom)."""
    top, bottom = fraction.top, fraction.bottom
    is_sum = isinstance(top, Row) and any(is_kind(item, "binary") for item in top.items)
    numerator = Fenced("(", top, ")") if is_sum else top
    reciprocal = Fraction(digits(1), bottom)
    if room.measure(reciprocal) <= _FULL * room.width:
        return Row((reciprocal, TIMES, numerator))
    return Row((numerator, _OVER, bracketed(bottom)))


def _cut_scripts(box: Scripts, room: Room) -> list[Box]:
    """Short scripts stay with the base's last piece; long ones are written as base[sub] ↑ (sup)."""
    scripts = replace(box, base=EMPTY)
    if room.measure(scripts) <= room.width / 3:
        *before, last = _pieces(box.base, room.narrowed(room.measure(scripts)))
        return [*before, replace(box, base=last)]
    index = [] if box.sub is None else [Fenced("[", box.sub, "]")]
    exponent: list[Box] = [] if box.sup is None else [_RAISED_TO, bracketed(box.sup)]
    return _cut_row((box.base, *index, *exponent), room)


def _glued(first: Box, second: Box, room: Room) -> list[Box]:
    both = Row((first, second))
    return [both] if room.holds(both) else [first, second]


def _with_visible_product(piece: Box) -> Box:
    """The piece for the start of a line, where a product needs its sign."""
    if isinstance(piece, Scripts):
        return replace(piece, base=_with_visible_product(piece.base))
    if isinstance(piece, Row) and piece.items:
        return Row((_with_visible_product(piece.items[0]), *piece.items[1:]))
    return CROSS if piece == TIMES else piece

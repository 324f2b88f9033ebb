"""How wide a box is at most, in points, when TeX sets it in 10-point Computer Modern."""

from functools import lru_cache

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
    levels,
)
from gamenoise.symbolic.typesetting.letters import GREEK, GREEK_NAMES, printable

# The wider of each character's upright and italic forms, rounded up.
_CHARACTERS = {
    character: points
    for points, characters in {
        3.5: " .,;:!'[]-",
        4.0: "l()",
        5.0: "ijst?/*",
        5.5: "cegqrzI",
        6.0: "abfhkopvxy",
        6.5: "dnu",
        5.1: "0123456789",
        7.0: "JLS",
        8.0: "wAEFPRZ+=@<>",
        9.0: "mBCDGOQT",
        9.5: "HKNUVXY",
        12.0: "MW",
    }.items()
    for character in characters
}
# Labels are upright, and tables depend on a close estimate of them.
_UPRIGHT = _CHARACTERS | {
    character: points
    for points, characters in {
        2.8: "il",
        3.1: "fj",
        4.0: "rst",
        4.5: "cez",
        5.0: "ago",
        5.6: "bdhnpu",
    }.items()
    for character in characters
}
_DIGIT, _MINUS, _OTHER = 5.1, 8.0, 10.5
_FIXED = {"binary": 12.3, "relation": 15.6, "comma": 4.5, "large": 17.8, "times": 1.7}
# Smaller type is relatively wider than its size would suggest.
_SCRIPT = 0.84
_BRACKET, _TALL_BRACKET, _THIN = 4.6, 9.0, 1.7


def points(box: Box | None) -> float:
    """An upper bound on the width of the box in a display."""
    if isinstance(box, Atom):
        return _atom(box)
    if isinstance(box, Row):
        if box.width is None:
            box.width = sum(map(points, box.items))
        return box.width
    match box:
        case Fraction(top, bottom):
            return max(points(top), points(bottom)) + 2.4 + _THIN
        case Root(inner):
            return points(inner) + 10.6
        case Scripts(base, sub, sup):
            return points(base) + _SCRIPT * max(points(sub), points(sup)) + 1.5
        case Fenced(_, inner, _):
            return points(inner) + 2 * (_TALL_BRACKET if is_tall(inner) else _BRACKET)
        case Bracket():
            return _TALL_BRACKET
        case Grid(rows):
            return sum(max(map(points, column)) + 10 for column in zip(*rows, strict=True))
    return 0


def is_tall(box: Box) -> bool:
    """Whether brackets around the box must grow."""
    return isinstance(box, Grid) or levels(box) > 1


@lru_cache(maxsize=4096)
def _atom(atom: Atom) -> float:
    if atom.kind in _FIXED:
        return _FIXED[atom.kind]
    if atom.kind == "space":
        return _THIN if len(atom.text) == 1 else 10
    if atom.kind == "sign":
        return 5 if atom.text == "/" else 13.4 if atom.text == "…" else 8 + 2 * (atom.text == "∞")
    if atom.kind == "number":
        return _DIGIT * len(atom.text) + (_MINUS - _DIGIT) * atom.text.startswith("-")
    text = GREEK.get(atom.text, atom.text) if atom.kind in ("name", "bold") else atom.text
    known = _UPRIGHT if atom.kind == "text" else _CHARACTERS
    width = sum(known.get(character) or _uncommon(character) for character in printable(text))
    return width * 1.25 if atom.kind == "bold" else width + 2 * _THIN * (atom.kind == "word")


def _uncommon(character: str) -> float:
    if character in GREEK_NAMES:
        return 7.0 if character.islower() else 8.5
    return _OTHER

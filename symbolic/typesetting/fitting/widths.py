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
    is_tall,
    scientific,
)
from gamenoise.symbolic.typesetting.escaping import printable
from gamenoise.symbolic.typesetting.glyphs import GREEK, GREEK_NAMES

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
_SMALL_GREEK, _CAPITAL_GREEK, _ANY_CHARACTER = 7.0, 8.5, 10.5
_DIGIT, _SIGN, _THIN = 5.1, 8.0, 1.7
# With the spaces around them.
_KINDS = {"binary": 12.3, "relation": 15.6, "comma": 4.5, "large": 17.8, "times": _THIN}
_SIGNS = {"/": 5.0, "…": 13.4, "∞": 10.0, " ": _THIN, "  ": 10.0}
_BRACKET, _TALL_BRACKET = 4.6, 9.0
_AROUND_FRACTION, _ROOT_SIGN, _AFTER_SCRIPT, _COLUMN_GAP = 4.1, 10.6, 1.5, 10.0
# Smaller type is relatively wider than its size would suggest.
_SCRIPT_SCALE, _BOLD_SCALE = 0.84, 1.25


def points(box: Box | None) -> float:
    """An upper bound on the width of the box in a display."""
    if isinstance(box, Atom):
        kind, text = box
        if kind != "number":
            return _atom(box)
        if "e" in text:
            return points(scientific(text))
        return _DIGIT * len(text) + (_SIGN - _DIGIT if text[0] == "-" else 0)
    match box:
        case Row():
            if box.width is None:
                box.width = sum(map(points, box.items))
            return box.width
        case Scripts():
            scripts = max(points(box.sub), points(box.sup))
            return points(box.base) + _SCRIPT_SCALE * scripts + _AFTER_SCRIPT
        case None:
            return 0
        case Fraction(top, bottom):
            return max(points(top), points(bottom)) + _AROUND_FRACTION
        case Root(inner):
            return points(inner) + _ROOT_SIGN
        case Fenced(_, inner, _):
            return points(inner) + 2 * (_TALL_BRACKET if is_tall(inner) else _BRACKET)
        case Bracket():
            return _TALL_BRACKET
        case Grid(rows):
            if box.width is None:
                columns = zip(*rows, strict=True)
                box.width = sum([max(map(points, column)) + _COLUMN_GAP for column in columns])
            return box.width


@lru_cache(maxsize=4096)
def _atom(atom: Atom) -> float:
    match atom.kind:
        case "sign" | "space" | "mark":
            return _SIGNS.get(atom.text, _SIGN)
        case "name":
            return _text(GREEK.get(atom.text, atom.text), _CHARACTERS)
        case "bold":
            return _BOLD_SCALE * _text(GREEK.get(atom.text, atom.text), _CHARACTERS)
        case "word":
            return _text(atom.text, _CHARACTERS) + 2 * _THIN
        case "text":
            return _text(atom.text, _UPRIGHT)
    return _KINDS[atom.kind]


def _text(text: str, known: dict[str, float]) -> float:
    return sum(known.get(character) or _uncommon(character) for character in printable(text))


def _uncommon(character: str) -> float:
    if character in GREEK_NAMES:
        return _SMALL_GREEK if character.islower() else _CAPITAL_GREEK
    return _ANY_CHARACTER

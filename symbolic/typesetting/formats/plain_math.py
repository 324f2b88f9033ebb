"""Boxes as text on one line. Arithmetic is written as it would be typed."""

from gamenoise.symbolic.typesetting.boxes import (
    STAR,
    Atom,
    Box,
    Bracket,
    Fenced,
    Fraction,
    Grid,
    Kind,
    Root,
    Row,
    Scripts,
    is_kind,
)
from gamenoise.symbolic.typesetting.glyphs import SIGNS

_SIGNS = {sign: spelling.plain for sign, spelling in SIGNS.items()}
_ANY_JOINT: tuple[Kind, ...] = ("binary", "times", "sign", "space")


def formula(box: Box) -> str:
    match box:
        case Atom():
            return _atom(box)
        case Row((Scripts(Atom("word") as function, None, sup), Fenced() as argument)) if sup:
            return f"{formula(function)}{formula(argument)}^{_closed(sup)}"
        case Row((Scripts(Row(()), Atom(_, upper)), Scripts(Atom(_, "F"), Atom(_, lower)))):
            return f"hyp{upper}f{lower}"  # 2F2 would read as twice F2
        case Row(items):
            return "".join(map(formula, items))
        case Fraction(top, bottom):
            return f"{_closed(top, ('binary',))}/{_closed(bottom)}"
        case Root(inner):
            return f"sqrt({formula(inner)})"
        case Scripts():
            return _scripts(box)
        case Fenced(_, Grid() as grid, ")"):
            return formula(grid)
        case Fenced(opening, inner, closing):
            return _bracket(opening) + formula(inner) + _bracket(closing)
        case Bracket(glyph):
            return _bracket(glyph)
        case Grid(rows, "left"):
            return "; ".join(" ".join(map(formula, cells)) for cells in rows)
        case Grid(rows):
            return "[" + ", ".join(f"[{', '.join(map(formula, cells))}]" for cells in rows) + "]"


def visible(text: str) -> str:
    """Text in which control characters cannot steer the terminal."""
    return text if text.isprintable() else "".join(map(_visible_character, text))


def _visible_character(character: str) -> str:
    if character.isprintable():
        return character
    return " " if character.isspace() else ascii(character)[1:-1]


def _atom(atom: Atom) -> str:
    if atom.kind in ("name", "word", "text"):
        return visible(atom.text)
    text = _SIGNS.get(atom.text, atom.text)
    if atom.kind == "relation" or (atom.kind == "binary" and text in ("+", "-", "+-")):
        return f" {text} "
    return f"{text} " if atom.kind == "comma" else text


def _bracket(glyph: str) -> str:
    """A list of cases has no closing brace on paper, but needs one in a line."""
    return _SIGNS.get(glyph, glyph) or "}"


def _scripts(box: Scripts) -> str:
    text = formula(box.base)
    if box.sub is not None:
        index = formula(box.sub)
        text += f"_{index}" if index.isalnum() else f"[{index}]"
    if box.sup == STAR and not is_kind(box.base, "bold"):
        text += "_star"  # x* times y would read as a power
    elif box.sup is not None:
        text += formula(box.sup) if is_kind(box.sup, "mark") else f"^{_closed(box.sup)}"
    return f"{text} " if is_kind(box.base, "large") else text


def _closed(box: Box, joints: tuple[Kind, ...] = _ANY_JOINT) -> str:
    """The box, in brackets if signs of these kinds join its parts."""
    is_open = isinstance(box, Fraction) or (isinstance(box, Row) and _has(box, joints))
    return f"({formula(box)})" if is_open else formula(box)


def _has(box: Box, kinds: tuple[Kind, ...]) -> bool:
    if isinstance(box, Row):
        return any(_has(item, kinds) for item in box.items)
    return is_kind(box, *kinds)

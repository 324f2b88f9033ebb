"""Boxes as MathML, which browsers draw without scripts or a network."""

from html import escape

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
    levels,
    scientific,
    spaced,
)
from gamenoise.symbolic.typesetting.glyphs import GREEK, SUBTRACTED

_TIGHT = 'lspace="0" rspace="0"'


def formula(box: Box) -> str:
    """One MathML element."""
    match box:
        case Atom():
            return _atom(box)
        case Row(items):
            return f"<mrow>{''.join(map(formula, spaced(items)))}</mrow>"
        case Fraction(top, bottom):
            return f"<mfrac>{formula(top)}{formula(bottom)}</mfrac>"
        case Root(inner):
            return f"<msqrt>{formula(inner)}</msqrt>"
        case Scripts():
            return _scripts(box)
        case Fenced(opening, inner, closing):
            fence = f'<mo stretchy="{str(is_tall(inner)).lower()}" {_TIGHT}>'
            return f"<mrow>{fence}{opening}</mo>{formula(inner)}{fence}{closing}</mo></mrow>"
        case Bracket(glyph, height):
            size = f'minsize="{1.2 * height:g}em" maxsize="{1.2 * height:g}em"'
            return f'<mo stretchy="true" symmetric="true" {size} {_TIGHT}>{glyph}</mo>'
        case Grid(rows, align):
            cell = f'<mtd class="{align}">'
            lines = ("".join(f"{cell}{formula(entry)}</mtd>" for entry in row) for row in rows)
            tall = str(levels(box) > len(rows)).lower()
            return f'<mtable displaystyle="{tall}"><mtr>{"</mtr><mtr>".join(lines)}</mtr></mtable>'


def _scripts(box: Scripts) -> str:
    is_sum = isinstance(box.base, Atom) and box.base.text in ("∑", "∏")
    places = ("under", "over") if is_sum else ("sub", "sup")
    given = {place: part for place, part in zip(places, (box.sub, box.sup), strict=True) if part}
    parts = "".join(map(formula, (box.base, *given.values())))
    tag = "m" + "".join(given)
    return f"<{tag}>{parts}</{tag}>" if given else parts


def _atom(atom: Atom) -> str:
    text = escape(atom.text)
    match atom.kind:
        case "name" if len(GREEK.get(text, text)) == 1:
            letter = GREEK.get(text, text)
            upright = ' mathvariant="normal"' if text in GREEK and letter.isupper() else ""
            return f"<mi{upright}>{letter}</mi>"
        case "name":
            return f'<mi style="font-style: italic">{text}</mi>'
        case "bold":
            return (
                f'<mi mathvariant="normal" style="font-weight: bold">{GREEK.get(text, text)}</mi>'
            )
        case "word":
            return f'<mi mathvariant="normal">{text}</mi>'
        case "text":
            return f"<mtext>{text.replace(' ', '&#160;')}</mtext>"
        case "number" if "e" in text:
            return formula(scientific(text))
        case "number":
            return f"<mn>{text.replace('-', SUBTRACTED)}</mn>"
        case "times":
            return f"<mo {_TIGHT}>\N{INVISIBLE TIMES}</mo>"
        case "space":
            return f'<mspace width="{0.17 if len(text) == 1 else 1}em"></mspace>'
        case "mark":
            return f"<mo {_TIGHT}>{text}</mo>"
        case "sign":
            return f'<mo stretchy="false" {_TIGHT}>{text}</mo>'
        case "binary":
            return f'<mo form="infix">{text}</mo>'
    return f'<mo stretchy="false">{text}</mo>'

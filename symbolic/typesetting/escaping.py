"""The user's names and labels as text, in characters that pdflatex has without any package."""

import re
import unicodedata
from functools import lru_cache
from itertools import groupby

from anyascii import anyascii

from gamenoise.symbolic.typesetting.glyphs import GREEK_NAMES, SIGNS

_IN_MATH = (
    {sign: spelling.tex for sign, spelling in SIGNS.items()}
    | {letter: f"\\{name}" for letter, name in GREEK_NAMES.items()}
    | {"\N{GREEK SMALL LETTER FINAL SIGMA}": r"\varsigma", "\N{GREEK SMALL LETTER OMICRON}": "o"}
    | {"∝": r"\propto", "∈": r"\in", "°": r"{}^\circ"}
)
_LATIN_CAPITALS = "Alpha Beta Epsilon Zeta Eta Iota Kappa Mu Nu Omicron Rho Tau Chi"
_LIKE_LATIN = {
    unicodedata.lookup(f"GREEK CAPITAL LETTER {name}"): letter
    for name, letter in zip(_LATIN_CAPITALS.split(), "ABEZHIKMNOPTX", strict=True)
}
_IN_TEXT = (
    {character: f"\\{character}" for character in "#$%&_{}"}
    | {letter: rf"\ensuremath{{{command}}}" for letter, command in _IN_MATH.items()}
    | {letter: f"{{{letter}}}" for letter in "ßæÆœŒøØłŁ¡¿£€§©"}
    | _LIKE_LATIN
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\texttt{\char34}",
        "`": r"\`{}",
        "[": "{[}",  # after a line end, a bracket would start an optional argument
        "*": "{*}",
        "\N{LATIN SMALL LETTER DOTLESS I}": r"\i{}",
        "\N{EN DASH}": r"\textendash{}",
        "\N{EM DASH}": r"\textemdash{}",
        "\N{LEFT SINGLE QUOTATION MARK}": r"\textquoteleft{}",
        "\N{RIGHT SINGLE QUOTATION MARK}": r"\textquoteright{}",
        "\N{LEFT DOUBLE QUOTATION MARK}": r"\textquotedblleft{}",
        "\N{RIGHT DOUBLE QUOTATION MARK}": r"\textquotedblright{}",
    }
)
_ACCENTS = {
    unicodedata.lookup(f"COMBINING {name}"): command
    for name, command in {
        "GRAVE ACCENT": "`",
        "ACUTE ACCENT": "'",
        "CIRCUMFLEX ACCENT": "^",
        "TILDE": "~",
        "MACRON": "=",
        "BREVE": "u",
        "DOT ABOVE": ".",
        "DIAERESIS": '"',
        "RING ABOVE": "r",
        "DOUBLE ACUTE ACCENT": "H",
        "CARON": "v",
        "DOT BELOW": "d",
        "CEDILLA": "c",
    }.items()
}


def escaped(text: str) -> str:
    """Text for LaTeX's text mode, as typed wherever pdflatex has the characters."""
    latex = "".join(_command(character) or "" for character in printable(text))
    # Keep TeX from joining these into a dash or a quotation mark.
    return re.sub(r"([-'])(?=\1)", r"\1{}", latex)


def printable(text: str) -> str:
    """The text with whatever pdflatex lacks in Latin letters and square brackets."""
    if text.isascii() and text.isprintable():
        return text
    runs = groupby(unicodedata.normalize("NFC", text), key=lambda c: _command(c) is None)
    return "".join(
        f"[{''.join(map(_latin, run))}]" if lacks else "".join(run) for lacks, run in runs
    )


def _latin(character: str) -> str:
    letters = anyascii(character)
    code = f"U+{ord(character):04X}"
    # A line cannot break inside one character, so the long names of emoji will not do.
    return letters if letters.isprintable() and 0 < len(letters.strip()) <= len(code) else code


@lru_cache(maxsize=4096)
def _command(character: str) -> str | None:
    """What prints the character, if anything does."""
    if character in _IN_TEXT:
        return _IN_TEXT[character]
    if character.isspace():
        return " "
    if character.isascii():
        return character if character.isprintable() else None
    base, *marks = list(unicodedata.normalize("NFD", character))
    latex = _command(base) if marks and all(mark in _ACCENTS for mark in marks) else None
    if latex is None:
        return None
    for mark in marks:
        latex = f"\\{_ACCENTS[mark]}{{{latex}}}"
    return latex

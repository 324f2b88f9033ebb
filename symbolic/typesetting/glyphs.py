"""The Greek letters and the signs that formulas use, and how each format writes them."""

import unicodedata
from typing import NamedTuple

_SMALL = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega"
)
_CAPITAL = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
# The letters for which TeX has a command, by that command's name.
GREEK = {
    name: unicodedata.lookup(f"GREEK {case} LETTER {name.upper().replace('LAMBDA', 'LAMDA')}")
    for case, names in (("SMALL", _SMALL), ("CAPITAL", _CAPITAL))
    for name in names.split()
}
GREEK_NAMES = {letter: name for name, letter in GREEK.items()} | {"\N{MICRO SIGN}": "mu"}

MULTIPLIED = "\N{MULTIPLICATION SIGN}"
SUBTRACTED = "\N{MINUS SIGN}"


class Spelling(NamedTuple):
    tex: str
    plain: str


# A box holds the Unicode character, which is also what MathML takes.
SIGNS = {
    MULTIPLIED: Spelling(r"\times", "*"),
    SUBTRACTED: Spelling("-", "-"),
    "·": Spelling(r"\cdot", "*"),
    "↑": Spelling(r"\uparrow", "^"),
    "±": Spelling(r"\pm", "+-"),
    "≈": Spelling(r"\approx", "~"),
    "≤": Spelling(r"\leq", "<="),
    "≥": Spelling(r"\geq", ">="),
    "≠": Spelling(r"\neq", "!="),
    "→": Spelling(r"\to", "->"),
    "←": Spelling(r"\leftarrow", "<-"),
    "∞": Spelling(r"\infty", "oo"),
    "∂": Spelling(r"\partial", "d"),
    "∑": Spelling(r"\sum", "sum"),
    "∏": Spelling(r"\prod", "product"),
    "∫": Spelling(r"\int", "integral"),
    "†": Spelling(r"\dagger", "H"),
    "…": Spelling(r"\ldots", "..."),
    "⟨": Spelling(r"\langle", "<"),
    "⟩": Spelling(r"\rangle", ">"),
    "⌊": Spelling(r"\lfloor", "floor("),
    "⌋": Spelling(r"\rfloor", ")"),
    "⌈": Spelling(r"\lceil", "ceiling("),
    "⌉": Spelling(r"\rceil", ")"),
    "\N{PRIME}": Spelling(r"\prime", "'"),
    "\N{ASTERISK OPERATOR}": Spelling("*", "*"),
}

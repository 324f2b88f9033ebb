"""The symbols that all descriptions share. Matrices are bold, so no payoff symbol can clash."""

from collections.abc import Iterable
from typing import Any

import sympy

from gamenoise.symbolic.algebra.implicit import is_implicit
from gamenoise.symbolic.algebra.trees import length
from gamenoise.symbolic.typesetting.boxes import (
    MINUS,
    SLASH,
    STAR,
    TIMES,
    Atom,
    Box,
    Fenced,
    Fraction,
    Root,
    Scripts,
    bold,
    bracketed,
    digits,
    marked,
    name,
    relation,
    row,
    subscripted,
    word,
)
from gamenoise.symbolic.typesetting.rewriting.rounding import trimmed
from gamenoise.symbolic.typesetting.writer import Writer

JACOBIAN, NOISE, COVARIANCE, SPECTRUM = map(bold, "JDCP")
IDENTITY, RESPONSE, MEAN_SHIFT, STATE = map(bold, "IGmz")
FLUCTUATION = bold("xi")
SIZE = name("N")
FIXED = marked(STATE, STAR)
SCALED_DEVIATION = row(Root(SIZE), TIMES, bracketed(row(STATE, MINUS, FIXED)))
# About half a page.
MOST_SYMBOLS = 900
ARROW = relation("→")


def is_readable(expressions: Iterable[Any]) -> bool:
    """Whether the formulas are in closed form, and short enough to print."""
    formulas = [trimmed(e) for e in expressions if not e.is_number]
    return not is_implicit(formulas) and sum(map(length, formulas)) <= MOST_SYMBOLS


def transposed(box: Box) -> Box:
    return Scripts(box, sup=word("T"))


def average(*items: Box) -> Box:
    return Fenced("⟨", row(*items), "⟩")


def sum_over(*indices: Box) -> Box:
    return subscripted(Atom("large", "∑"), *indices)


def rate_of_change(box: Box, time: Box) -> Box:
    return Fraction(row(word("d"), box), row(word("d"), time))


def frequency_measure(omega: Box) -> Box:
    return row(word("d"), omega, SLASH, bracketed(row(digits(2), TIMES, name("pi"))))


def index_letters(out: Writer) -> tuple[sympy.Symbol, sympy.Symbol]:
    """One for a strategy, and one for a sum over strategies."""
    return out.names.letter("s", "k"), out.names.letter("k", "j")


def transition_letter(out: Writer) -> Box:
    return out.letter("T", "W")


def fixation_letter(out: Writer) -> Box:
    return out.letter("rho", "phi")


def payoff_letter(out: Writer, player: int) -> sympy.Symbol:
    """For one of the first three players."""
    return out.names.letter("UVW"[player], "FGH"[player])


def time_letter(out: Writer) -> Box:
    return out.letter("t", "tau")


def frequency_letter(out: Writer) -> sympy.Symbol:
    return out.names.letter("omega", "nu")

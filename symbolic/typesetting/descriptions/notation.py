"""The symbols that all descriptions share. Matrices are bold, so no payoff symbol can clash."""

import sympy

from gamenoise.symbolic.typesetting.boxes import (
    Atom,
    Box,
    Fenced,
    Fraction,
    Scripts,
    bold,
    name,
    row,
    word,
)
from gamenoise.symbolic.typesetting.writer import Writer

JACOBIAN, NOISE, COVARIANCE, SPECTRUM = map(bold, "JDCP")
IDENTITY, RESPONSE, MEAN_SHIFT, STATE = map(bold, "IGmz")
FLUCTUATION = bold("xi")
SIZE = name("N")
ARROW = Atom("relation", "→")


def transposed(box: Box) -> Box:
    return Scripts(box, sup=word("T"))


def average(*items: Box) -> Box:
    return Fenced("⟨", row(*items), "⟩")


def rate_of_change(box: Box, time: Box) -> Box:
    return Fraction(row(word("d"), box), row(word("d"), time))


def time_letter(out: Writer) -> Box:
    return out.box(out.letter("t", "tau"))


def frequency_letter(out: Writer) -> sympy.Symbol:
    return out.letter("omega", "nu")

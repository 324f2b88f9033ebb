"""The symbols that all descriptions share. Matrices are bold, so no payoff symbol can clash."""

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

JACOBIAN, NOISE, COVARIANCE, SPECTRUM = map(bold, "JDCP")
IDENTITY, RESPONSE, MEAN_SHIFT, STATE = map(bold, "IGmz")
FLUCTUATION = bold("Delta")
SIZE = name("N")
ARROW = Atom("relation", "→")


def transposed(box: Box) -> Box:
    return Scripts(box, sup=word("T"))


def average(*items: Box) -> Box:
    return Fenced("⟨", row(*items), "⟩")


def rate_of_change(box: Box, time: Box) -> Box:
    return Fraction(row(word("d"), box), row(word("d"), time))

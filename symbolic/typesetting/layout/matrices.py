"""The entries of a matrix as boxes. A number stands alone there, and so can be one piece."""

import math
from itertools import takewhile
from typing import Any

import sympy
from sympy.matrices.repmatrix import RepMatrix

from gamenoise.symbolic.typesetting.boxes import Atom, Box
from gamenoise.symbolic.typesetting.layout.expressions import Layout
from gamenoise.symbolic.typesetting.layout.numbers import decimal_text, float_text, fraction_text


def stored_entries(matrix: Any) -> list[Any]:
    """Those of an array or SymPy matrix, row by row, in the types in which it keeps them."""
    if isinstance(matrix, RepMatrix):
        # Making SymPy numbers of stored fractions would take longer than typesetting them.
        return list(matrix._rep.to_list_flat())
    return [value for line in matrix.tolist() for value in line]


def number_entries(values: list[Any]) -> list[Box] | None:
    """None unless all are finite real numbers."""
    texts = list(takewhile(bool, map(_text, values)))
    return [Atom("number", text) for text in texts] if len(texts) == len(values) else None


def entry(layout: Layout, value: Any) -> Box:
    text = _text(value)
    return Atom("number", text) if text else layout.compact(value)


def _text(value: Any) -> str:
    """Empty for anything but a finite real number."""
    if isinstance(value, sympy.Float):
        return decimal_text(value)
    if isinstance(value, float):
        return float_text(value) if math.isfinite(value) else ""
    return fraction_text(value) if hasattr(type(value), "denominator") else ""

"""The entries of a matrix as boxes. A number stands alone there, and so can be one piece."""

import math
from typing import Any

import sympy

from gamenoise.symbolic.typesetting.boxes import Atom, Box
from gamenoise.symbolic.typesetting.layout.expressions import Layout
from gamenoise.symbolic.typesetting.layout.numbers import decimal_text, float_text, fraction_text


def number_entries(matrix: Any) -> list[Box] | None:
    """Those of an array or SymPy matrix, row by row, or None unless all are finite real numbers."""
    if isinstance(matrix, sympy.matrices.repmatrix.RepMatrix) and matrix._rep.domain.is_Numerical:
        # Making SymPy numbers of the stored ones would take longer than all else.
        texts = list(map(fraction_text, matrix._rep.to_list_flat()))
    else:
        texts = [_text(entry) for line in matrix.tolist() for entry in line]
    return [Atom("number", text) for text in texts] if all(texts) else None


def entry(layout: Layout, value: Any) -> Box:
    text = _text(value)
    return Atom("number", text) if text else layout.compact(value)


def _text(value: Any) -> str:
    """Empty for anything but a finite real number."""
    if isinstance(value, float):
        return float_text(value) if math.isfinite(value) else ""
    if isinstance(value, sympy.Float):
        return decimal_text(value)
    return fraction_text(value) if isinstance(value, (int, sympy.Rational)) else ""

"""Conditions as a person lists them: equations first, and 0 < x < 1 for x > 0 and 1 - x > 0."""

from collections.abc import Iterable
from typing import Any

import sympy

from gamenoise.symbolic.algebra.trees import length
from gamenoise.symbolic.typesetting.blocks import Equation
from gamenoise.symbolic.typesetting.boxes import EMPTY, QUAD, Atom, joined, row
from gamenoise.symbolic.typesetting.constructs import relation_sign
from gamenoise.symbolic.typesetting.layout import Layout
from gamenoise.symbolic.typesetting.widths import points

# Conditions up to this width share a line.
_SHORT = 110


def statement(layout: Layout, part: Any) -> Equation:
    """A relation, split at its sign, or anything else whole."""
    if not isinstance(part, sympy.Rel):
        return Equation(EMPTY, layout(part))
    return Equation(layout(part.lhs), row(relation_sign(part), layout(part.rhs)))


def listed(layout: Layout, parts: Iterable[Any]) -> list[Equation]:
    """Conditions that hold together."""
    parts = list(dict.fromkeys(map(_solved, parts)))
    floors = {part.lhs: part for part in parts if _is_bound(part, ">≥")}
    ceilings = {part.lhs: part for part in parts if _is_bound(part, "<≤") and part.lhs in floors}
    boxes = []
    for part in sorted(parts, key=lambda part: (not isinstance(part, sympy.Eq), length(part))):
        bounded = getattr(part, "lhs", None)
        if ceilings.get(bounded) is part:
            floor = floors[bounded].reversed
            boxes.append(row(layout(floor.lhs), relation_sign(floor), layout(part)))
        elif bounded not in ceilings or floors[bounded] is not part:
            boxes.append(layout(part))
    short = [box for box in boxes if points(box) <= _SHORT]
    shared = [joined(row(Atom("comma", ","), QUAD), short)] if short else []
    return [Equation(EMPTY, box) for box in (*(b for b in boxes if b not in short), *shared)]


def _solved(part: Any) -> Any:
    """An inequality with its number on the right."""
    if not isinstance(part, sympy.Rel) or isinstance(part, sympy.Eq):
        return part
    if part.lhs.is_number:
        part = part.reversed
    constant, rest = part.lhs.as_coeff_Add()
    if part.rhs == 0 and constant.is_positive and rest.could_extract_minus_sign():
        return part.reversed.func(-rest, constant, evaluate=False)
    return part


def _is_bound(part: Any, signs: str) -> bool:
    return (
        isinstance(part, sympy.Rel)
        and relation_sign(part).text in signs
        and bool(part.rhs.is_number)
    )

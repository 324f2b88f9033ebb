"""Conditions as a person lists them: equations first, and 0 < x < 1 for x > 0 and 1 - x > 0."""

from collections.abc import Iterable
from typing import Any

import sympy

from gamenoise.symbolic.algebra.trees import length, symbols_in
from gamenoise.symbolic.typesetting.blocks import Equation
from gamenoise.symbolic.typesetting.boxes import COMMA, EMPTY, QUAD, Box, bracketed, joined, row
from gamenoise.symbolic.typesetting.fitting.widths import points
from gamenoise.symbolic.typesetting.layout.constructs import relation_sign
from gamenoise.symbolic.typesetting.layout.expressions import Layout

# Conditions up to this width share a line.
_SHORT = 110


def statement(layout: Layout, part: Any) -> Equation:
    """A relation, split at its sign, or anything else whole."""
    if not isinstance(part, sympy.Rel):
        return Equation(EMPTY, layout(part))
    return Equation(layout(part.lhs), row(relation_sign(part), layout(part.rhs)))


def listed(layout: Layout, parts: Iterable[Any]) -> list[Equation]:
    """Conditions that hold together. The short ones share the last line."""
    boxes = _boxes(layout, list(dict.fromkeys(map(_solved, parts))))
    lines = [box for box in boxes if points(box) > _SHORT]
    if short := [box for box in boxes if points(box) <= _SHORT]:
        lines.append(joined(row(COMMA, QUAD), short))
    return [Equation(EMPTY, line) for line in lines]


def _boxes(layout: Layout, parts: list[Any]) -> list[Box]:
    """One for each condition, but one for both a lower and an upper bound."""
    floors = {part.lhs: part for part in parts if _is_bound(part, ">≥")}
    ceilings = {part.lhs: part for part in parts if _is_bound(part, "<≤") and part.lhs in floors}
    merged = {floors[bounded] for bounded in ceilings}
    boxes = []
    for part in sorted((part for part in parts if part not in merged), key=_reading_order):
        box = layout(part)
        if part in ceilings.values():
            floor = floors[part.lhs].reversed
            box = row(layout(floor.lhs), relation_sign(floor), box)
        elif isinstance(part, sympy.Or) and len(parts) > 1:
            box = bracketed(box)
        boxes.append(box)
    return boxes


def _reading_order(part: Any) -> tuple[bool, int, list[str]]:
    names = sorted(symbol.name for symbol in symbols_in(part))
    return not isinstance(part, sympy.Eq), length(part), names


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

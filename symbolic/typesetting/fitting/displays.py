"""Displayed equations as lines that fit."""

from gamenoise.symbolic.typesetting.blocks import Display, Equation, MatrixDisplay
from gamenoise.symbolic.typesetting.boxes import EMPTY, QUAD, row
from gamenoise.symbolic.typesetting.fitting.breaking import Room, lines
from gamenoise.symbolic.typesetting.fitting.matrices import matrix_equations

# The share of a line that left sides may keep for themselves if right sides have to break.
_WIDEST_MARGIN = 0.25


def aligned(block: Display | MatrixDisplay, room: Room) -> list[Equation]:
    """One equation for each line. A line that continues another has an empty left side."""
    equations = block.equations if isinstance(block, Display) else matrix_equations(block, room)
    margin = widest = 0.0
    for equation in equations:
        margin = max(margin, room.measure(equation.left))
        widest = max(widest, room.measure(equation.right))
    if margin + widest <= room.width:
        return list(equations)
    if margin > _WIDEST_MARGIN * room.width:
        equations = [Equation(EMPTY, row(e.left, e.right)) for e in equations]
        margin = 0
    return [line for equation in equations for line in _broken(equation, room.narrowed(margin))]


def _broken(equation: Equation, room: Room) -> list[Equation]:
    if room.holds(equation.right):
        return [equation]
    first, *rest = lines(equation.right, room.narrowed(room.measure(QUAD)))
    return [Equation(equation.left, first), *(Equation(EMPTY, row(QUAD, line)) for line in rest)]

"""The deterministic equations, and their fixed points."""

import sympy

from gamenoise.processes.learning import Learning
from gamenoise.processes.population import JumpProcess
from gamenoise.symbolic.algebra.implicit import is_implicit
from gamenoise.symbolic.algebra.trees import length
from gamenoise.symbolic.point import Point
from gamenoise.symbolic.rest.points import Family, FixedPoints
from gamenoise.symbolic.theory import Equations, Theory
from gamenoise.symbolic.typesetting.boxes import PRIME, Box, label, marked, row
from gamenoise.symbolic.typesetting.descriptions.indexed import describe_jumps, describe_learners
from gamenoise.symbolic.typesetting.descriptions.models import describe_transitions, recall_model
from gamenoise.symbolic.typesetting.descriptions.notation import (
    FIXED,
    SIZE,
    rate_of_change,
    time_letter,
)
from gamenoise.symbolic.typesetting.descriptions.points import describe_place, shown_state
from gamenoise.symbolic.typesetting.writer import Writer

_MOST_EQUATIONS = 24
_MOST_POINTS = 24
_MOST_FAMILIES = 6
_MOST_LEAVES_IN_A_CELL = 40


def describe_theory(out: Writer, theory: Theory) -> None:
    model = theory.model
    out.introduce(model)
    # Written out, the equations are clear only for two strategies.
    if max(model.shape) > 2 and isinstance(model, Learning):
        describe_learners(out, model, theory.time)
    elif max(model.shape) > 2 and isinstance(model, JumpProcess) and model.game:
        describe_jumps(out, model)
    else:
        _written_out(out, theory)
    recall_model(out, model)


def _written_out(out: Writer, theory: Theory) -> None:
    model = theory.model
    if isinstance(model, JumpProcess):
        out.say("The transition rates are")
        describe_transitions(out, model, theory.transitions)
    if theory.time == "discrete":
        out.say("For large ", SIZE, f", one {model.time_unit.removesuffix('s')} takes the state to")
    else:
        steps = " and small steps" if model.time == "discrete" else ""
        out.say("For large ", SIZE, f"{steps}, the state follows the flow")
    describe_equations(out, theory.equations)


def describe_equations(out: Writer, equations: Equations) -> None:
    out.names.reserve(equations.right_sides.free_symbols)
    out.layout.probabilities |= {variable.name for variable in equations.variables}

    def left(variable: Box) -> Box:
        is_map = equations.time == "discrete"
        return marked(variable, PRIME) if is_map else rate_of_change(variable, time_letter(out))

    lefts = (left(out.box(variable)) for variable in equations.variables[:_MOST_EQUATIONS])
    out.equations(zip(lefts, equations.right_sides.flat(), strict=False))
    out.note_cut(_MOST_EQUATIONS, len(equations), "equations")


def describe_fixed_points(out: Writer, points: FixedPoints) -> None:
    for located in (*points[:1], *points.families[:1]):
        out.introduce(located.model)
    listed = points[:_MOST_POINTS]
    explicit = [p for p in listed if p.conditions is sympy.true and not p.implicit]
    if explicit:
        out.table(
            ["Fixed point", "Stability"],
            ([shown_state(p.state), _stability(out, p)] for p in explicit),
        )
    for point in listed:
        if point not in explicit:
            describe_place(out, point)
    out.note_cut(_MOST_POINTS, len(points), "points")
    families = sorted(points.families, key=lambda family: family.special)
    for family in families[:_MOST_FAMILIES]:
        describe_family(out, family)
    out.note_cut(_MOST_FAMILIES, len(families), "families")
    _completeness(out, points)


def _completeness(out: Writer, points: FixedPoints) -> None:
    # A learner who never plays a strategy never takes it up, yet only imitation lists such states.
    models = [located.model for located in (*points[:1], *points.families[:1])]
    is_interior = all(isinstance(model, Learning) and not model.imitative for model in models)
    claim = f"There are no other {'interior ' if is_interior else ''}fixed points"
    if not points.complete:
        out.say("This list is not known to be complete.")
    elif points.conditions is sympy.true:
        out.say(f"{claim}.")
    else:
        out.conditions(f"{claim} where", points.conditions)


def describe_family(out: Writer, family: Family) -> None:
    out.introduce(family.model)
    opening = "At special values of the parameters there" if family.special else "There"
    out.say(f"{opening} is a continuum of fixed points")
    out.equations([(FIXED, shown_state(family.state))])
    out.conditions("with", family.conditions)


def _stability(out: Writer, point: Point) -> Box | str:
    stability = point.stability
    if isinstance(stability, str):
        return stability
    if stability is sympy.false:
        return "not stable"
    if is_implicit(stability) or length(stability) > _MOST_LEAVES_IN_A_CELL:
        return "depends on the parameters"
    return row(label("stable if "), out.box(stability))

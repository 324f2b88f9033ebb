"""Free a parameter, see how the point moves with it, and choose the way to its thresholds."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import sympy

from gamenoise.errors import InputError
from gamenoise.processes.process import Process
from gamenoise.symbolic.algebra.budget import Budget
from gamenoise.symbolic.algebra.decimals import is_rounded
from gamenoise.symbolic.algebra.identities import vanishes
from gamenoise.symbolic.algebra.implicit import is_implicit
from gamenoise.symbolic.algebra.trees import replacer, symbols_in
from gamenoise.symbolic.dynamics.base import column
from gamenoise.symbolic.rest.faces import Face, imbalance
from gamenoise.symbolic.rest.solutions import solve_face
from gamenoise.symbolic.thresholds.bifurcations import Threshold
from gamenoise.symbolic.thresholds.exact import exact_thresholds
from gamenoise.symbolic.thresholds.followed import followed_thresholds
from gamenoise.symbolic.thresholds.implicit import damped_thresholds, implicit_thresholds
from gamenoise.symbolic.typesetting.notebook import Typeset

if TYPE_CHECKING:
    from gamenoise.symbolic.point import Point
    from gamenoise.symbolic.theory import Theory

# Where to look for the points that a general one stands for, while the parameter has no value.
_TRIAL_VALUES = ("1", "1/100", "10", "1/10", "-1", "100", "1/1000", "-10")
_TRIAL_SECONDS = 3


class Thresholds(Typeset, list[Threshold]):
    """What `point.critical` returns: rising if they are numbers, else the rare ones last."""

    def __repr__(self) -> str:
        shown = [repr(threshold) for threshold in self if not threshold.doubtful]
        if doubtful := len(self) - len(shown):
            shown.append(f"... and {doubtful} doubtful")
        return f"[{', '.join(shown)}]"


def critical(point: "Point", name: str) -> Thresholds:
    """Formulas where there are any; else numbers, if no other symbol remains; else equations."""
    theory = replace(point.theory, model=point.model.free(name))
    parameter = theory.model.symbols[name]
    present = None if name in point.model.symbols else point.model.value(name)
    moving = _freed(point, theory, parameter, present)
    others = symbols_in(*moving.drift_jacobian.flat(), moving.conditions) - {parameter}
    is_numeric = others <= set(moving.unknowns)
    has_formula = not moving.implicit and not is_rounded(*moving.flat)
    found = exact_thresholds(moving, parameter) if has_formula or not is_numeric else None
    if is_numeric and (found is None or any(threshold.implicit for threshold in found)):
        found = _followed(moving if present is None else point, theory, parameter, present)
    elif found is None:
        found = implicit_thresholds(moving, parameter)
    elif any(threshold.doubtful and is_implicit(threshold.value) for threshold in found):
        # One implicit value says more than a list of roots, of which any might be the threshold.
        found = damped_thresholds(moving, parameter) or found
    found = [threshold for threshold in found if _is_allowed(theory.model, threshold)]
    if all(threshold.value.is_number for threshold in found):
        found.sort(key=lambda threshold: float(threshold.value))
    else:
        found.sort(key=lambda threshold: (threshold.doubtful, threshold.kind == "flip"))
    return Thresholds(found)


def _freed(point: "Point", theory: "Theory", parameter: sympy.Symbol, present: Any) -> "Point":
    """The point as a function of the parameter: by a formula if there is one, else by equations."""
    state = column(point.flat)
    if present is None and (point.implicit or not point.conditions.has(parameter)):
        return point
    residuals = imbalance(theory.dynamics, state)
    if not point.implicit and not any(residual.has(parameter) for residual in residuals):
        return replace(point, theory=theory)
    face = _face(point, theory)
    if point.implicit and len(face.unknowns) == len(point.unknowns):
        return theory.at(point.state)
    rests = [] if point.implicit or present is None else solve_face(face, theory.signs).points
    at = replacer({parameter: present})
    passing = (r for r in rests if all(map(vanishes, column(list(map(at, r.state))) - state)))
    moving, conditions = next(passing, (face.state, face.conditions))
    return replace(point, theory=theory, flat=tuple(moving), conditions=conditions)


def _face(point: "Point", theory: "Theory") -> Face:
    """The face on which the point moves: the interior, if the parameter draws it off its own."""
    face = Face.through(theory.dynamics, column(point.flat))
    return Face.interior(theory.dynamics) if len(face.residuals) > len(face.unknowns) else face


def _followed(
    point: "Point", theory: "Theory", parameter: sympy.Symbol, present: sympy.Expr | None
) -> list[Threshold]:
    """Follow the point from where it is; a general one, from all that it stands for somewhere."""
    if present is not None and not point.implicit:
        return followed_thresholds(_face(point, theory), column(point.flat), parameter, present)
    found: dict[tuple[str, str], Threshold] = {}
    for value, model in _trials(theory.model, parameter, present):
        fixed = replace(theory, model=model)
        if point.implicit:
            states = [rest.state for rest in solve_face(_face(point, fixed), fixed.signs).points]
        else:
            states = [column(list(map(replacer({parameter: value}), point.flat)))]
        for state in states:
            if all(x.is_number and x.evalf().is_nonnegative for x in state):
                face = Face.through(theory.dynamics, state)
                for threshold in followed_thresholds(face, state, parameter, value):
                    found.setdefault((f"{float(threshold.value):.7g}", threshold.kind), threshold)
    return list(found.values())


def _trials(
    model: Process, parameter: sympy.Symbol, present: sympy.Expr | None
) -> Iterator[tuple[sympy.Expr, Process]]:
    budget = Budget(_TRIAL_SECONDS)
    for value in [present] if present else map(sympy.Rational, _TRIAL_VALUES):
        try:
            trial = model.subs({parameter: value})
        except InputError:
            continue
        yield value, trial
        if budget.spent:
            return


def _is_allowed(model: Process, threshold: Threshold) -> bool:
    value = threshold.value
    if not value.is_number:
        return True
    return model.allows(threshold.parameter.name, value if value.is_Rational else float(value))

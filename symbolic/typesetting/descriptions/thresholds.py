"""The values of a parameter at which a fixed point changes stability."""

from collections.abc import Sequence

import sympy

from gamenoise.symbolic.algebra.trees import length
from gamenoise.symbolic.thresholds.bifurcations import Threshold
from gamenoise.symbolic.typesetting.descriptions.notation import MOST_SYMBOLS
from gamenoise.symbolic.typesetting.writer import Writer

_NAMES = {
    "hopf": "Hopf bifurcation",
    "neimark-sacker": "Neimark-Sacker bifurcation",
    "branch point": "branch point",
}


def describe_thresholds(out: Writer, thresholds: Sequence[Threshold]) -> None:
    if not thresholds:
        out.say("No change of stability was found within the range of the parameter.")
    for threshold in thresholds:
        describe_threshold(out, threshold)


def describe_threshold(out: Writer, threshold: Threshold) -> None:
    parameter, conditions = threshold.parameter, threshold.conditions
    out.names.reserve([parameter, *conditions.free_symbols, *threshold.value.free_symbols])
    name = _NAMES.get(threshold.kind, f"{threshold.kind} bifurcation")
    if sum(map(length, (threshold.value, conditions, threshold.frequency))) > MOST_SYMBOLS:
        out.say(f"The equations of a {name} are too long to print; point.critical gives them.")
        return
    if threshold.value == parameter:
        out.conditions(f"A {name} lies where", conditions)
    else:
        out.say(f"A {name} lies at")
        critical = out.names.letter(*(f"{parameter}_{end}" for end in ("c", "star")))
        out.equations([(critical, threshold.value)])
        if not threshold.value.is_Atom:
            conditions = conditions.xreplace({threshold.value: critical})
        out.conditions("together with" if threshold.implicit else "provided that", conditions)
    if threshold.frequency not in (0, sympy.pi):
        out.say("Its frequency, in radians per unit of time, is")
        out.equations([(out.letter("omega_c", "nu_c"), threshold.frequency)])

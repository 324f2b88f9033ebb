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
    shown = [threshold for threshold in thresholds if not threshold.doubtful]
    for threshold in filter(_is_short, shown):
        describe_threshold(out, threshold)
    if doubtful := len(thresholds) - len(shown):
        out.say(
            f"The result of point.critical lists {doubtful} more whose conditions were neither "
            "met nor refuted."
        )
    if kinds := dict.fromkeys(_name(t) for t in shown if not _is_short(t)):
        out.say(
            f"Some equations are too long to print ({', '.join(kinds)}). "
            "They are in the result of point.critical."
        )


def describe_threshold(out: Writer, threshold: Threshold) -> None:
    parameter, conditions = threshold.parameter, threshold.conditions
    out.names.reserve([parameter, *conditions.free_symbols, *threshold.value.free_symbols])
    name = _name(threshold)
    if threshold.value == parameter:
        out.conditions(f"A {name} lies where", conditions)
    else:
        out.say(f"A {name} lies at")
        stem = out.names.aliases.get(parameter.name, parameter.name)
        critical = out.names.letter(f"{stem}_c", f"{stem}_star")
        out.equations([(critical, threshold.value)])
        if not threshold.value.is_Atom:
            conditions = conditions.xreplace({threshold.value: critical})
        out.conditions("together with" if threshold.implicit else "provided that", conditions)
    if threshold.frequency not in (0, sympy.pi):
        out.say("Its frequency, in radians per unit of time, is")
        out.equations([(out.letter("omega_c", "nu_c"), threshold.frequency)])


def _name(threshold: Threshold) -> str:
    return _NAMES.get(threshold.kind, f"{threshold.kind} bifurcation")


def _is_short(threshold: Threshold) -> bool:
    parts = (threshold.value, threshold.conditions, threshold.frequency)
    return sum(map(length, parts)) <= MOST_SYMBOLS

"""The values of a parameter at which a fixed point changes stability."""

from collections.abc import Sequence

import sympy

from gamenoise.symbolic.bifurcations import Threshold
from gamenoise.symbolic.typesetting.boxes import Box, Scripts, marked, word
from gamenoise.symbolic.typesetting.descriptions.notation import frequency_letter
from gamenoise.symbolic.typesetting.descriptions.points import is_readable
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
    out.reserve([parameter, *conditions.free_symbols, *threshold.value.free_symbols])
    name = _NAMES.get(threshold.kind, f"{threshold.kind} bifurcation")
    if not is_readable([threshold.value, conditions, threshold.frequency]):
        out.say(f"The equations of a {name} are too long to print; point.critical gives them.")
        return
    if threshold.value == parameter:
        out.say(f"A {name} lies where")
        out.statements([conditions])
    else:
        out.say(f"A {name} lies at")
        out.equations([(_critical(out, parameter), threshold.value)])
        out.conditions("together with" if threshold.implicit else "provided that", conditions)
    if threshold.frequency not in (0, sympy.pi):
        out.say("Its frequency, in radians per unit of time, is")
        out.equations([(_critical(out, frequency_letter(out)), threshold.frequency)])


def _critical(out: Writer, symbol: sympy.Symbol) -> Box:
    box = out.box(symbol)
    return marked(box, word("c")) if isinstance(box, Scripts) else Scripts(box, word("c"))

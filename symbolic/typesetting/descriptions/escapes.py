"""Escape times: the closed form, its ingredients and its limits."""

from typing import Any

import sympy

from gamenoise.regions import Radial, Slab, SlowestMode
from gamenoise.symbolic.escape.formulas import Asymptote
from gamenoise.symbolic.escape.from_point import EscapeFormula
from gamenoise.symbolic.typesetting.boxes import ABOUT, Scripts, name, word
from gamenoise.symbolic.typesetting.descriptions.notation import SIZE, is_readable
from gamenoise.symbolic.typesetting.rewriting.rounding import as_typed
from gamenoise.symbolic.typesetting.writer import Writer

_N = sympy.Symbol("N")
_TIME = Scripts(name("T"), word("esc"))


def describe_region(out: Writer, region: Radial) -> None:
    if isinstance(region, SlowestMode):
        what = "the amplitude of the least stable mode"
    elif isinstance(region, Slab):
        what = "its distance from the point along the given direction"
    else:
        what = "its distance from the point"
    out.say(
        f"A run has escaped when {what} exceeds ", out.layout.compact(as_typed(region.radius)), "."
    )


def describe_escape(out: Writer, escape: EscapeFormula) -> None:
    out.names.reserve(escape.free_symbols)
    rate, variance = out.names.letter("kappa", "nu"), out.names.letter("sigma", "s") ** 2
    dimension, is_whole = escape.dimension, escape.dimension.is_integer
    if not dimension.is_Integer:
        dimension = sympy.Symbol(out.names.letter("d", "n").name, integer=is_whole)
    in_letters = EscapeFormula(rate, variance, escape.radius, dimension, _N)
    out.say("In the linear noise approximation, the mean time to escape is")
    out.equations([(_TIME, in_letters.formula)])
    gainer = "it" if dimension == 1 else "each of its {d} coordinates"
    out.explain(
        "The distance grows at the rate {rate}, and " + gainer + " gains the variance {variance} "
        "in unit time.",
        rate=rate,
        d=dimension,
        variance=variance / _N,
    )
    if not is_whole:
        out.explain(
            "Two coordinates of unequal noise count as {d} between 1 and 2, with the noise of the "
            "widest axis. The barrier is then exact, and the time is good to about 10%.",
            d=dimension,
        )
    _constants(out, {rate: escape.rate, variance: escape.noise, dimension: escape.dimension})
    if escape.is_number:
        out.say("At ", SIZE, " = ", escape.size, " this gives")
        out.equations([(_TIME, escape.evalf())])
    _limits(out, escape, in_letters)


def describe_asymptote(out: Writer, limit: Asymptote) -> None:
    out.say("Where ", limit.valid, ", to within 1%,")
    out.equations([(_TIME, limit.refined)], relation=ABOUT)


def _constants(out: Writer, constants: dict[Any, Any]) -> None:
    """Case by case, where the symbols decide which mode is the slowest."""
    constants = {left: value for left, value in constants.items() if not left.is_number}
    if not is_readable(constants.values()):
        out.say("The rate and noise are too long to print. They are in the result of escape_time.")
        return
    choices: list[Any] = [
        value.args for value in constants.values() if isinstance(value, sympy.Piecewise)
    ]
    cases = {tuple(condition for _, condition in pairs) for pairs in choices}
    if len(cases) != 1:
        out.equations(constants.items())
        return
    for k, condition in enumerate(cases.pop()):
        out.explain("Otherwise," if condition is sympy.true else "If {case},", case=condition)
        out.equations(
            (left, value.args[k].args[0] if isinstance(value, sympy.Piecewise) else value)
            for left, value in constants.items()
        )


def _limits(out: Writer, escape: EscapeFormula, in_letters: EscapeFormula) -> None:
    rate, variance, radius = in_letters.rate, in_letters.noise / _N, in_letters.radius
    w = out.names.letter("w", "v", "W")
    scalings = escape.scaling if isinstance(escape.scaling, dict) else [escape.scaling]
    if not out.is_first((*in_letters.args, *scalings)):
        return
    out.say("The limits depend on ", sympy.Eq(w, rate * radius**2 / variance), ".")
    for scaling, limit in in_letters.asymptotes.items():
        if scaling in scalings:
            # The linear limit holds at a rate of 0, so it must not be divided by the rate.
            in_w = (
                {rate: w * variance / radius**2}
                if scaling == "linear"
                else {_N: w * _N * variance / (rate * radius**2)}
            )
            valid, time = limit.valid.subs(in_w), limit.refined.subs(in_w)
            out.say("Where ", valid, f", the time is {scaling} in ", SIZE, ", and to within 1%")
            out.equations([(_TIME, time)], relation=ABOUT)

"""Escape times: the closed form, its ingredients and its limits."""

import sympy

from gamenoise.regions import Radial, Slab, SlowestMode
from gamenoise.symbolic.escape import EscapeFormula
from gamenoise.symbolic.escape_formulas import Asymptote, escape_asymptotes, mean_escape_time
from gamenoise.symbolic.typesetting.boxes import ABOUT, Box, Scripts, word
from gamenoise.symbolic.typesetting.descriptions.notation import SIZE
from gamenoise.symbolic.typesetting.writer import Writer, decimal


def describe_region(out: Writer, region: Radial) -> None:
    if isinstance(region, SlowestMode):
        what = "the amplitude of the least stable mode"
    elif isinstance(region, Slab):
        what = "its distance from the point along the given direction"
    else:
        what = "its distance from the point"
    out.say(f"A run has escaped when {what} exceeds ", decimal(region.radius), ".")


def describe_escape(out: Writer, escape: EscapeFormula) -> None:
    out.reserve(escape.free_symbols)
    rate = out.letter("kappa", "nu")
    deviation = out.letter("sigma", "varsigma")
    is_constant = escape.dimension.is_number
    dimension = escape.dimension if is_constant else out.letter("d", "n")
    parts = (rate, deviation**2 / sympy.Symbol("N"), escape.radius, dimension)
    out.say("In the linear noise approximation, the mean time to leave the region is")
    out.equations([(_time(out), mean_escape_time(*parts))])
    out.say(
        *("Here ", rate, " is the growth rate of the distance, and ", deviation**2),
        *(" is ", SIZE, " times the variance that each of its ", dimension),
        " coordinates gains in unit time:" if dimension != 1 else " coordinate gains in unit time:",
    )
    constants = [(rate, escape.rate), (deviation**2, escape.noise)]
    out.equations(constants + [(dimension, escape.dimension)] * (not is_constant))
    if escape.is_number:
        out.say("At ", SIZE, " = ", escape.size, " this gives")
        out.equations([(_time(out), escape.evalf(6))])
    scaling, limits = escape.scaling, escape_asymptotes(*parts)
    if isinstance(scaling, str):
        out.say("The growth of the time with ", SIZE, f" is {scaling}.")
        limits = {scaling: limits[scaling]}
    for name, limit in limits.items():
        describe_asymptote(out, limit, f"Its {name} limit")


def describe_asymptote(out: Writer, limit: Asymptote, name: str = "This limit") -> None:
    out.say(f"{name}, with the next order, is good to 1% where ", limit.valid, ":")
    out.equations([(_time(out), limit.refined)], relation=ABOUT)


def _time(out: Writer) -> Box:
    return Scripts(out.box(out.letter("T", "tau")), word("esc"))

"""The master equation, the Fokker-Planck equation, and fixation under weak selection."""

from typing import Any

import sympy

from gamenoise.symbolic.populations.fixation_series import WeakSelection
from gamenoise.symbolic.populations.master_equation import FokkerPlanck, MasterEquation
from gamenoise.symbolic.typesetting.boxes import (
    MINUS,
    NEGATIVE,
    PARTIAL,
    PLUS,
    SLASH,
    THIN,
    TIMES,
    Box,
    Fenced,
    Fraction,
    Scripts,
    applied,
    bold,
    digits,
    row,
    subscripted,
    word,
)
from gamenoise.symbolic.typesetting.descriptions.models import (
    MOST_LISTED,
    describe_transitions,
)
from gamenoise.symbolic.typesetting.descriptions.notation import (
    NOISE,
    SIZE,
    STATE,
    fixation_letter,
    sum_over,
    time_letter,
    transition_letter,
)
from gamenoise.symbolic.typesetting.layout.products import has_minus_sign
from gamenoise.symbolic.typesetting.writer import Writer

_STEP, _DRIFT = bold("s"), bold("A")


def describe_master_equation(out: Writer, master: MasterEquation) -> None:
    out.introduce(master.model)
    time, rate = time_letter(out), Scripts(transition_letter(out), _STEP)

    def flux(state: Box) -> Box:
        return row(applied(rate, state), TIMES, applied(_density(out), state, time))

    before = row(STATE, MINUS, _STEP, SLASH, SIZE)
    balance = Fenced("[", row(flux(before), MINUS, flux(STATE)), "]")
    out.say("The probability of the state ", STATE, " = ", master.variables, " obeys")
    out.equations([(_change(out), row(SIZE, sum_over(_STEP), balance))])
    out.say("The sum runs over the jumps ", _STEP, " of the counts, which have the rates")
    describe_transitions(out, master.model, master.model.transitions(master.model.general_state))
    jumps = master.jumps[:MOST_LISTED]
    out.table(["From", "To", _STEP], ([j.source, j.target, j.step] for j in jumps))


def describe_fokker_planck(out: Writer, equation: FokkerPlanck) -> None:
    out.introduce(equation.model)
    i, j = out.letter("i", "k"), out.letter("j", "l")
    along = [row(PARTIAL, Scripts(STATE, index)) for index in (i, j)]
    first = Fraction(PARTIAL, along[0])
    second = Fraction(Scripts(PARTIAL, sup=digits(2)), row(along[0], THIN, along[1]))
    drift = applied(first, row(Scripts(_DRIFT, i), TIMES, _density(out)))
    spread = applied(second, row(subscripted(NOISE, i, j), TIMES, _density(out)))
    half = Fraction(digits(1), row(digits(2), TIMES, SIZE))
    out.explain(
        "To second order in {step} the density of {z} = {variables} obeys the Fokker-Planck "
        "equation",
        step=row(digits(1), SLASH, SIZE),
        z=STATE,
        variables=equation.variables,
    )
    flux, diffusion = row(sum_over(i), drift), row(half, sum_over(i, j), spread)
    out.equations([(_change(out), row(row(NEGATIVE, flux), PLUS, diffusion))])
    out.say("It holds for typical fluctuations, not for rare ones. The drift and diffusion are")
    out.matrix(_DRIFT, equation.drift)
    out.matrix(NOISE, equation.diffusion)


def describe_weak_selection(out: Writer, series: WeakSelection) -> None:
    out.introduce(series.model)
    w = series.parameter
    chance, time = fixation_letter(out), out.letter("tau", "theta")
    fixing = Scripts(time, word("fix"))
    out.explain(
        "One mutant fixes with probability {chance}. It is lost or fixed after a mean of {time} "
        "generations, and after {fixing} if it fixes. While {strength} is small,",
        chance=chance,
        time=time,
        fixing=fixing,
        strength=row(SIZE, TIMES, out.box(w)),
    )
    rest = out.layout(sympy.Order(w ** (series.order + 1)))
    results = (series.probability, series.time, series.conditional_time)

    def order(term: Any) -> tuple[Any, bool]:
        return term.as_coeff_exponent(w)[1], has_minus_sign(term)

    sums = (out.layout.terms(sorted(sympy.Add.make_args(result), key=order)) for result in results)
    rights = (row(total, PLUS, rest) for total in sums)
    out.equations(zip((chance, time, fixing), rights, strict=True))


def _density(out: Writer) -> Box:
    return out.letter("P", "Pi")


def _change(out: Writer) -> Box:
    return Fraction(row(PARTIAL, _density(out)), row(PARTIAL, time_letter(out)))

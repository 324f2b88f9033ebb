"""A fixed point: its stability, and the linear noise around it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count, islice
from typing import Any

import sympy

from gamenoise.symbolic.algebra.implicit import is_implicit
from gamenoise.symbolic.point import Point
from gamenoise.symbolic.typesetting.boxes import (
    EQUALS,
    MINUS,
    PLUS,
    TIMES,
    Atom,
    Box,
    Scripts,
    applied,
    bracketed,
    digits,
    row,
    subscripted,
)
from gamenoise.symbolic.typesetting.descriptions.models import recall_model
from gamenoise.symbolic.typesetting.descriptions.notation import (
    COVARIANCE,
    FIXED,
    FLUCTUATION,
    IDENTITY,
    JACOBIAN,
    MEAN_SHIFT,
    NOISE,
    RESPONSE,
    SCALED_DEVIATION,
    SIZE,
    SPECTRUM,
    STATE,
    average,
    frequency_letter,
    frequency_measure,
    is_readable,
    transposed,
)
from gamenoise.symbolic.typesetting.rewriting.rounding import rounded, trimmed
from gamenoise.symbolic.typesetting.writer import Writer


def describe_point(out: Writer, point: Point) -> None:
    out.introduce(point.model)
    describe_place(out, point)
    describe_surroundings(out, point)
    recall_model(out, point.model)


def describe_surroundings(out: Writer, point: Point) -> None:
    """Stability and fluctuations."""
    out.names.reserve(point.unknowns)
    out.abbreviations.offer(point.abbreviations)
    _linearisation(out, point)
    _eigenvalues(out, point)
    _stability(out, point)
    _noise(out, point)
    if not point.may_be_stable:
        out.say("As the point is not stable, it has no stationary covariance or spectrum.")
    else:
        _covariance(out, point)
        _spectrum(out, point)


def describe_place(out: Writer, point: Point) -> None:
    """The state, and the equations or inequalities that come with it."""
    out.say("The general fixed point is" if point.implicit else "There is a fixed point at")
    out.equations([(FIXED, shown_state(point.state))])
    if is_readable([point.conditions]):
        out.conditions("subject to" if point.implicit else "provided that", point.conditions)
    else:
        out.say("Its conditions are too long to print. They are in point.conditions.")


def shown_state(state: Sequence[Sequence[Any]]) -> Any:
    """One population's vector needs no second pair of brackets."""
    vectors = [sympy.Tuple(*map(rounded, vector)) for vector in state]
    return vectors[0] if len(vectors) == 1 else sympy.Tuple(*vectors)


def _linearisation(out: Writer, point: Point) -> None:
    kind = "map" if point.time == "discrete" else "flow"
    coordinates = row(STATE, EQUALS, out.box(point.variables))
    out.say("In the coordinates ", coordinates, f" the {kind} has the Jacobian ", JACOBIAN, ".")
    _matrix(out, point, JACOBIAN, point.jacobian, "jacobian")


def _eigenvalues(out: Writer, point: Point) -> None:
    if is_readable(point.eigenvalues):
        out.say("Its eigenvalues are")
        out.equations(_numbered(out.letter("lambda", "Lambda"), point.eigenvalues))
        return
    polynomial = point.characteristic_polynomial
    if is_readable([polynomial]):
        out.conditions("Its eigenvalues solve", sympy.Eq(polynomial, 0, evaluate=False))


def _numbered(letter: Box, values: Sequence[Any]) -> Iterator[tuple[Box, Any]]:
    """Each distinct value once, with as many subscripts as it has repeats."""
    numbers = map(digits, count(1))
    for value, repeats in Counter(values).items():
        yield subscripted(letter, *islice(numbers, repeats)), value


def _stability(out: Writer, point: Point) -> None:
    stability = point.stability
    if isinstance(stability, str):
        out.say(f"The point is {stability}.")
    elif stability is sympy.false:
        out.say("The point is not stable at any values of the parameters.")
    elif is_readable([stability]):
        out.conditions("The point is stable where", stability)
    else:
        rule = "a modulus below 1" if point.time == "discrete" else "a negative real part"
        out.say(f"The point is stable where every eigenvalue has {rule}.")


def _noise(out: Writer, point: Point) -> None:
    out.explain(
        "To leading order in 1/{N} the fluctuations {xi} follow the Jacobian, and gain in each "
        "unit of time a Gaussian noise with the covariance {D}.",
        N=SIZE,
        xi=row(FLUCTUATION, EQUALS, SCALED_DEVIATION),
        D=NOISE,
    )
    _matrix(out, point, NOISE, point.noise, "noise")


def _covariance(out: Writer, point: Point) -> None:
    J, C = JACOBIAN, COVARIANCE
    if point.time == "discrete":
        equation = row(C, EQUALS, J, TIMES, C, TIMES, transposed(J), PLUS, NOISE)
    else:
        equation = row(J, TIMES, C, PLUS, C, TIMES, transposed(J), PLUS, NOISE, EQUALS, digits(0))
    where = "Their" if point.stability == "stable" else "Where the point is stable, their"
    covariance = row(C, EQUALS, average(FLUCTUATION, TIMES, transposed(FLUCTUATION)))
    out.say(f"{where} stationary covariance ", covariance, " solves ", equation, ".")
    if _matrix(out, point, C, point.covariance, "covariance"):
        shift = row(MEAN_SHIFT, EQUALS, SIZE, TIMES, bracketed(row(average(STATE), MINUS, FIXED)))
        if point.mean_shift.is_zero_matrix:
            out.say("The shift of the mean, ", shift, ", is 0.")
        else:
            out.say("The shift of the mean is ", shift, ".")
            _matrix(out, point, MEAN_SHIFT, point.mean_shift, "mean_shift")


def _spectrum(out: Writer, point: Point) -> None:
    omega = frequency_letter(out)
    phase = sympy.I * omega
    turn = out.box(sympy.exp(phase) if point.time == "discrete" else phase)
    inverse = Scripts(bracketed(row(turn, TIMES, IDENTITY, MINUS, JACOBIAN)), sup=out.box(-1))
    matrix = row(RESPONSE, TIMES, NOISE, TIMES, Scripts(RESPONSE, sup=Atom("sign", "†")))
    out.explain(
        "The spectrum is {spectrum} with {response}, and its integral with {measure} is {C}.",
        spectrum=row(applied(SPECTRUM, out.box(omega)), EQUALS, matrix),
        response=row(RESPONSE, EQUALS, inverse),
        measure=frequency_measure(out.box(omega)),
        C=COVARIANCE,
    )
    power = point.spectrum(omega)[0, 0]
    if is_readable([power]):
        out.say("The power spectrum of ", point.variables[0], " is")
        first = subscripted(SPECTRUM, digits(1), digits(1))
        out.equations([(applied(first, out.box(omega)), power)])
    resonance = point.resonance
    if resonance != 0 and is_readable([resonance]):
        out.say("The resonance frequency, that of the least damped rotation, is")
        out.equations([(Scripts(out.box(omega), digits(0)), resonance)])


def _matrix(out: Writer, point: Point, symbol: Box, matrix: Any, attribute: str) -> bool:
    """Show the matrix if it has a closed form that can be read, and tell whether it has."""
    if is_implicit(list(map(trimmed, matrix))):
        out.say("No closed form of ", symbol, " was found within the limits on time and size.")
        return False
    if not is_readable(set(matrix)):
        out.say("The formula for ", symbol, f" is too long to print. It is in point.{attribute}.")
        return False
    out.matrix(symbol, matrix)
    return True

"""A formula in a model's names, as a prediction at any N."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import mpmath
import numpy as np
import sympy

from gamenoise.errors import InputError, UndefinedError, unknown_name
from gamenoise.expressions import Value, exact, symbols_of
from gamenoise.processes.process import Process
from gamenoise.regions import Radial
from gamenoise.states import independent
from gamenoise.table import Floats
from gamenoise.verify.quantities import EscapeTime, Quantity, Spectrum
from gamenoise.verify.theory.callables import (
    DIGITS,
    evaluate,
    generated,
    is_elementary,
    lambdify,
    with_numbers,
)

FREQUENCY = "omega"
RADIUS = "radius"

# A context of its own, since mpmath's precision belongs to the whole process.
_PRECISE = mpmath.mp.clone()
_PRECISE.dps = 2 * DIGITS
_PRECISE_NAMES = {name: getattr(_PRECISE, name) for name in dir(mpmath) if hasattr(_PRECISE, name)}


class Formula:
    """Text or SymPy in the model's parameters and state variables, `pi`, `omega` and `radius`."""

    def __init__(self, formula: Value) -> None:
        # A derived spectrum may be written with the imaginary unit, which text never holds.
        is_sympy = isinstance(formula, sympy.Expr) and not formula.is_Matrix
        self.expression: sympy.Expr = formula if is_sympy else exact(formula, "The formula")
        self.names = list(symbols_of([self.expression]))

    def __call__(self, quantity: Quantity, model: Process, flat: Floats | None) -> Any:
        values = self._values(quantity, model, flat)
        if isinstance(quantity, Spectrum):
            return spectrum_function(self.expression, values)
        value = evaluate(self.expression, values)
        if isinstance(value, complex):
            raise UndefinedError(f"The formula must be real, and here it is {value:.4g}.")
        return value

    def _values(self, quantity: Quantity, model: Process, flat: Floats | None) -> dict[str, Any]:
        known: dict[str, Any] = {"pi": sympy.pi}
        if flat is not None:
            variables = map(str, model.flat_variables)
            known |= zip(variables, flat[independent(model.shape)].tolist(), strict=True)
        if isinstance(quantity, EscapeTime) and isinstance(quantity.region, Radial):
            known[RADIUS] = evaluate(quantity.region.radius, model.values)
        known |= model.values | {"N": model.size}
        for name in self.names:
            if name == FREQUENCY and isinstance(quantity, Spectrum):
                if name in known:
                    raise InputError("In a spectrum omega is the frequency. Rename the parameter.")
            elif name not in known:
                known[name] = _keyword(model, name, [*known, *model.names])
        return {name: known[name] for name in self.names if name in known}


def spectrum_function(expression: sympy.Expr, values: Mapping[str, Any]) -> Callable[..., Floats]:
    """The real part as a function of omega, in floats unless they lose too many digits."""
    reduced = with_numbers(expression, values)
    quick, precise = lambdify(reduced, [FREQUENCY]), _precise(reduced)

    def spectrum(omega: Floats) -> Floats:
        with np.errstate(all="ignore"):
            power = np.real(quick(omega)).astype(float)
        # A polynomial that is multiplied out cancels most where the spectrum is large.
        probes = [int(abs(power).argmax()), int(omega.argmin()), int(omega.argmax())]
        if is_elementary(reduced) and not np.allclose(
            power.flat[probes], precise(omega.flat[probes]), rtol=1e-6, atol=0
        ):
            power = precise(omega)
        if not np.isfinite(power).all():
            place = omega[~np.isfinite(power)][0]
            raise UndefinedError(f"A spectrum must be finite, and is not at omega = {place:.4g}.")
        return power

    return spectrum


def _precise(expression: sympy.Expr) -> Callable[[Floats], Floats]:
    """With many digits. Only elementary expressions have code, so it is made on first use."""
    code = cache(lambda: generated([expression], [FREQUENCY], _PRECISE_NAMES, "mpmath"))

    def value(omega: float) -> float:
        try:
            return float(code()(_PRECISE.mpf(omega))[0].real)
        except ZeroDivisionError:
            return np.nan

    return np.vectorize(value, otypes=[float])


def _keyword(model: Process, name: str, known: list[str]) -> sympy.Expr:
    """A keyword without one value of its own: r where alpha was given, or one for each player."""
    if name not in model.parameters:
        variables = list(map(str, model.flat_variables))
        if name in variables or name in model.symbols:
            raise InputError(f"The formula uses {name}, which has no value here. Write it out.")
        raise unknown_name("parameter or state variable", name, dict.fromkeys(known + variables))
    values = set(model.exact(name))
    if len(values) > 1:
        raise InputError(
            f"{name} differs between players, so a formula cannot use it. Give the model symbols, "
            f'as in {name}=["k1", "k2"], and use those.'
        )
    value: sympy.Expr = values.pop()
    return value

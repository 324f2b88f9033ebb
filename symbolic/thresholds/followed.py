"""Thresholds as numbers, for a point that moves with the parameter by no formula."""

import math

import numpy as np
import sympy

from gamenoise.errors import LimitError, UndefinedError
from gamenoise.states import split
from gamenoise.symbolic.algebra.trees import replacer
from gamenoise.symbolic.dynamics.base import column
from gamenoise.symbolic.rest.faces import Face
from gamenoise.symbolic.search.following import Branch, Event
from gamenoise.symbolic.search.systems import Compiled, System
from gamenoise.symbolic.thresholds.bifurcations import Threshold, rotating_kind, stationary_kind
from gamenoise.table import Array, Floats

# The parameter is followed up and down by this factor.
REACH = 1e8
MAX_DIMENSION = 24
# The digits that are right: at a crossing, and at the end of a branch, where the state has fewer.
_DIGITS = 13
_END_DIGITS = (10, 7)


def followed_thresholds(
    face: Face, state: Array, parameter: sympy.Symbol, present: sympy.Expr
) -> list[Threshold]:
    """Follow a state of numbers, which rests where the parameter has its present value."""
    if (size := len(face.dynamics.variables)) > MAX_DIMENSION:
        raise LimitError(
            f"A point without a formula is followed in up to {MAX_DIMENSION} dimensions, and this "
            f"one has {size}. Use numeric.at(model, state).critical."
        )
    path = _Path(face, parameter, present)
    start = np.append(face.coordinates(state), 0)
    if not np.isfinite(start).all():
        raise UndefinedError(
            f"The point has no Jacobian once {parameter} leaves {present}, because a player with "
            "memory loss uses every strategy. Take an interior point."
        )
    branch = Branch(path.system, path.growth)
    return [path.threshold(event) for end in path.ends for event in branch.events(start, end)]


class _Path:
    """The face's equations with one more unknown, on which the parameter depends exponentially."""

    def __init__(self, face: Face, parameter: sympy.Symbol, present: sympy.Expr) -> None:
        self.dynamics, self.parameter = face.dynamics, parameter
        time, reach = sympy.Dummy(), math.log(REACH)
        keyword = self.dynamics.model.parameters.get(parameter.name)
        if keyword and parameter.name in self.dynamics.model.given:
            origin = present or 1 / sympy.Rational(REACH)
            formula = origin * sympy.exp(time)
            top = math.log(keyword.high / origin) if keyword.high else reach * (1 if present else 2)
            self.ends = [end for end in (-reach if present else 0, top) if end]
        else:
            formula = present + (abs(present) or 1) * sympy.sinh(time)
            self.ends = [-reach, reach]
        at, plain = replacer({parameter: formula}), face.system
        unknowns = [*plain.unknowns, time]
        self.system = System(unknowns, list(map(at, plain.residuals)), plain.state)
        drift = self.dynamics.jacobian(column(plain.state))
        self._drift = Compiled(unknowns, [at(sympy.sympify(entry)) for entry in drift.flat])
        self._value = Compiled(unknowns, [formula])

    def drift(self, point: Floats) -> Floats:
        return self._drift(point).astype(float).reshape(len(self.dynamics.variables), -1)

    def growth(self, point: Floats) -> float:
        """That of the least stable mode, relative to the size of the Jacobian."""
        drift = np.clip(np.nan_to_num(self.drift(point)), -1e100, 1e100)
        size = abs(drift).max() or 1
        return float(np.tanh(self._growths(np.linalg.eigvals(drift)).max() / size))

    def threshold(self, event: Event) -> Threshold:
        digits, state_digits = (_DIGITS, _DIGITS) if event.kind == "crossing" else _END_DIGITS
        value = sympy.Float(self._value(event.point)[0], digits)
        state = column([sympy.Float(x, state_digits) for x in self.system.states(event.point)])
        kind, frequency = (
            self._crossing(event.point, value, state)
            if event.kind == "crossing"
            else (event.kind, sympy.S.Zero)
        )
        vectors = tuple(map(tuple, split(state, self.dynamics.model.shape)))
        return Threshold(self.parameter, value, kind, frequency, sympy.true, vectors)

    def _growths(self, rates: Array) -> Array:
        return rates.real + abs(rates) ** 2 / 2 if self.dynamics.discrete else rates.real

    def _crossing(self, point: Floats, value: sympy.Expr, state: Array) -> tuple[str, sympy.Expr]:
        drift = self.drift(point)
        rates = np.linalg.eigvals(drift)
        rate = rates[self._growths(rates).argmax()]
        if abs(rate.imag) > 1e-7 * abs(drift).max():
            turn = np.angle(1 + rate) if self.dynamics.discrete else rate.imag
            return rotating_kind(self.dynamics), sympy.Float(abs(turn), _DIGITS)
        if rate.real < -1:
            return "flip", sympy.pi
        return stationary_kind(self.dynamics, {self.parameter: value}, state, drift), sympy.S.Zero

"""Thresholds as numbers, for a point that moves with the parameter by no formula."""

import math
from collections.abc import Iterator
from itertools import takewhile

import numpy as np
import sympy

from gamenoise.errors import LimitError, UndefinedError
from gamenoise.processes.process import Process
from gamenoise.solvers.bifurcations import Crossing, Modes, Watcher
from gamenoise.solvers.continuation import Curves, Node, bordered
from gamenoise.solvers.thresholds import thresholds
from gamenoise.states import split
from gamenoise.symbolic.algebra.trees import replacer
from gamenoise.symbolic.dynamics.base import column
from gamenoise.symbolic.rest.faces import Face
from gamenoise.symbolic.search.systems import Compiled, System
from gamenoise.symbolic.thresholds.bifurcations import Threshold, stationary_kind
from gamenoise.table import Array, Floats

# The parameter is followed up and down by this factor.
REACH = 1e8
MAX_DIMENSION = 24
# A step changes the parameter by 8% at most, and by more once it is off by a factor of e^2.
_UNIT, _STRIDE = 2.0, 0.04
# The digits that are right: at a crossing, and at the end of a branch, where the state has fewer.
_DIGITS = 13
_END_DIGITS = (10, 7)
# Entries of a Jacobian are cut off here, so that their squares are floats.
_HUGE = 1e100


def followed_thresholds(
    face: Face, state: Array, parameter: sympy.Symbol, present: sympy.Expr
) -> list[Threshold]:
    """Follow a state of numbers, which rests where the parameter has its present value."""
    if (size := len(face.dynamics.variables)) > MAX_DIMENSION:
        raise LimitError(
            f"A point without a formula is followed in up to {MAX_DIMENSION} dimensions, and this "
            f"one has {size}. Use numeric.at(model, state).critical."
        )
    start = np.append(face.coordinates(state), 0)
    if not np.isfinite(start).all():
        raise UndefinedError(
            f"The point has no Jacobian once {parameter} leaves {present}, because a player with "
            "memory loss uses every strategy. Take an interior point."
        )
    path = _Path(face, parameter, present)
    watcher = _PathWatcher(path, start)
    return [path.threshold(crossing) for crossing in thresholds(watcher, start, parameter.name)]


class _Path(Curves):
    """The face's equations with one more unknown, on which the parameter depends exponentially."""

    def __init__(self, face: Face, parameter: sympy.Symbol, present: sympy.Expr) -> None:
        self.dynamics, self.parameter = face.dynamics, parameter
        time, plain = sympy.Dummy(), face.system
        formula, low, high = _schedule(face.dynamics.model, parameter, present, time)
        super().__init__(np.isinf(face.box[1]).tolist(), low, high, _UNIT, _STRIDE)
        at, unknowns = replacer({parameter: formula}), [*plain.unknowns, time]
        self.system = System(unknowns, list(map(at, plain.residuals)), plain.state)
        drift = self.dynamics.jacobian(column(plain.state))
        self._drift = Compiled(unknowns, [at(sympy.sympify(entry)) for entry in drift.flat])
        self._value = Compiled(unknowns, [formula])

    def linearised(self, place: Floats, normal: Floats) -> tuple[Floats, Floats, float]:
        values, slopes = self.system.linearised(place)
        if len(values) != len(place) - 1:  # a family, or no solution beside this one
            return place, place, 0.0
        return bordered(slopes[:, :-1], slopes[:, -1], normal, values)

    def state(self, place: Floats) -> Floats:
        return self.system.states(place)

    def drift(self, place: Floats) -> Floats:
        """Its Jacobian, in all directions and not only along the face."""
        return self._drift(place).astype(float).reshape(len(self.dynamics.variables), -1)

    def decimals(self, place: Floats, digits: int, state_digits: int) -> tuple[sympy.Expr, Array]:
        """The parameter and the state."""
        state = column([sympy.Float(x, state_digits) for x in self.state(place)])
        return sympy.Float(self._value(place)[0], digits), state

    def threshold(self, crossing: Crossing) -> Threshold:
        digits = _END_DIGITS if crossing.is_turn else (_DIGITS, _DIGITS)
        value, state = self.decimals(crossing.place, *digits)
        frequency = sympy.Float(crossing.frequency, _DIGITS) if crossing.frequency else sympy.S.Zero
        if crossing.kind == "flip":
            frequency = sympy.pi
        vectors = tuple(map(tuple, split(state, self.dynamics.model.shape)))
        return Threshold(self.parameter, value, crossing.kind, frequency, sympy.true, vectors)


class _PathWatcher(Watcher):
    curves: _Path

    def __init__(self, path: _Path, start: Floats) -> None:
        super().__init__(path, path.dynamics.discrete)
        # At a threshold the whole Jacobian may vanish, although its terms do not.
        self._least_scale = abs(path.drift(start)).max()

    def follow(self, node: Node) -> Iterator[Node]:
        """For as long as the Jacobian is within the range of floats."""
        nodes = super().follow(node)
        return takewhile(lambda node: np.isfinite(self.curves.drift(node.place)).all(), nodes)

    def modes(self, place: Floats) -> Modes:
        drift = np.clip(np.nan_to_num(self.curves.drift(place)), -_HUGE, _HUGE)
        rates = np.linalg.eigvals(drift)
        # A mode of a map grows if |1 + rate| is above 1.
        growth: Array = rates.real + abs(rates) ** 2 / 2 if self.discrete else rates.real
        return Modes(rates, growth, max(abs(drift).max(), self._least_scale))

    def branching(self, crossing: Crossing, repeats: int, speed: float) -> Crossing:
        if repeats > 1:
            return crossing._replace(kind="branch point")
        path, place = self.curves, crossing.place
        value, state = path.decimals(place, _DIGITS, _DIGITS)
        kind = stationary_kind(path.dynamics, {path.parameter: value}, state, path.drift(place))
        return crossing._replace(kind=kind)


def _schedule(
    model: Process, parameter: sympy.Symbol, present: sympy.Expr, time: sympy.Symbol
) -> tuple[sympy.Expr, float, float]:
    """The parameter as a formula that has the present value at time 0, and the range of times."""
    keyword, reach = model.parameters.get(parameter.name), math.log(REACH)
    if keyword is None or parameter.name not in model.given:
        return present + (abs(present) or 1) * sympy.sinh(time), -reach, reach
    # A keyword is never negative, and one that is 0 starts just above.
    origin = present or 1 / sympy.Rational(REACH)
    low = -reach if present else 0
    # A step beyond the bound shows a threshold that lies on it.
    high = math.log(keyword.high / origin) + _STRIDE if keyword.high else low + 2 * reach
    return origin * sympy.exp(time), low, high

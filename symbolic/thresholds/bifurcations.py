"""A threshold, and the kind of bifurcation that happens at it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy
from mpmath.libmp.libmpf import prec_to_dps
from sympy.logic.boolalg import Boolean

from gamenoise.solvers.bifurcations import Kind
from gamenoise.symbolic.algebra.decimals import DIGITS
from gamenoise.symbolic.algebra.trees import replacer
from gamenoise.symbolic.dynamics.base import Dynamics, column
from gamenoise.symbolic.typesetting.notebook import Typeset
from gamenoise.table import Array, Floats

# Relative to its neighbours, a quantity below this is 0.
_NIL = 1e-6
# The same for the square term at a state of floats, which beside a branch point has few digits.
_BLURRED_NIL = 1e-4
# A flow is linear if its other terms are below this share of the Jacobian, or are only rounding.
_LINEAR, _ROUNDING = 1e-12, 1e-25
_STEP = sympy.Rational(1, 10**8)


@dataclass(frozen=True, repr=False)
class Threshold(Typeset):
    """Where `conditions` hold, the point changes at `parameter` = `value`, and is then at `state`.

    `frequency` is that of the critical mode, in radians per unit time. An `implicit` value holds
    unknowns, or is the parameter itself, and `conditions` has the equations that fix them. A
    `doubtful` threshold has conditions of which it is not known whether any values meet them.
    """

    parameter: sympy.Symbol
    value: sympy.Expr
    kind: Kind
    frequency: sympy.Expr
    conditions: Boolean
    state: tuple[tuple[sympy.Expr, ...], ...]
    implicit: bool = False
    doubtful: bool = False

    def __repr__(self) -> str:
        value = "a root of the conditions" if self.value == self.parameter else self.value
        marks = [mark for mark in ("implicit", "doubtful") if getattr(self, mark)]
        return f"Threshold({', '.join([f'{self.kind} at {self.parameter} = {value}', *marks])})"


def rotating_kind(dynamics: Dynamics) -> Kind:
    """The name for a complex pair of eigenvalues that crosses."""
    return "neimark-sacker" if dynamics.discrete else "hopf"


def stationary_kind(
    dynamics: Dynamics,
    values: Mapping[Any, Any],
    state: Array,
    drift: Floats,
    moves: Floats | None = None,
) -> Kind:
    """The name for a real eigenvalue that crosses, from numbers at which it does.

    The columns of `moves` are the directions in which the point is free to move. A critical mode
    among them is a fold. Otherwise the flow along that mode decides: a square term makes it
    transcritical, and only a cubic one a pitchfork.
    """
    left, sizes, right = np.linalg.svd(drift)
    if len(sizes) > 1 and sizes[-2] <= _NIL * sizes[0]:
        return "branch point"
    mode = right[-1]
    if moves is not None and np.linalg.norm(moves @ np.linalg.lstsq(moves, mode)[0] - mode) < _NIL:
        return "fold"
    square, cube = _bends(dynamics, values, state, mode)
    size = np.linalg.norm(square) + np.linalg.norm(cube)
    if size <= _LINEAR * sizes[0] + _ROUNDING:
        return "branch point"
    is_blurred = any(x.is_Float and prec_to_dps(x._prec) < DIGITS for x in state)
    nil = _BLURRED_NIL if is_blurred else _NIL
    return "transcritical" if abs(left[:, -1] @ square) > nil * size else "pitchfork"


def _bends(
    dynamics: Dynamics, values: Mapping[Any, Any], state: Array, mode: Floats
) -> tuple[Floats, Floats]:
    """The flow's second and third derivatives along the mode, by differences with many digits."""

    def padded(number: Any) -> sympy.Float:
        return sympy.Float(sympy.N(number, 2 * DIGITS), 3 * DIGITS)

    origin = column([padded(x) for x in state[dynamics.kept]])
    parameters = {symbol: padded(value) for symbol, value in values.items()}
    step = column([sympy.Rational(entry) * _STEP for entry in mode])

    def flow(steps: int) -> Any:
        at = replacer(
            parameters | dict(zip(dynamics.variables, origin + step * steps, strict=True))
        )
        return column([at(rate).evalf(3 * DIGITS) for rate in dynamics.velocity])

    back, here, ahead, far = map(flow, (-1, 0, 1, 2))
    square = np.array((ahead - 2 * here + back) / _STEP**2, complex).real
    cube = np.array((far - 3 * ahead + 3 * here - back) / _STEP**3, complex).real
    return square, cube

"""Equations without parameters, compiled for floats and intervals, and Newton's method."""

from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import sympy

from gamenoise.proofs.intervals import Interval
from gamenoise.symbolic.algebra.decimals import DIGITS
from gamenoise.symbolic.algebra.trees import compiled, differentiator, replacer
from gamenoise.table import Floats

_NEWTON_STEPS = 60
_POLISHING_STEPS = 12
_TINY = 1e-100


class Share(sympy.Function):
    """`Share(u, v, w, ...)` = exp(u) / (exp(u) + exp(v) + exp(w) + ...), which never overflows."""

    @classmethod
    def eval(cls, own: Any, *others: Any) -> Any:
        if all(argument.is_Number for argument in (own, *others)):
            return 1 / sympy.Add(1, *(sympy.exp(other - own) for other in others))
        return None

    def fdiff(self, argindex: int = 1) -> Any:
        if argindex == 1:
            return self * (1 - self)
        return -self * shares(self.args)[argindex - 1]

    @staticmethod
    def _imp_(own: Any, *others: Any) -> Any:
        """What `lambdify` calls."""
        arguments = own, *others
        if any(isinstance(argument, Interval) for argument in arguments):
            gaps = [Interval.of(other - own) for other in others]
            most, least = (sum(np.exp(g.high) for g in gaps), sum(np.exp(g.low) for g in gaps))
            return Interval(1 / (1 + most), 1 / (1 + least))
        stack = np.array(np.broadcast_arrays(*arguments))
        weights = np.exp(stack - stack.real.max(0))
        return weights[0] / weights.sum(0)


def shares(logarithms: Sequence[Any]) -> list[sympy.Expr]:
    """The probabilities that have these logarithms, but for a constant."""
    given = list(logarithms)
    return [Share(own, *given[:k], *given[k + 1 :]) for k, own in enumerate(given)]


class Compiled:
    """Expressions as a function of an array whose last axis runs over the unknowns."""

    def __init__(self, unknowns: Sequence[sympy.Symbol], expressions: Sequence[Any]) -> None:
        self._function = compiled(unknowns, expressions)

    def __call__(self, points: Floats) -> Floats:
        with np.errstate(all="ignore"):
            results = self._function(*points.T)
        if points.ndim == 1:
            return np.array(results)
        return np.stack(np.broadcast_arrays(points[:, 0], *results)[1:], axis=-1)

    def bounds(self, low: Floats, high: Floats) -> tuple[Floats, Floats]:
        """Over each of a stack of boxes. A function without interval form raises TypeError."""
        results = [Interval.of(r) for r in self._function(*map(Interval, low.T, high.T))]
        lows, highs = (
            np.stack(np.broadcast_arrays(low[:, 0], *ends)[1:], axis=-1)
            for ends in ([r.low for r in results], [r.high for r in results])
        )
        return lows, highs


class System:
    """`residuals` = 0 in `unknowns`, which stand for the flat `state`."""

    def __init__(
        self, unknowns: Sequence[sympy.Symbol], residuals: Sequence[Any], state: Iterable[Any]
    ) -> None:
        self.unknowns, self.state = list(unknowns), list(state)
        self.residuals = [_prepared(sympy.sympify(residual)) for residual in residuals]

    @cached_property
    def values(self) -> Compiled:
        return Compiled(self.unknowns, self.residuals)

    @cached_property
    def slopes(self) -> Compiled:
        """The Jacobian, row after row, for intervals."""
        slopes = [differentiator(unknown) for unknown in self.unknowns]
        return Compiled(self.unknowns, [slope(r) for r in self.residuals for slope in slopes])

    @cached_property
    def states(self) -> Compiled:
        return Compiled(self.unknowns, self.state)

    def jacobian(self, points: Floats) -> Floats:
        """By a step in an imaginary direction, which is exact to rounding and needs no algebra."""
        size = len(self.unknowns)
        moved = (points[..., np.newaxis, :] + 1j * _TINY * np.eye(size)).reshape(-1, size)
        slopes = self.values(moved).imag.reshape(*points.shape, -1) / _TINY
        return slopes.swapaxes(-1, -2)

    def newton(self, starts: Floats) -> Floats:
        """The solutions that a stack of starts lead to. A step that does harm is shortened."""
        points, damping = starts.astype(float), np.ones(len(starts))
        values = self.values(points)
        with np.errstate(all="ignore"):
            for _ in range(_NEWTON_STEPS):
                inverse = np.linalg.pinv(np.nan_to_num(self.jacobian(points), posinf=0, neginf=0))
                steps = (inverse @ values[..., np.newaxis])[..., 0]
                settled = (abs(steps) <= 1e-13 * (1 + abs(points))).all(-1)
                if (settled | ~(damping > 1e-6)).all():
                    break
                trials = points - damping[:, np.newaxis] * steps
                tried = self.values(trials)
                better = np.linalg.norm(tried, axis=-1) < np.linalg.norm(values, axis=-1)
                points[better], values[better] = trials[better], tried[better]
                damping = np.where(better, np.minimum(1, damping * 4), damping / 4)
        solved: Floats = points[abs(values).max(-1) <= 1e-9 * (1 + abs(points).max(-1))]
        return solved

    def polished(self, solution: Floats) -> tuple[list[sympy.Expr], bool]:
        """The state in decimals, and whether all digits settled, as they do at a simple root."""
        inverse = np.linalg.pinv(np.nan_to_num(self.jacobian(solution)))
        digits = DIGITS + 10
        point = [sympy.Float(value, digits) for value in solution]
        for _ in range(_POLISHING_STEPS):
            at = replacer(dict(zip(self.unknowns, point, strict=True)))
            step = inverse @ np.array([at(r).evalf(digits) for r in self.residuals], float)
            if settled := bool((abs(step) <= 10.0 ** (-2 - DIGITS) * (1 + abs(solution))).all()):
                break
            point = [sympy.Float(p - change, digits) for p, change in zip(point, step, strict=True)]
        return [at(entry).evalf(DIGITS) for entry in self.state], settled


@lru_cache(maxsize=4096)
def _prepared(node: Any) -> Any:
    """With logistic functions that cannot overflow, and no |x|, which has no complex slope."""
    if isinstance(node, Share) or not node.args:
        return node
    arguments = tuple(map(_prepared, node.args))
    if isinstance(node, sympy.Abs):
        return sympy.Max(arguments[0], -arguments[0], evaluate=False)
    if node.is_Pow and node.exp == -1 and isinstance(arguments[0] - 1, sympy.exp):
        return Share(0, (arguments[0] - 1).exp)
    return node if arguments == node.args else node.func(*arguments)

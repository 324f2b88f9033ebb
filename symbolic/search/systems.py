"""Equations without parameters, compiled for floats and intervals, and Newton's method."""

from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import sympy

from gamenoise.solvers.intervals import Interval, share
from gamenoise.solvers.newton import newton
from gamenoise.symbolic.algebra.decimals import DIGITS
from gamenoise.symbolic.algebra.trees import compiled, differentiator, replacer
from gamenoise.table import Floats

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
            return share([Interval.of(other - own) for other in others])
        stack = np.empty(
            (len(arguments), *np.broadcast(*arguments).shape), np.result_type(*arguments)
        )
        for position, argument in enumerate(arguments):
            stack[position] = argument
        weights = np.exp(stack - stack.real.max(0))
        return weights[0] / weights.sum(0)


def shares(logarithms: Sequence[Any]) -> list[sympy.Expr]:
    """The probabilities that have these logarithms, but for a constant."""
    given = list(logarithms)
    return [Share(own, *given[:k], *given[k + 1 :]) for k, own in enumerate(given)]


class Compiled:
    """Expressions as a function of an array whose last axis runs over the unknowns."""

    def __init__(self, unknowns: Sequence[sympy.Symbol], expressions: Sequence[Any]) -> None:
        self._function = compiled(unknowns, [_prepared(sympy.sympify(e)) for e in expressions])

    def __call__(self, points: Floats) -> Floats:
        with np.errstate(all="ignore"):
            results = self._function(*points.T)
        if points.ndim == 1:
            return np.array(results)
        return _columns(results, points)

    def bounds(self, low: Floats, high: Floats) -> Interval:
        """Over each of a stack of boxes. A function without interval form raises TypeError."""
        results = [Interval.of(r) for r in self._function(*map(Interval, low.T, high.T))]
        lows, highs = (
            _columns([r.low for r in results], low),
            _columns([r.high for r in results], low),
        )
        return Interval(lows, highs, slack=None)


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

    def linearised(self, points: Floats) -> tuple[Floats, Floats]:
        """Values and Jacobians, by imaginary steps: exact to rounding, and without algebra."""
        size = len(self.unknowns)
        moved = (points[..., np.newaxis, :] + 1j * _TINY * np.eye(size)).reshape(-1, size)
        values = self.values(moved).reshape(*points.shape, len(self.residuals))
        return values.real[..., 0, :], values.imag.swapaxes(-1, -2) / _TINY

    def newton(self, starts: Floats) -> Floats:
        """The solutions that a stack of starts lead to."""
        # Valid as probabilities and as log-odds, and with no entry that vanishes by chance.
        weights = np.sqrt(np.pi + np.arange(len(self.unknowns) + 1))
        terms = np.column_stack(self.linearised(weights[1:] / weights.sum()))
        scale = abs(terms[np.isfinite(terms)]).max(initial=0) or 1
        points, solved = newton(self.values, self._step, starts.astype(float), scale)
        return points[solved]

    def _step(self, points: Floats, values: Floats) -> Floats:
        slopes = np.nan_to_num(self.linearised(points)[1], posinf=0, neginf=0)
        steps: Floats = (np.linalg.pinv(slopes) @ values[..., np.newaxis])[..., 0]
        return steps

    def polished(self, solution: Floats) -> tuple[list[sympy.Expr], bool]:
        """The state in decimals, and whether all digits settled, as they do at a simple root."""
        digits = DIGITS + 10
        point = [sympy.Float(value, digits) for value in solution]
        for _ in range(_POLISHING_STEPS):
            at = replacer(dict(zip(self.unknowns, point, strict=True)))
            values = np.array([at(r).evalf(digits) for r in self.residuals], float)
            step = self._step(solution, values)
            if settled := bool((abs(step) <= 10.0 ** (-2 - DIGITS) * (1 + abs(solution))).all()):
                break
            point = [sympy.Float(p - change, digits) for p, change in zip(point, step, strict=True)]
        return [at(entry).evalf(DIGITS) for entry in self.state], settled


def _columns(results: Sequence[Any], points: Floats) -> Floats:
    """A row for each point, although a constant gives one number for all."""
    columns = np.empty((len(points), len(results)), points.dtype)
    for position, result in enumerate(results):
        columns[:, position] = result
    return columns


@lru_cache(maxsize=4096)
def _prepared(node: Any) -> Any:
    """With logistic terms that cannot overflow, and no |x|, which has no complex slope."""
    if isinstance(node, Share) or not node.args:
        return node
    arguments = tuple(map(_prepared, node.args))
    if isinstance(node, sympy.Abs):
        return sympy.Max(arguments[0], -arguments[0], evaluate=False)
    if node.is_Pow and node.exp == -1 and isinstance(arguments[0] - 1, sympy.exp):
        return Share(0, (arguments[0] - 1).exp)
    if node.is_Mul:
        for growing in (factor for factor in arguments if isinstance(factor, sympy.exp)):
            if (below := (1 + growing) ** -2) in arguments:
                others = (factor for factor in arguments if factor not in (growing, below))
                return sympy.Mul(Share(0, growing.exp), Share(growing.exp, 0), *others)
    return node if arguments == node.args else node.func(*arguments)

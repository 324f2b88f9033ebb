"""Thresholds whose formulas are past the budget."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy
from sympy.logic.boolalg import Boolean

from gamenoise.solvers.bifurcations import Kind
from gamenoise.symbolic.algebra.polynomials import tidy, tidy_matrix
from gamenoise.symbolic.algebra.trees import differentiator, replacer, symbols_in
from gamenoise.symbolic.linear.entries import Window
from gamenoise.symbolic.thresholds.bifurcations import Threshold, rotating_kind

if TYPE_CHECKING:
    from gamenoise.symbolic.point import Point


def implicit_thresholds(point: "Point", parameter: sympy.Symbol) -> list[Threshold]:
    """From eigenvalues, if the parameter only damps every mode alike; else as equations."""
    return damped_thresholds(point, parameter) or _equations(point, parameter)


def damped_thresholds(point: "Point", parameter: sympy.Symbol) -> list[Threshold] | None:
    """The ends of the stable range, if the parameter only damps every mode alike."""
    drift = point.drift_jacobian
    pace = tidy([-differentiator(parameter)(drift[0, 0])])[0]
    rest = tidy_matrix(drift + pace * parameter * sympy.eye(drift.rows))
    stays = not point.implicit and parameter not in symbols_in(*point.flat, *rest.flat(), pace)
    if stays and point.theory.signs.usual(pace) == 1:
        return list(_damped(point, parameter, pace, rest))
    return None


def _damped(
    point: "Point", parameter: sympy.Symbol, pace: sympy.Expr, rest: sympy.ImmutableMatrix
) -> Iterator[Threshold]:
    """Where F = rest - pace * parameter, as it is for memory loss at a point that stays put."""
    dynamics = point.theory.dynamics
    window = Window.matrix(rest.rows, [int(dynamics.discrete)], rest)
    (lower, slow), (upper, fast) = window.tolist()
    rotating = rotating_kind(dynamics)
    cases: list[tuple[Any, Kind, Any, Any]] = [
        (lower, "branch point", sympy.S.Zero, slow <= 0),
        (lower, rotating, sympy.asin(slow) if dynamics.discrete else slow, slow > 0),
    ]
    # Two players who only answer each other have eigenvalues in pairs +-mu, and then no upper end.
    own = np.array(rest)[dynamics.owners[:, None] == dynamics.owners]
    is_paired = len(point.model.shape) == 2 and not any(own)
    if dynamics.discrete and not is_paired:
        cases += [
            (upper, "flip", sympy.pi, fast <= 0),
            (upper, rotating, sympy.pi - sympy.asin(fast), fast > 0),
        ]
    ranges = (c for c in sympy.And.make_args(point.model.assumptions) if c.has(parameter))
    needs = sympy.And(point.conditions, *ranges, lower <= upper if dynamics.discrete else True)
    for end, kind, frequency, condition in cases:
        conditions = replacer({parameter: end / pace})(needs) & condition
        yield Threshold(parameter, end / pace, kind, frequency, conditions, point.state)


def _equations(point: "Point", parameter: sympy.Symbol) -> list[Threshold]:
    """The equations for each way to lose stability."""
    dynamics, drift = point.theory.dynamics, point.drift_jacobian
    marginal = sympy.And(point.conditions, sympy.Eq(point.modes.growth, 0, evaluate=False))

    def with_rate(rate: int) -> Boolean:
        shifted = sympy.ImmutableMatrix(drift - rate * sympy.eye(drift.rows))
        return sympy.Eq(sympy.Determinant(shifted), 0, evaluate=False)

    kinds: dict[Kind, tuple[Any, Boolean]] = {
        "fold" if point.implicit else "branch point": (sympy.S.Zero, with_rate(0))
    }
    if dynamics.discrete:
        kinds["flip"] = sympy.pi, with_rate(-2)
    neither = sympy.And(*(~condition for _, condition in kinds.values()))
    kinds[rotating_kind(dynamics)] = point.resonance, neither
    return [
        Threshold(parameter, parameter, kind, frequency, marginal & condition, point.state, True)
        for kind, (frequency, condition) in kinds.items()
    ]

"""Thresholds as formulas: where one margin of stability vanishes and no other is negative."""

from dataclasses import dataclass, replace
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy
from sympy.logic.boolalg import Boolean

from gamenoise.solvers.bifurcations import Kind
from gamenoise.states import split
from gamenoise.symbolic.algebra.budget import SECONDS, Budget, OverBudgetError
from gamenoise.symbolic.algebra.decimals import DIGITS
from gamenoise.symbolic.algebra.polynomials import tidy
from gamenoise.symbolic.algebra.radicals import radicands
from gamenoise.symbolic.algebra.signs import Signs
from gamenoise.symbolic.algebra.trees import (
    denominators,
    is_inequality,
    powers,
    replacer,
    room,
    symbols_in,
)
from gamenoise.symbolic.algebra.zeros import zeros
from gamenoise.symbolic.dynamics.base import column
from gamenoise.symbolic.thresholds.bifurcations import Threshold, rotating_kind, stationary_kind
from gamenoise.symbolic.thresholds.candidates import Candidate, Freed
from gamenoise.symbolic.thresholds.screening import Values, screened

if TYPE_CHECKING:
    from gamenoise.symbolic.point import Point


@dataclass(frozen=True)
class _Formula:
    value: sympy.Expr
    kind: Kind
    frequency: sympy.Expr
    # The range of the parameter is not among them.
    conditions: frozenset[Boolean]
    doubtful: bool


def exact_thresholds(point: "Point", parameter: sympy.Symbol) -> list[Threshold] | None:
    """None if they are past the budget. The point's model has the parameter as a symbol."""
    margins, freed = point.modes.margins, Freed(point, parameter)
    if margins is None:
        return None
    try:
        kept = screened(freed, freed.candidates(margins, Budget(2 * SECONDS)))
    except OverBudgetError:
        return None
    found = [
        _Formula(
            c.value, _kind(freed, c, values), _frequency(freed, c), c.conditions, values is None
        )
        for c, values in kept.items()
    ]
    for first, second in combinations(list(dict.fromkeys(found)), 2):
        if first in found and second in found and (merged := _merged(first, second, freed.signs)):
            found = [merged if own == first else own for own in found if own != second]
    distinct = {(formula.value, formula.conditions): formula for formula in found}
    return [_threshold(freed, formula) for formula in distinct.values()]


def _threshold(freed: Freed, formula: _Formula) -> Threshold:
    point, value = freed.point, formula.value
    flat = freed.at(point.flat, value)
    conditions = freed.signs.conjunction({*formula.conditions, *freed.in_range(value)})
    return Threshold(
        freed.parameter,
        value,
        formula.kind,
        formula.frequency,
        _guarded(freed, conditions, [value, *flat]),
        tuple(map(tuple, split(column(flat), point.model.shape))),
        point.implicit or value == freed.parameter,
        formula.doubtful,
    )


def _guarded(freed: Freed, conditions: Boolean, formulas: list[sympy.Expr]) -> Boolean:
    """Also that nothing is divided by 0. With that, `subs` gives False and compares no NaN."""
    parts: set[Any] = set(sympy.And.make_args(conditions))
    # If one of these is 0, the point is off its face whatever the parameter is.
    shares = (base for x in freed.point.flat for base, _ in powers(x) if not base.is_number)
    steady = {base for base in shares if not base.has(freed.parameter, *freed.point.unknowns)}
    signs = freed.signs
    own = {base for base in denominators(*formulas) | steady if signs.zero(base) is not sympy.false}
    for base in own | denominators(conditions):
        weak = [c for c in parts if is_inequality(c) and room(c) in (base, -base)]
        strict = [signs.positive(room(c)) for c in weak] or [signs.positive(base**2)]
        parts = parts.difference(weak).union(strict)
    return sympy.And(*parts)


def _merged(first: _Formula, second: _Formula, signs: Signs) -> _Formula | None:
    """One formula with |g| for two that differ only in holding where g >= 0 and where g <= 0."""
    differing: list[Any] = [
        *first.conditions - second.conditions,
        *second.conditions - first.conditions,
    ]
    is_alike = first.kind == second.kind and first.frequency == second.frequency
    if not is_alike or len(first.conditions) != len(second.conditions) or len(differing) != 2:
        return None
    if not all(is_inequality(condition) for condition in differing):
        return None
    gap, mirrored = (room(condition) for condition in differing)
    half = tidy([(first.value - second.value) / 2])[0]
    weight = tidy([half / gap])[0]
    if gap + mirrored != 0 or signs.usual(weight) is None:
        return None
    shared = set(sympy.Add.make_args(first.value)) & set(sympy.Add.make_args(second.value))
    mean = tidy([first.value - half - sympy.Add(*shared)])[0]
    value = sympy.Add(mean, weight * sympy.Abs(gap), *shared)
    return replace(first, value=value, conditions=first.conditions & second.conditions)


def _frequency(freed: Freed, candidate: Candidate) -> Any:
    frequency = replacer({freed.parameter: candidate.value})(candidate.margin.frequency)
    if isinstance(frequency, sympy.acos):
        return sympy.acos(tidy(frequency.args)[0])
    return tidy([frequency])[0]


def _kind(freed: Freed, candidate: Candidate, values: Values | None) -> Kind:
    point, crossing = freed.point, candidate.margin.crossing
    if crossing != "real":
        return "flip" if crossing == "flip" else rotating_kind(point.theory.dynamics)
    if values is not None and candidate.value == freed.parameter:
        values = _on_factor(candidate.factor, values)
    elif values is not None:
        values = values | {freed.parameter: replacer(values)(candidate.value).evalf(2 * DIGITS)}
    kind: Kind = "branch point" if values is None else _kind_at(point, values)
    ends = 0 in freed.at(radicands(*point.flat), candidate.value)
    return "fold" if ends and kind != "pitchfork" else kind


def _kind_at(point: "Point", values: Values) -> Kind:
    """The kind of a real crossing, from values of all symbols at which it happens."""
    dynamics, at = point.theory.dynamics, replacer(values)
    state = column([sympy.re(at(x).evalf(2 * DIGITS)) for x in point.flat])
    drift = np.array(point.drift_jacobian.applyfunc(at).evalf(), complex).real
    if not np.isfinite(drift).all():
        return "branch point"
    moves = None
    if point.implicit:
        free = sympy.Matrix(column(point.flat)[dynamics.kept]).jacobian(point.unknowns)
        moves = np.array(free.applyfunc(at), float)
    return stationary_kind(dynamics, values, state, drift, moves)


def _on_factor(factor: sympy.Expr, values: Values) -> Values | None:
    """The values, with one of them changed if that is needed to make the factor vanish."""
    if replacer(values)(factor) == 0:
        return values
    for symbol in sorted(symbols_in(factor), key=str):
        rest = replacer({other: value for other, value in values.items() if other != symbol})
        for value, _ in zeros(rest(factor), symbol):
            if value != symbol:
                return {**values, symbol: value}
    return None

"""Thresholds as formulas: where one margin of stability vanishes and no other is negative."""

from collections.abc import Iterator
from itertools import combinations
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import sympy
from sympy.logic.boolalg import Boolean

from gamenoise.states import split
from gamenoise.symbolic.algebra.budget import SECONDS, Budget, OverBudgetError
from gamenoise.symbolic.algebra.decimals import DIGITS
from gamenoise.symbolic.algebra.implicit import Root
from gamenoise.symbolic.algebra.polynomials import tidy
from gamenoise.symbolic.algebra.radicals import radicands
from gamenoise.symbolic.algebra.sampling import witness
from gamenoise.symbolic.algebra.signs import Signs, equation
from gamenoise.symbolic.algebra.trees import powers, replacer, symbols_in
from gamenoise.symbolic.algebra.zeros import Zero, modulo, zeros
from gamenoise.symbolic.dynamics.base import column
from gamenoise.symbolic.linear.modes import Margin
from gamenoise.symbolic.thresholds.bifurcations import Threshold, rotating_kind, stationary_kind

if TYPE_CHECKING:
    from gamenoise.symbolic.point import Point


class _Candidate(NamedTuple):
    value: sympy.Expr
    kind: str
    frequency: sympy.Expr
    # All conditions but the range of the parameter.
    conditions: frozenset[Boolean]


def exact_thresholds(point: "Point", parameter: sympy.Symbol) -> list[Threshold] | None:
    """None if they are past the budget. The point's model has the parameter as a symbol."""
    margins = point.modes.margins
    if margins is None:
        return None
    search = _Search(point, parameter)
    try:
        found = [candidate for own in margins for candidate in search.candidates(own, margins)]
    except OverBudgetError:
        return None
    for first, second in combinations(list(dict.fromkeys(found)), 2):
        if first in found and second in found and (merged := search.merged(first, second)):
            found = [merged if c == first else c for c in found if c != second]
    distinct = {(candidate.value, candidate.conditions): candidate for candidate in found}
    return [search.threshold(candidate) for candidate in distinct.values()]


class _Search:
    def __init__(self, point: "Point", parameter: sympy.Symbol) -> None:
        self.point, self.parameter, self.budget = point, parameter, Budget(2 * SECONDS)
        self.ranges = sympy.And.make_args(point.model.assumptions)
        self.signs = Signs(sympy.And(*(c for c in self.ranges if not c.has(parameter))))

    def candidates(self, margin: Margin, margins: list[Margin]) -> Iterator[_Candidate]:
        """The roots of a margin at which all else can hold."""
        rivals = [other for other in margins if other is not margin]
        for base in self._vanishing_factors(margin):
            needs = [self.point.conditions, *self._others(rivals, base)]
            for value, own in self._zeros(base):
                self.budget.check()
                conditions = frozenset(self._at(value, own + needs)) - {sympy.true}
                values = None if self._is_switch(base, value) else self._witness(value, conditions)
                if values is not None:
                    kind = self._kind(margin, base, value, values)
                    yield _Candidate(value, kind, self._frequency(margin, value), conditions)

    def merged(self, first: _Candidate, second: _Candidate) -> _Candidate | None:
        """One formula with |g| for two that hold where g >= 0 and where g <= 0."""
        differing = [
            list(a.conditions - b.conditions) for a, b in ((first, second), (second, first))
        ]
        if first[1:3] != second[1:3] or list(map(len, differing)) != [1, 1]:
            return None
        gap, mirrored = (getattr(c, "gts", 1) - getattr(c, "lts", 0) for (c,) in differing)
        half = tidy([(first.value - second.value) / 2])[0]
        weight = tidy([half / gap])[0]
        if gap + mirrored != 0 or self.signs.usual(weight) is None:
            return None
        terms = sympy.Add.make_args(first.value)
        shared = [term for term in terms if term in sympy.Add.make_args(second.value)]
        mean = tidy([first.value - half - sympy.Add(*shared)])[0]
        value = sympy.Add(mean, weight * sympy.Abs(gap), *shared)
        return first._replace(value=value, conditions=first.conditions & second.conditions)

    def threshold(self, candidate: _Candidate) -> Threshold:
        value, kind, frequency, conditions = candidate
        state = split(self._state(value), self.point.model.shape)
        return Threshold(
            self.parameter,
            value,
            kind,
            frequency,
            self.signs.conjunction({*conditions, *self._range(value)}),
            tuple(map(tuple, state)),
            self.point.implicit or value == self.parameter,
        )

    def _vanishing_factors(self, margin: Margin) -> list[sympy.Expr]:
        """Those that can change sign with the parameter, or with the point as it moves."""
        point, signs = self.point, self.point.modes.signs
        is_moved = point.conditions.has(self.parameter)
        return [
            base
            for base, power in powers(margin.value)
            if margin.crossing and power > 0 and (power.q > 1 or power % 2)
            if base.has(self.parameter)
            or (is_moved and base.has(*point.unknowns) and not signs.usual(base))
        ]

    def _zeros(self, base: sympy.Expr) -> list[Zero]:
        """A `Root` in the unknowns of a point would say no more than its equation does."""
        found = zeros(base, self.parameter)
        roots = (root for value, _ in found for root in value.atoms(Root))
        if self.point.implicit and not all(root.is_number for root in roots):
            return [(self.parameter, [equation(base)])]
        return found

    def _is_switch(self, base: sympy.Expr, value: sympy.Expr) -> bool:
        """Whether the value only turns all motion off at the end of a range, as beta = 0 may."""
        drift = map(replacer({self.parameter: value}), self.point.drift_jacobian.flat())
        return bool(self.point.theory.signs.usual(base)) and not any(tidy(drift))

    def _others(self, rivals: list[Margin], base: sympy.Expr) -> list[Boolean]:
        signs = self.point.modes.signs
        return [
            (signs.nonnegative if rival.may_vanish else signs.positive)(
                modulo(rival.value, base, self.parameter)
            )
            for rival in rivals
        ]

    def _at(self, value: sympy.Expr, conditions: Any) -> list[Boolean]:
        """Conditions at a value of the parameter. An inequality may become an equality there."""
        at = replacer({self.parameter: value})
        parts = [part for condition in conditions for part in sympy.And.make_args(condition)]
        gaps = iter(tidy(at(c.gts - c.lts) for c in parts if hasattr(c, "gts")))
        return [self.signs.nonnegative(next(gaps)) if hasattr(c, "gts") else at(c) for c in parts]

    def _range(self, value: sympy.Expr) -> list[Boolean]:
        ranges = [c for c in self.ranges if c.has(self.parameter)]
        pairs = zip(ranges, self._at(value, ranges), strict=True)
        at = replacer({self.parameter: value})
        # Clearing denominators only obscures a bound on a radical.
        return [
            own.func(*map(at, own.args), evaluate=False)
            if radicands(value) and short.args
            else short
            for own, short in pairs
        ]

    def _state(self, value: sympy.Expr) -> Any:
        return column(tidy(map(replacer({self.parameter: value}), self.point.flat)))

    def _frequency(self, margin: Margin, value: sympy.Expr) -> Any:
        frequency = replacer({self.parameter: value})(margin.frequency)
        if isinstance(frequency, sympy.acos):
            return sympy.acos(tidy(frequency.args)[0])
        return tidy([frequency])[0]

    def _witness(self, value: sympy.Expr, conditions: frozenset[Boolean]) -> Any:
        """Values of the other symbols at which the threshold exists, if there are any."""
        state = self._state(value)
        if any(x.has(sympy.nan, sympy.zoo) for x in state):
            return None
        inside = [self.signs.nonnegative(x) for x in state]
        # A root that is complex fails this, and so does no other.
        real = [sympy.Ge(value**2, 0, evaluate=False)] if value.has(Root) else []
        fixed = [c for c in self.ranges if not c.has(self.parameter)]
        needs = [*conditions, *self._range(value), *inside, *fixed, *real]
        if sympy.false in needs:
            return None
        model = self.point.model
        symbols = {*model.symbols.values(), *self.point.unknowns} - {self.parameter}
        return witness(needs, symbols | symbols_in(value), self.point.unknowns)

    def _kind(self, margin: Margin, base: sympy.Expr, value: sympy.Expr, values: Any) -> str:
        point = self.point
        if margin.crossing != "real":
            return "flip" if margin.crossing == "flip" else rotating_kind(point.theory.dynamics)
        ends = 0 in tidy(map(replacer({self.parameter: value}), radicands(*point.flat)))
        kind = self._stationary_kind(base, value, values)
        return "fold" if ends and kind != "pitchfork" else kind

    def _stationary_kind(self, base: sympy.Expr, value: sympy.Expr, values: Any) -> str:
        point, dynamics = self.point, self.point.theory.dynamics
        if value == self.parameter:
            values = _on_factor(base, values)
        else:
            values = {**values, self.parameter: replacer(values)(value).evalf(2 * DIGITS)}
        if values is None:
            return "branch point"
        at = replacer(values)
        state = column([sympy.re(at(x).evalf(2 * DIGITS)) for x in point.flat])
        drift = np.array(point.drift_jacobian.applyfunc(at).evalf(), complex).real
        moves = None
        if point.implicit:
            free = sympy.Matrix(column(point.flat)[dynamics.kept]).jacobian(point.unknowns)
            moves = np.array(free.applyfunc(at), float)
        return stationary_kind(dynamics, values, state, drift, moves)


def _on_factor(factor: sympy.Expr, values: dict[Any, Any]) -> dict[Any, Any] | None:
    """The values, with one of them changed so that the factor vanishes."""
    for symbol in sorted(symbols_in(factor), key=str):
        rest = replacer({other: value for other, value in values.items() if other != symbol})
        for value, _ in zeros(rest(factor), symbol):
            if value != symbol:
                return {**values, symbol: value}
    return None

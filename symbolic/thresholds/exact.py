"""Thresholds as formulas: where one margin of stability vanishes and no other is negative."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import sympy
from sympy.logic.boolalg import Boolean

from gamenoise.states import split
from gamenoise.symbolic.algebra.budget import OverBudgetError
from gamenoise.symbolic.algebra.decimals import DIGITS
from gamenoise.symbolic.algebra.implicit import Root
from gamenoise.symbolic.algebra.polynomials import Ring, tidy
from gamenoise.symbolic.algebra.radicals import roots
from gamenoise.symbolic.algebra.sampling import witness
from gamenoise.symbolic.algebra.signs import Signs, equation
from gamenoise.symbolic.algebra.trees import powers, replacer, symbols_in
from gamenoise.symbolic.dynamics.base import column
from gamenoise.symbolic.modes import Margin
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
    """None if the margins are past the budget. The point's model has the parameter as a symbol."""
    margins = point.modes.margins
    if margins is None:
        return None
    search = _Search(point, parameter)
    found = [candidate for margin in margins for candidate in search.candidates(margin, margins)]
    for first, second in combinations(list(dict.fromkeys(found)), 2):
        if first in found and second in found and (merged := search.merged(first, second)):
            found = [merged if c == first else c for c in found if c != second]
    distinct = {(candidate.value, candidate.conditions): candidate for candidate in found}
    return [search.threshold(candidate) for candidate in distinct.values()]


def implicit_thresholds(point: "Point", parameter: sympy.Symbol) -> list[Threshold]:
    """The equations for each way to lose stability, where not even the margins can be written."""
    dynamics, drift = point.theory.dynamics, point.drift_jacobian
    marginal = sympy.And(point.conditions, sympy.Eq(point.modes.growth, 0, evaluate=False))

    def with_rate(rate: int) -> Boolean:
        shifted = sympy.ImmutableMatrix(drift - rate * sympy.eye(drift.rows))
        return sympy.Eq(sympy.Determinant(shifted), 0, evaluate=False)

    real = {"fold" if point.implicit else "branch point": (sympy.S.Zero, with_rate(0))}
    real |= {"flip": (sympy.pi, with_rate(-2))} if dynamics.discrete else {}
    neither = sympy.And(*(~condition for _, condition in real.values()))
    kinds = real | {rotating_kind(dynamics): (point.resonance, neither)}
    return [
        Threshold(parameter, parameter, kind, frequency, marginal & condition, point.state, True)
        for kind, (frequency, condition) in kinds.items()
    ]


class _Search:
    def __init__(self, point: "Point", parameter: sympy.Symbol) -> None:
        self.point, self.parameter = point, parameter
        self.ranges = sympy.And.make_args(point.model.assumptions)
        self.signs = Signs(sympy.And(*(c for c in self.ranges if not c.has(parameter))))

    def candidates(self, margin: Margin, margins: list[Margin]) -> Iterator[_Candidate]:
        """The roots of a margin at which all else can hold."""
        rivals = [other for other in margins if other is not margin]
        for base in self._vanishing_factors(margin):
            for value, real in _zeros(base, self.parameter):
                needs = [*sympy.And.make_args(self.point.conditions), *self._others(rivals, base)]
                conditions = frozenset({*real, *self._at(value, needs)} - {sympy.true})
                values = self._witness(value, conditions)
                if values is not None:
                    frequency = self._frequency(margin, value)
                    yield _Candidate(
                        value, self._kind(margin, value, values), frequency, conditions
                    )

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
        """Those that change sign with the parameter, other than by switching all motion off."""
        movers = (self.parameter, *self.point.unknowns)
        if not margin.crossing or not symbols_in(self.point.conditions, margin.value) & {movers[0]}:
            return []
        bases = [
            base
            for base, power in powers(margin.value)
            if power > 0 and (power.q > 1 or power % 2) and base.has(*movers)
        ]
        at_rest = replacer({self.parameter: 0})
        is_switch = self.point.modes.signs.usual(self.parameter) and not any(
            tidy(map(at_rest, self.point.drift_jacobian.flat()))
        )
        return [
            base
            for base in bases
            if (base == self.parameter and not is_switch) or not self.point.modes.signs.usual(base)
        ]

    def _others(self, rivals: list[Margin], base: sympy.Expr) -> list[Boolean]:
        signs = self.point.modes.signs
        return [
            (signs.nonnegative if rival.may_vanish else signs.positive)(
                _modulo(rival.value, base, self.parameter)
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
        has_root = any(not p.exp.is_Integer for p in value.atoms(sympy.Pow) if not p.is_number)
        at = replacer({self.parameter: value})
        # Clearing denominators only obscures a bound on a radical.
        return [
            own.func(*map(at, own.args), evaluate=False) if has_root and short.args else short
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
        symbols = symbols_in(
            *self.point.drift_jacobian.flat(), *self.point.theory.dynamics.velocity
        )
        others = (
            (symbols | symbols_in(value, *state)) - set(self.point.variables) - {self.parameter}
        )
        return witness(needs, others | symbols_in(value, *state), self.point.unknowns)

    def _kind(self, margin: Margin, value: sympy.Expr, values: dict[Any, Any]) -> str:
        point, dynamics = self.point, self.point.theory.dynamics
        if margin.crossing != "real":
            return "flip" if margin.crossing == "flip" else rotating_kind(dynamics)
        radicands = {p.base for x in point.flat for p in x.atoms(sympy.Pow) if not p.exp.is_Integer}
        if 0 in tidy(map(replacer({self.parameter: value}), radicands)):
            return "fold"
        values = {**values, self.parameter: replacer(values)(value).evalf(2 * DIGITS)}
        at = replacer(values)
        state = column([sympy.re(at(x).evalf(2 * DIGITS)) for x in point.flat])
        drift = np.array(point.drift_jacobian.applyfunc(at).evalf(), complex).real
        moves = None
        if point.implicit:
            free = sympy.Matrix(column(point.flat)[dynamics.kept]).jacobian(point.unknowns)
            moves = np.array(free.applyfunc(at), float)
        return stationary_kind(dynamics, values, state, drift, moves)


def _zeros(factor: sympy.Expr, parameter: sympy.Symbol) -> list[tuple[Any, list[Boolean]]]:
    """The parameter's values at which a factor vanishes, and the conditions that they are real."""
    with suppress(OverBudgetError):
        ring = Ring([factor])
        poly = ring.quotient(factor)[0]
        holders = [k for k, g in enumerate(ring.generators) if g.has(parameter)]
        if len(holders) == 1:
            part, coefficients = ring.generators[holders[0]], ring.coefficients(poly, holders[0])
            if part == parameter:
                return [
                    (root, _reality(root))
                    for root in roots(ring, coefficients)
                    if _may_be_real(root)
                ]
            if isinstance(part, sympy.exp) and len(coefficients) == 2:
                level = roots(ring, coefficients)[0]
                if level.is_number:
                    inner = tidy([part.args[0] - sympy.log(level)])[0] if level > 0 else sympy.S.One
                    bases = [b for b, n in powers(inner) if n > 0 and b.has(parameter)]
                    return [zero for base in bases for zero in _zeros(base, parameter)]
    return [(parameter, [equation(factor)])]


def _may_be_real(root: sympy.Expr) -> bool:
    numbers = [r for r in root.atoms(Root) if r.is_number]
    return not root.has(sympy.I) and all(r.is_real for r in ([root] if root.is_number else numbers))


def _reality(root: sympy.Expr) -> list[Boolean]:
    radicands = [p.base for p in root.atoms(sympy.Pow) if not p.exp.is_Integer and not p.is_number]
    unknown = [
        sympy.Eq(sympy.im(r), 0, evaluate=False) for r in root.atoms(Root) if not r.is_number
    ]
    return [*map(Signs(sympy.true).nonnegative, radicands), *unknown]


def _modulo(expression: sympy.Expr, factor: sympy.Expr, parameter: sympy.Symbol) -> sympy.Expr:
    """An expression of lower degree in the parameter that is the same where the factor vanishes."""
    with suppress(OverBudgetError):
        ring = Ring([expression, factor], [parameter])
        (top, bottom), divisor = ring.quotient(expression), ring.quotient(factor)[0]
        *lower, leading = ring.coefficients(divisor, 0)
        if lower and leading.is_constant():
            return ring.expression(ring.remainder(top, divisor / leading, 0), bottom)
    return expression

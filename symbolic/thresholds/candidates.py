"""The values of a parameter at which a margin of stability vanishes, and what else they need."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import sympy
from sympy.logic.boolalg import Boolean

from gamenoise.symbolic.algebra.budget import Budget
from gamenoise.symbolic.algebra.implicit import Root
from gamenoise.symbolic.algebra.polynomials import tidy
from gamenoise.symbolic.algebra.radicals import radicands
from gamenoise.symbolic.algebra.signs import Signs, equation
from gamenoise.symbolic.algebra.trees import is_inequality, powers, replacer, room
from gamenoise.symbolic.algebra.zeros import Zero, modulo, special_zeros, zeros
from gamenoise.symbolic.linear.margins import Margin

if TYPE_CHECKING:
    from gamenoise.symbolic.point import Point


@dataclass(frozen=True)
class Candidate:
    """At `value`, `factor` makes the margin vanish. Under the conditions no other is negative."""

    value: sympy.Expr
    margin: Margin
    factor: sympy.Expr
    # The range of the parameter is not among them.
    conditions: frozenset[Boolean]
    # Those of them that define the point or the value. Any other equation makes a special case.
    equations: frozenset[Boolean]


@dataclass(frozen=True)
class Freed:
    """A point whose model has the parameter as a symbol."""

    point: "Point"
    parameter: sympy.Symbol

    @cached_property
    def other_symbols(self) -> set[sympy.Symbol]:
        return {*self.point.model.symbols.values(), *self.point.unknowns} - {self.parameter}

    @cached_property
    def other_ranges(self) -> list[Boolean]:
        return [c for c in self._ranges if not c.has(self.parameter)]

    @cached_property
    def signs(self) -> Signs:
        return Signs(sympy.And(*self.other_ranges))

    def candidates(self, margins: list[Margin], budget: Budget) -> Iterator[Candidate]:
        for margin in (m for m in margins if m.crossing):
            rivals = [other for other in margins if other is not margin]
            for factor in self._vanishing_factors(margin):
                not_crossed = self._not_crossed(rivals, factor)
                cases = [(value, is_zero, not_crossed) for value, is_zero in self._zeros(factor)]
                cases += [(v, [], [*own, *not_crossed]) for v, own in self._special(factor)]
                for value, is_zero, further in cases:
                    budget.check()
                    defining = self._weakened([*is_zero, self.point.conditions], value)
                    needs = [*self._weakened(further, value), *self._in_simplex(value)]
                    conditions = {*defining, *needs} - {sympy.true}
                    if sympy.false not in conditions and not self._is_switch(factor, value):
                        equations = frozenset(c for c in defining if c.is_Equality)
                        yield Candidate(value, margin, factor, frozenset(conditions), equations)

    def at(self, expressions: Iterable[Any], value: sympy.Expr) -> list[sympy.Expr]:
        """Expressions at a value of the parameter."""
        return tidy(map(replacer({self.parameter: value}), expressions))

    def in_range(self, value: sympy.Expr) -> list[Boolean]:
        """That the parameter may take the value."""
        found, at = [], replacer({self.parameter: value})
        for bound in (c for c in self._ranges if c.has(self.parameter)):
            (slack,) = self.at([room(bound)], value)
            cleared = self.signs.nonnegative(slack) | self.signs.touches_zero(slack)
            # Clearing denominators only obscures a bound on a radical.
            is_obscured = cleared.args and radicands(value)
            found.append(
                bound.func(*map(at, bound.args), evaluate=False) if is_obscured else cleared
            )
        return found

    @cached_property
    def _ranges(self) -> list[Any]:
        return list(sympy.And.make_args(self.point.model.assumptions))

    def _vanishing_factors(self, margin: Margin) -> list[sympy.Expr]:
        """Those that can change sign with the parameter, or with the point as it moves."""
        point, signs = self.point, self.point.modes.signs
        is_moved = point.conditions.has(self.parameter)
        # A sum that was irreducible in abbreviations may factor in the symbols.
        bases, exponents = zip(*powers(margin.value), strict=True)
        factored = sympy.Mul(*map(sympy.Pow, tidy(bases), exponents))
        return [
            base
            for base, power in powers(factored)
            if power > 0 and (power.q > 1 or power % 2)
            if base.has(self.parameter)
            or (is_moved and base.has(*point.unknowns) and not signs.usual(base))
        ]

    def _zeros(self, factor: sympy.Expr) -> list[Zero]:
        """A `Root` in the unknowns of a point would say no more than its equation does."""
        found = zeros(factor, self.parameter)
        roots = (root for value, _ in found for root in value.atoms(Root))
        if self.point.implicit and not all(root.is_number for root in roots):
            return [(self.parameter, [equation(factor)])]
        return found

    def _special(self, factor: sympy.Expr) -> list[Zero]:
        return [] if self.point.implicit else special_zeros(factor, self.parameter, self.signs)

    def _in_simplex(self, value: sympy.Expr) -> list[Boolean]:
        """The point's own conditions compare probabilities, and say nothing once one is 0."""
        state = self.at(self.point.flat, value)
        if any(x.has(sympy.nan, sympy.zoo) for x in state):
            return [sympy.false]
        return list(map(self.signs.nonnegative, state))

    def _is_switch(self, factor: sympy.Expr, value: sympy.Expr) -> bool:
        """Whether the value only turns all motion off at the end of a range, as beta = 0 may."""
        is_end = bool(self.point.theory.signs.usual(factor))
        return is_end and not any(self.at(self.point.drift_jacobian.flat(), value))

    def _not_crossed(self, rivals: list[Margin], factor: sympy.Expr) -> list[Boolean]:
        """That the other margins are not negative where the factor vanishes."""
        signs = self.point.modes.signs
        return [
            (signs.nonnegative if rival.may_vanish else signs.positive)(
                modulo(rival.value, factor, self.parameter)
            )
            for rival in rivals
        ]

    def _weakened(self, conditions: list[Boolean], value: sympy.Expr) -> list[Any]:
        """Conditions at a value of the parameter. An inequality may become an equality there."""
        parts: list[Any] = [part for c in conditions for part in sympy.And.make_args(c)]
        gaps = iter(self.at((room(c) for c in parts if is_inequality(c)), value))
        at = replacer({self.parameter: value})
        return [self.signs.nonnegative(next(gaps)) if is_inequality(c) else at(c) for c in parts]

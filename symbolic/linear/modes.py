"""Eigenvalues, and the inequalities under which they are all stable."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
import sympy
from sympy.logic.boolalg import Boolean

from gamenoise.symbolic.algebra import implicit
from gamenoise.symbolic.algebra.blocks import Blocks, closed_form, readable
from gamenoise.symbolic.algebra.decimals import DIGITS, Matrix, is_rounded
from gamenoise.symbolic.algebra.identities import vanishes
from gamenoise.symbolic.algebra.matrices import determinant, resolvent
from gamenoise.symbolic.algebra.polynomials import Poly, Ring, tidy
from gamenoise.symbolic.algebra.radicals import monic, radicands, scaled_roots
from gamenoise.symbolic.algebra.signs import Signs, tightest
from gamenoise.symbolic.algebra.trees import replacer, symbols_in
from gamenoise.symbolic.linear import entries
from gamenoise.symbolic.linear.fluctuations import wants_decimals

Stability: TypeAlias = Literal["stable", "unstable", "marginal"] | Boolean
# Symbols and numbers in an eigenvalue, beyond which its polynomial says more.
_LONGEST_RATE = 400
# Growth counts if it is this many times the last digit.
_ROUNDING_MARGIN = 10**8
_NEVER_STABLE = ("unstable", "marginal", sympy.false)
_TRIAL_VALUE = sympy.Rational(1, 2)
_VERDICTS: dict[int, Stability] = {-1: "stable", 0: "marginal", 1: "unstable"}

Factors: TypeAlias = list[tuple[list[Poly], int]]


class Margin(NamedTuple):
    """A quantity that is positive at a stable point, and what happens where it reaches 0."""

    value: sympy.Expr
    crossing: Literal["real", "pair", "flip"] | None
    frequency: Any = sympy.S.Zero
    # Whether being 0 shows that no eigenvalue is beyond the boundary. It does up to degree 2.
    may_vanish: bool = True


class _Parts(NamedTuple):
    """Those of a rate, provided that what is under its square root is negative."""

    real: Any
    imaginary: Any
    proviso: Boolean


@dataclass(frozen=True)
class Modes:
    """The spectrum of F, which is J - 1 for a map and J for a flow."""

    drift: Matrix
    discrete: bool
    players: int
    signs: Signs

    @cached_property
    def rates(self) -> list[sympy.Expr]:
        """The eigenvalues of F with repeats; if they are numbers, the least stable first."""
        exact = None if wants_decimals(self.drift) else self._closed_form(_rates)
        found: list[sympy.Expr] = (
            exact or entries.Eigenvalue.matrix(self.drift.rows, self.drift).flat()
        )
        found = [_with_imaginary_unit(rate, self.signs) for rate in found]
        if self.is_numeric:
            found.sort(key=lambda rate: -self._growth(*rate.evalf(DIGITS).as_real_imag()))
        return found

    @cached_property
    def is_numeric(self) -> bool:
        return not symbols_in(*self.drift.flat())

    def polynomial(self, rate: sympy.Expr) -> sympy.Expr:
        """det(rate - F), in factors."""
        if wants_decimals(self.drift):
            return sympy.Mul(*(rate - own for own in self.rates))
        found = self._closed_form(
            lambda ring, factors: sympy.Mul(
                *(readable(monic(ring, factor, rate)) ** count for factor, count in factors)
            )
        )
        return found or sympy.Determinant(Matrix(rate * sympy.eye(self.drift.rows) - self.drift))

    @cached_property
    def margins(self) -> list[Margin] | None:
        """All that must be positive for stability, or None if that is past the budget."""
        found = self._closed_form(
            lambda ring, factors: [m for f, _ in factors for m in self._margins(ring, f)]
        )
        return found and self._undominated(found)

    @cached_property
    def stability(self) -> Stability:
        if self.is_numeric:
            return self._numeric_stability()
        if self.margins is None:
            return sympy.Lt(self.growth, 0, evaluate=False)
        usual = [self.signs.usual(margin.value) for margin in self.margins]
        products = (a.value * b.value for a, b in combinations(self.margins, 2))
        if -1 in usual or -1 in map(self.signs.usual, products):
            return "unstable"
        if 0 in usual and None not in usual:
            pairs = zip(self.margins, usual, strict=True)
            if all(margin.may_vanish or sign for margin, sign in pairs):
                return "marginal"
        condition = sympy.And(*(self.signs.positive(margin.value) for margin in self.margins))
        return "stable" if condition is sympy.true else tightest(sympy.And.make_args(condition))

    @cached_property
    def may_be_stable(self) -> bool:
        """Whether it is stable for some values. One example saves working out the condition."""
        return self._is_stable_at_trial() or self.stability not in _NEVER_STABLE

    @property
    def growth(self) -> sympy.Expr:
        """That of the least stable mode, in implicit form."""
        given = [int(self.discrete)], self.drift
        growth: sympy.Expr = entries.Growth.matrix(self.drift.rows, *given)[0, 0]
        return growth

    @cached_property
    def resonance(self) -> sympy.Expr:
        """The frequency of the least damped mode that rotates, or 0."""
        if not (self.is_numeric and (wants_decimals(self.drift) or self.drift.has(implicit.Root))):
            parts = [_parts(rate, self.signs) for rate in dict.fromkeys(self.rates)]
            rotating = [part for part in parts if part and part.imaginary != 0]
            provisos = {part.proviso for part in rotating}
            if None not in parts and len(provisos) <= 1:
                return sympy.Piecewise(
                    (self._least_damped(rotating), sympy.And(*provisos)), (0, True)
                )
        given = [int(self.discrete)], self.drift
        frequency: sympy.Expr = entries.Resonance.matrix(self.drift.rows, *given)[0, 0]
        return frequency

    def _is_stable_at_trial(self) -> bool:
        symbols = symbols_in(*self.drift.flat())
        at = replacer(dict.fromkeys(symbols, _TRIAL_VALUE))
        facts = (f for f in sympy.And.make_args(self.signs.facts) if f.has(*symbols))
        # A condition that is not real at the trial value raises TypeError.
        with suppress(TypeError, np.linalg.LinAlgError):
            if symbols and all(at(fact) is sympy.true for fact in facts):
                drift = np.array(list(map(at, self.drift.flat())), float).reshape(self.drift.shape)
                rates = np.linalg.eigvals(drift)
                return bool(self._growth(rates.real, rates.imag).max() < -1e-6 * abs(drift).max())
        return False

    def _closed_form(self, work: Any) -> Any:
        return closed_form(lambda b: work(b.ring, _factors(b)), [self.drift], self.players)

    def _growth(self, real: Any, imaginary: Any) -> Any:
        """Above 0 for an unstable mode: Re lambda for a flow, and |lambda|^2 - 1 for a map."""
        return 2 * real + real**2 + imaginary**2 if self.discrete else real

    def _numeric_stability(self) -> Stability:
        """Growth that is lost in rounding is none. An exact rate is known to its own size."""
        size = max((abs(entry.evalf()) for entry in self.drift.flat()), default=0)
        signs = {-1}
        for rate in set(self.rates):
            value = (
                sympy.S.Zero if not is_rounded(rate) and vanishes(rate) else rate.evalf(2 * DIGITS)
            )
            error = size / 10**DIGITS if is_rounded(rate) else abs(value) / 10 ** (2 * DIGITS)
            growth = self._growth(*value.as_real_imag())
            signs.add(0 if abs(growth) <= _ROUNDING_MARGIN * error else int(sympy.sign(growth)))
        return _VERDICTS[max(signs)]

    def _least_damped(self, rotating: list[_Parts]) -> sympy.Expr:
        growths: dict[Any, Any] = {}
        for real, imaginary, _ in rotating:
            turn = self.signs.size(imaginary)
            frequency = sympy.atan2(turn, 1 + real) if self.discrete else turn
            growth = self._growth(real, imaginary)
            rival = growths.setdefault(frequency, growth)
            growths[frequency] = growth if rival == growth else sympy.Max(growth, rival)
        cases = []
        while growths:
            frequency, growth = growths.popitem()
            leads = tidy(growth - other for other in growths.values())
            cases.append((frequency, sympy.And(*map(self.signs.nonnegative, leads))))
        return sympy.Piecewise(*cases) if cases else sympy.S.Zero

    def _margins(self, ring: Ring, factor: list[Poly]) -> list[Margin]:
        centre, unit, deviations = scaled_roots(ring, factor)
        if not all(deviation.is_number for deviation in deviations):
            return self._hurwitz_margins(ring, factor)
        margins = []
        for deviation in deviations:
            turn = sympy.im(deviation.evalf(DIGITS))
            if turn == 0:
                rate = centre + unit * deviation
                margins += [Margin(-rate, "real"), Margin(2 + rate, "flip", sympy.pi)][
                    : 1 + self.discrete
                ]
            elif turn > 0:
                real, imaginary = centre + unit * sympy.re(deviation), unit * sympy.im(deviation)
                frequency = sympy.acos(1 + real) if self.discrete else self.signs.size(imaginary)
                margins.append(Margin(-self._growth(real, imaginary), "pair", frequency))
        values = tidy(margin.value for margin in margins)
        return [m._replace(value=value) for m, value in zip(margins, values, strict=True)]

    def _hurwitz_margins(self, ring: Ring, factor: list[Poly]) -> list[Margin]:
        """Hurwitz's minors. For a map, F = 2 s / (1 - s) first makes a half-plane of the disc."""
        degree, leading = len(factor) - 1, factor[-1]
        a = (_unrolled(factor) if self.discrete else factor)[::-1]
        padded = [*a, *[ring.zero] * (2 * degree)]
        hurwitz = [[padded[2 * j - i + 1] for j in range(degree)] for i in range(degree)]

        def over(top: Poly, order: int) -> sympy.Expr:
            return readable(ring.expression(top, ring.power(leading, order)))

        minors = [
            over(determinant(ring, [row[:k] for row in hurwitz[:k]]), k) for k in range(degree)
        ]
        first, last = over(a[0], 1), over(a[-1], 1)
        square = last * (minors[-3] / minors[-2] if degree > 2 and minors[-2] else 1 / first)
        frequency = 2 * sympy.atan(sympy.sqrt(square)) if self.discrete else sympy.sqrt(square)
        if degree == 2 and self.discrete:
            frequency = sympy.acos(1 - over(factor[1], 1) / 2)
        pair = Margin(minors[-1], "pair", frequency, degree == 2)
        if (
            degree == 2
            and self.signs.usual(over(factor[1] ** 2 - 4 * factor[0] * leading, 2)) == -1
        ):
            return [pair]
        ends = [Margin(last, "real"), Margin(first, "flip", sympy.pi)][: 1 + self.discrete]
        others = [*ends, *(Margin(minor, None) for minor in minors[1:-1])]
        return [pair, *(margin._replace(may_vanish=degree == 2) for margin in others)]

    def _undominated(self, margins: list[Margin]) -> list[Margin]:
        """Without those that are never below another of their kind."""
        kept = list(dict.fromkeys(margins))
        for margin in [m for m in kept if m.may_vanish]:
            rivals = [m for m in kept if m is not margin and m.crossing == margin.crossing]
            leads = tidy(margin.value - rival.value for rival in rivals if rival.value != 0)
            if any(self.signs.usual(lead) in (0, 1) for lead in leads):
                kept.remove(margin)
        return kept


def _factors(blocks: Blocks) -> Factors:
    """The irreducible factors of det(s - F), as coefficients, and how often each occurs."""
    ring, scaled = blocks.ring, blocks.variable * blocks.denominators[0]
    found: Factors = []
    for (block,), repeats in zip(blocks.parts, blocks.split.counts, strict=True):
        coefficients = resolvent(ring, block)[0]
        terms = (ring.product(c, ring.power(scaled, k)) for k, c in enumerate(coefficients))
        for factor, count in ring.factors(sum(terms, ring.zero)):
            if factor.degrees()[0] > 0:
                found.append((ring.coefficients(factor, 0), count * repeats))
    return found


def _rates(ring: Ring, factors: Factors) -> list[sympy.Expr]:
    rates = []
    for factor, count in factors:
        centre, unit, deviations = scaled_roots(ring, factor)
        rates += [
            readable(centre + unit * deviation, _LONGEST_RATE) for deviation in deviations
        ] * count
    return rates


def _with_imaginary_unit(rate: sympy.Expr, signs: Signs) -> sympy.Expr:
    """i sqrt(-r) for the root of an r that is never positive, which NumPy would make NaN."""
    if implicit.is_implicit(rate):
        return rate
    roots = [p for p in rate.atoms(sympy.Pow) if p.exp == sympy.S.Half]
    # The sign of a sum that holds an imaginary root would mean nothing.
    imaginary = [p for p in roots if not radicands(p.base) and signs.usual(p.base) == -1]
    turned: sympy.Expr = rate.xreplace({p: sympy.I * sympy.sqrt(-p.base) for p in imaginary})
    return turned


def _unrolled(factor: Sequence[Poly]) -> list[Poly]:
    """The coefficients of (1 - s)^n p(2 s / (1 - s))."""
    n = len(factor) - 1
    return [
        sum(
            (factor[k] * 2**k * math.comb(n - k, j - k) * (-1) ** (j - k) for k in range(j)),
            factor[j] * 2**j,
        )
        for j in range(n + 1)
    ]


def _parts(rate: sympy.Expr, signs: Signs) -> _Parts | None:
    """None if the rate is implicit, or holds more than one root that may be imaginary."""
    doubtful = [
        p for p in rate.atoms(sympy.Pow) if not p.exp.is_Integer and signs.usual(p.base) != 1
    ]
    unknown = [part for part in rate.atoms(implicit.Implicit) if not part.is_real]
    if unknown or len(doubtful) + rate.has(sympy.I) > 1:
        return None
    root, size = sympy.I, sympy.S.One
    proviso: Boolean = sympy.true
    if doubtful:
        root, size = doubtful[0], sympy.sqrt(-doubtful[0].base)
        proviso = signs.positive(tidy([-root.base])[0])
    real = rate.xreplace({root: 0})
    return _Parts(real, size * tidy([rate.xreplace({root: 1}) - real])[0], proviso)

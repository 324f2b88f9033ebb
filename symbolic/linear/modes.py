"""Eigenvalues, and the inequalities under which they are all stable."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
import sympy
from sympy.logic.boolalg import Boolean

from gamenoise.symbolic.algebra import implicit
from gamenoise.symbolic.algebra.blocks import Blocks, Result, closed_form, readable
from gamenoise.symbolic.algebra.decimals import DIGITS, Matrix, is_rounded
from gamenoise.symbolic.algebra.identities import vanishes
from gamenoise.symbolic.algebra.matrices import resolvent
from gamenoise.symbolic.algebra.polynomials import Poly, Ring, tidy
from gamenoise.symbolic.algebra.radicals import monic, radicands, scaled_roots
from gamenoise.symbolic.algebra.signs import Signs, tightest
from gamenoise.symbolic.algebra.trees import replacer, symbols_in
from gamenoise.symbolic.linear import entries
from gamenoise.symbolic.linear.fluctuations import wants_decimals
from gamenoise.symbolic.linear.margins import Criterion, Margin, growth_of

Stability: TypeAlias = Literal["stable", "unstable", "marginal"] | Boolean
# Symbols and numbers in an eigenvalue, beyond which its polynomial says more.
_LONGEST_RATE = 400
# Growth counts if it is this many times the last digit.
_ROUNDING_MARGIN = 10**8
_NEVER_STABLE = ("unstable", "marginal", sympy.false)
_TRIAL_VALUE = sympy.Rational(1, 2)
_VERDICTS: dict[int, Stability] = {-1: "stable", 0: "marginal", 1: "unstable"}

Factors: TypeAlias = list[tuple[list[Poly], int]]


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
        criterion = Criterion(self.discrete, self.signs)
        return self._closed_form(lambda ring, found: criterion.margins(ring, [f for f, _ in found]))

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

    def _closed_form(self, work: Callable[[Ring, Factors], Result]) -> Result | None:
        """What `work` makes of the factors of the characteristic polynomial."""
        return closed_form(lambda b: work(b.ring, _factors(b)), [self.drift], self.players)

    def _growth(self, real: Any, imaginary: Any) -> Any:
        return growth_of(real, imaginary, self.discrete)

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

"""The quantities that are positive just where all roots of a characteristic factor are stable."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import sympy

from gamenoise.symbolic.algebra.blocks import readable
from gamenoise.symbolic.algebra.decimals import DIGITS
from gamenoise.symbolic.algebra.matrices import determinant
from gamenoise.symbolic.algebra.polynomials import Poly, Ring, tidy
from gamenoise.symbolic.algebra.radicals import real_and_imaginary, scaled_roots
from gamenoise.symbolic.algebra.signs import Signs


class Margin(NamedTuple):
    """A quantity that is positive at a stable point, and what happens where it reaches 0."""

    value: sympy.Expr
    crossing: Literal["real", "pair", "flip"] | None
    frequency: Any = sympy.S.Zero
    # Whether being 0 shows that no eigenvalue is beyond the boundary. It does up to degree 2.
    may_vanish: bool = True


def growth_of(real: Any, imaginary: Any, discrete: bool) -> Any:
    """Above 0 for an unstable rate: Re lambda for a flow, and |lambda|^2 - 1 for a map."""
    return 2 * real + real**2 + imaginary**2 if discrete else real


@dataclass(frozen=True)
class Criterion:
    """Stability in a map or a flow. A factor is its coefficients, the constant term first."""

    discrete: bool
    signs: Signs

    def margins(self, ring: Ring, factors: Sequence[list[Poly]]) -> list[Margin]:
        """Those of all factors, without any that is never below another of its kind."""
        kept = list(dict.fromkeys(m for factor in factors for m in self._of_factor(ring, factor)))
        for margin in [m for m in kept if m.may_vanish]:
            rivals = [m for m in kept if m is not margin and m.crossing == margin.crossing]
            leads = tidy(margin.value - rival.value for rival in rivals if rival.value != 0)
            if any(self.signs.usual(lead) in (0, 1) for lead in leads):
                kept.remove(margin)
        return kept

    def _of_factor(self, ring: Ring, factor: list[Poly]) -> list[Margin]:
        centre, unit, deviations = scaled_roots(ring, factor)
        if not all(deviation.is_number for deviation in deviations):
            return self._by_hurwitz(ring, factor)
        margins = []
        for deviation in deviations:
            turn = sympy.im(deviation.evalf(DIGITS))
            if turn == 0:
                rate = centre + unit * deviation
                margins += self._real_crossings(-rate, 2 + rate)
            elif turn > 0:
                along, across = real_and_imaginary(deviation)
                real, imaginary = centre + unit * along, unit * across
                frequency = sympy.acos(1 + real) if self.discrete else self.signs.size(imaginary)
                margins.append(
                    Margin(-growth_of(real, imaginary, self.discrete), "pair", frequency)
                )
        values = tidy(margin.value for margin in margins)
        return [m._replace(value=value) for m, value in zip(margins, values, strict=True)]

    def _by_hurwitz(self, ring: Ring, factor: list[Poly]) -> list[Margin]:
        """Hurwitz's minors. For a map, F = 2 s / (1 - s) first makes a half-plane of the disc."""
        degree, leading = len(factor) - 1, factor[-1]
        falling = (_unrolled(factor) if self.discrete else factor)[::-1]
        # Negative positions fall among the zeros.
        padded = [*falling, *[ring.zero] * (2 * degree)]
        hurwitz = [[padded[2 * j - i + 1] for j in range(degree)] for i in range(degree)]

        def over(top: Poly, order: int) -> sympy.Expr:
            return readable(ring.expression(top, ring.power(leading, order)))

        minors = [
            over(determinant(ring, [row[:k] for row in hurwitz[:k]]), k) for k in range(degree)
        ]
        first, last = over(falling[0], 1), over(falling[-1], 1)
        if degree == 2 and self.discrete:
            frequency = sympy.acos(1 - over(factor[1], 1) / 2)
        else:
            # Where the last minor vanishes, s^2 = -square is a root.
            square = last * (minors[-3] / minors[-2] if degree > 2 and minors[-2] else 1 / first)
            frequency = 2 * sympy.atan(sympy.sqrt(square)) if self.discrete else sympy.sqrt(square)
        pair = Margin(minors[-1], "pair", frequency)
        if degree == 2:
            discriminant = over(factor[1] ** 2 - 4 * factor[0] * leading, 2)
            always_rotates = self.signs.usual(discriminant) == -1
            return [pair] if always_rotates else [pair, *self._real_crossings(last, first)]
        margins = [
            pair,
            *self._real_crossings(last, first),
            *(Margin(m, None) for m in minors[1:-1]),
        ]
        return [margin._replace(may_vanish=False) for margin in margins]

    def _real_crossings(self, at_zero: sympy.Expr, at_flip: sympy.Expr) -> list[Margin]:
        """The margins that vanish where a rate is 0 and, in a map, where it is -2."""
        real = Margin(at_zero, "real")
        return [real, Margin(at_flip, "flip", sympy.pi)] if self.discrete else [real]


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

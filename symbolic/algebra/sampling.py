"""A quick search for ordinary values that meet some conditions. To find none proves nothing."""

from collections.abc import Collection
from typing import Any

import numpy as np
import sympy

from gamenoise.symbolic.algebra.decimals import DIGITS
from gamenoise.symbolic.algebra.polynomials import tidy
from gamenoise.symbolic.algebra.trees import (
    compiled,
    differentiator,
    replacer,
    room,
    symbols_in,
)

_SAMPLES = 3_000
# The standard deviations of the samples' logarithms, and how far these go, in decades.
_SPREADS, _REACH = (0.3, 1, 2), 6
# Rounding lets some samples pass, so this many are tried again with more digits.
_RECHECKS = 2


def sample(
    equations: Collection[Any],
    inequalities: Collection[Any],
    symbols: Collection[sympy.Symbol],
    shares: Collection[sympy.Symbol],
) -> dict[sympy.Symbol, sympy.Expr] | None:
    """Values for the symbols, of which `shares` are probabilities. They are always the same.

    They meet the inequalities strictly. Of the equations, those are passed over that hold a
    function such as log, or that hold shares and are linear in no symbol.
    """
    residuals = [c.lhs - c.rhs for c in equations]
    pinned = _solved([r for r in residuals if not r.atoms(sympy.Function)], shares)
    if pinned is None:
        return None
    gaps = [replacer(pinned)(room(c)) for c in inequalities]
    free = {*symbols, *symbols_in(*gaps, *residuals)} - pinned.keys()
    values = _search(gaps, sorted(free, key=str), shares)
    return None if values is None else values | {s: replacer(values)(v) for s, v in pinned.items()}


def _solved(equations: list[sympy.Expr], shares: Collection[sympy.Symbol]) -> dict[Any, Any] | None:
    """A symbol from each equation in terms of the others, or None if that cannot be done."""
    pinned: dict[Any, Any] = {}
    for equation in sympy.ordered(equations):
        residual = tidy([replacer(pinned)(equation)])[0]
        slopes = {s: differentiator(s)(residual) for s in sympy.ordered(symbols_in(residual))}
        linear = [s for s, slope in slopes.items() if slope != 0 and not slope.has(s)]
        if linear:
            values = {s: -replacer({s: 0})(residual) / slopes[s] for s in linear}
            symbol = min(linear, key=lambda s: (values[s] == 0, s in shares, slopes[s].is_Add))
            solved = {symbol: values[symbol]}
            pinned = {s: replacer(solved)(value) for s, value in pinned.items()} | solved
        elif residual != 0 and not residual.has(*shares):
            return None
    return pinned


def _search(
    gaps: list[sympy.Expr], symbols: list[sympy.Symbol], shares: Collection[sympy.Symbol]
) -> dict[Any, Any] | None:
    """The most moderate sample at which every gap is above 0."""
    if not all(_is_positive(gap) for gap in gaps if gap.is_number):
        return None
    if not symbols:
        return {}
    generator = np.random.default_rng(0)
    signs = np.array([generator.choice(_signs(s, shares), _SAMPLES) for s in symbols])
    decades = generator.normal(size=signs.shape) * generator.choice(_SPREADS, _SAMPLES)
    odds = 10 ** np.clip(decades, -_REACH, _REACH)
    is_share = np.array([[symbol in shares] for symbol in symbols])
    samples = signs * np.where(is_share, odds / (1 + odds), odds)
    passes = np.full(_SAMPLES, True)
    with np.errstate(all="ignore"):
        for size in compiled(symbols, gaps)(*samples):
            passes &= np.isreal(size) & (np.real(size) > 0)
    ranking = np.argsort(abs(decades).max(0))
    for k in ranking[passes[ranking]][:_RECHECKS]:
        values = dict(zip(symbols, map(sympy.Rational, samples[:, k]), strict=True))
        if all(map(_is_positive, map(replacer(values), gaps))):
            return values
    return None


def _is_positive(number: sympy.Expr) -> bool:
    return bool(number.evalf(DIGITS).is_positive)


def _signs(symbol: sympy.Symbol, shares: Collection[sympy.Symbol]) -> list[int]:
    if symbol in shares or symbol.is_nonnegative:
        return [1]
    return [-1] if symbol.is_nonpositive else [-1, 1]

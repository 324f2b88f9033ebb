"""Whether some inequalities can hold together, decided by a search for values at which they do."""

from collections.abc import Collection
from typing import Any

import numpy as np
import sympy

from gamenoise.symbolic.algebra.decimals import DIGITS
from gamenoise.symbolic.algebra.signs import vanishes
from gamenoise.symbolic.algebra.trees import compiled, differentiator, replacer, symbols_in

SAMPLES = 20_000
# The standard deviations of the samples' logarithms, in decades.
_SPREADS = (0.3, 1, 2, 5)
# How far they go. A probability that rounded to 0 or 1 would meet every weak inequality.
_DECADES, _SHARE_DECADES = 20, 6
# To find a thin set, each round scatters new samples about those that miss by least.
_ROUNDS, _PARENTS, _CHILDREN = 8, 20, 50
# Rounding lets extreme samples pass, so this many in a round are tried again with more digits.
_RECHECKS = 2


def witness(
    conditions: Collection[Any], others: Collection[sympy.Symbol], shares: Collection[sympy.Symbol]
) -> dict[sympy.Symbol, sympy.Expr] | None:
    """Moderate values, for `others` too, that meet the inequalities and the linear equations.

    `shares` are probabilities. The samples are always the same.
    """
    equations = [c.lhs - c.rhs for c in conditions if c.is_Equality and not c.has(*shares)]
    pinned = _solved(equations)
    gaps = [replacer(pinned)(c.gts - c.lts) for c in conditions if hasattr(c, "gts")]
    if any(gap.is_number and _is_negative(gap) for gap in gaps):
        return None
    symbols = {*others, *symbols_in(*gaps, *equations)} - pinned.keys()
    values = _search(gaps, sorted(symbols, key=str), shares)
    return None if values is None else values | {s: replacer(values)(v) for s, v in pinned.items()}


def _solved(equations: list[sympy.Expr]) -> dict[Any, Any]:
    """Symbols in terms of the others, from each equation that has one with a constant slope."""
    pinned: dict[Any, Any] = {}
    for equation in equations:
        residual = replacer(pinned)(equation)
        for symbol in sorted(symbols_in(residual), key=str):
            if (slope := differentiator(symbol)(residual)).is_Rational and slope:
                solved = {symbol: -replacer({symbol: 0})(residual) / slope}
                pinned = {s: replacer(solved)(value) for s, value in pinned.items()} | solved
                break
    return pinned


def _search(
    gaps: list[sympy.Expr], symbols: list[sympy.Symbol], shares: Collection[sympy.Symbol]
) -> dict[Any, Any] | None:
    """Values at which no gap is negative."""
    if not symbols:
        return {}
    generator, measure = np.random.default_rng(0), compiled(symbols, gaps)
    is_share = np.array([[symbol in shares] for symbol in symbols])
    reach = np.where(is_share, _SHARE_DECADES, _DECADES)
    signs = np.array([generator.choice(_signs(s, shares), SAMPLES) for s in symbols])
    decades = generator.normal(size=signs.shape) * generator.choice(_SPREADS, SAMPLES)
    for _ in range(_ROUNDS):
        decades = np.clip(decades, -reach, reach)
        samples = signs * 10**decades / (1 + is_share * 10**decades)
        with np.errstate(all="ignore"):
            sizes = np.array(np.broadcast_arrays(samples[0], *measure(*samples)))[1:]
        sizes = np.where(np.isnan(sizes) | (sizes.imag != 0), -np.inf, sizes.real)
        ranking = np.lexsort((abs(decades).max(0), -np.minimum(sizes, 0).sum(0)))
        for k in (k for k in ranking[:_RECHECKS] if (sizes[:, k] >= 0).all()):
            values = dict(zip(symbols, map(sympy.Rational, samples[:, k]), strict=True))
            if not any(map(_is_negative, map(replacer(values), gaps))):
                return values
        parents = np.repeat(ranking[:_PARENTS], _CHILDREN)
        signs, decades = signs[:, parents], decades[:, parents]
        decades += generator.normal(size=signs.shape) * 10 ** generator.uniform(-8, 0, len(parents))
    return None


def _is_negative(number: sympy.Expr) -> bool:
    return bool(number.evalf(DIGITS).is_negative) and not vanishes(number)


def _signs(symbol: sympy.Symbol, shares: Collection[sympy.Symbol]) -> list[int]:
    if symbol in shares or symbol.is_nonnegative:
        return [1]
    return [-1] if symbol.is_nonpositive else [-1, 1]

"""Whether some inequalities can hold together, decided by a search for values at which they do."""

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
import sympy

from gamenoise.symbolic.algebra.decimals import DIGITS
from gamenoise.symbolic.algebra.signs import vanishes
from gamenoise.symbolic.algebra.trees import compiled, replacer, symbols_in

SAMPLES = 20_000
# The standard deviations of the samples' logarithms, in decades.
_SPREADS = (0.3, 1, 2, 5)
# To find a thin set, each round scatters new samples about those that miss by least.
_ROUNDS, _PARENTS, _CHILDREN = 8, 20, 50
# Floats cannot tell the sign of a gap this small, so a few such samples a round get more digits.
_DOUBTFUL, _RECHECKS = 1e-9, 2


def witness(
    conditions: Iterable[Any], others: Collection[sympy.Symbol], shares: Collection[sympy.Symbol]
) -> dict[sympy.Symbol, sympy.Expr] | None:
    """Moderate values, for `others` too, that meet the inequalities among the conditions.

    `shares` are probabilities. The samples are always the same.
    """
    gaps = [c.gts - c.lts for c in conditions if hasattr(c, "gts")]
    symbols = sorted(symbols_in(*gaps) | set(others), key=str)
    if not symbols:
        return {}
    generator, measure = np.random.default_rng(0), compiled(symbols, gaps)
    is_share = np.array([[symbol in shares] for symbol in symbols])
    signs = np.array([generator.choice(_signs(s, shares), SAMPLES) for s in symbols])
    decades = generator.normal(size=signs.shape) * generator.choice(_SPREADS, SAMPLES)
    for _ in range(_ROUNDS):
        samples = signs * 10**decades / (1 + is_share * 10**decades)
        with np.errstate(all="ignore"):
            sizes = np.array(np.broadcast_arrays(samples[0], *measure(*samples)))[1:]
        sizes = np.where(np.isnan(sizes) | (sizes.imag != 0), -np.inf, sizes.real)
        ranking = np.lexsort((abs(decades).max(0), -np.minimum(sizes, 0).sum(0)))
        for k in (k for k in ranking[:_RECHECKS] if (sizes[:, k] >= 0).all()):
            values = dict(zip(symbols, map(sympy.Rational, samples[:, k]), strict=True))
            close = (gap for gap, size in zip(gaps, sizes[:, k], strict=True) if size < _DOUBTFUL)
            if not any(map(_is_negative, map(replacer(values), close))):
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

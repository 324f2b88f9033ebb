"""Whether some inequalities can hold together, decided by a search for values at which they do."""

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
import sympy

from gamenoise.symbolic.algebra.trees import compiled, symbols_in

SAMPLES = 20_000
# The standard deviations of the samples' logarithms, in decades.
_SPREADS = (0.3, 1, 2, 5)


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
    generator, shape = np.random.default_rng(0), (len(symbols), SAMPLES)
    logarithms = generator.normal(size=shape) * generator.choice(_SPREADS, SAMPLES)
    samples = 10**logarithms
    for row, symbol in zip(samples, symbols, strict=True):
        if symbol in shares:
            row /= 1 + row
        elif not symbol.is_nonnegative:
            row *= -1 if symbol.is_nonpositive else generator.choice([-1, 1], SAMPLES)
    met = np.ones(SAMPLES, bool)
    with np.errstate(all="ignore"):
        for gap in compiled(symbols, gaps)(*samples):
            met &= (np.imag(gap) == 0) & (np.real(gap) >= 0)
    if not met.any():
        return None
    best = samples[:, met][:, abs(logarithms[:, met]).max(0).argmin()]
    return {symbol: sympy.Rational(value) for symbol, value in zip(symbols, best, strict=True)}

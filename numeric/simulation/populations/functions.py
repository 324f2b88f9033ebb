"""The functions that a rate may call, for packs. Generated code sees this module's names."""

import math
from collections.abc import Callable

from gamenoise.numeric.compiled import elementary, packs
from gamenoise.numeric.compiled.compiling import inlined
from gamenoise.numeric.compiled.elementary import larger, smaller
from gamenoise.numeric.compiled.packs import (
    PACK,
    Pack,
    absolute,
    flags,
    floor,
    load,
    negated,
    spread,
    store,
    where,
)
from gamenoise.table import Floats

_LARGEST_EXPONENT = 709.0
# An argument that is negative by less than this is 0 but for rounding.
_ROUNDING = 1e-14


@inlined
def exp(x: Pack) -> Pack:
    # The product is inf for a large x, and keeps a NaN.
    return where(x <= _LARGEST_EXPONENT, elementary.exp(x), x * math.inf)


@inlined
def log(x: Pack) -> Pack:
    at_most_zero = where(x > -_ROUNDING, -math.inf, math.nan)
    positive = where(x < math.inf, elementary.log_ratio(x, spread(1.0)), x)
    return where(x > 0.0, positive, at_most_zero)


@inlined
def sqrt(x: Pack) -> Pack:
    return packs.sqrt(where(x > -_ROUNDING, larger(x, 0.0), x))


@inlined
def power(base: Pack, exponent: Pack) -> Pack:
    """As for floats: a negative base needs a whole exponent, and 0 to the power 0 is 1."""
    is_whole, is_even = floor(exponent) == exponent, floor(exponent / 2.0) == exponent / 2.0
    size = exp(exponent * log(where(is_whole, absolute(base), base)))
    signed = where(is_whole & (base < 0.0) & negated(is_even), 0.0 - size, size)
    return where(exponent == 0.0, 1.0, signed)


@inlined
def finite(x: Pack) -> Pack:
    """NaN in place of an infinity."""
    return where(absolute(x) < math.inf, x, math.nan)


@inlined
def minimum(a: Pack, b: Pack) -> Pack:
    """Keeps a NaN in either place, which `smaller` does only in the second."""
    return where(a == a, smaller(a, b), a)


@inlined
def maximum(a: Pack, b: Pack) -> Pack:
    return where(a == a, larger(a, b), a)


@inlined
def dot(counts: Floats, row: int, lane: int, weights: Floats, start: int, length: int) -> Pack:
    total = spread(0.0)
    for k in range(length):
        total += load(counts, k * row + lane) * weights[start + k]
    return total


def _entry_by_entry(function: Callable[[float], float]) -> Callable[[Pack, Floats], Pack]:
    def on_pack(x: Pack, spare: Floats) -> Pack:
        store(spare, 0, x)
        for k in range(PACK):
            spare[k] = function(spare[k])
        return load(spare, 0)

    return inlined(on_pack)


# These take a pack, and an array that they may overwrite.
SCALAR = {name: _entry_by_entry(getattr(math, name)) for name in ("sin", "cos", "tan", "atan")}

NAMESPACE: dict[str, object] = {
    **{f.__name__: f for f in (dot, exp, log, power, sqrt, finite, minimum, maximum)},
    **{f.__name__: f for f in (load, spread, store, where, flags, larger, smaller)},
    "absolute": absolute,
    "inf": math.inf,
    **SCALAR,
}

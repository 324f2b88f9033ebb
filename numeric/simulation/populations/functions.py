"""The functions that a rate may call, for packs. Generated code sees this module's names."""

import math
from collections.abc import Callable

from gamenoise.numeric.compiled import elementary
from gamenoise.numeric.compiled.compiling import inlined
from gamenoise.numeric.compiled.elementary import larger, smaller
from gamenoise.numeric.compiled.packs import (
    PACK,
    Pack,
    absolute,
    flags,
    load,
    spread,
    sqrt,
    store,
    where,
)
from gamenoise.table import Floats

_LARGEST_EXPONENT = 709.0


@inlined
def exp(x: Pack) -> Pack:
    return where(x > _LARGEST_EXPONENT, math.inf, elementary.exp(x))


@inlined
def log(x: Pack) -> Pack:
    return where(
        x > 0.0, elementary.log_ratio(x, spread(1.0)), where(x == 0.0, -math.inf, math.nan)
    )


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
    **{f.__name__: f for f in (dot, exp, log, larger, smaller, load, spread, store, where)},
    "absolute": absolute,
    "flags": flags,
    "sqrt": sqrt,
    **SCALAR,
}

"""Names for the parts that recur in all formulas about a point."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

import sympy

from gamenoise.symbolic.algebra.implicit import Implicit
from gamenoise.symbolic.algebra.trees import length, powers, symbols_in
from gamenoise.symbolic.new_symbols import new_symbols

_MOST_NAMES = 10


def abbreviations(
    entries: Iterable[sympy.Expr], parameters: Collection[str], taken: Collection[str]
) -> dict[sympy.Symbol, sympy.Expr]:
    """Delta for each sum of payoffs that is a factor of an entry, and g for each x (1 - x)."""
    products = [dict(powers(entry)) for entry in entries]
    factors = list(dict.fromkeys(base for product in products for base in product))
    sums = [
        factor
        for factor in factors
        if factor.is_Add and sum(symbol.name in parameters for symbol in factor.free_symbols) >= 3
    ]
    spreads = [
        x * (1 - x)
        for x in factors
        if x.is_Symbol and 1 - x in factors and all(p.get(x) == p.get(1 - x) for p in products)
    ]
    named: dict[sympy.Symbol, sympy.Expr] = {}
    for stem, parts in (("Delta", sums), ("g", spreads)):
        names = new_symbols(stem, {*taken, stem} if len(parts) > 1 else taken)
        named |= dict(zip(names, parts[:_MOST_NAMES], strict=False))
    return named


def abbreviated(result: Any, names: Mapping[sympy.Symbol, sympy.Expr]) -> Any:
    """An expression, condition or matrix in terms of the names, where that is shorter."""
    if isinstance(result, sympy.MatrixBase):
        return result.applyfunc(lambda entry: abbreviated(entry, names))
    if result.has(Implicit):
        return result
    for name, part in names.items():
        if part.is_Add:
            result = result.xreplace({part: name, -part: -name})
        else:
            (x,) = symbols_in(part)
            result = min(result, result.xreplace({1 - x: name / x}), key=length)
    return result

"""Shorter ways to write the same formulas: names for repeated sums, and common factors."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from typing import Any

import sympy

from gamenoise.symbolic.algebra.implicit import Entry

# A sum gets a name if it has this many leaves, and if that saves the second number in all.
_LEAST_LEAVES = 4
_LEAST_SAVING = 8
_MOST_NAMES = 12


def abbreviated(
    expressions: Sequence[Any], known: Mapping[Any, Any], names: Iterator[sympy.Symbol]
) -> tuple[list[Any], dict[sympy.Symbol, Any]]:
    """The expressions in terms of the `known` names and of new ones, and what the new stand for."""
    result = [_replaced(expression, known) for expression in expressions]
    new: dict[sympy.Symbol, Any] = {}
    while len(new) < _MOST_NAMES:
        part = _most_repeated([*dict.fromkeys(result), *new.values()])
        if part is None:
            break
        named = {next(names): part}
        result = [_replaced(expression, named) for expression in result]
        new = {name: _replaced(value, named) for name, value in new.items()} | named
    return result, new


def common_factor(entries: Sequence[Any]) -> tuple[Any, list[Any]]:
    """What all entries that are not 0 visibly share, and the entries without it."""
    products = [_powers(entry) for entry in entries if entry != 0]
    if len(products) < 2:
        return sympy.S.One, list(entries)
    shared = {}
    for base in products[0][1]:
        exponents = [powers.get(base, 0) for _, powers in products]
        if min(exponents) > 0 or max(exponents) < 0:
            shared[base] = min(exponents, key=abs)
    numbers = [number for number, _ in products]
    if not shared or not all(number.is_Rational for number in numbers):
        return sympy.S.One, list(entries)
    content = reduce(sympy.Rational.gcd, numbers) * (-1 if numbers[0] < 0 else 1)
    rests = (
        _product(number / content, {b: e - shared.get(b, 0) for b, e in powers.items()})
        for number, powers in products
    )
    return _product(content, shared), [entry if entry == 0 else next(rests) for entry in entries]


def leaves(expression: Any) -> int:
    """How many numbers and symbols a reader meets."""
    return sum(map(leaves, expression.args)) if expression.args else int(expression != -1)


def _powers(entry: Any) -> tuple[Any, dict[Any, Any]]:
    number, rest = entry.as_coeff_Mul()
    powers: Counter[Any] = Counter()
    for factor in sympy.Mul.make_args(rest):
        base, exponent = factor.args if factor.is_Pow and factor.exp.is_Integer else (factor, 1)
        if base.is_Add and base.could_extract_minus_sign():
            base, number = -base, number * sympy.S.NegativeOne**exponent
        powers[base] += int(exponent)
    return number, {base: exponent for base, exponent in powers.items() if base != 1}


def _product(number: Any, powers: Mapping[Any, int]) -> Any:
    rest = sympy.Mul(*(base**exponent for base, exponent in powers.items()))
    # SymPy would multiply a number into a lone sum.
    keep = rest.is_Add and abs(number) != 1
    return sympy.Mul(number, rest, evaluate=False) if keep else number * rest


def _replaced(expression: Any, named: Mapping[Any, Any]) -> Any:
    for name, part in named.items():
        expression = expression.xreplace({part: name, -part: -name})
    return expression


def _most_repeated(expressions: Sequence[Any]) -> Any:
    counts = Counter(part for expression in expressions for part in _sums(expression))
    savings = {}
    for part, count in counts.items():
        size = leaves(part)
        if size >= _LEAST_LEAVES and count > 1:
            savings[part] = (count - 1) * size - count
    best = max(savings, key=savings.__getitem__, default=None)
    return best if best is not None and savings[best] >= _LEAST_SAVING else None


def _sums(expression: Any) -> Iterator[Any]:
    """Every sum that can be named. One in a bound variable, as under an integral sign, cannot."""
    if expression.is_Add:
        yield expression
    if not isinstance(expression, Entry) and isinstance(
        expression, sympy.Add | sympy.Mul | sympy.Pow | sympy.Function | sympy.Rel
    ):
        for argument in expression.args:
            yield from _sums(argument)

"""Shorter ways to write the same formulas: terms in groups, and factors before a matrix."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache, reduce
from typing import Any

import sympy

from gamenoise.symbolic.algebra.implicit import Implicit
from gamenoise.symbolic.algebra.polynomials import tidy
from gamenoise.symbolic.algebra.trees import length, powers

# Sums of these many terms are grouped, by the best of their `_TRIALS` most frequent factors.
_FEWEST_TERMS, _MOST_TERMS = 3, 80
_TRIALS = 3
# The kinds of expression whose parts can be rewritten freely: none of them binds a variable.
REWRITABLE = (sympy.Add, sympy.Mul, sympy.Pow, sympy.Function, sympy.Rel, sympy.Tuple)


@lru_cache(maxsize=4096)
def grouped(expression: Any) -> Any:
    """The expression with b*l - b*w as b*(l - w), in each sum where that is shorter."""
    if not isinstance(expression, REWRITABLE) or isinstance(expression, Implicit):
        return expression
    if expression.is_Add and all(base.is_Atom or base.is_Function for base in _bases(expression)):
        return _grouped_sum(expression)
    arguments = tuple(map(grouped, expression.args))
    if arguments == expression.args:
        return expression
    if expression.is_Mul:
        return _product(*arguments)
    if expression.is_Relational:
        return expression.func(*arguments, evaluate=False)
    return expression.func(*arguments)


def common_factor(entries: Sequence[Any]) -> tuple[Any, list[Any]]:
    """What all entries that are not 0 visibly share, and the entries without it."""
    orientations: set[Any] = set()
    products: list[tuple[Any, Mapping[Any, int]]] = []
    for entry in (entry for entry in entries if entry is not sympy.S.Zero):
        products.append(_factors(entry, orientations))
        if products[0][1].keys().isdisjoint(products[-1][1]):
            return sympy.S.One, list(entries)
    numbers = [number for number, _ in products]
    if len(products) < 2 or not all(number.is_Rational for number in numbers):
        return sympy.S.One, list(entries)
    shared = {}
    for base in products[0][1]:
        exponents = [factors.get(base, 0) for _, factors in products]
        if min(exponents) > 0 or max(exponents) < 0:
            shared[base] = min(exponents, key=abs)
    if not shared:
        return sympy.S.One, list(entries)
    content = reduce(sympy.Rational.gcd, numbers) * (-1 if max(numbers) < 0 else 1)
    rests = (
        _product(number / content, *(b ** (e - shared.get(b, 0)) for b, e in factors.items()))
        for number, factors in products
    )
    factor = _product(content, *(base**exponent for base, exponent in shared.items()))
    return factor, [entry if entry is sympy.S.Zero else next(rests) for entry in entries]


def _bases(total: Any) -> list[Any]:
    return [base for term in total.args for base, _ in powers(term)]


def _grouped_sum(total: Any) -> Any:
    if not _FEWEST_TERMS <= len(total.args) <= _MOST_TERMS or total.has(sympy.Float):
        return total
    counts = Counter(base for base in _bases(total) if not base.is_number)
    # A function, such as that of a spectrum's frequency, is what a reader looks for first.
    ranked = sorted(counts, key=lambda base: (not base.is_Function, -counts[base], str(base)))
    trials = (_by_powers(total, base) for base in ranked[:_TRIALS] if counts[base] > 1)
    best = min([total, *trials], key=length)
    return total if best is total else sympy.Add(*map(grouped, sympy.Add.make_args(best)))


def _by_powers(total: Any, base: Any) -> Any:
    """The sum with one factored term for each power of the base, real and imaginary apart."""
    groups = defaultdict(list)
    for term in total.args:
        groups[dict(powers(term)).get(base, 0), term.has(sympy.I)].append(term)
    return sympy.Add(*tidy(sympy.Add(*terms) for terms in groups.values()))


def _factors(entry: Any, orientations: set[Any]) -> tuple[Any, Mapping[Any, int]]:
    """The number and the other factors. Of a - b and b - a, the first seen stands for both."""
    number, rest = entry.as_coeff_Mul()
    factors: dict[Any, int] = defaultdict(int)
    for base, exponent in powers(rest):
        if not exponent.is_Integer:
            base, exponent = base**exponent, 1
        if base.is_Add and base not in orientations and -base in orientations:
            base, number = -base, number * sympy.S.NegativeOne**exponent
        orientations.add(base)
        factors[base] += int(exponent)
    return number, {base: exponent for base, exponent in factors.items() if base is not sympy.S.One}


def _product(*factors: Any) -> Any:
    """A product in which no number is multiplied into a lone sum, as SymPy would do."""
    parts = [factor.as_coeff_Mul() for factor in factors]
    number, rest = (sympy.Mul(*column) for column in zip(*parts, strict=True))
    if rest.is_Add and abs(number) != 1:
        return sympy.Mul(number, rest, evaluate=False)
    return number * rest

"""A population's rates on the lattice, each right relative to its own size."""

import operator
from collections.abc import Callable
from functools import lru_cache, reduce
from typing import Any

import numpy as np
import sympy

from gamenoise.errors import InputError, abridged
from gamenoise.numeric.chains.wide import Wide
from gamenoise.numeric.formulas import Formulas, formulas
from gamenoise.processes.population import Population
from gamenoise.table import Integers

# A sum this small beside its terms is zero but for rounding.
_CANCELLED = 1e-12
# So many states at a time keep a formula's arrays in the cache.
_BATCH = 8192
_TOTAL = sympy.Function("total")


def evaluate(model: Population, counts: Integers) -> Wide:
    """The `formulas` of a model at rows of counts, as `[formula, state]`."""
    rules, constants = formulas(model), model.constants
    rates = Wide(*np.empty((2, len(rules.values), len(counts))))
    for start in range(0, len(counts), _BATCH):
        batch = slice(start, start + _BATCH)
        arguments = [*np.divide(counts[batch].T, constants[0], order="C"), *constants]
        for row, result in enumerate(_at_any_size(_compiled(rules), arguments)):
            rates.mantissa[row, batch] = result.mantissa
            rates.exponent[row, batch] = result.exponent
    usable = (rates.mantissa >= 0) & (rates.mantissa < 1)
    if not usable.all():
        state = usable.all(0).argmin()
        value = rates[usable[:, state].argmin(), state].floats()
        raise InputError(
            f"Rates must be finite and at least 0, but one is {value:.3g} at the counts "
            f"({abridged(counts[state])}). Change the rate or its parameters."
        )
    return rates


def _at_any_size(function: Callable[..., list[Any]], arguments: list[Any]) -> list[Wide]:
    """In floats, unless some step of the way leaves their range."""
    try:
        with np.errstate(all="raise"):
            results = function(*arguments)
    except FloatingPointError:
        with np.errstate(all="ignore"):
            results = function(*map(Wide.of, arguments))
    return [Wide.of(result) for result in results]


@lru_cache(maxsize=64)
def _compiled(rules: Formulas) -> Callable[..., list[Any]]:
    function: Callable[..., list[Any]] = sympy.lambdify(
        rules.frequencies + rules.constants,
        [
            _with_exact_zeros(value.rewrite((sympy.cosh, sympy.sinh), sympy.exp))
            for value in rules.values
        ],
        [{_TOTAL.name: _total}, "numpy"],
        cse=True,
        docstring_limit=0,
    )
    return function


def _with_exact_zeros(value: Any, levels: int = 2) -> Any:
    """The formula with `_total` for the sum of its terms, and for the sums among their factors.

    Whether a rate is 0 or 1e-17 decides which states can be reached at all.
    """
    if value.is_Add and levels:
        return _TOTAL(*(_with_exact_zeros(term, levels - 1) for term in value.args))
    if value.is_Mul or isinstance(value, sympy.Max | sympy.Min | sympy.Abs):
        parts = (_with_exact_zeros(part, min(levels, 1)) for part in value.args)
        return value.func(*parts, evaluate=False)
    if value.is_Pow and value.exp.is_positive:
        return _with_exact_zeros(value.base, min(levels, 1)) ** value.exp
    return value


def _total(*terms: Any) -> Any:
    total = reduce(operator.add, terms)
    return total * (abs(total) > _CANCELLED * reduce(operator.add, map(abs, terms)))

"""Whether an expression is 0 for all values of its symbols."""

import math
from contextlib import suppress
from functools import cache
from typing import Any

import sympy
from flint import fmpq

from gamenoise.symbolic.algebra.budget import OverBudgetError
from gamenoise.symbolic.algebra.decimals import DIGITS, ROUNDING, fraction
from gamenoise.symbolic.algebra.polynomials import Ring
from gamenoise.symbolic.algebra.radicals import radicands
from gamenoise.symbolic.algebra.satisfiability import example, is_impossible
from gamenoise.symbolic.algebra.trees import leaves, replacer, symbols_in

# With these, being 0 about one point says nothing of other points.
_STEPS = (sympy.sign, sympy.Heaviside, sympy.floor, sympy.ceiling)
_PIECEWISE = (sympy.Abs, sympy.Max, sympy.Min, sympy.Piecewise, *_STEPS)
_HYPERBOLIC = (sympy.sinh, sympy.cosh, sympy.tanh)
# The most digits that are added to keep a term such as exp(-1000) beside 1.
_MOST_DIGITS = 5_000


def vanishes(expression: sympy.Expr) -> bool:
    """Whether it is always 0. One trial point refutes that, and algebra confirms it.

    Only a relation that algebra does not know, such as one between logarithms, rests on the trial
    point alone: an analytic function that is 0 at an arbitrary point is 0 everywhere.
    """
    if expression.is_Number or expression is sympy.zoo:
        return _is_zero(expression)
    symbols = sorted(symbols_in(expression), key=lambda symbol: symbol.name)
    values = {symbol: _trial_value(symbol, k) for k, symbol in enumerate(symbols)}
    trial = replacer(values)
    if _plain_value(expression, values) or not _is_zero(trial(expression)):
        return False
    with suppress(OverBudgetError):
        # In the numerator the large terms have cancelled that may hide one such as exp(-1000).
        ring = Ring([plain := expression.rewrite(_HYPERBOLIC, sympy.exp)])
        top = ring.quotient(plain)[0]
        if not top or (not ring.rounded and all(g.is_Symbol for g in ring.generators)):
            return not top
        if not ring.rounded and not _is_zero(trial(ring.expanded(top))):
            return False
    differs = [sympy.Ne(expression, 0, evaluate=False)]
    if any(not part.is_number for part in expression.atoms(*_PIECEWISE)):
        return is_impossible(differs)
    with suppress(OverBudgetError):
        # A root may hide an absolute value.
        if radicands(expression) and (elsewhere := example(differs)) is not None:
            return _is_zero(trial(replacer(elsewhere)(expression)))
    return True


def _trial_value(symbol: sympy.Symbol, position: int) -> Any:
    value = sympy.Rational(1_000_003 + 97_001 * position**2, 7_919_009 + 613_007 * position**3)
    return -value if symbol.is_nonpositive else value


def _plain_value(expression: sympy.Expr, values: dict[Any, Any]) -> fmpq | None:
    """The value of a rational function, in a tenth of SymPy's time. None for any other."""

    @cache
    def value(node: Any) -> Any:
        if node.is_Rational or node.is_Symbol:
            return fraction(values.get(node, node))
        if node.is_Add or node.is_Mul:
            return (sum if node.is_Add else math.prod)(map(value, node.args))
        if node.is_Pow and node.exp.is_Integer:
            return value(node.base) ** int(node.exp)
        raise ArithmeticError

    with suppress(ArithmeticError):
        return fmpq(value(expression))
    return None


def _is_zero(number: Any) -> bool:
    """A number that is not a fraction is 0 if more digits keep making it smaller."""
    if number is sympy.nan or number is sympy.zoo:
        return False
    if number.is_Number:
        return bool(abs(number) <= (ROUNDING if number.is_Float else 0))
    parts = number.atoms(sympy.Function, sympy.Pow)
    parts = [part for part in parts if not (part.is_Pow and part.exp.is_Integer)]
    longest = max((x.q.bit_length() // 3 for x in leaves(number) if x.is_Rational), default=0)
    decades = (abs(part.exp.evalf()) / math.log(10) for part in number.atoms(sympy.exp))
    longest += int(min(max((d for d in decades if d.is_Float), default=0), _MOST_DIGITS))
    coarse, fine = (
        abs(number.xreplace({part: part.evalf(digits) for part in parts}).evalf(digits))
        for digits in (longest + 2 * DIGITS, longest + 4 * DIGITS)
    )
    return bool(fine.is_Number and coarse.is_Number and (not fine or fine < coarse / 10**DIGITS))

"""Derivatives by complex steps, which lose no digits to a difference."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, reduce
from typing import Any

import numpy as np
import sympy
from sympy.printing.pycode import PythonCodePrinter

from gamenoise.table import Array, Floats

STEP = 1e-30
# The second derivative errs by this to the fourth power, and by rounding divided by it.
_CURVATURE_STEP = 2e-4
_LARGEST_EXPONENT = 700
_PRINTING = {"fully_qualified_modules": False, "order": "none"}


def directional(function: Callable[[Array], Array], point: Floats, directions: Floats) -> Floats:
    """The derivative along each column of `directions`, as the columns of the result."""
    steps = point[..., np.newaxis, :] + 1j * STEP * directions.swapaxes(-1, -2)
    slopes: Floats = function(steps).imag.swapaxes(-1, -2) / STEP
    return slopes


def second_derivative(
    function: Callable[[Array], Array], point: Floats, directions: Floats
) -> Floats:
    """The second derivative along each row of `directions`, whose entries are at most 1."""
    steps = _CURVATURE_STEP * np.sqrt(1j) * directions
    bends: Floats = (function(point + steps) + function(point - steps)).imag / _CURVATURE_STEP**2
    return bends


def mean_curvature(function: Callable[[Array], Array], point: Floats, spread: Floats) -> Floats:
    """(1/2) sum_ij spread_ij d_i d_j f: what fluctuations of that covariance add to the mean."""
    variances, axes = np.linalg.eigh(spread)
    shift: Floats = variances @ second_derivative(function, point, axes.T) / 2
    return shift


def analytic(
    symbols: Sequence[sympy.Symbol], expressions: Sequence[sympy.Expr]
) -> Callable[..., list[Any]]:
    """A NumPy function of the symbols, in which complex steps pass through abs, min and max."""
    plain = [sympy.Symbol(f"_{position}") for position in range(len(symbols))]
    by_name = {str(symbol): new for symbol, new in zip(symbols, plain, strict=True)}
    steps, results = _in_steps(expressions, by_name)
    function: Callable[..., list[Any]] = sympy.lambdify(
        plain,
        results,
        [_FUNCTIONS],
        printer=PythonCodePrinter(_PRINTING),
        use_imps=False,
        cse=lambda _: (steps, results),
        docstring_limit=0,
    )
    return function


def _in_steps(
    expressions: Sequence[sympy.Expr], names: dict[str, sympy.Symbol]
) -> tuple[list[tuple[sympy.Symbol, Any]], list[Any]]:
    """Assignments for the parts that repeat, and the expressions in these and the new names.

    `xreplace` and `cse` would evaluate every part again, which takes seconds for many strategies.
    """
    uses, waiting = Counter[sympy.Basic](), list[sympy.Basic](expressions)
    while waiting:
        uses[part := waiting.pop()] += 1
        waiting += part.args if uses[part] == 1 else ()
    steps: list[tuple[sympy.Symbol, Any]] = []

    @cache
    def rebuilt(part: Any) -> Any:
        if not part.args:
            return names[str(part)] if part.is_Symbol else part
        new = part.func(*map(rebuilt, part.args), evaluate=False)
        if uses[part] == 1:
            return new
        steps.append((sympy.Symbol(f"_step{len(steps)}"), new))
        return steps[-1][0]

    return steps, list(map(rebuilt, expressions))


def _exp(exponent: Any) -> Any:
    # 1 / (1 + exp(1000)) must be 0, and an infinite complex number would make it NaN.
    return np.exp(exponent if hasattr(exponent, "exp") else np.minimum(exponent, _LARGEST_EXPONENT))


_FUNCTIONS: dict[str, Any] = {
    **{f.__name__: f for f in (np.log, np.sqrt, np.sin, np.cos, np.sinh, np.cosh, np.tanh)},
    "atan": np.arctan,
    "pi": np.pi,
    "e": np.e,
    "exp": _exp,
    "abs": lambda z: z * np.sign(np.real(z)),
    # NumPy orders complex numbers by their real parts first.
    "min": lambda *terms: reduce(np.minimum, terms),
    "max": lambda *terms: reduce(np.maximum, terms),
}

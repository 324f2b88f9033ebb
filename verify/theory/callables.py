"""SymPy expressions as functions of numbers and arrays."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import sympy
from numpy.typing import ArrayLike

from gamenoise.errors import InputError, UndefinedError, abridged
from gamenoise.expressions import exact, symbols_of
from gamenoise.magnitudes import float_if_it_fits
from gamenoise.table import Array

DIGITS = 30
_LARGEST_EXPONENT = 1e15
# An imaginary part this small beside the real one comes from rounded inputs.
_NEARLY_REAL = 1e-12
# What NumPy evaluates. Anything else, such as 2F2, goes through SymPy and mpmath.
_ELEMENTARY = (
    *(sympy.Atom, sympy.Add, sympy.Mul, sympy.Pow, sympy.Abs, sympy.conjugate, sympy.re, sympy.im),
    *(sympy.exp, sympy.log, sympy.sin, sympy.cos, sympy.atan, sympy.sinh, sympy.cosh, sympy.tanh),
    *(sympy.Min, sympy.Max),
)


def lambdify(result: Any, arguments: Sequence[sympy.Symbol | str]) -> Callable[..., Array]:
    """An expression or matrix as a function of the arguments, which are matched by name.

    The arguments broadcast against each other, and so do entries that are constant: a matrix
    gives the shape `arguments + (rows, columns)`. Special functions are evaluated by mpmath, and
    the array holds mpmath numbers if one of these is beyond the range of a float.
    """
    names = [str(argument) for argument in arguments]
    entries = np.array(result, object)
    expressions = [e if isinstance(e, sympy.Expr) else exact(e, "An entry") for e in entries.flat]
    _require_values(expressions, names)
    if all(map(is_elementary, expressions)):
        function = generated(expressions, names, "numpy")
    else:
        function = _pointwise(expressions, names)

    def call(*values: ArrayLike) -> Array:
        if len(values) != len(names):
            raise InputError(f"Give a value for each of {abridged(names)}, not {len(values)}.")
        arrays = [np.asarray(value) * 1.0 for value in values]
        shape = np.broadcast_shapes(*(array.shape for array in arrays))
        columns = [np.broadcast_to(column, shape) for column in function(*arrays)]
        stacked: Array = np.stack(columns, axis=-1).reshape(shape + entries.shape)[()]
        return stacked

    return call


def is_elementary(expression: sympy.Expr) -> bool:
    return all(isinstance(node, _ELEMENTARY) for node in sympy.preorder_traversal(expression))


def generated(expressions: list[sympy.Expr], names: list[str], *modules: Any) -> Callable[..., Any]:
    """Code for elementary expressions, which none of the user's names reaches."""
    safe = {name: sympy.Symbol(f"a{index}") for index, name in enumerate(names)}
    renamed = [e.xreplace({s: safe[str(s)] for s in e.free_symbols}) for e in expressions]
    function: Callable[..., Any] = sympy.lambdify(
        list(safe.values()), renamed, list(modules), cse=True, docstring_limit=0
    )
    return function


def evaluate(expression: sympy.Expr, values: Mapping[str, Any]) -> Any:
    """The value to full precision: a float or complex number, or an mpmath.mpf beyond them."""
    _require_values([expression], list(values))
    given: dict[Any, Any] = {symbol: values[str(symbol)] for symbol in expression.free_symbols}
    if expression.has(sympy.Sum, sympy.Product):
        expression = expression.subs(given).doit()
    real, imaginary = with_numbers(expression, values).evalf(DIGITS).as_real_imag()
    if not (real.is_Number and real.is_finite and imaginary.is_Number and imaginary.is_finite):
        used = abridged(f"{symbol} = {value}" for symbol, value in given.items())
        raise UndefinedError(f"The formula has no finite value at {used}. Choose other values.")
    if abs(imaginary) > _NEARLY_REAL * abs(real):
        return complex(real, imaginary)
    return float_if_it_fits(real)


def with_numbers(expression: Any, values: Mapping[str, Any]) -> Any:
    """The expression with floats for some symbols, unless a tower of powers would never end."""
    if not expression.args:
        known = expression.is_Symbol and expression.name in values
        return sympy.N(values[expression.name], 2 * DIGITS) if known else expression
    arguments = tuple(with_numbers(argument, values) for argument in expression.args)
    if arguments == expression.args:
        return expression
    exponent = arguments[-1] if isinstance(expression, sympy.Pow | sympy.exp) else sympy.S.One
    if exponent.is_Float and abs(exponent) > _LARGEST_EXPONENT:
        raise InputError(
            f"An exponent may reach {_LARGEST_EXPONENT:g}, and {expression.exp} is larger. "
            "Rescale the quantity."
        )
    return expression.func(*arguments)


def _pointwise(expressions: list[sympy.Expr], names: list[str]) -> Callable[..., list[Array]]:
    def function(*arrays: Array) -> list[Array]:
        points = np.broadcast(0, *arrays)
        rows = [dict(zip(names, point[1:], strict=True)) for point in points]
        columns = [[evaluate(expression, row) for row in rows] for expression in expressions]
        return [np.array(column).reshape(points.shape) for column in columns]

    return function


def _require_values(expressions: list[sympy.Expr], names: list[str]) -> None:
    if missing := [name for name in symbols_of(expressions) if name not in names]:
        raise InputError(
            f"Every symbol needs a value, and there is none for {abridged(missing)}. "
            f"The names that have one are: {abridged(names)}."
        )

"""Walks over expressions that visit a shared part once. SymPy's own visit it at every use."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import Any

import sympy
from sympy.printing.numpy import NumPyPrinter
from sympy.simplify.cse_main import tree_cse

Rewrite = Callable[[Any], Any]

_PRINTING = {"fully_qualified_modules": False, "allow_unknown_functions": True, "order": "none"}


def replacer(values: Mapping[Any, Any]) -> Rewrite:
    """A function that replaces symbols, all at once."""

    @cache
    def replace(node: Any) -> Any:
        if not node.args:
            return sympy.sympify(values.get(node, node), strict=True)
        arguments = tuple(map(replace, node.args))
        return node if arguments == node.args else node.func(*arguments)

    return replace


def differentiator(symbol: sympy.Symbol, at: Rewrite = lambda node: node) -> Rewrite:
    """A function that differentiates by a real symbol, at the values that `at` puts in."""

    @cache
    def slope(node: Any) -> Any:
        if not node.args:
            return sympy.S.One if node == symbol else sympy.S.Zero
        slopes = enumerate(map(slope, node.args))
        return sympy.Add(*(_partial(node, k, at) * inner for k, inner in slopes if inner != 0))

    return slope


def _partial(node: Any, position: int, at: Rewrite) -> Any:
    if node.is_Add:
        return 1
    if node.is_Mul:
        return sympy.Mul(*map(at, node.args[:position] + node.args[position + 1 :]))
    if node.is_Pow:
        base, exponent = map(at, node.args)
        return sympy.log(base) * at(node) if position else exponent * base ** (exponent - 1)
    # The derivative of a step is nil wherever it has one.
    return 0 if isinstance(node, sympy.sign | sympy.Heaviside) else at(node.fdiff(position + 1))


def compiled(symbols: Sequence[sympy.Symbol], expressions: Iterable[Any]) -> Callable[..., Any]:
    """A NumPy function of the symbols, whose names do not reach the generated code."""
    # lambdify's own renaming walks all expressions once for each symbol.
    plain = [sympy.Symbol(f"v{position}") for position in range(len(symbols))]
    renamed = replacer(dict(zip(symbols, plain, strict=True)))
    results = [renamed(sympy.sympify(expression, strict=True)) for expression in expressions]
    if strays := symbols_in(*results) - set(plain):
        raise ValueError(f"These symbols are not among the arguments: {strays}.")
    # With a printer and no module, lambdify imports only the functions that it uses.
    function: Callable[..., Any] = sympy.lambdify(
        plain, results, [{}], NumPyPrinter(_PRINTING), cse=_shared_parts, docstring_limit=0
    )
    return function


def _shared_parts(expressions: list[Any]) -> Any:
    """As `sympy.cse`, without its slow search for sums and products that overlap."""
    return tree_cse(expressions, sympy.numbered_symbols("s"), order="none")


def length(expression: sympy.Basic) -> int:
    """The number of symbols and numbers that an expression prints."""

    @cache
    def count(node: sympy.Basic) -> int:
        return sum(map(count, node.args)) or 1

    return count(expression)


def leaves(*expressions: sympy.Basic) -> set[Any]:
    """The symbols and numbers in some expressions."""
    found, seen, waiting = set(), set(), list(expressions)
    for node in waiting:
        if not (arguments := node.args):
            found.add(node)
        elif node not in seen:
            seen.add(node)
            waiting += arguments
    return found


def symbols_in(*expressions: sympy.Basic) -> set[sympy.Symbol]:
    """The symbols in some expressions."""
    return {leaf for leaf in leaves(*expressions) if leaf.is_Symbol}


def denominators(*expressions: sympy.Basic) -> set[Any]:
    """What some expressions divide by, if it holds a symbol."""
    found = (p for e in expressions for p in e.atoms(sympy.Pow) if p.exp.is_negative)
    return {p.base for p in found if not p.base.is_number}


def is_inequality(condition: Any) -> bool:
    """Whether a condition is one of <, <=, > and >=."""
    return isinstance(condition, sympy.Lt | sympy.Le | sympy.Gt | sympy.Ge)


def room(inequality: Any) -> sympy.Expr:
    """The greater side less the lesser."""
    difference: sympy.Expr = inequality.gts - inequality.lts
    return difference


def powers(product: sympy.Expr) -> list[tuple[Any, Any]]:
    """The factors of a product, each as a base and a rational exponent."""
    factors: Any = sympy.Mul.make_args(product)
    return [f.args if f.is_Pow and f.exp.is_Rational else (f, sympy.S.One) for f in factors]

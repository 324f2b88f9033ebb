"""Names for the parts that recur in the formulas of one text."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any, TypeAlias

import sympy

from gamenoise.symbolic.algebra.implicit import Implicit
from gamenoise.symbolic.algebra.trees import length, powers, symbols_in
from gamenoise.symbolic.linear.abbreviations import abbreviated
from gamenoise.symbolic.typesetting.layout.products import has_minus_sign
from gamenoise.symbolic.typesetting.names import Names
from gamenoise.symbolic.typesetting.rewriting.grouping import REWRITABLE

Meanings: TypeAlias = dict[sympy.Symbol, Any]

# A sum gets a name if it has this many symbols, and if the name saves that many in all.
_SHORTEST = 5
_LEAST_SAVING = 9
_MOST_AT_ONCE = 12


class Abbreviations:
    """A result may offer its own, and repeated sums get theirs here.

    `explained` holds those that the reader has been given so far.
    """

    def __init__(self, names: Names) -> None:
        self.explained: Meanings = {}
        self._names = names
        self._offered: Meanings = {}
        self._own: set[sympy.Symbol] = set()

    def offer(self, meanings: Mapping[sympy.Symbol, Any]) -> None:
        """Use the abbreviations that a result brings along, in place of those offered before."""
        self._names.reserve(meanings)
        self._offered = dict(meanings)

    def applied(self, expression: Any) -> Any:
        """The expression in the offered abbreviations."""
        if not isinstance(expression, REWRITABLE) or not self._offered:
            return expression
        if expression.is_Relational:
            # SymPy would try to decide a relation that it rebuilds, which is slow.
            return expression.func(*map(self.applied, expression.args), evaluate=False)
        # ln(x / (1 - x)) is clearer as it is than in terms of x (1 - x).
        logged = {base for log in expression.atoms(sympy.log) for base, _ in powers(log.args[0])}
        apt = {
            name: part
            for name, part in self._offered.items()
            if part.is_Add or not logged.issuperset(part.args)
        }
        return abbreviated(expression, apt)

    def shortened(self, expressions: Sequence[Any]) -> tuple[list[Any], Meanings]:
        """The expressions with names for repeated sums, and the meanings that are new in them."""
        used = symbols_in(*expressions)
        self._names.reserve(used)
        known = {name: part for name, part in self.explained.items() if name in self._own}
        expressions = [_replaced(e, known) for e in expressions] if known else expressions
        short, new = self._with_new_names(list(expressions))
        self._own.update(new)
        for name, part in self._offered.items():
            if name in used and self.explained.get(name) != part:
                new[name] = part
        self.explained |= new
        return short, new

    def _with_new_names(self, expressions: list[Any]) -> tuple[list[Any], Meanings]:
        new: Meanings = {}
        while len(new) < _MOST_AT_ONCE:
            searched = [*dict.fromkeys(expressions), *new.values()]
            part = _most_repeated(searched)
            if part is None:
                break
            name = self._names.numbered("u")
            first = next(expression for expression in searched if part in _sums(expression))
            named = min(({name: part}, {name: -part}), key=partial(_minus_signs, first))
            expressions = [_replaced(expression, named) for expression in expressions]
            new = {n: _replaced(meaning, named) for n, meaning in new.items()} | named
        return expressions, new


def _replaced(expression: Any, named: Meanings) -> Any:
    for name, part in named.items():
        if not expression.is_Atom:
            expression = expression.xreplace({part: name, -part: -name})
    return expression


def _minus_signs(expression: Any, named: Meanings) -> tuple[bool, int]:
    """A sum is named with the sign that gives it a positive term, and then fewer minus signs."""
    (part,) = named.values()
    products = _replaced(expression, named).atoms(sympy.Mul)
    return all(map(has_minus_sign, part.args)), sum(map(has_minus_sign, products))


def _most_repeated(expressions: Sequence[Any]) -> Any:
    """The sum whose name would save most, or None if no name is worth having."""
    sums = [part for whole in expressions if not whole.is_Atom for part in _sums(whole)]
    if len(set(sums)) == len(sums):
        return None
    savings = {
        part: (times - 1) * length(part) - times
        for part, times in Counter(sums).items()
        if times > 1 and length(part) >= _SHORTEST and not part.is_number
    }
    best = max(savings, key=savings.__getitem__, default=None)
    return best if best is not None and savings[best] >= _LEAST_SAVING else None


def _sums(expression: Any) -> Iterator[Any]:
    """Every sum that can be named. One in a bound variable, as under an integral sign, cannot."""
    if expression.is_Add:
        yield expression
    if isinstance(expression, REWRITABLE) and not isinstance(expression, Implicit):
        for argument in expression.args:
            if not argument.is_Atom:
                yield from _sums(argument)

"""The letters and abbreviations of one text, none of which may clash with the user's symbols."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, count
from typing import Any

import sympy

from gamenoise.symbolic.algebra.implicit import Implicit
from gamenoise.symbolic.algebra.trees import length, powers, symbols_in
from gamenoise.symbolic.linear.abbreviations import abbreviated
from gamenoise.symbolic.typesetting.boxes import Box
from gamenoise.symbolic.typesetting.grouping import OPEN
from gamenoise.symbolic.typesetting.layout import symbol

# A sum gets a name if it is this long, and if that saves the second length in all.
_SHORTEST = 5
_LEAST_SAVING = 9
_MOST_AT_ONCE = 12


class Names:
    """`meanings` holds every abbreviation that has been explained so far."""

    def __init__(self) -> None:
        self.meanings: dict[sympy.Symbol, Any] = {}
        self._taken: set[Box] = set()
        self._letters: dict[tuple[str, ...], sympy.Symbol] = {}
        self._offered: dict[sympy.Symbol, Any] = {}
        self._own: set[sympy.Symbol] = set()

    def reserve(self, names: Iterable[object]) -> None:
        """Keep these names, and all that look like them, from being given another meaning."""
        self._taken |= set(map(symbol, set(map(str, names))))

    def letter(self, *choices: str) -> sympy.Symbol:
        """The first of these names that is free, and always the same one."""
        if choices not in self._letters:
            self._letters[choices] = self._unused(choices, choices[0])
        return self._letters[choices]

    def offer(self, meanings: Mapping[sympy.Symbol, Any]) -> None:
        """Use the abbreviations that a result brings along, in place of those offered before."""
        self.reserve(meanings)
        self._offered = dict(meanings)

    def applied(self, expression: Any) -> Any:
        """The expression in the offered abbreviations."""
        if not isinstance(expression, OPEN) or not self._offered:
            return expression
        # ln(x / (1 - x)) is clearer as it is than in terms of x (1 - x).
        logged = {base for log in expression.atoms(sympy.log) for base, _ in powers(log.args[0])}
        apt = {n: m for n, m in self._offered.items() if m.is_Add or not logged >= set(m.args)}
        return abbreviated(expression, apt)

    def shortened(self, expressions: Sequence[Any]) -> tuple[list[Any], dict[sympy.Symbol, Any]]:
        """The expressions with names for repeated sums, and the meanings that are new in them."""
        if all(expression.is_Number for expression in expressions):
            return list(expressions), {}
        used = symbols_in(*expressions)
        self.reserve(used)
        known = {name: meaning for name, meaning in self.meanings.items() if name in self._own}
        short = [_replaced(expression, known) for expression in expressions]
        new: dict[sympy.Symbol, Any] = {}
        while len(new) < _MOST_AT_ONCE:
            part = _most_repeated([*dict.fromkeys(short), *new.values()])
            if part is None:
                break
            name = self._unused((), "u")
            first = next(e for e in (*short, *new.values()) if part in _sums(e))
            named = min(({name: part}, {name: -part}), key=partial(_minus_signs, first))
            short = [_replaced(expression, named) for expression in short]
            new = {n: _replaced(meaning, named) for n, meaning in new.items()} | named
        self._own |= new.keys()
        new |= {n: m for n, m in self._offered.items() if n in used and self.meanings.get(n) != m}
        self.meanings |= new
        return short, new

    def _unused(self, choices: Iterable[str], stem: str) -> sympy.Symbol:
        candidates = chain(choices, (f"{stem}_{number}" for number in count(1)))
        name = next(name for name in candidates if symbol(name) not in self._taken)
        self.reserve([name])
        return sympy.Symbol(name)


def _replaced(expression: Any, named: Mapping[Any, Any]) -> Any:
    for name, part in named.items():
        if not expression.is_Atom:
            expression = expression.xreplace({part: name, -part: -name})
    return expression


def _minus_signs(expression: Any, named: Mapping[Any, Any]) -> tuple[bool, int]:
    """A sum is named with the sign that gives it a positive term, and then fewer minus signs."""
    (part,) = named.values()
    products = _replaced(expression, named).atoms(sympy.Mul)
    return all(map(_is_negative, part.args)), sum(map(_is_negative, products))


def _is_negative(term: Any) -> bool:
    return bool(term.as_coeff_Mul()[0] < 0)


def _most_repeated(expressions: Sequence[Any]) -> Any:
    counts = Counter(part for expression in expressions for part in _sums(expression))
    savings = {
        part: (times - 1) * length(part) - times
        for part, times in counts.items()
        if times > 1 and length(part) >= _SHORTEST and not part.is_number
    }
    best = max(savings, key=savings.__getitem__, default=None)
    return best if best is not None and savings[best] >= _LEAST_SAVING else None


def _sums(expression: Any) -> Iterator[Any]:
    """Every sum that can be named. One in a bound variable, as under an integral sign, cannot."""
    if expression.is_Add:
        yield expression
    if isinstance(expression, OPEN) and not isinstance(expression, Implicit):
        for argument in expression.args:
            yield from _sums(argument)

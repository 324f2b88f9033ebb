"""Collects the blocks of a text, and keeps its notation consistent and free of clashes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from numbers import Complex, Integral, Real
from typing import Any

import mpmath
import sympy

from gamenoise.errors import LimitError, UndefinedError
from gamenoise.processes.process import Process
from gamenoise.symbolic.typesetting import blocks
from gamenoise.symbolic.typesetting.boxes import (
    ABOUT,
    EMPTY,
    EQUALS,
    Atom,
    Box,
    bracketed,
    label,
    row,
)
from gamenoise.symbolic.typesetting.constructs import RELATIONS
from gamenoise.symbolic.typesetting.layout import Layout, symbol
from gamenoise.symbolic.typesetting.shortening import abbreviated, common_factor, leaves

DIGITS = 6
# Longer whole numbers in a result, and longer formulas for a plain number, are rounded.
_LONGEST_EXACT = 10**9
_MOST_LEAVES_OF_A_NUMBER = 12


class Writer:
    """Takes text, boxes, SymPy objects and floats wherever it takes a formula."""

    def __init__(self) -> None:
        self.blocks: list[blocks.Block] = []
        self.layout = Layout()
        self._taken: set[str] = set()
        self._letters: dict[tuple[str, ...], sympy.Symbol] = {}
        self._abbreviations: dict[sympy.Symbol, Any] = {}
        self._unexplained: dict[sympy.Symbol, Any] = {}
        self._level = 1

    def introduce(self, model: Process) -> None:
        """Keep the model's names for the model."""
        variables = [variable.name for own in model.variables for variable in own]
        shares = [name for name, parameter in model.parameters.items() if parameter.high == 1]
        self.reserve([*model.names, *variables])
        self.layout.probabilities |= {*variables, *shares}

    def reserve(self, names: Iterable[object]) -> None:
        """Keep these names from being given another meaning."""
        self._taken |= set(map(str, names))

    def letter(self, *choices: str) -> sympy.Symbol:
        """The first of these names that the user has not taken, and always the same one."""
        if choices not in self._letters:
            self._letters[choices] = next(self._unused([*choices], f"{choices[0]}_"))
        return self._letters[choices]

    @contextmanager
    def section(self, title: str) -> Iterator[None]:
        self.blocks.append(blocks.Heading(title, min(self._level, 3)))
        self._level += 1
        try:
            yield
        finally:
            self._level -= 1

    @contextmanager
    def unless_refused(self) -> Iterator[None]:
        """If a result does not exist for the model, the reason stands in its place."""
        written, abbreviations = len(self.blocks), dict(self._abbreviations)
        try:
            yield
        except (UndefinedError, LimitError) as refusal:
            del self.blocks[written:]
            self._abbreviations = abbreviations
            self.say(str(refusal))

    def define(self, meanings: Mapping[sympy.Symbol, Any]) -> None:
        """Names that a result brings along. Each is explained where it is first used."""
        self.reserve(meanings)
        self._unexplained = dict(meanings)

    def say(self, *parts: Any) -> None:
        """A paragraph."""
        shown = (part if isinstance(part, str) else self.box(part) for part in parts)
        self.blocks.append(blocks.Paragraph(tuple(shown)))

    def box(self, value: Any) -> Box:
        """A formula for running text or a table. Text stays a label."""
        if isinstance(value, Box):
            return value
        if isinstance(value, str):
            return label(value)
        if isinstance(value, list | tuple):
            return bracketed(*map(self.box, value))
        return self.layout.compact(_rounded(_symbolic(value)))

    def equations(self, pairs: Iterable[tuple[Any, Any]], relation: Box = EQUALS) -> None:
        """left = right for each pair. A plain number is also given in decimals."""
        pairs = list(pairs)
        sides = {k: _symbolic(v) for k, (_, v) in enumerate(pairs) if not isinstance(v, Box)}
        rounded = [_rounded(side) for side in sides.values()]
        with self._shortened(rounded) as short:
            rights = {
                k: self._right(relation if approximate == sides[k] else ABOUT, approximate, brief)
                for k, approximate, brief in zip(sides, rounded, short, strict=True)
            }
            self._display(
                blocks.Equation(self.box(left), rights.get(k) or row(relation, right))
                for k, (left, right) in enumerate(pairs)
            )

    def statements(self, statements: Iterable[Any]) -> None:
        """Equations, inequalities, other conditions or bare expressions, one to a line."""
        parts = [p for s in statements for p in (s.args if isinstance(s, sympy.And) else [s])]
        with self._shortened(list(map(_symbolic, parts))) as short:
            self._display(map(self._statement, short))

    def conditions(self, lead: str, condition: Any) -> None:
        """The words that lead up to a condition, and the condition; nothing if it always holds."""
        if condition is not sympy.true:
            self.say(lead)
            self.statements([condition])

    def matrix(self, name: Box, matrix: Any) -> None:
        """name = a SymPy matrix or an array. One with an empty name stands alone, unrounded."""
        exact = [_symbolic(entry) for line in matrix.tolist() for entry in line]
        rounded = exact if name == EMPTY else list(map(_rounded, exact))
        factor, entries = common_factor(rounded)
        with self._shortened([factor, *entries]) as (factor, *entries):
            boxes, width = list(map(self.layout.compact, entries)), matrix.shape[1]
            cells = tuple(tuple(boxes[k : k + width]) for k in range(0, len(boxes), width))
            relation = EMPTY if name == EMPTY else EQUALS if rounded == exact else ABOUT
            scale = None if factor == 1 else self.layout.factor(factor)
            if len(entries) == 1 and name != EMPTY:
                self._display([blocks.Equation(name, self._right(relation, *rounded, *entries))])
            elif entries:
                self.blocks.append(blocks.MatrixDisplay(name, relation, scale, cells))

    def table(self, header: Sequence[Any], rows: Iterable[Sequence[Any]]) -> None:
        cells = tuple(tuple(map(self.box, line)) for line in rows)
        self.blocks.append(blocks.Table(tuple(map(self.box, header)), cells))

    def command(self, text: str) -> None:
        self.say("To repeat this:")
        self.blocks.append(blocks.Command(text))

    def _display(self, equations: Iterable[blocks.Equation]) -> None:
        if lines := tuple(equations):
            self.blocks.append(blocks.Display(lines))

    def _statement(self, statement: Any) -> blocks.Equation:
        if not isinstance(statement, sympy.Rel):
            return blocks.Equation(EMPTY, self.layout(statement))
        sign = Atom("relation", RELATIONS[statement.rel_op])
        return blocks.Equation(self.layout(statement.lhs), row(sign, self.layout(statement.rhs)))

    def _right(self, relation: Box, rounded: Any, short: Any) -> Box:
        right = row(relation, self.layout(short))
        is_plain = rounded.is_Integer or (rounded.is_Rational and rounded.q <= 10)
        if not _is_number(rounded) or is_plain or rounded.has(sympy.Float):
            return right
        return row(right, ABOUT, self.layout(rounded.evalf(DIGITS, chop=False)))

    @contextmanager
    def _shortened(self, expressions: list[Any]) -> Iterator[list[Any]]:
        """The expressions with abbreviations. New ones are defined after the block."""
        self.reserve(s for expression in expressions for s in expression.free_symbols)
        short, new = abbreviated(expressions, self._abbreviations, self._unused([], "u_"))
        self._abbreviations |= new
        yield short
        used = list(expressions)
        for expression in used:  # grows, as one name's meaning may use another
            for name in filter(expression.has, list(self._unexplained)):
                new[name] = self._unexplained.pop(name)
                used.append(new[name])
        if new:
            self.say("where")
            self._display(self._statement(sympy.Eq(*pair, evaluate=False)) for pair in new.items())

    def _unused(self, choices: list[str], stem: str) -> Iterator[sympy.Symbol]:
        for number in count(1 - len(choices)):
            name = choices[number - 1] if number < 1 else f"{stem}{number}"
            if symbol(name) not in set(map(symbol, self._taken)):
                self._taken.add(name)
                yield sympy.Symbol(name)


def decimal(value: Any) -> Any:
    """A parameter as it was most likely typed: 1/20 as 0.05, but 1/2 and 1/3 as they are."""
    if isinstance(value, sympy.Rational) and value.q > 4 and 10**30 % value.q == 0:
        places = len(str(abs(value.p) * 10**30 // value.q).strip("0"))
        return sympy.Float(value, max(places, DIGITS))
    return value


def _rounded(value: Any) -> Any:
    """Decimals in place of a plain number whose exact form nobody would read."""
    if not _is_number(value):
        return value
    long = any(max(abs(n.p), n.q) > _LONGEST_EXACT for n in value.atoms(sympy.Rational))
    if long or leaves(value) > _MOST_LEAVES_OF_A_NUMBER or value.has(sympy.CRootOf):
        return value.evalf(DIGITS)
    return value


def _is_number(value: Any) -> bool:
    return isinstance(value, sympy.Expr) and value.is_number and not value.has(sympy.oo, sympy.nan)


def _symbolic(value: Any) -> Any:
    if isinstance(value, sympy.Basic | sympy.MatrixBase):
        return value
    if isinstance(value, bool | Integral):
        return sympy.sympify(value, strict=True)
    if isinstance(value, Real | mpmath.mpf):
        return sympy.Float(value, DIGITS) if value else sympy.S.Zero
    if isinstance(value, Complex):
        return _symbolic(value.real) + _symbolic(value.imag) * sympy.I
    raise TypeError(f"{value!r} is not a formula")

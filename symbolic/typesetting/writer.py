"""Collects the blocks of a text, and keeps its notation consistent and free of clashes."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import sympy

from gamenoise.errors import LimitError, UndefinedError
from gamenoise.processes.process import Process
from gamenoise.symbolic.algebra.implicit import Entry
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
from gamenoise.symbolic.typesetting.conditions import listed, statement
from gamenoise.symbolic.typesetting.grouping import common_factor, grouped
from gamenoise.symbolic.typesetting.layout import Layout
from gamenoise.symbolic.typesetting.naming import Names
from gamenoise.symbolic.typesetting.rounding import DIGITS, expression, is_number, rounded, trimmed

_DEEPEST_HEADING = 3
_PLAINEST_DENOMINATOR = 10


class Writer:
    """Takes text, boxes, SymPy objects and floats wherever it takes a formula.

    What has a name on its left is a result, and is regrouped and rounded for reading. `statements`
    and a matrix without a name stay as they are, but for abbreviations and a common factor.
    """

    def __init__(self) -> None:
        self.blocks: list[blocks.Block] = []
        self.layout = Layout()
        self.names = Names()
        self._topics: set[Hashable] = set()
        self._level = 1

    def introduce(self, model: Process, *, tabled: bool = False) -> None:
        """Keep the model's names for it, and say what its letters mean unless a table will."""
        variables = [variable.name for own in model.variables for variable in own]
        shares = [name for name, parameter in model.parameters.items() if parameter.high == 1]
        self.names.reserve([*model.names, *variables])
        self.layout.probabilities |= {*variables, *shares}
        for name, parameter in model.parameters.items():
            if parameter.letters and name not in self.layout.letters:
                self.layout.letters[name] = self.names.letter(*parameter.letters).name
                if name in model.symbols and not tabled:
                    self.say(sympy.Symbol(name), f" is the {parameter.meaning}.")

    @contextmanager
    def section(self, title: str) -> Iterator[None]:
        self.blocks.append(blocks.Heading(title, min(self._level, _DEEPEST_HEADING)))
        self._level += 1
        try:
            yield
        finally:
            self._level -= 1

    @contextmanager
    def unless_refused(self) -> Iterator[None]:
        """If a result does not exist for the model, the reason stands in its place."""
        written, meanings = len(self.blocks), dict(self.names.meanings)
        try:
            yield
        except (UndefinedError, LimitError) as refusal:
            del self.blocks[written:]
            self.names.meanings = meanings
            self.say(str(refusal))

    def is_first(self, topic: Hashable) -> bool:
        """Whether something that need be said only once comes up for the first time."""
        is_new = topic not in self._topics
        self._topics.add(topic)
        return is_new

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
        return self.layout.compact(rounded(expression(value)))

    def letter(self, *choices: str) -> Box:
        return self.layout(self.names.letter(*choices))

    def equations(self, pairs: Iterable[tuple[Any, Any]], relation: Box = EQUALS) -> None:
        """left = right for each pair. A plain number is also given in decimals."""
        pairs = list(pairs)
        values = {k: expression(v) for k, (_, v) in enumerate(pairs) if not isinstance(v, Box)}
        with self._shortened(map(self._readable, values.values())) as short:
            rights = {
                k: self._right(relation, values[k], s) for k, s in zip(values, short, strict=True)
            }
            self._display(
                blocks.Equation(self.box(left), rights.get(k) or row(relation, right))
                for k, (left, right) in enumerate(pairs)
            )

    def statements(self, statements: Iterable[Any]) -> None:
        """Equations, inequalities, other conditions or bare expressions, one to a line."""
        parts = [p for s in statements for p in (s.args if isinstance(s, sympy.And) else [s])]
        with self._shortened(map(expression, parts)) as short:
            self._display(statement(self.layout, part) for part in short)

    def conditions(self, lead: str, condition: Any) -> None:
        """The words that lead up to a condition, and the condition; nothing if it always holds."""
        if condition is not sympy.true:
            self.say(lead)
            with self._shortened(map(self._readable, sympy.And.make_args(condition))) as short:
                self._display(listed(self.layout, short))

    def matrix(self, name: Box, matrix: Any) -> None:
        """name = a SymPy matrix or an array."""
        exact = [expression(entry) for line in matrix.tolist() for entry in line]
        if name != EMPTY and len(exact) == 1:
            self.equations([(name, exact[0])])
        elif exact:
            is_exact = name == EMPTY or all(rounded(e) is e or e.has(sympy.Float) for e in exact)
            relation = EMPTY if name == EMPTY else EQUALS if is_exact else ABOUT
            factor, entries = common_factor(
                exact if name == EMPTY else [*map(self._readable, exact)]
            )
            with self._shortened([factor, *entries]) as (factor, *entries):
                boxes, width = list(map(self.layout.entry, entries)), matrix.shape[1]
                cells = tuple(tuple(boxes[k : k + width]) for k in range(0, len(boxes), width))
                scale = None if factor == 1 else self.layout.factor(factor)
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

    def _readable(self, value: Any) -> Any:
        return rounded(value) if is_number(value) else grouped(self.names.applied(trimmed(value)))

    def _right(self, relation: Box, exact: Any, shown: Any) -> Box:
        """The formula, its value in decimals, or both."""
        formula = row(relation, self.layout(shown))
        is_plain = shown.is_Rational and (
            shown.q <= _PLAINEST_DENOMINATOR or isinstance(self.layout(abs(shown)), Atom)
        )
        if is_plain or not is_number(exact) or exact.has(sympy.Float):
            return formula
        decimals = row(ABOUT, self.layout(exact.evalf(DIGITS)))
        return decimals if shown.has(sympy.Float) else row(formula, decimals)

    @contextmanager
    def _shortened(self, expressions: Iterable[Any]) -> Iterator[list[Any]]:
        """The expressions with abbreviations. New ones are explained after the block."""
        short, new = self.names.shortened(list(expressions))
        yield short
        if new:
            self.say("where")
            meanings = (sympy.Eq(*pair, evaluate=False) for pair in new.items())
            self._display(statement(self.layout, meaning) for meaning in meanings)
        formulas = sympy.Tuple(*(e for e in (*short, *new.values()) if not e.is_Atom))
        for letter, meaning in sorted({(e.letter, e.meaning) for e in formulas.atoms(Entry)}):
            if self.is_first(meaning):
                self.say(
                    *("No closed form of ", sympy.Symbol(letter), " was found within the limits. "),
                    f"It stands for {meaning}.",
                )

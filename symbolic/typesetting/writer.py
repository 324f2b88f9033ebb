"""Collects the blocks of a text, and keeps its notation consistent and free of clashes."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from string import Formatter
from typing import Any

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
from gamenoise.symbolic.typesetting.layout.conditions import listed, statement
from gamenoise.symbolic.typesetting.layout.expressions import Layout
from gamenoise.symbolic.typesetting.layout.matrices import entry, number_entries, stored_entries
from gamenoise.symbolic.typesetting.layout.numbers import DIGITS
from gamenoise.symbolic.typesetting.rewriting.abbreviations import Abbreviations, Meanings
from gamenoise.symbolic.typesetting.rewriting.grouping import common_factor, grouped
from gamenoise.symbolic.typesetting.rewriting.rounding import (
    expression,
    is_number,
    rounded,
    trimmed,
)

_DEEPEST_HEADING = 3
# A fraction with a larger denominator is also given in decimals.
_PLAINEST_DENOMINATOR = 10


class Writer:
    """Takes text, boxes, SymPy objects and floats wherever it takes a formula.

    What has a name on its left is a result, and is regrouped and rounded for reading. `statements`
    and `bare_matrix` leave theirs as they are, but for abbreviations and a common factor.
    """

    def __init__(self) -> None:
        self.blocks: list[blocks.Block] = []
        self.layout = Layout()
        self.names = self.layout.names
        self.abbreviations = Abbreviations(self.names)
        self._topics: set[Hashable] = set()
        self._level = 1

    def introduce(self, model: Process, *, tabled: bool = False) -> None:
        """Keep the model's names for it, and say what its letters mean unless a table will."""
        variables = [variable.name for variable in model.flat_variables]
        shares = [name for name, parameter in model.parameters.items() if parameter.high == 1]
        # A label may become a subscript, where it must differ from the index of a sum.
        indices = {text for own in model.strategies for text in own if text.islower()}
        self.names.reserve([*model.names, *variables, *indices])
        self.layout.probabilities |= {*variables, *shares}
        for name, parameter in model.parameters.items():
            if parameter.letters and name not in self.names.aliases:
                self.names.aliases[name] = self.names.letter(*parameter.letters).name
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
        written = len(self.blocks)
        known = dict(self.abbreviations.explained), set(self._topics)
        try:
            yield
        except (UndefinedError, LimitError) as refusal:
            del self.blocks[written:]
            self.abbreviations.explained, self._topics = known
            self.say(str(refusal))

    def is_first(self, topic: Hashable) -> bool:
        """Whether something that need be said only once comes up for the first time."""
        is_new = topic not in self._topics
        self._topics.add(topic)
        return is_new

    def say(self, *parts: Any) -> None:
        """A paragraph of words and formulas."""
        shown = (part if isinstance(part, str) else self.box(part) for part in parts)
        self.blocks.append(blocks.Paragraph(tuple(shown)))

    def explain(self, template: str, /, **fields: Any) -> None:
        """A paragraph with a formula or words in each {field}. A user's text goes in a field."""
        parts: list[Any] = []
        for words, field, _, _ in Formatter().parse(template):
            parts += [words] if field is None else [words, fields[field]]
        self.say(*parts)

    def note_cut(self, shown: int, total: int, items: str) -> None:
        """Say so if a list was cut short."""
        if total > shown:
            self.say(f"These are the first {shown} of {total:,} {items}.")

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
        exact = [expression(right) for _, right in pairs if not isinstance(right, Box)]
        short, new = self.abbreviations.shortened(list(map(self._readable, exact)))
        results = (self._result(relation, *forms) for forms in zip(exact, short, strict=True))
        lines = [
            blocks.Equation(
                self.box(left), row(relation, right) if isinstance(right, Box) else next(results)
            )
            for left, right in pairs
        ]
        self._display(lines, new)

    def statements(self, statements: Iterable[Any]) -> None:
        """Equations, inequalities, other conditions or bare expressions, one to a line."""
        parts: list[Any] = []
        for item in statements:
            parts += item.args if isinstance(item, sympy.And) else [expression(item)]
        short, new = self.abbreviations.shortened(parts)
        self._display([statement(self.layout, part) for part in short], new)

    def conditions(self, lead: str, condition: Any) -> None:
        """The words that lead up to a condition, and the condition; nothing if it always holds."""
        if condition is not sympy.true:
            self.say(lead)
            parts = list(map(self._readable, sympy.And.make_args(condition)))
            short, new = self.abbreviations.shortened(parts)
            self._display(listed(self.layout, short), new)

    def matrix(self, name: Box, matrix: Any) -> None:
        """name = a SymPy matrix or an array."""
        exact = list(map(expression, stored_entries(matrix)))
        if len(exact) == 1:
            self.equations([(name, exact[0])])
            return
        is_exact = all(rounded(value) is value or value.has(sympy.Float) for value in exact)
        entries = list(map(self._readable, exact))
        self._factored(name, EQUALS if is_exact else ABOUT, entries, matrix.shape[1])

    def bare_matrix(self, matrix: Any) -> None:
        """A SymPy matrix or an array, without a name."""
        values, width = stored_entries(matrix), matrix.shape[1]
        if numbers := number_entries(values):
            cells = _rows(numbers, width)
            self.blocks.append(blocks.MatrixDisplay(EMPTY, EMPTY, None, cells))
        else:
            self._factored(EMPTY, EMPTY, list(map(expression, values)), width)

    def table(self, header: Sequence[Any], rows: Iterable[Sequence[Any]]) -> None:
        cells = tuple(tuple(map(self.box, line)) for line in rows)
        self.blocks.append(blocks.Table(tuple(map(self.box, header)), cells))

    def command(self, text: str) -> None:
        self.say("To repeat this:")
        self.blocks.append(blocks.Command(text))

    def _readable(self, value: Any) -> Any:
        if is_number(value):
            return rounded(value)
        return grouped(self.abbreviations.applied(trimmed(value)))

    def _result(self, relation: Box, exact: Any, shown: Any) -> Box:
        """The formula, its value in decimals, or both."""
        formula = row(relation, self.layout(shown))
        is_plain = shown.is_Rational and (
            shown.q <= _PLAINEST_DENOMINATOR or isinstance(self.layout(abs(shown)), Atom)
        )
        if is_plain or not is_number(exact) or exact.has(sympy.Float):
            return formula
        decimals = row(ABOUT, self.layout(exact.evalf(DIGITS)))
        return decimals if shown.has(sympy.Float) else row(formula, decimals)

    def _factored(self, name: Box, relation: Box, entries: list[Any], width: int) -> None:
        if not entries:
            return
        factor, entries = common_factor(entries)
        (factor, *entries), new = self.abbreviations.shortened([factor, *entries])
        scale = None if factor is sympy.S.One else self.layout.factor(factor)
        cells = _rows([entry(self.layout, value) for value in entries], width)
        self.blocks.append(blocks.MatrixDisplay(name, relation, scale, cells))
        self._define(new)

    def _display(self, lines: list[blocks.Equation], new: Meanings) -> None:
        if lines:
            self.blocks.append(blocks.Display(tuple(lines)))
        self._define(new)

    def _define(self, new: Meanings) -> None:
        """Explain the abbreviations, and the letters for what has no closed form, that are new."""
        if new:
            self.say("where")
            lines = (
                blocks.Equation(self.layout(name), row(EQUALS, self.layout(meaning)))
                for name, meaning in new.items()
            )
            self.blocks.append(blocks.Display(tuple(lines)))
        for letter, meaning in sorted(self.layout.implicit):
            if self.is_first(meaning):
                self.explain(
                    "No closed form of {letter} was found within the limits. It stands for {what}.",
                    letter=sympy.Symbol(letter),
                    what=meaning,
                )


def _rows(boxes: list[Box], width: int) -> tuple[tuple[Box, ...], ...]:
    return tuple(tuple(boxes[k : k + width]) for k in range(0, len(boxes), width))

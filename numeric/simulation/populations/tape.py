"""A list of operations on packs, and the code that carries it out.

A short tape is written out, which runs fastest. Compiling a long one would take minutes, so its
code is a loop that looks each operation up.
"""

from collections.abc import Sequence
from functools import reduce
from textwrap import indent

from gamenoise.numeric.compiled.packs import PACK
from gamenoise.numeric.simulation.populations.functions import SCALAR
from gamenoise.numeric.simulation.populations.recipe import Amount

# Of the results of two earlier operations, a and b, or of two whole numbers, i and j.
OPERATIONS = {
    "Mul": "{a} * {b}",
    "Add": "{a} + {b}",
    "constant": "spread(k[{i}])",
    "count": "load(counts, {i} * row + lane)",
    "dot": "dot(counts, row, lane, k, {i}, {j})",
    "divide": "{a} / {b}",
    "exp": "exp({a})",
    "smaller": "smaller({a}, {b})",
    "larger": "larger({a}, {b})",
    "Min": "minimum({a}, {b})",
    "Max": "maximum({a}, {b})",
    "if positive": "where({a} > 0.0, {b}, 0.0)",
    "finite": "finite({a})",
    "log": "log({a})",
    "Pow": "power({a}, {b})",
    "sqrt": "sqrt({a})",
    "Abs": "absolute({a})",
} | {name: f"{name}({{a}}, spare)" for name in SCALAR}

_LONGEST_WRITTEN_OUT = 500


class Tape:
    """Operations are known by their numbers, and none is listed twice.

    `constants` are the entries of the array k: numbers, or steps of a recipe.
    """

    def __init__(self) -> None:
        self.constants: list[Amount] = []
        self._numbers: dict[tuple[str, int, int], int] = {}
        self._constant_numbers: dict[Amount, int] = {}

    def add(self, operation: str, first: int, second: int = 0) -> int:
        return self._numbers.setdefault((operation, first, second), len(self._numbers))

    def fold(self, operation: str, operands: list[int]) -> int:
        return reduce(lambda first, second: self.add(operation, first, second), operands)

    def constant(self, value: Amount) -> int:
        if value not in self._constant_numbers:
            self._constant_numbers[value] = self.add("constant", self.table([value]))
        return self._constant_numbers[value]

    def table(self, values: Sequence[Amount]) -> int:
        """Put values into k side by side, and give the place of the first."""
        self.constants += values
        return len(self.constants) - len(values)

    @property
    def written_out(self) -> bool:
        return len(self._numbers) <= _LONGEST_WRITTEN_OUT

    @property
    def room(self) -> int:
        """The length of the array `spare`, which holds one pack to work in and then the results."""
        return PACK * (len(self._numbers) + 1)

    def result(self, number: int | str) -> str:
        """Code for the result of an operation, once the `code` has run."""
        return f"t{number}" if self.written_out else f"load(spare, {PACK} * ({number} + 1))"

    def code(self, counts_in_variables: bool = False) -> list[str]:
        """Lines that work on the pack at `lane`. Written out, they can take counts n0, n1, ..."""
        if not self.written_out:
            return self._loop()
        forms = OPERATIONS | ({"count": "n{i}"} if counts_in_variables else {})
        return [
            f"t{number} = " + forms[operation].format(a=f"t{i}", b=f"t{j}", i=i, j=j)
            for (operation, i, j), number in self._numbers.items()
        ]

    def _loop(self) -> list[str]:
        used = list(dict.fromkeys(operation for operation, _, _ in self._numbers))
        start = self.table([n for name, i, j in self._numbers for n in (used.index(name), i, j)])
        lines = [
            f"for step in range({len(self._numbers)}):",
            f"    at = {start} + 3 * step",
            "    operation, i, j = int(k[at]), int(k[at + 1]), int(k[at + 2])",
        ]
        for number, name in enumerate(used):
            form = OPERATIONS[name].format(a=self.result("i"), b=self.result("j"), i="i", j="j")
            lines += [
                f"    {'elif' if number else 'if'} operation == {number}:",
                f"        store(spare, {PACK} * (step + 1), {form})",
            ]
        return lines


def block(lines: list[str], depth: int) -> str:
    """Lines of code, indented so many levels."""
    return indent("\n".join(lines), "    " * depth)

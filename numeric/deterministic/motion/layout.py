"""A population's rules as `instructions`, with a place in memory for each value."""

from collections import defaultdict
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from gamenoise.numeric.compiled.packs import PACK, padded
from gamenoise.numeric.deterministic.equations.calculation import Calculation, Step
from gamenoise.numeric.deterministic.equations.rules import Rules
from gamenoise.numeric.deterministic.equations.sums import SUMS
from gamenoise.numeric.deterministic.motion.instructions import INSTRUCTION, Code
from gamenoise.table import Floats, Integers


class Layout(NamedTuple):
    """The fields of a `Reproduction`, and a pack for each constant from `constants` on."""

    instructions: Any
    results: Integers
    memory: Floats
    arrays: bool
    constants: int


class _Place(NamedTuple):
    """Where in memory a matrix is, with `stride` entries from one row to the next."""

    start: int
    rows: int = 1
    columns: int = 1
    stride: int = PACK

    @property
    def as_row(self) -> "_Place":
        """A number as it is, and a matrix with its rows laid end to end."""
        return _Place(self.start, 1, self.rows * self.stride) if self.rows > 1 else self

    @property
    def matrix(self) -> tuple[int, ...]:
        """The fields of a `MATRIX`."""
        stride, step = self.stride if self.rows > 1 else 0, 1 if self.columns > 1 else 0
        return self.start, self.rows, self.columns, stride, step


@lru_cache(maxsize=64)
def layout_of(rules: Rules, size: int) -> Layout:
    """The memory has the state, the payoffs, 0, the constants, the numbers and the steps."""
    calculation, arrays = rules.change, any(part.columns > 1 for part in rules.parts)
    vector = 2 * size * PACK
    places = {
        slot: _Place(vector + start if columns > 1 else PACK * start, rows, columns)
        for slot, (start, rows, columns) in enumerate(rules.windows)
    }
    zero, numbers = vector + padded(2 * size), [0.0]
    for slot, number in enumerate(calculation.numbers):
        if number is not None or 0 <= slot - len(rules.windows) < len(rules.constants):
            places[slot] = _Place(zero + PACK * len(numbers))
            numbers.append(number or 0.0)
    instructions, end = _instructions(calculation, places, zero + PACK * len(numbers))
    results = np.full(size, zero)  # for strategies that no transition touches
    for (start, _, count), slot in zip(rules.parts, calculation.results, strict=True):
        first, *_, step = places[slot].matrix
        results[start : start + count] = first + step * np.arange(count)
    memory = np.zeros(end)
    memory[zero:][: PACK * len(numbers)] = np.repeat(numbers, PACK)
    return Layout(instructions, results, memory, arrays, zero + PACK)


def _instructions(calculation: Calculation, places: dict[int, _Place], end: int) -> tuple[Any, int]:
    """The instructions and the new end of the memory. Their results are added to `places`."""
    instructions, given = [], set(places)
    # Places are used again, so that the memory stays in the processor's cache.
    vacant: dict[tuple[int, int], list[_Place]] = defaultdict(list)
    for (operation, operands, slot), spent in calculation.spent(_by_depth(calculation)).items():
        code, a, b = Code[operation], places[operands[0]], places[operands[-1]]
        is_sum = operation in SUMS
        shape = rows, columns = 1 if is_sum else max(a.rows, b.rows), max(a.columns, b.columns)
        if not is_sum:  # a sum cannot be written over its terms
            for old in set(spent) - given:
                vacant[places[old].rows, places[old].columns].append(places[old])
        if not vacant[shape]:
            # Whole packs are read and written, so each row is padded.
            vacant[shape].append(_Place(end, rows, columns, padded(columns)))
            end += rows * padded(columns)
        places[slot] = result = vacant[shape].pop()
        if code <= Code.exp and {(p.rows, p.columns) for p in (a, b)} <= {shape, (1, 1)}:
            result, a, b = result.as_row, a.as_row, b.as_row
        instructions.append((code, result.matrix, a.matrix, b.matrix))
    return np.array(instructions, INSTRUCTION), end


def _by_depth(calculation: Calculation) -> list[Step]:
    """Neighbours then seldom wait for each other, so that the processor takes several at once."""
    depths = [0] * len(calculation.numbers)
    for step in calculation.steps:
        depths[step.result] = 1 + max(depths[slot] for slot in step.operands)
    return sorted(calculation.steps, key=lambda step: (depths[step.result], step.operation))

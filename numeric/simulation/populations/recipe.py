"""Numbers that depend on a model's constants alone, as steps that are taken once for each model.

A game of 40 strategies has 100,000 such numbers. SymPy would take a minute to form and print them.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeAlias

import numpy as np
import sympy

from gamenoise.table import Floats


@dataclass(frozen=True, eq=False, slots=True)
class Step:
    """A number that is not known until the constants are."""

    place: int


Amount: TypeAlias = Step | float
# Of the list of its operands.
Operation: TypeAlias = Callable[[list[Any]], Any]


class Recipe:
    """Arithmetic on amounts. Known numbers are worked out at once, and no step is listed twice."""

    def __init__(self, constants: Sequence[sympy.Symbol]) -> None:
        self._amounts: dict[Any, Amount] = {c: Step(k) for k, c in enumerate(constants)}
        self._steps: dict[tuple[Operation, tuple[Amount, ...]], Step] = {}
        self._constants = len(constants)

    def amount(self, formula: Any) -> Amount:
        """The value of a formula in the constants."""
        if formula not in self._amounts:
            self._amounts[formula] = self._translate(formula)
        return self._amounts[formula]

    def sum(self, terms: Iterable[Amount]) -> Amount:
        return self._combine(sum, [term for term in terms if term != 0])

    def product(self, factors: Iterable[Amount]) -> Amount:
        kept = [factor for factor in factors if factor != 1]
        return 0.0 if 0 in kept else self._combine(math.prod, kept)

    def follow(self, constants: Floats) -> Floats:
        """The number at the place of every step."""
        known = list(constants)
        with np.errstate(all="ignore"):
            for operation, operands in self._steps:
                known.append(
                    operation([known[a.place] if type(a) is Step else a for a in operands])
                )
        return np.array(known, float)

    def _translate(self, formula: Any) -> Amount:
        operands = [self.amount(part) for part in formula.args]
        if not any(isinstance(operand, Step) for operand in operands):
            return float(formula)
        if formula.is_Add:
            return self.sum(operands)
        if formula.is_Mul:
            return self.product(operands)
        return self._step(_in_floats(formula.func, len(operands)), operands)

    def _combine(self, operation: Operation, operands: list[Amount]) -> Amount:
        if len(operands) == 1:
            return operands[0]
        if any(isinstance(operand, Step) for operand in operands):
            return self._step(operation, operands)
        return float(operation(operands))

    def _step(self, operation: Operation, operands: list[Amount]) -> Step:
        new = Step(self._constants + len(self._steps))
        return self._steps.setdefault((operation, tuple(operands)), new)


@cache
def _in_floats(function: Any, count: int) -> Operation:
    operands = sympy.symbols(f"a:{count}")
    operation: Operation = sympy.lambdify([operands], function(*operands), "numpy")
    return operation

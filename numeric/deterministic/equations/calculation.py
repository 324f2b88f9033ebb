"""Formulas as a list of elementary steps, each of which is taken once however often it occurs.

NumPy takes the steps here, on floats, complex steps and jets. Compiled orbits read the same list.
"""

import operator
from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cached_property, reduce
from typing import Any, NamedTuple

import numpy as np
import sympy

from gamenoise.errors import InputError
from gamenoise.numeric.deterministic.equations.sums import SUMS

# 1 / (1 + exp(1000)) must be 0, and an infinite complex number would make it NaN.
LARGEST_EXPONENT = 700.0


class ExpOfSum(sympy.Function):
    """exp(column + vector), which compiled code takes as a product, with far fewer exponentials."""


def _exp(exponent: Any) -> Any:
    holds_jets = np.asarray(exponent).dtype == object
    return np.exp(exponent if holds_jets else np.minimum(exponent, LARGEST_EXPONENT))


# By SymPy's names. NumPy orders complex numbers by their real parts, so steps pass through Min.
OPERATIONS: dict[str, Callable[..., Any]] = {
    "Add": operator.add,
    "subtract": operator.sub,
    "Mul": operator.mul,
    "divide": operator.truediv,
    "exp": _exp,
    "ExpOfSum": lambda column, vector: _exp(column + vector),
    "Pow": operator.pow,
    "Min": np.minimum,
    "Max": np.maximum,
    "Abs": lambda z: z * np.sign(np.real(z)),
    "atan": np.arctan,
    **{f.__name__: f for f in (np.log, np.sqrt, np.sin, np.cos, np.tan, np.sinh, np.cosh, np.tanh)},
    **SUMS,
}


class Step(NamedTuple):
    """The value in the slot `result` is the operation on those in the slots `operands`."""

    operation: str
    operands: tuple[int, ...]
    result: int


class Calculation:
    """A function of the symbols that gives a list with the value of each expression.

    Values are kept in slots, of which the arguments take the first. `numbers` has the value of
    each slot that never changes, and None for the others. `results` are the expressions' slots.
    """

    def __init__(self, symbols: Sequence[sympy.Symbol], expressions: Sequence[sympy.Expr]) -> None:
        self.numbers: list[Any] = [None] * len(symbols)
        self.steps: list[Step] = []
        self._arguments = {str(symbol): slot for slot, symbol in enumerate(symbols)}
        self._slots: dict[Any, int] = {}
        self.results = [self._slot(expression) for expression in expressions]

    def __call__(self, *arguments: Any) -> list[Any]:
        values = [*arguments, *self.numbers[len(arguments) :]]
        for function, first, second, result, spent in self._plan:
            if second is None:
                values[result] = function(values[first])
            else:
                values[result] = function(values[first], values[second])
            for slot in spent:
                values[slot] = None
        return [values[slot] for slot in self.results]

    def spent(self, steps: Sequence[Step]) -> dict[Step, list[int]]:
        """For the steps in this order, the slots that each is the last to need in memory."""
        last_use = {slot: step for step in steps for slot in step.operands}
        spent: dict[Step, list[int]] = {step: [] for step in steps}
        for slot in last_use.keys() - self.results:
            spent[last_use[slot]].append(slot)
        return spent

    @cached_property
    def _plan(self) -> list[tuple[Any, ...]]:
        return [
            (OPERATIONS[name], first, second[0] if second else None, result, spent)
            for (name, (first, *second), result), spent in self.spent(self.steps).items()
        ]

    def _slot(self, part: Any) -> int:
        if part not in self._slots:
            self._slots[part] = self._record(part)
        return self._slots[part]

    def _record(self, part: Any) -> int:
        if part.is_Symbol:
            return self._arguments[str(part)]
        if part.is_number:
            self.numbers.append(np.float64(part))
            return len(self.numbers) - 1
        if isinstance(part, sympy.re):  # SymPy's own abs(exp(x)) has it, but x is real
            return self._slot(part.args[0])
        if part.is_Add:
            return self._difference(part.args)
        if part.is_Mul or _is_divisor(part):
            return self._product(sympy.Mul.make_args(part))
        if part.is_Pow and part.exp == sympy.S.Half:
            return self._step("sqrt", self._slot(part.base))
        name, operands = part.func.__name__, part.args
        if name not in OPERATIONS:
            raise InputError(
                f"A formula that is solved in floats cannot use the function {name}. Write it with "
                "arithmetic, exp, log, abs, min, max and trigonometric or hyperbolic functions."
            )
        if len(operands) == 1:
            return self._step(name, self._slot(operands[0]))
        return self._fold(name, [self._slot(operand) for operand in operands])

    def _difference(self, terms: Sequence[Any]) -> int:
        added = [term for term in terms if not _has_minus(term)] or [sympy.S.Zero]
        taken = [-term for term in terms if _has_minus(term)]
        sums = [self._sum(sorted(map(self._slot, some))) for some in (added, taken) if some]
        return self._fold("subtract", sums)

    def _sum(self, slots: list[int]) -> int:
        """In halves by the slots' binary digits, so that sums of many common terms share steps."""
        if slots[0] == slots[-1]:
            return self._fold("Add", slots)
        digit = (slots[0] ^ slots[-1]).bit_length() - 1
        middle = bisect_left(slots, slots[-1] >> digit << digit)
        return self._step("Add", self._sum(slots[:middle]), self._sum(slots[middle:]))

    def _product(self, parts: Sequence[Any]) -> int:
        factors = [part for part in parts if not _is_divisor(part)] or [sympy.S.One]
        divisors = [part.base**-part.exp for part in parts if _is_divisor(part)]
        product = self._fold("Mul", [self._slot(factor) for factor in factors])
        return self._fold("divide", [product, *map(self._slot, divisors)])

    def _fold(self, operation: str, operands: list[int]) -> int:
        return reduce(lambda first, second: self._step(operation, first, second), operands)

    def _step(self, operation: str, *operands: int) -> int:
        if (operation, operands) not in self._slots:
            self._slots[operation, operands] = len(self.numbers)
            self.steps.append(Step(operation, operands, len(self.numbers)))
            self.numbers.append(None)
        return self._slots[operation, operands]


def _has_minus(term: Any) -> bool:
    return bool(term.as_coeff_Mul()[0].is_negative)


def _is_divisor(part: Any) -> bool:
    return bool(part.is_Pow and part.exp.is_Number and part.exp.is_negative)

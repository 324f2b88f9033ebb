"""A population's formulas as a tape of operations on the counts.

Whatever depends on the constants alone is worked out beforehand, once for each model.
"""

from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import sympy

from gamenoise.errors import InputError
from gamenoise.numeric.formulas import Formulas
from gamenoise.numeric.simulation.populations.recipe import Amount, Recipe, Step
from gamenoise.numeric.simulation.populations.tape import OPERATIONS, Tape
from gamenoise.states import owners
from gamenoise.table import Floats, Integers

_HYPERBOLIC: dict[Any, Callable[[Any], Any]] = {
    sympy.sinh: lambda x: (sympy.exp(x) - sympy.exp(-x)) / 2,
    sympy.cosh: lambda x: (sympy.exp(x) + sympy.exp(-x)) / 2,
    sympy.tanh: lambda x: 1 - 2 / (sympy.exp(2 * x) + 1),
}
# With this factor and a cap at 1, the frequency of N out of N is exactly 1.
_ROUNDED_UP = 1 + 2.0**-52
# Longer sums of counts are one operation.
_SHORT_SUM = 4

# The coefficient of each frequency, and of 1.
Affine: TypeAlias = dict[Any, Amount]


class Program:
    """`results` are the numbers of the operations on the `tape` that give the formulas' values."""

    def __init__(self, rules: Formulas) -> None:
        self.tape, self._recipe, self._size = Tape(), Recipe(rules.constants), rules.constants[0]
        self._one_member = self._recipe.amount(1 / self._size)
        self._owners = owners(rules.shape).tolist()
        self._frequencies = {x: index for index, x in enumerate(rules.frequencies)}
        self._numbers: dict[Any, int] = {}
        self._forms: dict[Any, Affine | None] = {}
        # The terms of the formulas in which nothing is subtracted.
        self._uncancelled: set[Any] = set()
        for terms in map(sympy.Add.make_args, rules.values):
            if not any(map(_is_subtracted, terms)):
                self._uncancelled.update(terms)
        self.results = [self._number(value) for value in rules.values]

    def constants(self, values: Floats) -> Floats:
        """The tape's array k for a model's constants, once the tape is complete."""
        known, places, steps = self._layout
        constants = known.copy()
        constants[places] = self._recipe.follow(values)[steps]
        return constants

    @cached_property
    def _layout(self) -> tuple[Floats, Integers, Integers]:
        """The known entries of k, the places of the others, and their places in the recipe."""
        entries = self.tape.constants
        known = np.array([0 if isinstance(entry, Step) else entry for entry in entries], float)
        steps = {k: entry.place for k, entry in enumerate(entries) if isinstance(entry, Step)}
        return known, np.fromiter(steps, np.int64), np.fromiter(steps.values(), np.int64)

    def _number(self, value: Any) -> int:
        if value not in self._numbers:
            self._numbers[value] = self._record(value)
        return self._numbers[value]

    def _record(self, value: Any) -> int:
        if self._is_constant(value):
            return self.tape.constant(self._recipe.amount(value))
        if value in self._frequencies:
            share = self._linear({value: _ROUNDED_UP})
            return self.tape.add("smaller", share, self.tape.constant(1))
        if (form := self._affine(value)) is not None:
            return self._linear(form)
        if value.is_Add:
            constant, parts = self._split(value)
            return self._fold("Add", parts if constant == 0 else [*parts, constant])
        if value.is_Mul:
            return self._product(value)
        return self._power(*value.args) if value.is_Pow else self._function(value)

    def _fold(self, operation: str, parts: Any) -> int:
        return self.tape.fold(operation, [self._number(part) for part in parts])

    def _is_constant(self, value: Any) -> bool:
        form = self._affine(value)
        return form is not None and len(form) == 1 and 1 in form

    def _affine(self, value: Any) -> Affine | None:
        """Most payoffs, their differences and fitnesses have this form, which is the cheapest."""
        if value not in self._forms:
            self._forms[value] = self._collect(value)
        return self._forms[value]

    def _collect(self, value: Any) -> Affine | None:
        if value in self._frequencies:
            return {value: 1.0}
        if not isinstance(value, sympy.Expr):
            return None  # a condition, in a function that will be refused
        varying = [part for part in value.args if not self._is_constant(part)]
        if not varying:
            return {1: self._recipe.amount(value)}
        forms = [form for part in value.args if (form := self._affine(part)) is not None]
        if len(forms) < len(value.args):
            return None
        if value.is_Add:
            terms = defaultdict(list)
            for form in forms:
                for key, coefficient in form.items():
                    terms[key].append(coefficient)
            return {key: self._recipe.sum(own) for key, own in terms.items()}
        if value.is_Mul and len(varying) == 1:
            form = forms.pop(value.args.index(varying[0]))
            factor = self._recipe.product(constant[1] for constant in forms)
            return {key: self._recipe.product((factor, c)) for key, c in form.items()}
        return None

    def _linear(self, form: Affine) -> int:
        """A weighted sum of the counts, in which 1 is the sum of a population's frequencies.

        That saves a term, and makes 1 - x exactly 0 where all have the strategy x.
        """
        given = {self._frequencies[x]: weight for x, weight in form.items() if x != 1}
        population, tape = self._owners[min(given)], self.tape
        weights = []
        for s, owner in enumerate(self._owners):
            parts = given.get(s, 0.0), form.get(1, 0.0) if owner == population else 0.0
            weights.append(self._recipe.product((self._recipe.sum(parts), self._one_member)))
        used = [s for s, weight in enumerate(weights) if weight != 0]
        if not 0 < len(used) <= _SHORT_SUM:
            return tape.add("dot", tape.table(weights), len(weights))
        terms = [tape.add("Mul", tape.add("count", s), tape.constant(weights[s])) for s in used]
        return tape.fold("Add", terms)

    def _product(self, value: Any) -> int:
        constant, parts = self._split(value)
        # A count saves the step to a frequency, but then N out of N are only nearly 1.
        bare = [x for x in parts if x in self._frequencies and value in self._uncancelled]
        parts = [part for part in parts if part not in bare]
        constant /= self._size ** len(bare)
        divisors = [part for part in parts if part.is_Pow and part.exp.is_negative]
        factors = [part for part in parts if part not in divisors]
        sums = [part for part in factors if part.is_Add and self._affine(part)]
        if len(sums) == 1:
            factors = [*(part for part in factors if part != sums[0]), constant * sums[0]]
        elif constant != 1 or not factors:
            factors.append(constant)
        counts = [self.tape.add("count", self._frequencies[x]) for x in bare]
        product = self.tape.fold("Mul", [*counts, *map(self._number, factors)])
        return self.tape.fold("divide", [product, *(self._number(1 / part) for part in divisors)])

    def _split(self, value: Any) -> tuple[Any, list[Any]]:
        """The constant parts of a sum or product as one, and the others, those not affine first."""
        varying = [part for part in value.args if not self._is_constant(part)]
        constant = value.func(*(part for part in value.args if self._is_constant(part)))
        return constant, sorted(varying, key=lambda part: self._affine(part) is not None)

    def _power(self, base: Any, exponent: Any) -> int:
        if exponent.is_negative:
            return self._fold("divide", (sympy.S.One, base**-exponent))
        if exponent.is_Integer:
            return self._fold("Mul", (base ** (exponent // 2), base ** (exponent - exponent // 2)))
        if exponent == sympy.S.Half:
            return self.tape.add("sqrt", self._number(base))
        return self.tape.add("Pow", self._in_range(base), self._number(exponent))

    def _in_range(self, value: Any) -> int:
        """A value that is undefined once it overflows, as its logarithm or power may be modest."""
        number = self._number(value)
        return self.tape.add("finite", number) if value.has(sympy.exp, *_HYPERBOLIC) else number

    def _function(self, value: Any) -> int:
        if value.func in _HYPERBOLIC:
            return self._number(_HYPERBOLIC[value.func](*value.args))
        if value.func is sympy.log:
            return self.tape.add("log", self._in_range(*value.args))
        name = value.func.__name__
        if name not in OPERATIONS:
            raise InputError(
                f"A rate that is simulated cannot use the function {name}. Write it with "
                "arithmetic, exp, log, abs, min, max and trigonometric or hyperbolic functions."
            )
        if len(value.args) > 1:
            return self._fold(name, value.args)
        return self.tape.add(name, self._number(value.args[0]))


def _is_subtracted(term: Any) -> bool:
    return bool(term.as_coeff_Mul()[0] < 0)

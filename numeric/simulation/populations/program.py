"""A population's formulas as straight-line code for packs.

Whatever depends on the constants alone is worked out once, in Python, and looked up as `k[i]`.
"""

from collections.abc import Callable
from functools import reduce
from textwrap import indent
from typing import Any

import numpy as np
import sympy

from gamenoise.errors import InputError
from gamenoise.numeric.formulas import Formulas
from gamenoise.numeric.simulation.populations.functions import NAMESPACE, SCALAR
from gamenoise.states import owners
from gamenoise.table import Floats

_HYPERBOLIC: dict[Any, Callable[[Any], Any]] = {
    sympy.sinh: lambda x: (sympy.exp(x) - sympy.exp(-x)) / 2,
    sympy.cosh: lambda x: (sympy.exp(x) + sympy.exp(-x)) / 2,
    sympy.tanh: lambda x: 1 - 2 / (sympy.exp(2 * x) + 1),
}
# 1 / N, a little too large, so that a frequency that is capped at 1 is exactly 1 for the count N.
_ROUNDED_UP = 1 + sympy.Rational(1, 2**52)
# Longer sums are left to a function, which compiles faster than their terms written out.
_SHORT_SUM = 4

# The coefficient of each frequency, and of 1.
Affine = dict[Any, Any]


class Program:
    """`loads` fetch the counts n0, n1, ..., and `lines` then compute the variables `results`."""

    def __init__(self, rules: Formulas) -> None:
        self.lines: list[str] = []
        self._size, self._owners = rules.constants[0], owners(rules.shape).tolist()
        self._frequencies = {x: index for index, x in enumerate(rules.frequencies)}
        self.loads = [f"n{s} = load(counts, {s} * row + lane)" for s in self._frequencies.values()]
        self._names: dict[Any, str] = {}
        self._forms: dict[Any, Affine | None] = {}
        self._constants: list[Any] = []
        sums = map(sympy.Add.make_args, rules.values)
        self._uncancelled = {
            term for terms in sums if not any(map(_is_subtracted, terms)) for term in terms
        }
        unit = self._name(_ROUNDED_UP / self._size)
        for x, index in self._frequencies.items():
            self._names[x] = self._assign(f"smaller(n{index} * {unit}, 1.0)")
        self.results = [self._pack(value) for value in rules.values]
        self._evaluate = sympy.lambdify(
            [rules.constants], self._constants, "numpy", docstring_limit=0
        )

    def constants(self, values: Floats) -> Floats:
        """The array k for a model's constants."""
        with np.errstate(all="ignore"):
            return np.array(self._evaluate(values), float)

    def _assign(self, code: str) -> str:
        name = f"t{len(self.lines)}"
        self.lines.append(f"{name} = {code}")
        return name

    def _pack(self, value: Any) -> str:
        name = self._name(value)
        return f"spread({name})" if self._is_constant(value) else name

    def _name(self, value: Any) -> str:
        """Code for a pack, or for a number if the value is constant. Nothing is computed twice."""
        if value not in self._names:
            if self._is_constant(value):
                self._names[value] = f"k[{len(self._constants)}]"
                self._constants.append(value)
            else:
                self._names[value] = self._assign(self._code(value))
        return self._names[value]

    def _is_constant(self, value: Any) -> bool:
        form = self._affine(value)
        return form is not None and self._frequencies.keys().isdisjoint(form)

    def _affine(self, value: Any) -> Affine | None:
        """Most payoffs, their differences and fitnesses have this form, which is the cheapest."""
        if value not in self._forms:
            self._forms[value] = self._collect(value)
        return self._forms[value]

    def _collect(self, value: Any) -> Affine | None:
        if value in self._frequencies:
            return {value: sympy.S.One}
        varying = [part for part in value.args if not self._is_constant(part)]
        if not varying:
            return {1: value}
        forms = [form for part in value.args if (form := self._affine(part)) is not None]
        if len(forms) < len(value.args):
            return None
        if value.is_Add:
            keys = dict.fromkeys(key for form in forms for key in form)
            return {key: sympy.Add(*(form.get(key, 0) for form in forms)) for key in keys}
        if value.is_Mul and len(varying) == 1:
            factor = sympy.Mul(*(part for part in value.args if part != varying[0]))
            return {key: factor * c for key, c in (self._affine(varying[0]) or {}).items()}
        return None

    def _code(self, value: Any) -> str:
        if (form := self._affine(value)) is not None:
            return self._linear(form)
        if value.is_Add:
            constant, parts = self._split(value)
            return " + ".join(map(self._name, parts + [constant] * (constant != 0)))
        if value.is_Mul:
            return self._product(value)
        return self._power(*value.args) if value.is_Pow else self._call(value)

    def _linear(self, form: Affine) -> str:
        """A weighted sum of the counts, in which 1 is the sum of a population's frequencies.

        That saves a term, and makes 1 - x exactly 0 where all have the strategy x.
        """
        weights = {self._frequencies[x]: weight for x, weight in form.items() if x != 1}
        population = self._owners[min(weights)]
        for s, owner in enumerate(self._owners):
            weights[s] = weights.get(s, 0) + form.get(1, 0) * int(owner == population)
        weights = {s: weight / self._size for s, weight in sorted(weights.items())}
        terms = [(s, weight) for s, weight in weights.items() if weight != 0]
        if len(terms) <= _SHORT_SUM:
            return " + ".join(f"n{s} * {self._name(c)}" for s, c in terms) or "spread(0.0)"
        self._constants += weights.values()
        return f"dot(counts, row, lane, k, {len(self._constants) - len(weights)}, {len(weights)})"

    def _product(self, value: Any) -> str:
        constant, parts = self._split(value)
        # A count needs no multiplication of its own, but then N of N are only nearly 1.
        bare = [x for x in parts if x in self._frequencies and value in self._uncancelled]
        parts = [part for part in parts if part not in bare]
        constant /= self._size ** len(bare)
        above = [f"n{self._frequencies[x]}" for x in bare]
        if affine := [part for part in parts if part.is_Add and self._affine(part)]:
            parts = [*(part for part in parts if part != affine[0]), constant * affine[0]]
        elif constant != 1:
            above.append(self._name(constant))
        below = [part for part in parts if part.is_Pow and part.exp.is_negative]
        above += [self._name(part) for part in parts if part not in below]
        return " / ".join([" * ".join(above) or "1.0", *(self._name(1 / part) for part in below)])

    def _split(self, value: Any) -> tuple[Any, list[Any]]:
        """The constant parts of a sum or product as one, and the others, those not affine first."""
        varying = [part for part in value.args if not self._is_constant(part)]
        constant = value.func(*(part for part in value.args if self._is_constant(part)))
        return constant, sorted(varying, key=lambda part: self._affine(part) is not None)

    def _power(self, base: Any, exponent: Any) -> str:
        if exponent.is_negative:
            return f"1.0 / {self._name(base**-exponent)}"
        if exponent.is_Integer:
            half = exponent // 2
            return f"{self._name(base**half)} * {self._name(base ** (exponent - half))}"
        if exponent == sympy.S.Half:
            return f"sqrt({self._name(base)})"
        return f"exp(log({self._pack(base)}) * {self._name(exponent)})"

    def _call(self, value: Any) -> str:
        if value.func in _HYPERBOLIC:
            return self._name(_HYPERBOLIC[value.func](*value.args))
        name, arguments = value.func.__name__, [self._pack(part) for part in value.args]
        if name in ("Min", "Max"):
            choice = "smaller" if name == "Min" else "larger"
            return reduce(lambda first, second: f"{choice}({first}, {second})", arguments)
        if name not in NAMESPACE:
            raise InputError(
                f"A rate that is simulated cannot use the function {name}. Write it with "
                "arithmetic, exp, log, abs, min, max and trigonometric or hyperbolic functions."
            )
        return f"{name}({', '.join(arguments + ['spare'] * (name in SCALAR))})"


def block(lines: list[str], depth: int) -> str:
    """Lines of code, indented so many levels."""
    return indent("\n".join(lines), "    " * depth)


def _is_subtracted(term: Any) -> bool:
    return bool(term.as_coeff_Mul()[0] < 0)

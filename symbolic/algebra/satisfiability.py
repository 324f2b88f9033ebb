"""Whether conditions on real symbols can hold together, proved by Z3's cylindrical algebra."""

import math
import operator
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import accumulate
from typing import Any

import sympy

from gamenoise.symbolic.algebra.budget import PROOF_LENGTH, PROOF_STEPS, SECONDS, OverBudgetError
from gamenoise.symbolic.algebra.decimals import DIGITS
from gamenoise.symbolic.algebra.implicit import Root
from gamenoise.symbolic.algebra.trees import length

_RELATIONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def example(conditions: Iterable[Any]) -> dict[sympy.Symbol, sympy.Expr] | None:
    """Values that meet the conditions, or None if it is proved that there are none.

    Little is known of a function such as exp, so with one the values may miss. If neither answer
    is found within the budget, this raises OverBudgetError.
    """
    ordered = list(sympy.ordered(conditions))
    if sum(map(length, ordered)) > PROOF_LENGTH:
        raise OverBudgetError
    return _Problem().solved(ordered)


def is_impossible(conditions: Iterable[Any]) -> bool:
    """Whether it is proved that no values meet the conditions."""
    try:
        return example(conditions) is None
    except OverBudgetError:
        return False


class _Problem:
    """Polynomial conditions, in which each part that is not a polynomial is one more variable."""

    def __init__(self) -> None:
        import z3

        # A context of its own keeps threads, and earlier problems, from changing the answer.
        self.z3, self.context = z3, z3.Context()
        self.solver = z3.Tactic("qfnra-nlsat", self.context).solver()
        self.solver.set(rlimit=PROOF_STEPS, ctrl_c=False)
        self.symbols: list[sympy.Symbol] = []
        self.term, self.domain = cache(self._term), cache(self._domain)

    def solved(self, conditions: Iterable[Any]) -> dict[sympy.Symbol, sympy.Expr] | None:
        self.solver.add([self._condition(condition) for condition in conditions])
        with _deadline(self.solver.interrupt):
            answer = self.solver.check()
        if answer == self.z3.unknown:
            raise OverBudgetError
        if answer == self.z3.unsat:
            return None
        model, values = self.solver.model(), {}
        for symbol in self.symbols:
            value = model.eval(self.term(symbol), model_completion=True)
            value = value.approx(2 * DIGITS) if self.z3.is_algebraic_value(value) else value
            values[symbol] = sympy.Rational(value.as_fraction())
        return values

    def _condition(self, node: Any) -> Any:
        z3 = self.z3
        if node in (sympy.true, sympy.false):
            return z3.BoolVal(bool(node), self.context)
        if node.is_Relational:
            relation = _RELATIONS[node.rel_op](self.term(node.lhs), self.term(node.rhs))
            return z3.And(relation, *self.domain(node))
        connective = {sympy.And: z3.And, sympy.Or: z3.Or, sympy.Not: z3.Not}[node.func]
        return connective(*map(self._condition, node.args))

    def _domain(self, node: Any) -> list[Any]:
        """The conditions under which a node is real and finite."""
        parts = () if node.is_Piecewise else node.args
        found = [condition for part in parts for condition in self.domain(part)]
        if node.is_Pow and node.exp.is_Rational:
            if node.exp < 0:
                found.append(self.term(node.base) != 0)
            if not node.exp.is_Integer:
                found.append(self.term(node.base) >= 0)
        if isinstance(node, Root) and not node.is_number:
            found.append(self._is_real_root(node))
        return list({condition.get_id(): condition for condition in found}.values())

    def _is_real_root(self, root: Any) -> Any:
        """That it solves its equation, with the slope that the count of roots above it implies."""
        index, *coefficients = root.args
        falling, value = [self.term(c) for c in reversed(coefficients)], self.term(root)
        *quotient, remainder = _horner(falling, value)
        slope, later = _horner(quotient, value)[-1], len(quotient) - 1 - int(index)
        return self.z3.And(remainder == 0, slope * falling[0] * (-1) ** later >= 0)

    def _term(self, node: Any) -> Any:
        if node.is_Rational or node.is_Float:
            return self.z3.RealVal(str(sympy.Rational(node)), self.context)
        if node.is_Add:
            return self.z3.Sum(*map(self.term, node.args))
        if node.is_Mul:
            return self.z3.Product(*map(self.term, node.args))
        if node.is_Pow and node.exp.is_Rational and node.exp != -1 and node.exp.p != 1:
            # A product of roots or of their reciprocals, which are variables.
            factor = sympy.Pow(node.base, sympy.Rational(1, node.exp.q), evaluate=node.exp.q == 1)
            if node.exp < 0:
                factor = sympy.Pow(factor, -1, evaluate=False)
            return math.prod([self.term(factor)] * abs(node.exp.p))
        variable = self.z3.FreshReal(ctx=self.context)
        if node.is_Symbol:
            self.symbols.append(node)
        self.solver.add(self._facts(node, variable))
        return variable

    def _facts(self, node: Any, value: Any) -> list[Any]:
        """What is true of the node's value wherever it is real and finite."""
        z3 = self.z3
        if node.is_Symbol:
            signs = (
                (node.is_nonnegative, value >= 0),
                (node.is_nonpositive, value <= 0),
                (node.is_nonzero, value != 0),
            )
            return [fact for is_known, fact in signs if is_known]
        if node.is_Pow and node.exp.is_Rational:
            base = self.term(node.base)
            if node.exp == -1:
                return [z3.Or(base == 0, base * value == 1)]
            return [value >= 0, z3.Or(base < 0, math.prod([value] * node.exp.q) == base)]
        if node.is_number and (number := node.evalf(2 * DIGITS)).is_Float:
            middle, error = self.term(number), self.term(abs(number) / 10**DIGITS)
            return [middle - error <= value, value <= middle + error]
        return self._function_facts(node, value)

    def _function_facts(self, node: Any, value: Any) -> list[Any]:
        z3 = self.z3
        if isinstance(node, sympy.Abs):
            inner = self.term(node.args[0])
            return [value >= 0, z3.Or(value == inner, value == -inner)]
        if isinstance(node, sympy.Max | sympy.Min):
            beats = operator.ge if isinstance(node, sympy.Max) else operator.le
            options = list(map(self.term, node.args))
            return [z3.Or([value == x for x in options]), *(beats(value, x) for x in options)]
        if isinstance(node, sympy.exp):
            exponent = self.term(node.exp)
            return [value > 0, (value > 1) == (exponent > 0), (value < 1) == (exponent < 0)]
        if isinstance(node, sympy.tanh | sympy.sinh | sympy.atan):
            inner = self.term(node.args[0])
            bounds = [value > -1, value < 1] if isinstance(node, sympy.tanh) else []
            return [(value > 0) == (inner > 0), (value < 0) == (inner < 0), *bounds]
        if isinstance(node, sympy.cosh):
            return [value >= 1]
        if isinstance(node, sympy.log):
            inner = self.term(node.args[0])
            return [(value > 0) == (inner > 1), (value < 0) == (inner < 1)]
        return []


@contextmanager
def _deadline(interrupt: Callable[[], None]) -> Iterator[None]:
    """Interrupt after SECONDS of processor time. Z3's own timeout would count a busy machine's."""
    end, done = time.process_time() + SECONDS, threading.Event()

    def watch() -> None:
        while not done.wait(max(end - time.process_time(), SECONDS / 100)):
            if time.process_time() >= end:
                interrupt()

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()


def _horner(coefficients: list[Any], value: Any) -> list[Any]:
    """The quotient by z - value and then the remainder. The leading coefficient comes first."""
    return list(accumulate(coefficients, lambda total, c: total * value + c))

"""Fixation as a series in the intensity of selection, with N a symbol or a number."""

import math
from dataclasses import dataclass
from typing import Any, TypeAlias

import sympy
from sympy.polys.ring_series import rs_mul, rs_trunc

from gamenoise.errors import LimitError, UndefinedError
from gamenoise.limits import whole_number
from gamenoise.processes.process import Process, require_process
from gamenoise.symbolic.populations.fixation import Contest
from gamenoise.symbolic.typesetting.notebook import Typeset

MAX_ORDER = 3

# An element of a SymPy polynomial ring.
Polynomial: TypeAlias = Any


@dataclass(frozen=True, repr=False)
class WeakSelection(Typeset):
    """Polynomials of degree `order` in `parameter`, which hold while N times it is small.

    The times are in generations: until one mutant is lost or has fixed, and given that it fixes.
    """

    model: Process
    parameter: sympy.Symbol
    order: int
    probability: sympy.Expr
    time: sympy.Expr
    conditional_time: sympy.Expr

    def __repr__(self) -> str:
        return f"<fixation to order {self.order} in {self.parameter}: {self.probability}>"


def weak_selection(
    model: Process,
    mutant: int | str,
    resident: int | str,
    order: int = 1,
    parameter: str = "selection",
) -> WeakSelection:
    """The series of `fixation_probability` and `fixation_time`, with their sums done.

    For rates of your own, name the `parameter` at whose value 0 the process is neutral.
    """
    require_process(model, "A series for weak selection")
    order = whole_number(order, "The order", least=0)
    if order > MAX_ORDER:
        raise LimitError(f"The series goes up to order {MAX_ORDER}, not {order}.")
    contest = Contest.of(model.free(parameter), mutant, resident)
    w, i, size = contest.model.symbols[parameter], contest.count, sympy.Dummy()
    pairs = i * (contest.model.size - i)
    if sympy.cancel(contest.ratio.subs(w, 0)) != 1:
        raise UndefinedError(
            f"The series needs equal rates up and down at {parameter} = 0, but their ratio is "
            f"{contest.ratio.subs(w, 0)}. Name the parameter that measures selection."
        )
    slope = _taylor(contest.ratio.diff(w) / contest.ratio, contest, w, order - 1)
    logarithm = sympy.Add(*(slope.coeff(w, n) * w ** (n + 1) / (n + 1) for n in range(order)))
    formulas = logarithm, _taylor(pairs / contest.rates[0], contest, w, order)
    _, (log_ratio, waiting, *unknowns) = sympy.sring([*formulas, w, i, size], domain=sympy.QQ)
    sums = _sums(_Series(order + 1, *unknowns), log_ratio, waiting)
    results = [_by_order((total / size).xreplace({size: contest.model.size}), w) for total in sums]
    return WeakSelection(contest.model, w, order, *results)


def _sums(series: "_Series", log_ratio: Polynomial, waiting: Polynomial) -> list[sympy.Expr]:
    """N times the probability and the two times, from ln(T-/T+) and i (N - i) / (N T+).

    These are the formulas of `fixation_time`, in which each term has a factor 1 / i at most.
    """
    log_weight = series.summed(log_ratio.compose(series.i, series.i + 1))
    head = series.summed(series.exp(log_weight))
    total = head.compose(series.i, series.size)
    over_neutral = series.reciprocal(total.exquo(series.size))
    mean_of_tail = (total - head).exquo(series.size - series.i)
    stay = series.product(mean_of_tail, series.exp(-log_weight), waiting, over_neutral)
    conditional_stay = series.product(stay, head)
    return [over_neutral.as_expr(), *map(series.harmonic_sum, (stay, conditional_stay))]


@dataclass(frozen=True)
class _Series:
    """Arithmetic on polynomials in the count i whose powers of w from `terms` on are dropped."""

    terms: int
    w: Polynomial
    i: Polynomial
    size: Polynomial

    def product(self, first: Polynomial, *others: Polynomial) -> Polynomial:
        for factor in others:
            first = rs_mul(first, factor, self.w, self.terms)
        return rs_trunc(first, self.w, self.terms)

    def exp(self, small: Polynomial) -> Polynomial:
        return sum(power / math.factorial(n) for n, power in enumerate(self._powers(small)))

    def reciprocal(self, near_one: Polynomial) -> Polynomial:
        return sum(self._powers(1 - near_one))

    def summed(self, term: Polynomial) -> Polynomial:
        """The sum of the term over the counts 0, ..., i - 1."""
        total, x = term.ring.zero, self.i.as_expr()
        for n in range(max(term.degree(self.i), 0) + 1):
            power_sum = (sympy.bernoulli(n + 1, x) - sympy.bernoulli(n + 1, 0)) / (n + 1)
            total += term.coeff_wrt(self.i, n) * term.ring(power_sum)
        return total

    def harmonic_sum(self, numerator: Polynomial) -> sympy.Expr:
        """The sum of numerator / i over i = 1, ..., N - 1."""
        constant = numerator.coeff_wrt(self.i, 0)
        rest = (numerator - constant).exquo(self.i)
        total = self.summed(rest).compose(self.i, self.size) - rest.coeff_wrt(self.i, 0)
        harmonic = sympy.harmonic(self.size.as_expr() - 1)
        result: sympy.Expr = total.as_expr() + constant.as_expr() * harmonic
        return result

    def _powers(self, small: Polynomial) -> list[Polynomial]:
        return [self.product(small.ring.one, *[small] * n) for n in range(self.terms)]


def _taylor(formula: sympy.Expr, contest: Contest, w: sympy.Symbol, order: int) -> sympy.Expr:
    series: sympy.Expr = sympy.S.Zero
    for n in range(order + 1):
        coefficient = sympy.factor(formula.subs(w, 0)) / math.factorial(n)
        if coefficient.has(sympy.nan, sympy.zoo) or not coefficient.is_polynomial(contest.count):
            raise UndefinedError(
                f"The series needs rates that are x (1 - x) times polynomials in x at each order "
                f"of {w}. Give N a value and expand fixation_probability instead."
            )
        series += coefficient * w**n
        formula = formula.diff(w)
    return series


def _by_order(series: sympy.Expr, w: sympy.Symbol) -> sympy.Expr:
    terms = sympy.collect(sympy.expand_mul(series), w, evaluate=False)
    result: sympy.Expr = sympy.Add(*(power * sympy.factor(c) for power, c in terms.items()))
    return result

"""Update rules: how the payoffs p decide whether a j that meets an i becomes one."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import sympy

from gamenoise.errors import InputError
from gamenoise.table import Array, Floats

_ROUNDING = 1e-12


class Ceiling(NamedTuple):
    """The selection beyond which a rate is negative, and whether that value itself works."""

    value: float
    attained: bool = True

    def check(self, selection: float) -> None:
        if selection > self.value * (1 + (_ROUNDING if self.attained else -_ROUNDING)):
            advice = "The largest that works is" if self.attained else "It must stay below"
            raise InputError(
                f"At selection = {selection:.12g} a rate can be negative or undefined. "
                f'{advice} {self.value:.13g}; rule="fermi" takes any.'
            )


@dataclass(frozen=True, order=True)
class Rule:
    """`switch(x, p, p_i, p_j, w)` is the g of T = x_i x_j g in a population with these x and p.

    Of two strategies, the one with the higher payoff must gain on the other. `ceiling(x, p)`
    takes rows of states.
    """

    name: str
    switch: Callable[[Array, Array, sympy.Expr, sympy.Expr, sympy.Expr], sympy.Expr] = field(
        repr=False
    )
    ceiling: Callable[[Floats, Floats], Ceiling] = field(repr=False)

    def __str__(self) -> str:
        return self.name.lower()


def fitness(payoffs: Any, selection: sympy.Expr) -> Any:
    """f = 1 - w + w p, of one payoff or of an array."""
    return payoffs * selection + (1 - selection)


def fitness_ceiling(states: Floats, payoffs: Floats) -> Ceiling:
    """Fitness must not be negative, and its mean, which is divided by, must be positive."""
    lowest = payoffs[states > 0].min()
    if lowest >= 1:
        return Ceiling(math.inf)
    lowest_mean = (states * payoffs).sum(-1).min()
    return Ceiling(1 / (1 - lowest), attained=lowest_mean > lowest + _ROUNDING)


def _local(x: Array, p: Array, p_i: sympy.Expr, p_j: sympy.Expr, w: sympy.Expr) -> sympy.Expr:
    g: sympy.Expr = (1 + w * (p_i - p_j)) / 2
    return g


def _local_ceiling(states: Floats, payoffs: Floats) -> Ceiling:
    present = np.where(states > 0, payoffs, np.nan)
    gap = (np.nanmax(present, axis=-1) - np.nanmin(present, axis=-1)).max()
    return Ceiling(1 / gap if gap > 0 else math.inf)


def _fermi(x: Array, p: Array, p_i: sympy.Expr, p_j: sympy.Expr, w: sympy.Expr) -> sympy.Expr:
    g: sympy.Expr = 1 / (1 + sympy.exp(w * (p_j - p_i)))
    return g


def no_ceiling(states: Floats, payoffs: Floats) -> Ceiling:
    return Ceiling(math.inf)


def _moran(x: Array, p: Array, p_i: sympy.Expr, p_j: sympy.Expr, w: sympy.Expr) -> sympy.Expr:
    g: sympy.Expr = fitness(p_i, w) / sympy.Add(*(x * fitness(p, w)))
    return g


RULES = {
    str(rule): rule
    for rule in (
        Rule("local", _local, _local_ceiling),
        Rule("Fermi", _fermi, no_ceiling),
        Rule("Moran", _moran, fitness_ceiling),
    )
}

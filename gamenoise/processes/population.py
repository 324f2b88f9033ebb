"""Populations of N individuals, which change one individual or one generation at a time."""

import math
from abc import abstractmethod
from collections.abc import Callable, Hashable, Mapping
from typing import ClassVar, NamedTuple, Self

import numpy as np
import sympy

from gamenoise.errors import InputError
from gamenoise.processes.parameters import Parameter
from gamenoise.processes.process import Process
from gamenoise.table import Array, Floats


class Population(Process):
    """A process on the lattice of counts. Its rules take flat states of SymPy expressions."""

    time_unit = "generations"
    parameters: ClassVar[Mapping[str, Parameter]] = {
        "N": Parameter("population size", low=2, whole=True)
    }

    @property
    def N(self) -> sympy.Expr:
        return self.size

    @property
    @abstractmethod
    def infinite(self) -> Self:
        """The model whose rules are the limit of these as N grows."""

    @property
    @abstractmethod
    def structure(self) -> Hashable:
        """Equal for models that differ only in `constants`, and so can share compiled code."""

    @property
    @abstractmethod
    def constants(self) -> Floats:
        """The numbers that compiled code takes at run time. N is first; inf while a symbol."""

    @abstractmethod
    def generic(self) -> tuple[Self, tuple[sympy.Symbol, ...]]:
        """The model of this `structure` with a symbol for each of `constants`, and the symbols."""

    def payoffs(self, state: Array) -> Array:
        """Every strategy's mean payoff at a flat state: 0 where there is no game."""
        return np.zeros_like(state)

    @property
    def _float_size(self) -> float:
        size = self.table("N")
        return math.inf if size.symbols else float(size.floats)


class Transition(NamedTuple):
    """One individual turns from `source` into `target`, both positions in the flat state."""

    source: int
    target: int
    rate: sympy.Expr


class Side(NamedTuple):
    """The strategy that an individual leaves, or the one that it takes."""

    frequency: sympy.Expr
    payoff: sympy.Expr


class Block(NamedTuple):
    """The transitions from each source to each other target, at the `rate(source, target)`."""

    sources: range
    targets: range
    rate: Callable[[Side, Side], sympy.Expr]


class JumpProcess(Population):
    """Each transition happens at N times its rate per generation."""

    time = "continuous"

    @abstractmethod
    def blocks(self, state: Array, payoffs: Array) -> list[Block]:
        """The transitions, none twice, in blocks that each have one formula for their rates."""

    def transitions(self, state: Array) -> list[Transition]:
        """The rates T at a state, always in the same order."""
        payoffs = self.payoffs(state)
        sides = list(map(Side, state, payoffs))
        return [
            Transition(source, target, block.rate(sides[source], sides[target]))
            for block in self.blocks(state, payoffs)
            for target in block.targets
            for source in block.sources
            if source != target
        ]


class GenerationProcess(Population):
    """Each generation is N independent draws, in each population, from the one before."""

    time = "discrete"

    @abstractmethod
    def reproduction(self, state: Array, payoffs: Array) -> Array:
        """`offspring`, given the payoffs at the state."""

    def offspring(self, state: Array) -> Array:
        """The chance that a draw has each strategy, as a flat state."""
        return self.reproduction(state, self.payoffs(state))


def require_population(model: object, what: str) -> Population:
    """Refuse a model that has no finite chain. `what` needs one, as in "A fixation probability"."""
    if not isinstance(model, Population):
        raise InputError(
            f"{what} needs a population, such as Evolution(game), not "
            f"{getattr(model, 'name', type(model).__name__)}. Use numeric.simulate, or "
            'numeric.passage_time with the method "simulate" or "splitting".'
        )
    return model

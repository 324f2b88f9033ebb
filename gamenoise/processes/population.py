"""Populations of N individuals, which change one individual or one generation at a time."""

import math
from abc import abstractmethod
from collections.abc import Hashable, Mapping
from typing import ClassVar, NamedTuple, Self

import sympy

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

    @property
    def _float_size(self) -> float:
        size = self.table("N")
        return math.inf if size.symbols else float(size.floats)


class Transition(NamedTuple):
    """One individual turns from `source` into `target`, both positions in the flat state."""

    source: int
    target: int
    rate: sympy.Expr


class JumpProcess(Population):
    """Each transition happens at N times its rate per generation."""

    time = "continuous"

    @abstractmethod
    def transitions(self, state: Array) -> list[Transition]:
        """The rates T at a state, always in the same order."""


class GenerationProcess(Population):
    """Each generation is N independent draws, in each population, from the one before."""

    time = "discrete"

    @abstractmethod
    def offspring(self, state: Array) -> Array:
        """The chance that a draw has each strategy, as a flat state."""

"""A population's rules as formulas, made once for all models of one structure."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, wraps
from typing import TypeVar

import numpy as np
import sympy

from gamenoise.errors import LimitError
from gamenoise.processes.population import GenerationProcess, JumpProcess, Population
from gamenoise.states import Shape

Result = TypeVar("Result")

# The algebra takes about five seconds at this size.
MAX_SIZE = 65_000


@dataclass(frozen=True, eq=False)
class Formulas:
    """`values` in the frequencies x0, x1, ... and the constants c0, c1, ..., of which c0 is N.

    For a jump process the values are the rates T of the `moves`, each a pair (source, target) of
    positions in the flat state. For a generation process they are the offspring's chances.
    No name that a user chose occurs in them, so they are safe to turn into code.
    """

    shape: Shape
    frequencies: tuple[sympy.Symbol, ...]
    constants: tuple[sympy.Symbol, ...]
    values: tuple[sympy.Expr, ...]
    moves: tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class _Example:
    """A model that stands for all of its structure."""

    structure: Hashable
    model: Population = field(compare=False)


def once_per_structure(derive: Callable[[Population], Result]) -> Callable[[Population], Result]:
    """`derive`, but with one result for all models that differ only in their constants."""
    cached = lru_cache(maxsize=64)(lambda example: derive(example.model))
    return wraps(derive)(lambda model: cached(_Example(model.structure, model)))


@once_per_structure
def formulas(example: Population) -> Formulas:
    """The same object for every model of this one's structure."""
    entries, constants = sum(example.shape), len(example.constants)
    if entries * constants > MAX_SIZE:
        raise LimitError(
            f"The rules of a finite population may have {MAX_SIZE:,} strategies times payoffs, as "
            f"40 strategies of a matrix game do, not {entries} times {constants:,}. Take fewer "
            "strategies, or use numeric.trajectory and numeric.at for large N."
        )
    model, symbols = example.generic()
    frequencies, numbered = sympy.symbols(f"x:{entries}"), sympy.symbols(f"c:{constants}")
    names = dict(zip(symbols, numbered, strict=True))
    if model.game:
        # These formulas are long, and renaming in them would take longer than making them.
        values, moves = _rules(model.subs(names), frequencies)
    else:
        # A user's own rates may have a strategy called c1 or a parameter called x0.
        unknowns = [sympy.Dummy() for _ in frequencies]
        names.update(zip(unknowns, frequencies, strict=True))
        values, moves = _rules(model, unknowns)
        values = [value.xreplace(names) for value in values]
    return Formulas(model.shape, frequencies, numbered, tuple(values), tuple(moves))


def _rules(
    model: Population, frequencies: Sequence[sympy.Symbol]
) -> tuple[list[sympy.Expr], list[tuple[int, int]]]:
    state = np.array(frequencies, object)
    if isinstance(model, GenerationProcess):
        return list(model.offspring(state)), []
    assert isinstance(model, JumpProcess)
    transitions = model.transitions(state)
    return [move.rate for move in transitions], [(move.source, move.target) for move in transitions]

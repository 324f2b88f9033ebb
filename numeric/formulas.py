"""A population's rules as formulas, made once for all models of one structure."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
import sympy

from gamenoise.processes.population import GenerationProcess, JumpProcess, Population
from gamenoise.states import Shape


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


def formulas(model: Population) -> Formulas:
    """The same object for every model of this one's structure."""
    return _derive(_Example(model.structure, model))


@lru_cache(maxsize=64)
def _derive(example: _Example) -> Formulas:
    model, symbols = example.model.generic()
    unknowns = [sympy.Dummy() for _ in range(sum(model.shape))]
    state = np.array(unknowns, object)
    if isinstance(model, JumpProcess):
        transitions = model.transitions(state)
        values = [transition.rate for transition in transitions]
        moves = tuple((transition.source, transition.target) for transition in transitions)
    else:
        assert isinstance(model, GenerationProcess)
        values, moves = list(model.offspring(state)), ()
    frequencies = sympy.symbols(f"x:{len(unknowns)}")
    constants = sympy.symbols(f"c:{len(symbols)}")
    names = dict(zip((*unknowns, *symbols), (*frequencies, *constants), strict=True))
    return Formulas(
        model.shape, frequencies, constants, tuple(v.xreplace(names) for v in values), moves
    )

"""A population's rules as a NumPy function, made once for all models of one structure."""

import copy
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np
import sympy

from gamenoise.expressions import symbols_of
from gamenoise.numeric.deterministic.equations.derivatives import analytic
from gamenoise.processes.population import GenerationProcess, JumpProcess, Population
from gamenoise.table import Array, Floats


@dataclass(frozen=True)
class Rules:
    """`function(*state, *payoffs, *constants)` gives the rates, or the next generation.

    `constants` names the parameters that it takes. Row k of `moves` is the change in the counts
    that the k-th rate causes; a process in generations has none.
    """

    function: Callable[..., list[Any]]
    constants: tuple[str, ...]
    moves: Floats | None


@dataclass(frozen=True)
class _Structure:
    key: Hashable
    model: Population = field(compare=False)


def rules_of(model: Population) -> Rules:
    """The rules of the model as N grows."""
    limit = model.infinite
    return _compiled(_Structure(limit.structure, limit))


def formulas(model: Population, state: Array) -> tuple[list[sympy.Expr], Floats | None]:
    """The rates at an exact state with their moves, or the next generation."""
    if isinstance(model, GenerationProcess):
        return list(model.offspring(state)), None
    assert isinstance(model, JumpProcess)
    sources, targets, rates = zip(*model.transitions(state), strict=True)
    identity = np.eye(len(state))
    return list(rates), identity[list(targets)] - identity[list(sources)]


@lru_cache(maxsize=64)
def _compiled(structure: _Structure) -> Rules:
    model = copy.copy(structure.model.generic()[0])
    state = [sympy.Dummy() for _ in range(sum(model.shape))]
    payoffs = [sympy.Dummy() for _ in state] if model.game else []
    # With a symbol for each payoff the formulas stay short, and one matrix product gives them all.
    vars(model)["payoffs"] = lambda _: np.array(payoffs, object)
    expressions, moves = formulas(model, np.array(state, object))
    used = symbols_of(expressions).values()
    constants = [symbol for symbol in used if not isinstance(symbol, sympy.Dummy)]
    function = analytic([*state, *payoffs, *constants], expressions)
    return Rules(function, tuple(symbol.name for symbol in constants), moves)

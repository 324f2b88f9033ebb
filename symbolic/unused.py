"""Symbols that a result brings in, which must not be mistaken for the user's."""

from itertools import chain, count

import sympy

from gamenoise.processes.process import Process


def unused_symbol(name: str, model: Process, **assumptions: bool) -> sympy.Symbol:
    """`name`, or name_0, name_1, ... if the model has a symbol or variable called that."""
    taken = {*model.names, *(x.name for x in chain.from_iterable(model.variables[:3]))}
    candidates = chain([name], (f"{name}_{k}" for k in count()))
    return sympy.Symbol(next(c for c in candidates if c not in taken), **assumptions)

"""Symbols that a result brings in, which must not be mistaken for the user's."""

from collections.abc import Collection, Iterator
from itertools import chain, count

import sympy

from gamenoise.processes.process import Process


def new_symbols(stem: str, taken: Collection[str]) -> Iterator[sympy.Symbol]:
    """Those of stem, stem_1, stem_2, ... that are not taken."""
    names = chain([stem], (f"{stem}_{number}" for number in count(1)))
    return (sympy.Symbol(name) for name in names if name not in taken)


def new_symbol(name: str, model: Process) -> sympy.Symbol:
    """`name`, or name_1, name_2, ... if the model has a symbol or variable called that."""
    taken = {*model.names, *(x.name for x in chain.from_iterable(model.variables[:3]))}
    return next(new_symbols(name, taken))

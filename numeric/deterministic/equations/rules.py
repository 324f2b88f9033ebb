"""A population's rules as N grows, made once for all models of one structure.

Unlike `numeric.formulas`, these have a symbol for each payoff and one formula for each block of
transitions, so their length does not grow with the square of the number of strategies.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import sympy

from gamenoise.expressions import symbols_of
from gamenoise.numeric.deterministic.equations.calculation import Calculation
from gamenoise.numeric.formulas import once_per_structure
from gamenoise.processes.population import GenerationProcess, JumpProcess, Population, Side
from gamenoise.table import Array


class Window(NamedTuple):
    """Entries of the state and payoffs, laid end to end: one, or a column or row from there on."""

    start: int
    rows: int = 1
    columns: int = 1

    def of(self, entries: Array) -> Any:
        """Its part of an array that has the entries along its first axis."""
        start, rows, columns = self
        if rows == columns == 1:
            return entries[start]
        return entries[start : start + rows * columns].reshape(rows, columns, *entries.shape[1:])


@dataclass(frozen=True, eq=False)
class Rules:
    """`calculation` takes the `windows`, and then the parameters that `constants` names.

    For a jump process it gives the rates `[source, target]` of each of the `blocks`. A process in
    generations has no blocks, and the results are the next generation.
    """

    calculation: Calculation
    windows: tuple[Window, ...]
    constants: tuple[str, ...]
    blocks: tuple[tuple[range, range], ...]

    def __call__(self, x: Array, payoffs: Array, constants: Array) -> Array:
        """The rates `[source, target]` or the next generation, then a stack's axes in reverse."""
        if x.dtype == object and x.ndim == 1:
            # A jet cannot be combined with an array of jets, but an array of one can.
            return self(x[np.newaxis], payoffs[np.newaxis], constants)[..., 0]
        entries = np.ascontiguousarray(np.concatenate((x.T, payoffs.T)))
        results = self.calculation(*[window.of(entries) for window in self.windows], *constants)
        kind = np.result_type(entries, constants)
        if not self.blocks:
            return np.array(results, kind)
        rates = np.zeros((len(x.T), *x.T.shape), kind)
        for (sources, targets), result in zip(self.blocks, results, strict=True):
            rates[sources.start : sources.stop, targets.start : targets.stop] = result
        staying = np.arange(len(rates))
        rates[staying, staying] = 0
        return rates


def rules_of(model: Population) -> Rules:
    """The same object for every model of this one's structure."""
    return _derive(model.infinite)


@once_per_structure
def _derive(example: Population) -> Rules:
    # A game's entries reach the rules through the payoffs alone, and so need no symbols.
    keywords = {name: sympy.Symbol(name) for name in example.parameters}
    model = example.subs(keywords) if example.game else example.generic()[0]
    size = sum(model.shape)
    windows: dict[sympy.Symbol, Window] = {}

    def symbol(start: int, rows: int = 1, columns: int = 1) -> sympy.Symbol:
        windows[new := sympy.Dummy()] = Window(start, rows, columns)
        return new

    def side(start: int, rows: int = 1, columns: int = 1) -> Side:
        return Side(symbol(start, rows, columns), symbol(size + start, rows, columns))

    state, payoffs = np.array([side(k) for k in range(size)], object).T
    if isinstance(model, JumpProcess):
        blocks = model.blocks(state, payoffs)
        expressions = [
            rate(side(sources.start, rows=len(sources)), side(targets.start, columns=len(targets)))
            for sources, targets, rate in blocks
        ]
    else:
        assert isinstance(model, GenerationProcess)
        blocks, expressions = [], list(model.reproduction(state, payoffs))
    used = symbols_of(expressions).values()
    inputs, constants = [s for s in used if s in windows], [s for s in used if s not in windows]
    return Rules(
        Calculation([*inputs, *constants], expressions),
        tuple(windows[symbol] for symbol in inputs),
        tuple(symbol.name for symbol in constants),
        tuple((block.sources, block.targets) for block in blocks),
    )

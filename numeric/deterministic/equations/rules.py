"""A population's rules as N grows, made once for all models of one structure.

Unlike `numeric.formulas`, these have a symbol for each payoff and one formula for each large block
of transitions, so their length does not grow with the square of the number of strategies.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import sympy

from gamenoise.expressions import symbols_of
from gamenoise.numeric.deterministic.equations.calculation import Calculation, ExpOfSum
from gamenoise.numeric.deterministic.equations.sums import (
    Others,
    OverSources,
    OverTargets,
    without_diagonal,
)
from gamenoise.numeric.formulas import once_per_structure
from gamenoise.processes.population import Block, GenerationProcess, JumpProcess, Population, Side
from gamenoise.table import Array

# Among so few strategies, a formula for each transition is quicker than one for arrays.
_FEW_STRATEGIES = 4


class Window(NamedTuple):
    """Entries of the state and payoffs, laid end to end: one, or a column or row from there on."""

    start: int
    rows: int = 1
    columns: int = 1

    @property
    def key(self) -> Any:
        """Its index in an array that has the entries along its first axis."""
        start, rows, columns = self
        if rows > 1:
            return np.s_[start : start + rows, np.newaxis]
        return np.s_[start : start + columns] if columns > 1 else start


@dataclass(frozen=True, eq=False)
class Rules:
    """Both calculations take the `windows`, and then the parameters that `constants` names.

    For a jump process, `outcome` gives the rates of each of the `blocks`, whose windows are its
    sources and its targets, and `change` gives what each of the `parts` of the state gains.
    A process in generations has no blocks, and both give the next generation.
    """

    outcome: Calculation
    change: Calculation
    windows: tuple[Window, ...]
    constants: tuple[str, ...]
    blocks: tuple[tuple[Window, Window], ...]
    parts: tuple[Window, ...]

    def changes(self, x: Array, payoffs: Array, constants: Array) -> Array:
        """dx/dt, or the next generation."""
        if x.dtype == object and x.ndim == 1:
            # A jet cannot be combined with an array of jets, but an array of one can.
            return self.changes(x[np.newaxis], payoffs[np.newaxis], constants).ravel()
        changes = np.zeros(x.T.shape, np.result_type(x, payoffs, constants))
        results = self._results(self.change, x, payoffs, constants)
        for key, result in zip(self._part_keys, results, strict=True):
            changes[key] = result
        return changes.T

    def outcomes(self, x: Array, payoffs: Array, constants: Array) -> Array:
        """The rates `[source, target]` or the next generation, then a stack's axes in reverse."""
        if not self.blocks:
            return self.changes(x, payoffs, constants).T
        rates = np.zeros((len(x.T), *x.T.shape), np.result_type(x, payoffs, constants))
        results = self._results(self.outcome, x, payoffs, constants)
        for (sources, targets), result in zip(self.blocks, results, strict=True):
            rates[sources.key, targets.key] = result
        return without_diagonal(rates)

    def _results(
        self, calculation: Calculation, x: Array, payoffs: Array, constants: Array
    ) -> list[Any]:
        entries = np.ascontiguousarray(np.concatenate((x.T, payoffs.T)))
        return calculation(*[entries[key] for key in self._window_keys], *constants)

    @cached_property
    def _window_keys(self) -> list[Any]:
        return [window.key for window in self.windows]

    @cached_property
    def _part_keys(self) -> list[Any]:
        return [part.key for part in self.parts]


def rules_of(model: Population) -> Rules:
    """The same object for every model of this one's structure."""
    return _derive(model.infinite)


def with_symbols(model: Population) -> Population:
    """The model with a symbol for each constant of its `Rules`."""
    # A game's entries reach the rules through the payoffs alone, and so need no symbols.
    keywords = {name: sympy.Symbol(name) for name in model.parameters}
    return model.subs(keywords) if model.game else model.generic()[0]


class _Sides(dict[Window, Side]):
    """Symbols for the frequencies and the payoffs in a window of the state."""

    def __missing__(self, window: Window) -> Side:
        self[window] = Side(sympy.Dummy(), sympy.Dummy())
        return self[window]


@once_per_structure
def _derive(example: Population) -> Rules:
    model = with_symbols(example)
    size, sides = sum(model.shape), _Sides()
    state, payoffs = np.array([sides[Window(k)] for k in range(size)], object).T
    if isinstance(model, JumpProcess):
        rates, changes = _jumps(model.blocks(state, payoffs), sides)
        outcomes = list(rates.values())
    else:
        assert isinstance(model, GenerationProcess)
        rates, outcomes = {}, list(model.reproduction(state, payoffs))
        changes = {Window(k): chance for k, chance in enumerate(outcomes)}
    windows = {side.frequency: window for window, side in sides.items()}
    windows |= {side.payoff: w._replace(start=size + w.start) for w, side in sides.items()}
    used = symbols_of([*outcomes, *changes.values()]).values()
    inputs, constants = [s for s in used if s in windows], [s for s in used if s not in windows]
    outcome = Calculation([*inputs, *constants], outcomes)
    return Rules(
        outcome,
        Calculation([*inputs, *constants], list(changes.values())) if rates else outcome,
        tuple(windows[symbol] for symbol in inputs),
        tuple(symbol.name for symbol in constants),
        tuple(rates),
        tuple(changes),
    )


def _jumps(
    blocks: list[Block], sides: _Sides
) -> tuple[dict[tuple[Window, Window], sympy.Expr], dict[Window, sympy.Expr]]:
    """The rates by their sources and targets, and what each part of the state gains by them."""
    rates: dict[tuple[Window, Window], sympy.Expr] = {}
    gains: dict[Window, list[sympy.Expr]] = {}
    for sources, targets, rate in blocks:
        if sources == targets and len(sources) > _FEW_STRATEGIES:
            own = Window(sources.start, columns=len(sources))
            source, target = sides[Window(own.start, rows=own.columns)], sides[own]
            members = [sides[Window(k)] for k in sources]
            rates[own, own] = _with_totals(rate(source, target), members, source, target)
            gains[own] = list(_net_gains(rates[own, own], source, target, len(sources)))
            continue
        for left, taken in product(map(Window, sources), map(Window, targets)):
            if left != taken:
                rates[left, taken] = rate(sides[left], sides[taken])
                gains.setdefault(left, []).append(-rates[left, taken])
                gains.setdefault(taken, []).append(rates[left, taken])
    return rates, {part: sympy.Add(*terms) for part, terms in gains.items()}


def _with_totals(rate: sympy.Expr, members: list[Side], source: Side, target: Side) -> sympy.Expr:
    """The rate in which a sum of one term for each member, such as mean fitness, is on arrays."""
    as_vector = {a: b for member in members for a, b in zip(member, target, strict=True)}
    totals = {}
    for total in rate.atoms(sympy.Add):
        if len(total.args) != len(members) or total.has(*source):
            continue
        term = total.args[0].xreplace(as_vector)
        terms = (term.xreplace(dict(zip(target, member, strict=True))) for member in members)
        if set(terms) == set(total.args):
            totals[total] = term + Others(term)
    on_arrays: sympy.Expr = rate.xreplace(totals)
    return on_arrays


def _net_gains(rate: sympy.Expr, source: Side, target: Side, count: int) -> Iterator[sympy.Expr]:
    """Each strategy's arrivals less its departures, term by term.

    A factor that has the source or the target alone is kept out of the matrix of all pairs, and a
    term that has no other factors needs no matrix.
    """
    as_vector = dict(zip(source, target, strict=True))

    def others(vector: sympy.Expr) -> Any:
        common, varying = vector.as_independent(*target, as_Add=False)
        return common * (count - 1 if varying == 1 else Others(varying))

    for term in sympy.Add.make_args(rate):
        arriving, rest = term.as_independent(*source, as_Add=False)
        column, joint = rest.as_independent(*target, as_Add=False)
        leaving = column.xreplace(as_vector)
        if joint == 1:
            yield arriving * others(leaving) - leaving * others(arriving)
        else:
            matrix = joint.replace(sympy.exp, lambda power: _split_exp(power, source, target))
            common, vector = arriving.as_independent(*target, as_Add=False)
            arrivals = vector * OverSources(column, matrix)
            yield common * (arrivals - leaving * OverTargets(vector, matrix))


def _split_exp(power: sympy.Expr, source: Side, target: Side) -> Any:
    vector, column = sympy.expand_mul(power).as_independent(*source, as_Add=True)
    splits = column.has(*source) and vector.has(*target) and not column.has(*target)
    return ExpOfSum(column, vector) if splits else sympy.exp(power)

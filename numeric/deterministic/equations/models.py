"""From a model to its dynamics, at its own values or as a function of some of its parameters."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
import sympy

from gamenoise.errors import InputError
from gamenoise.forms import BestShot, Pairwise
from gamenoise.game import Game
from gamenoise.numeric.deterministic.equations.calculation import Calculation
from gamenoise.numeric.deterministic.equations.dynamics import Dynamics
from gamenoise.numeric.deterministic.equations.learners import Learners
from gamenoise.numeric.deterministic.equations.payoffs import Payoffs
from gamenoise.numeric.deterministic.equations.populations import Populations
from gamenoise.numeric.deterministic.equations.rules import rules_of
from gamenoise.numeric.deterministic.equations.simplices import Simplices
from gamenoise.processes.learning import Learning
from gamenoise.processes.population import Population
from gamenoise.processes.process import Process, Time, require_process
from gamenoise.processes.selection import Selection
from gamenoise.table import Array, Floats, Table, require_values

# The dynamics as a function of the values of some parameters, which may take a complex step.
Varying: TypeAlias = Callable[..., Dynamics]

# On a graph with more independent coordinates than this, matrices are sparse.
MAX_DENSE = 200


def dynamics_of(model: Process, time: Time | None = None) -> Dynamics:
    """The deterministic dynamics of a model in which everything but N has a value."""
    return varying(model, [], time)()


def varying(model: Process, names: Sequence[str], time: Time | None = None) -> Varying:
    """The dynamics as a function of these parameters, which is much faster than `subs`."""
    model = freed(model, names)
    time = model.resolve_time(time)
    optional = {*names, *model.table("N").symbols}
    require_values({name: s for name, s in model.symbols.items() if name not in optional})
    symbols = [model.symbols[name] for name in names]
    if isinstance(model, Learning):
        return _learners(model, symbols, time)
    assert isinstance(model, Population)
    return _populations(model, symbols, time)


def freed(model: Process, names: Sequence[str]) -> Process:
    """The model in which these parameters are symbols."""
    require_process(model, "A deterministic calculation")
    for name in names:
        model = model.free(name)
        if name in model.table("N").symbols:
            raise InputError(f"Fixed points do not depend on N. Vary another name than {name}.")
    if tied := set(names) - model.symbols.keys():
        raise InputError(f"{min(tied)} is fixed by the other parameters that vary. Choose another.")
    return model


def _learners(model: Learning, symbols: list[sympy.Symbol], time: Time) -> Varying:
    form = model.game.form
    on_graph = isinstance(form, BestShot | Pairwise)
    space = Simplices(model.shape, on_graph and model.dimension > MAX_DENSE)
    payoffs = _payoffs(model.game, symbols, space, pooled=False)
    tables = model.table("alpha"), model.table("beta"), model.forgone_weight
    parameters = [_entries(_per_entry(table, space), symbols) for table in tables]
    loss = _per_entry(tables[0], space)
    forgetful = np.full(space.size, (loss.exact if loss.symbols else loss.floats) != 0)
    share, ones = _shares(model, space), np.ones(space.size)

    def at(*values: Any) -> Learners:
        alpha, beta, forgone = (parameter(*values) * ones for parameter in parameters)
        return Learners(space, time, payoffs(*values), alpha, beta, forgone, share, forgetful)

    return at


def _populations(model: Population, symbols: list[sympy.Symbol], time: Time) -> Varying:
    space, rules = Simplices(model.shape), rules_of(model)
    payoffs = None
    if isinstance(model, Selection):
        payoffs = _payoffs(model.played, symbols, space, pooled=model.populations == 1)
    known = model.symbols | model.values
    named = [model.table(n).first if n in model.given else known[n] for n in rules.constants]
    constants = _entries(Table(np.array(named, object)), symbols)

    def at(*values: Any) -> Populations:
        paid = payoffs and payoffs(*values)
        return Populations(space, time, paid, model, rules, constants(*values))

    return at


def _payoffs(
    game: Game, symbols: list[sympy.Symbol], space: Simplices, pooled: bool
) -> Callable[..., Payoffs]:
    table = _entries(game.table, symbols)
    if game.symbols:
        return lambda *values: Payoffs(game.form, table(*values), space, pooled)
    constant = Payoffs(game.form, table(), space, pooled)
    return lambda *values: constant


def _entries(table: Table, symbols: list[sympy.Symbol]) -> Callable[..., Array]:
    """The table in floats, as a function of the values of the symbols."""
    if not table.symbols:
        return lambda *values: table.floats
    varied = {symbol.name for symbol in symbols}
    require_values({name: s for name, s in table.symbols.items() if name not in varied})
    distinct = {entry: position for position, entry in enumerate(dict.fromkeys(table.exact.flat))}
    where = np.array([distinct[entry] for entry in table.exact.flat]).reshape(table.shape)
    if list(distinct) == symbols:
        return lambda *values: _inexact(values)[where]
    # A payoff such as log(k) has no value for some k, and there a branch ends.
    function = np.errstate(all="ignore")(Calculation(symbols, list(distinct)))
    return lambda *values: _inexact(function(*values))[where]


def _per_entry(table: Table, space: Simplices) -> Table:
    return table.rearranged(lambda a: a[space.owner]) if table.shape else table


def _inexact(values: Sequence[Any]) -> Array:
    """Floats, or complex numbers if a value has taken a complex step."""
    array: Array = 1.0 * np.array(values)
    return array


def _shares(model: Learning, space: Simplices) -> Floats:
    """For each entry of a state, N_1 / N of its player."""
    sizes = model.table("N")
    if not sizes.shape:
        return np.ones(space.size)
    return Table(np.array(model.size / sizes.exact, object)).floats[space.owner]

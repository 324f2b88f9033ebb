"""Python text that builds a model again, so that a report can say how to repeat it."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
import sympy

from gamenoise.errors import InputError
from gamenoise.expressions import exact, symbols_of
from gamenoise.forms import BestShot, Group, NormalForm
from gamenoise.game import Game
from gamenoise.graphs import Neighbours
from gamenoise.processes.process import Process
from gamenoise.processes.user_rates import UserRates
from gamenoise.regions import Region
from gamenoise.table import Array
from gamenoise.verify.quantities import Quantity

# A model with more numbers than this, or a longer formula, is left for the reader to supply.
_LARGEST = 400


def command(function: str, model: Process, *arguments: Any, **options: Any) -> str:
    """A call of `verify.function`, without the options that are None."""
    given = {name: value for name, value in options.items() if value is not None}
    return _call(f"verify.{function}", _Code(model_source(model)), *arguments, **given)


def formula_source(formula: Any) -> Any:
    """The formula if text can hold it, and otherwise the name `formula`."""
    if not isinstance(formula, sympy.Expr):
        return formula
    text, names = str(formula), symbols_of([formula]).keys()
    with suppress(InputError):
        if len(text) <= _LARGEST and symbols_of([exact(text)]).keys() == names:
            return text
    return _Code("formula")


def model_source(model: Process) -> str:
    """An expression in the names that `gamenoise` exports, and `networkx`."""
    if sum(model.shape) > _LARGEST or (model.game and _size(model.game) > _LARGEST):
        return "model"
    given = {name: table.template for name, table in model.given.items()}
    if isinstance(model, UserRates):
        labels = [label for own in model.strategies for label in own]
        moves = [(labels[j], labels[i]) for j, i in model.options["moves"]]
        rates = dict(zip(moves, given.pop("rates"), strict=True))
        source = _call("Evolution.from_rates", model.strategies, rates, **given)
    else:
        assert model.game is not None
        game = _Code(_game_source(model.game))
        source = _call(type(model).__name__, game, **given, **model.options)
    values = {name: value for table in model.tables for name, value in table.values.items()}
    return f"{source}.{_call('subs', values)}" if values else source


class _Code(str):
    """Text that is code already."""


def _size(game: Game) -> int:
    edges = 0 if isinstance(game.form, NormalForm | Group) else len(game.form.graph.edges)
    return game.table.template.size + edges


def _game_source(game: Game) -> str:
    form, table = game.form, game.table.template
    numbered = all(own == tuple(map(str, range(1, len(own) + 1))) for own in game.strategies)
    same = len(set(game.strategies)) == 1
    labels = {} if numbered else {"strategies": game.strategies[0] if same else game.strategies}
    if isinstance(form, NormalForm):
        if len(table) == 2 and np.array_equal(table[0], table[1].T):
            return _call("Game.symmetric", table[0], **labels)
        return _call("Game.from_arrays", *table, **labels)
    if isinstance(form, Group):
        keys = [tuple(counts) for counts in form.others.tolist()]
        rows = table if form.strategies == 2 else [dict(zip(keys, r, strict=True)) for r in table]
        return _call("Game.group", rows, **labels)
    if isinstance(form, BestShot):
        return _call("games.best_shot", form.graph, *table)
    return _call("Game.on_graph", table, form.graph, **labels)


def _call(function: str, /, *arguments: Any, **options: Any) -> str:
    named = (f"{name}={_source(value)}" for name, value in options.items())
    return f"{function}({', '.join([*map(_source, arguments), *named])})"


def _source(value: Any) -> str:
    if isinstance(value, _Code):
        return value
    if isinstance(value, np.ndarray | np.generic):
        return _source(value.tolist())
    if isinstance(value, Mapping):
        keys = (repr(key if isinstance(key, tuple) else str(key)) for key in value)
        return "{" + ", ".join(map("{}: {}".format, keys, map(_source, value.values()))) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_source, value))}]"
    if isinstance(value, Neighbours):
        rows: list[Array] = np.split(value.indices, value.starts[1:-1])
        return f"networkx.Graph({dict(enumerate(row.tolist() for row in rows))})"
    if isinstance(value, Quantity | Region) and is_dataclass(value):
        module = "verify." if isinstance(value, Quantity) else ""
        arguments = {field.name: getattr(value, field.name) for field in fields(value)}
        return _call(module + type(value).__name__, **arguments)
    if isinstance(value, float | sympy.Integer) and abs(value) < 1e15 and value == int(value):
        return str(int(value))
    return repr(value if value is None or isinstance(value, int | float) else str(value))

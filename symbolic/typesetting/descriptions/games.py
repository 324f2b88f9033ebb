"""A game, printed back as it was understood."""

from itertools import islice, product
from typing import Any

import numpy as np

from gamenoise.errors import abridged
from gamenoise.forms import BestShot, Group, NormalForm, Pairwise
from gamenoise.game import Game
from gamenoise.graphs import Neighbours
from gamenoise.symbolic.typesetting.boxes import COMMA, joined
from gamenoise.symbolic.typesetting.layout.numbers import as_decimal
from gamenoise.symbolic.typesetting.rewriting.rounding import as_typed
from gamenoise.symbolic.typesetting.writer import Writer
from gamenoise.table import Array, Table

_MOST_STRATEGIES = 30
_MOST_ROWS = 128
_MOST_EDGES = 60


def describe_game(out: Writer, game: Game) -> None:
    out.names.reserve(game.table.names)
    form, labels = game.form, game.strategies[0]
    match form:
        case NormalForm() if len(game.shape) == 2:
            _two_players(out, game)
        case NormalForm():
            _profiles(out, game)
        case Group():
            _group(out, game, form)
        case Pairwise():
            out.say(
                "Every node of a graph plays against each of its neighbours, and the payoffs add "
                "up. An entry pays the strategy of its row against that of its column."
            )
            _matrix(out, game, game.table)
            _graph(out, form.graph)
        case BestShot():
            a, b = map(out.layout.compact, _typed(game.table))
            out.explain(
                "The best-shot game on a graph: \u201c{first}\u201d pays {a} if no neighbour "
                "chooses it, and \u201c{second}\u201d pays {b} if one does. Otherwise the payoff "
                "is 0.",
                first=labels[0],
                second=labels[1],
                a=a,
                b=b,
            )
            _graph(out, form.graph)


def called(player: str) -> str:
    """A number or a letter needs the word before it; a name does not."""
    return f"player {player}" if len(player) == 1 or player.isdigit() else player


def _two_players(out: Writer, game: Game) -> None:
    first, second = game.players
    if game.is_symmetric and game.strategies[0] == game.strategies[1]:
        out.say(
            "A symmetric game of two players. An entry is the payoff to a player who chooses the "
            "strategy of its row against that of its column."
        )
        _matrix(out, game, game.table.rearranged(lambda a: a[0]))
    else:
        out.say(
            f"A game in which {called(first)} chooses the row and {called(second)} the "
            "column. Each entry gives their payoffs in that order."
        )
        _matrix(out, game, game.table)


def _matrix(out: Writer, game: Game, table: Table) -> None:
    """A matrix of payoffs, or of pairs if the table holds one matrix for each player."""
    rows, columns = game.strategies[0], game.strategies[-1]
    corner = _typed(table.rearranged(lambda a: a[..., :_MOST_STRATEGIES, :_MOST_STRATEGIES]))
    corner = corner.reshape(-1, *corner.shape[-2:])
    out.table(
        ["", *columns[:_MOST_STRATEGIES]],
        (
            [label, *(_payoffs(out, corner[:, i, j]) for j in range(corner.shape[2]))]
            for i, label in enumerate(rows[:_MOST_STRATEGIES])
        ),
    )
    if max(len(rows), len(columns)) > _MOST_STRATEGIES:
        out.say(
            f"The game has {len(rows)} rows and {len(columns)} columns; at most the first "
            f"{_MOST_STRATEGIES} of each are shown."
        )


def _profiles(out: Writer, game: Game) -> None:
    out.say(
        f"A game of {len(game.shape)} players, with these payoffs for each choice of strategies."
    )
    table = _typed(game.table.rearranged(lambda a: a.reshape(len(a), -1)[:, :_MOST_ROWS]))
    profiles = islice(product(*game.strategies), _MOST_ROWS)
    out.table(
        ["Strategies", *map(called, game.players)],
        ([", ".join(p), *map(out.layout.compact, table[:, k])] for k, p in enumerate(profiles)),
    )
    out.note_cut(_MOST_ROWS, game.table.template[0].size, "rows")


def _group(out: Writer, game: Game, form: Group) -> None:
    labels = game.strategies[0]
    out.say(
        f"A symmetric game of {form.size} players. Each row gives the payoff of every strategy "
        f"when the others are shared among {abridged(labels)} as shown."
    )
    table = _typed(game.table.rearranged(lambda a: a[:, :_MOST_ROWS]))
    others = form.others[:_MOST_ROWS].tolist()
    out.table(
        ["Others", *labels],
        ([n, *map(out.layout.compact, table[:, k])] for k, n in enumerate(others)),
    )
    out.note_cut(_MOST_ROWS, len(form.others), "rows")


def _graph(out: Writer, graph: Neighbours) -> None:
    low, high = graph.degrees.min(), graph.degrees.max()
    degrees = f"degree {low}" if low == high else f"degrees from {low} to {high}"
    edges = graph.edges
    text = f"The graph has {len(graph.nodes):,} nodes of {degrees}, and {len(edges):,} edges."
    if 0 < len(edges) <= _MOST_EDGES:
        pairs = (f"{graph.nodes[i]}\N{EN DASH}{graph.nodes[j]}" for i, j in edges)
        order = abridged(graph.nodes, 2 * _MOST_EDGES)
        text += f" They are {', '.join(pairs)}. Players follow the order of the nodes {order}."
    out.say(text)


def _typed(table: Table) -> Array:
    """The entries, all as decimals if some were most likely typed so."""
    entries = table.exact.ravel().tolist()
    if any(as_typed(entry) is not entry for entry in entries):
        entries = list(map(as_decimal, entries))
    return np.array(entries, object).reshape(table.shape)


def _payoffs(out: Writer, entries: Any) -> Any:
    return joined(COMMA, (out.layout.compact(entry) for entry in entries))

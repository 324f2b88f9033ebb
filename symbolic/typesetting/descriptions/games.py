"""A game, printed back as it was understood."""

from itertools import islice, product
from typing import Any

import numpy as np

from gamenoise.errors import abridged
from gamenoise.forms import BestShot, Group, NormalForm, Pairwise
from gamenoise.game import Game
from gamenoise.graphs import Neighbours
from gamenoise.symbolic.typesetting.boxes import COMMA, joined
from gamenoise.symbolic.typesetting.rounding import decimal
from gamenoise.symbolic.typesetting.writer import Writer
from gamenoise.table import Array, Table

MOST_STRATEGIES = 30
MOST_ROWS = 128
MOST_EDGES = 60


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
            a, b = _typed(game.table)
            out.say(
                f"The best-shot game on a graph: \u201c{labels[0]}\u201d pays ",
                a,
                f" if no neighbour chooses it, and \u201c{labels[1]}\u201d pays ",
                b,
                " if one does. Otherwise the payoff is 0.",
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
    corner = _typed(table.rearranged(lambda a: a[..., :MOST_STRATEGIES, :MOST_STRATEGIES]))
    corner = corner.reshape(-1, *corner.shape[-2:])
    out.table(
        ["", *columns[:MOST_STRATEGIES]],
        (
            [label, *(_payoffs(out, corner[:, i, j]) for j in range(corner.shape[2]))]
            for i, label in enumerate(rows[:MOST_STRATEGIES])
        ),
    )
    if max(len(rows), len(columns)) > MOST_STRATEGIES:
        out.say(
            f"The game has {len(rows)} rows and {len(columns)} columns; at most the first "
            f"{MOST_STRATEGIES} of each are shown."
        )


def _profiles(out: Writer, game: Game) -> None:
    out.say(
        f"A game of {len(game.shape)} players, with these payoffs for each choice of strategies."
    )
    table = _typed(game.table.rearranged(lambda a: a.reshape(len(a), -1)[:, :MOST_ROWS]))
    profiles = islice(product(*game.strategies), MOST_ROWS)
    out.table(
        ["Strategies", *map(called, game.players)],
        ([", ".join(p), *map(out.layout.compact, table[:, k])] for k, p in enumerate(profiles)),
    )
    _note_cut(out, game.table.template[0].size)


def _group(out: Writer, game: Game, form: Group) -> None:
    labels = game.strategies[0]
    out.say(
        f"A symmetric game of {form.size} players. Each row gives the payoff of every strategy "
        f"when the others are shared among {abridged(labels)} as shown."
    )
    table = _typed(game.table.rearranged(lambda a: a[:, :MOST_ROWS]))
    others = form.others[:MOST_ROWS].tolist()
    out.table(
        ["Others", *labels],
        ([n, *map(out.layout.compact, table[:, k])] for k, n in enumerate(others)),
    )
    _note_cut(out, len(form.others))


def _graph(out: Writer, graph: Neighbours) -> None:
    low, high = graph.degrees.min(), graph.degrees.max()
    degrees = f"degree {low}" if low == high else f"degrees from {low} to {high}"
    edges = graph.edges
    text = f"The graph has {len(graph.nodes):,} nodes of {degrees}, and {len(edges):,} edges."
    if 0 < len(edges) <= MOST_EDGES:
        pairs = (f"{graph.nodes[i]}\N{EN DASH}{graph.nodes[j]}" for i, j in edges)
        order = abridged(graph.nodes, 2 * MOST_EDGES)
        text += f" They are {', '.join(pairs)}. Players follow the order of the nodes {order}."
    out.say(text)


def _typed(table: Table) -> Array:
    """The entries, all as decimals if some were most likely typed so."""
    entries = table.exact.ravel().tolist()
    always = any(decimal(entry) is not entry for entry in entries)
    return np.array([decimal(e, always=always) for e in entries], object).reshape(table.shape)


def _payoffs(out: Writer, entries: Any) -> Any:
    return joined(COMMA, (out.layout.compact(entry) for entry in entries))


def _note_cut(out: Writer, rows: int) -> None:
    if rows > MOST_ROWS:
        out.say(f"These are the first {MOST_ROWS} of {rows:,} rows.")

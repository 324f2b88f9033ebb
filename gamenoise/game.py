"""A game: a form, a table of payoffs and labels."""

import math
import reprlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import sympy

from gamenoise.errors import InputError, LimitError, abridged, require_known
from gamenoise.expressions import Value, exact, read_changes
from gamenoise.forms import Form, Group, NormalForm, Pairwise
from gamenoise.graphs import Neighbours
from gamenoise.states import Shape, compositions, split
from gamenoise.table import MAX_ENTRIES, Array, Table, is_row

if TYPE_CHECKING:
    import networkx

# One list of labels for all players, or one for each.
Labels: TypeAlias = Iterable[Any] | None

# A form keeps the tables that it has worked out, so games of one shape share it.
_shared_group = lru_cache(maxsize=16)(Group)


@dataclass(frozen=True, repr=False)
class Game:
    """An immutable game. Build it with the class method that says which game is meant."""

    form: Form
    table: Table
    strategies: tuple[tuple[str, ...], ...]
    players: tuple[str, ...]
    title: str = ""

    @classmethod
    def symmetric(
        cls, A: Value, strategies: Labels = None, players: Labels = None, title: str = ""
    ) -> "Game":
        """`A[i][j]` pays either player for its own strategy i against j."""
        table = _square(A).rearranged(lambda a: np.stack((a, a.T)))
        return cls.of(NormalForm(table.shape[1:]), table, strategies, players, title)

    @classmethod
    def zero_sum(
        cls, A: Value, strategies: Labels = None, players: Labels = None, title: str = ""
    ) -> "Game":
        """`A[i][j]` is what the column player pays the row player."""
        table = _array(A, 2, "The payoff matrix").rearranged(lambda a: np.stack((a, 0 - a)))
        return cls.of(NormalForm(table.shape[1:]), table, strategies, players, title)

    @classmethod
    def bimatrix(
        cls, A: Value, B: Value, strategies: Labels = None, players: Labels = None, title: str = ""
    ) -> "Game":
        """A pays the row player and B the column player; both are indexed [row][column]."""
        return cls.from_arrays(A, B, strategies=strategies, players=players, title=title)

    @classmethod
    def from_arrays(
        cls, *arrays: Value, strategies: Labels = None, players: Labels = None, title: str = ""
    ) -> "Game":
        """One array per player, each indexed by every player's strategy in order."""
        if len(arrays) < 2:
            raise InputError(
                f"A game needs a payoff array for each of at least two players, not {len(arrays)}. "
                "For one matrix use Game.symmetric or Game.zero_sum."
            )
        tables = [
            _array(array, len(arrays), f"The payoff array of player {player}")
            for player, array in enumerate(arrays, start=1)
        ]
        if len({table.shape for table in tables}) > 1:
            raise InputError(
                f"All payoff arrays must have one shape, not {abridged(t.shape for t in tables)}. "
                "Index each by the first player's strategy, then the second's, and so on."
            )
        return cls.of(NormalForm(tables[0].shape), Table.stack(tables), strategies, players, title)

    @classmethod
    def group(cls, table: Value, strategies: Labels = None, title: str = "") -> "Game":
        """A symmetric game of d players.

        With two strategies, `table[s][k]` pays s when k of the d - 1 others play the first. With
        any number, `table[s]` may be a dict from the others' counts, such as (2, 0, 1), to payoffs.
        """
        if isinstance(table, Sequence) and table and all(isinstance(r, Mapping) for r in table):
            form, rows = _counted_rows(table)
            return cls.of(form, _array(rows, 2, "The payoff table"), strategies, title=title)
        payoffs = _array(table, 2, "The payoff table")
        if payoffs.shape[0] != 2 or payoffs.shape[1] < 2:
            raise InputError(
                f"A group table needs two rows of at least two payoffs, not shape {payoffs.shape}. "
                "For more strategies give each row as a dict from the others' counts to payoffs."
            )
        return cls.of(Group(payoffs.shape[1], 2), payoffs, strategies, title=title)

    @classmethod
    def on_graph(
        cls, A: Value, graph: "networkx.Graph[Any]", strategies: Labels = None, title: str = ""
    ) -> "Game":
        """Every node plays the symmetric game A, or a `Game` like it, against each neighbour."""
        if isinstance(A, Game):
            if len(A.shape) != 2 or not A.is_symmetric:
                raise InputError(f"An edge needs a symmetric two-player game, not {A!r}.")
            table = A.as_group().table.rearranged(lambda a: a[:, ::-1])
            strategies = A.strategies[0] if strategies is None else strategies
            title = title or A.title
        else:
            table = _square(A)
        form = Pairwise(Neighbours.of(graph), table.shape[0])
        return cls.of(form, table, strategies, map(str, form.graph.nodes), title)

    @classmethod
    def of(
        cls,
        form: Form,
        table: Table,
        strategies: Labels = None,
        players: Labels = None,
        title: str = "",
    ) -> "Game":
        """A game of any form. Strategies and players without labels are numbered from 1."""
        shape = form.shape
        names = _labels(players, len(shape), "players")
        return cls(form, table, strategy_labels(strategies, shape), names, str(title))

    @property
    def shape(self) -> Shape:
        """The number of strategies of each player."""
        return self.form.shape

    @property
    def symbols(self) -> dict[str, sympy.Symbol]:
        """The payoff symbols that have no value, by name."""
        return self.table.symbols

    @cached_property
    def payoffs(self) -> tuple[Array, ...]:
        """Each player's exact payoffs, indexed by every player's strategy."""
        if isinstance(self.form, NormalForm):
            return tuple(self.table.exact)
        if len(self.shape) > 20 or math.prod(self.shape) * sum(self.shape) > MAX_ENTRIES // 20:
            raise LimitError(
                f"The payoff arrays of {len(self.shape)} players are too large to write out. "
                "Use game.table, or game.expected_payoffs."
            )
        profiles = np.indices(self.shape).reshape(len(self.shape), -1)
        played = [np.eye(n, dtype=object)[s] for n, s in zip(self.shape, profiles, strict=True)]
        offered = split(self.expected_payoffs(np.hstack(played)), self.shape)
        return tuple(
            (own * offer).sum(-1).reshape(self.shape)
            for own, offer in zip(played, offered, strict=True)
        )

    def expected_payoffs(self, state: Array) -> Array:
        """Every strategy's mean payoff at a flat state, or a stack of them, exact or in floats."""
        return self.form.expected_payoffs(self.table.like(state), state)

    @cached_property
    def is_symmetric(self) -> bool:
        """Whether all players meet each other and have the same payoffs."""
        if not isinstance(self.form, NormalForm) or len(set(self.shape)) > 1:
            return isinstance(self.form, Group)
        table = self.table.exact if self.table.names else self.table.template
        own_first = [array.swapaxes(0, player) for player, array in enumerate(table)]
        swapped = [table[0].swapaxes(1, other) for other in range(2, len(table))]
        return all(_equal(array, table[0]) for array in own_first[1:] + swapped)

    def as_group(self) -> "Game":
        """A symmetric game in the form that counts the others' strategies."""
        if not self.is_symmetric:
            raise InputError(f"Only a symmetric game is a group game, and {self!r} is not one.")
        if isinstance(self.form, Group):
            return self
        form = _shared_group(len(self.shape), self.shape[0])
        table = self.table.rearranged(
            lambda a: a[0][(np.arange(form.strategies)[:, np.newaxis], *form.profiles.T)]
        )
        return replace(self, form=form, table=table)

    def subs(self, values: Mapping[Any, Value] | None = None, /, **named: Value) -> "Game":
        """The game with values, or new values, for some of its symbols."""
        given = read_changes(values, named)
        require_known("payoff symbol", given, self.table.names)
        numbers = {name: exact(value, name) for name, value in given.items()}
        return replace(self, table=self.table.subs(numbers))

    def __repr__(self) -> str:
        size = self.table.size
        payoffs = self.table.exact.tolist() if size <= 50 else f"<{size} payoffs>"
        return f"Game({self.title + ': ' if self.title else ''}{self.form}, {payoffs})"


def strategy_labels(labels: Labels, shape: Shape) -> tuple[tuple[str, ...], ...]:
    """Each player's labels, from one list for all or one for each."""
    given = None if labels is None else listed_labels(labels, "strategies")
    if given and all(map(is_row, given)):
        if len(given) != len(shape):
            raise InputError(f"Give {len(shape)} lists of strategies or one, not {len(given)}.")
        pairs = zip(given, shape, strict=True)
        result = tuple(_labels(own, count, "strategies") for own, count in pairs)
    else:
        shared = {count: _labels(given, count, "strategies") for count in set(shape)}
        result = tuple(map(shared.__getitem__, shape))
    for own in set(result):
        if len(set(own)) < len(own):
            raise InputError(f"A player's strategies need different labels, not {abridged(own)}.")
    return result


def listed_labels(labels: Any, what: str) -> list[Any]:
    """Labels in their order, which a set does not have."""
    if isinstance(labels, str | set | frozenset) or not np.iterable(labels):
        raise InputError(
            f'The {what} must be a list of labels such as ["A", "B"], not {reprlib.repr(labels)}.'
        )
    return list(labels)


def _labels(labels: Labels, count: int, what: str) -> tuple[str, ...]:
    result = tuple(map(str, range(1, count + 1) if labels is None else listed_labels(labels, what)))
    if len(result) != count:
        raise InputError(f"There are {count} {what} but {len(result)} labels: {abridged(result)}.")
    return result


def _array(entries: Value, axes: int, what: str) -> Table:
    table = Table.read(entries, what)
    if len(table.shape) != axes or 0 in table.shape:
        raise InputError(
            f"{what} must have {axes} axes and some entries, not shape {table.shape}. "
            "Write it as nested lists, such as [[3, 0], [5, 1]]."
        )
    return table


def _square(entries: Value) -> Table:
    table = _array(entries, 2, "The payoff matrix")
    if table.shape[0] != table.shape[1]:
        raise InputError(
            f"A symmetric game needs a square matrix, not {table.shape[0]} by {table.shape[1]}. "
            "Use Game.bimatrix or Game.zero_sum."
        )
    return table


def _counted_rows(rows: Sequence[Mapping[Any, Value]]) -> tuple[Group, list[list[Value]]]:
    first = next(iter(rows[0]), None)
    if not isinstance(first, tuple) or not all(isinstance(n, int | np.integer) for n in first):
        raise InputError(f"A key must count the others' strategies, like (2, 0, 1), not {first!r}.")
    others = int(sum(first))
    needed = math.comb(max(others, 0) + len(rows) - 1, len(rows) - 1)
    complete = others > 0 and all(len(row) == needed for row in rows)
    keys = [tuple(k) for k in compositions(others, len(rows)).tolist()] if complete else []
    if not complete or any(row.keys() != set(keys) for row in rows):
        raise InputError(
            f"Each row needs one payoff for each of the {needed} ways to share {others} other "
            f"players among {len(rows)} strategies; the rows have {abridged(map(len, rows))} keys."
        )
    return Group(others + 1, len(rows)), [[row[key] for key in keys] for row in rows]


def _equal(first: Array, second: Array) -> bool:
    if first.dtype != object:
        return np.array_equal(first, second)
    return all(
        a == b or (a - b).expand() == 0 for a, b in zip(first.flat, second.flat, strict=True)
    )

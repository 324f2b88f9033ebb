"""Populations whose success comes from a game."""

import math
from abc import abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
import sympy

from gamenoise.errors import InputError, LimitError
from gamenoise.expressions import Value
from gamenoise.forms import Group
from gamenoise.game import Game
from gamenoise.limits import whole_number
from gamenoise.processes.parameters import Parameter
from gamenoise.processes.population import Population
from gamenoise.processes.probes import MAX_PROBES, probe_counts, probe_states
from gamenoise.processes.process import require_game
from gamenoise.processes.rules import Ceiling
from gamenoise.states import MAX_COUNT, split
from gamenoise.table import Array, Floats, Table

# Beyond this the factorials of a group's size leave the range of a float.
MAX_GROUP = 150


class Selection(Population):
    """One population that plays a symmetric game among itself, or one for each player."""

    parameters: ClassVar[Mapping[str, Parameter]] = {
        **Population.parameters,
        "selection": Parameter("intensity of selection", letters=("w", "s")),
        "mutation": Parameter("mutation probability", high=1, letters=("mu", "nu")),
    }

    game: Game

    def __init__(
        self,
        game: Game,
        N: Value = None,
        selection: Value = None,
        mutation: Value = 0,
        populations: int = 1,
        self_interaction: bool = True,
        **options: Any,
    ) -> None:
        players = len(require_game(game).shape)
        populations = whole_number(populations, "populations")
        if not isinstance(self_interaction, Integral | np.bool_):
            raise InputError(f"self_interaction must be True or False, not {self_interaction!r}.")
        if populations not in (1, players) or (populations == 1 and not game.is_symmetric):
            raise InputError(
                f"One population needs a symmetric game, and any game takes one for each player. "
                f"populations={populations!r} does not fit this one: use populations={players}."
            )
        if len(game.shape) > MAX_GROUP and populations == 1:
            raise LimitError(f"A group may have {MAX_GROUP} members, not {len(game.shape)}.")
        if populations > 1 and math.prod(game.shape[:64]) > MAX_PROBES:
            raise LimitError(
                f"Several populations may have {MAX_PROBES:,} pure states between them, and this "
                "game has more. Use one population, or Learning."
            )
        if min(game.shape) < 2:
            raise InputError(f"A population needs two strategies or more, not {min(game.shape)}.")
        # Members of different populations never meet themselves.
        options["self_interaction"] = bool(self_interaction) or populations > 1
        given = {"N": N, "selection": selection, "mutation": mutation}
        super().__init__(game, given, {"populations": populations, **options})

    @abstractmethod
    def selection_ceiling(self, states: Floats, payoffs: Floats) -> Ceiling:
        """The largest selection at which the rules hold for one population's rows of these."""

    @property
    def populations(self) -> int:
        return int(self.options["populations"])

    @property
    def self_interaction(self) -> bool:
        return bool(self.options["self_interaction"])

    @property
    def selection(self) -> sympy.Expr:
        return self.table("selection").first

    @property
    def mutation(self) -> sympy.Expr:
        return self.table("mutation").first

    @property
    def strategies(self) -> tuple[tuple[str, ...], ...]:
        return self.game.strategies[: self.populations]

    @property
    def imitative(self) -> bool:
        return bool(self.mutation == 0 and self.selection != 0)

    @cached_property
    def played(self) -> Game:
        """The game as the populations meet it: for one population, in group form."""
        return self.game.as_group() if self.populations == 1 else self.game

    def payoffs(self, state: Array) -> Array:
        """Every strategy's mean payoff at a flat state, or a stack of them, exact or in floats.

        In one population the co-players are drawn with replacement, or, without
        self-interaction, without replacement from the N - 1 others.
        """
        form = self.played.form
        if self.populations > 1 or not isinstance(form, Group):
            return self.game.expected_payoffs(state)
        table = self.played.table.like(state)
        if state.dtype != object and form.size == 2:
            # The general way takes the cube of the strategies for each state, too much for many.
            return self._in_pairs(table[:, form.others.argmax(0)], state)
        if self.self_interaction:
            return _weighted_sums(table, draw_chances(form, state, 0)[..., np.newaxis, :])
        size = self.size if state.dtype == object else float(self.size)
        own = np.eye(form.strategies, dtype=int)
        rest = (state[..., np.newaxis, :] * size - own) / (size - 1)
        return _weighted_sums(table, draw_chances(form, rest, 1 / (size - 1)))

    def among(self, kept: Sequence[int]) -> Self:
        """The model of one population that has only these strategies, in their old order."""
        form, rows = self.played.form, sorted(kept)
        assert isinstance(form, Group)
        columns = form.others[:, rows].sum(1) == form.size - 1
        table = self.played.table.rearranged(lambda entries: entries[rows][:, columns])
        labels = [self.strategies[0][row] for row in rows]
        return self._with(Game.of(Group(form.size, len(rows)), table, labels), self.given)

    @property
    def infinite(self) -> Self:
        if self.self_interaction:
            return self
        return self._with(self.game, self.given, self_interaction=True)

    @cached_property
    def structure(self) -> Hashable:
        return type(self), self.played.form, *sorted(self.options.items())

    @property
    def constants(self) -> Floats:
        rest = [self.table(name).floats for name in self.parameters if name != "N"]
        return np.concatenate(([self._float_size], rest, self.played.table.floats.ravel()))

    def generic(self) -> tuple[Self, tuple[sympy.Symbol, ...]]:
        keywords = [sympy.Symbol(name) for name in self.parameters]
        entries = [sympy.Symbol(f"a{k}") for k in range(self.played.table.size)]
        table = Table(np.array(entries, object).reshape(self.played.table.shape))
        given = {symbol.name: Table(np.array(symbol, object)) for symbol in keywords}
        return self._with(replace(self.played, table=table), given), (*keywords, *entries)

    def _in_pairs(self, matrix: Floats, state: Floats) -> Floats:
        against_all: Floats = state @ matrix.T
        if self.self_interaction:
            return against_all
        size = float(self.size)
        against_others: Floats = (size * against_all - matrix.diagonal()) / (size - 1)
        return against_others

    def _check(self) -> None:
        super()._check()
        players = len(self.game.shape)
        if not self.self_interaction and self._float_size < players:
            raise InputError(
                f"Without self-interaction a group of {players} needs N of at least {players}, "
                f"not {self.size}."
            )
        selection = self.table("selection")
        if not selection.symbols and not self.game.symbols:
            self._ceiling().check(float(selection.floats))

    def _ceiling(self) -> Ceiling:
        """The rules must hold at this N and, for the theory, as N grows."""
        if not self.self_interaction:
            ceiling = self.infinite._ceiling()
            if self._float_size > MAX_COUNT:
                return ceiling
            size = int(self.size)
            states = probe_counts(self.shape[0], size, len(self.game.shape) - 1) / size
            return min(ceiling, self.selection_ceiling(states, self.payoffs(states)))
        degree = len(self.game.shape) - 1 if self.populations == 1 else 1
        # Just inside the boundary, where every strategy is still present.
        states = np.maximum(probe_states(self.shape, degree), np.finfo(float).tiny)
        payoffs = self.payoffs(states)
        return min(map(self.selection_ceiling, *(split(a, self.shape) for a in (states, payoffs))))


def draw_chances(form: Group, shares: Array, depletion: Any) -> Array:
    """The chance of each composition of co-players, if a draw takes `depletion` from its share."""
    draws = form.size - 1
    runs = [shares * 0 + 1]
    for drawn in range(draws):
        # Dividing by drawn + 1 here and by draws! below builds the multinomial coefficient.
        runs.append(runs[-1] * (shares - drawn * depletion) / (drawn + 1))
    chosen = np.stack(runs, axis=-1)[..., np.arange(form.strategies), form.others]
    remaining = math.prod(1 - drawn * depletion for drawn in range(draws))
    orders = math.factorial(draws) if shares.dtype == object else float(math.factorial(draws))
    chances: Array = chosen.prod(-1) * orders / remaining
    return chances


def _weighted_sums(table: Array, chances: Array) -> Array:
    """Over the last axis."""
    # NumPy would add exact terms one by one, and SymPy would sort the whole sum each time.
    at_once = np.vectorize(lambda terms: sympy.Add(*terms), [object], signature="(n)->()")
    exact = chances.dtype == object
    sums: Array = at_once(table * chances) if exact else np.vecdot(table, chances)
    return sums

"""What every process has: parameters that may be symbols, and a state space."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from itertools import chain
from numbers import Integral
from typing import Any, ClassVar, Literal, NoReturn, Self, TypeAlias

import numpy as np
import sympy
from sympy.logic.boolalg import Boolean

from gamenoise.errors import InputError, abridged, require_known, unknown_name
from gamenoise.expressions import Value, exact, read_changes, symbols_of
from gamenoise.game import Game
from gamenoise.processes.parameters import Parameter
from gamenoise.processes.variables import state_variables
from gamenoise.states import Shape
from gamenoise.table import Array, Floats, Table, require_values

Time: TypeAlias = Literal["discrete", "continuous"]


class Process(ABC):
    """An immutable model. `subs` and `free` give new ones."""

    time: ClassVar[Time]
    time_unit: ClassVar[str]
    parameters: ClassVar[Mapping[str, Parameter]]

    game: Game | None
    given: Mapping[str, Table]
    options: Mapping[str, Any]

    def __init__(
        self, game: Game | None, given: Mapping[str, Value], options: Mapping[str, Any]
    ) -> None:
        tables = {name: _read(name, value) for name, value in given.items()}
        game, tables = _with_shared_symbols(game, tables)
        vars(self).update(game=game, given=tables, options=dict(options))
        self._check()

    @property
    @abstractmethod
    def name(self) -> str:
        """What a report calls the process."""

    @property
    @abstractmethod
    def strategies(self) -> tuple[tuple[str, ...], ...]:
        """The labels of each player's or population's strategies."""

    @property
    @abstractmethod
    def imitative(self) -> bool:
        """Whether the rest points are the states in which all strategies in use earn the same."""

    @cached_property
    def shape(self) -> Shape:
        """The number of strategies of each player or population."""
        return tuple(map(len, self.strategies))

    @cached_property
    def dimension(self) -> int:
        """The number of independent probabilities."""
        return sum(self.shape) - len(self.shape)

    @cached_property
    def variables(self) -> tuple[tuple[sympy.Symbol, ...], ...]:
        """A symbol for each player's strategies but the last."""
        return state_variables(self.strategies, self.names)

    @cached_property
    def flat_variables(self) -> tuple[sympy.Symbol, ...]:
        """All `variables` in the order of the rows of a Jacobian."""
        return tuple(chain.from_iterable(self.variables))

    @cached_property
    def general_state(self) -> Array:
        """The flat state in terms of `variables`."""
        return np.array([x for own in self.variables for x in (*own, 1 - sympy.Add(*own))], object)

    @property
    def tables(self) -> list[Table]:
        """Those of the keywords as given, and of the payoffs."""
        return [*self.given.values(), *([self.game.table] if self.game else [])]

    @property
    def names(self) -> list[str]:
        """Everything that `subs` and `free` accept."""
        return list(dict.fromkeys([*self.parameters, *(n for t in self.tables for n in t.names)]))

    @cached_property
    def symbols(self) -> dict[str, sympy.Symbol]:
        """The symbols that have no value, by name."""
        tables = [*map(self.table, self.given), *([self.game.table] if self.game else [])]
        return dict(sorted(item for table in tables for item in table.symbols.items()))

    @cached_property
    def values(self) -> dict[str, sympy.Expr]:
        """The number behind each name that has one. Per-player keywords are left out."""
        valued = (item for table in self.tables for item in table.values.items())
        found = {name: value for name, value in valued if not self._is_keyword(name)}
        for name in self.given.keys() & self.parameters.keys():
            table = self.table(name)
            if table.shape == () and not table.symbols:
                found[name] = table.first
        return dict(sorted(found.items()))

    @property
    def assumptions(self) -> Boolean:
        """The ranges of the parameters that still hold symbols."""
        return sympy.And(
            *(
                parameter.condition(value)
                for name, parameter in self.parameters.items()
                if name in self.given and self.table(name).symbols
                for value in set(self.table(name).exact.flat)
            )
        )

    @property
    def size(self) -> sympy.Expr:
        """The N of the fluctuations sqrt(N) (z - z*): the first player's, if they differ."""
        return self.table("N").first

    def table(self, name: str) -> Table:
        """A keyword's value, with the other keywords that it mentions filled in."""
        table = self.given[name]
        mentioned = table.symbols and self._mentioned_by(name)
        if not mentioned:
            return table
        return Table(table.exact).subs({n: self.given[n].first for n in mentioned})

    def value(self, name: str) -> sympy.Expr:
        """What a symbol or a keyword stands for: the first player's, if they differ."""
        return self.values[name] if name in self.values else self.table(name).first

    def exact(self, name: str) -> Array:
        """A keyword's value for each player, as SymPy expressions."""
        return np.broadcast_to(self.table(name).exact, len(self.shape))

    def floats(self, name: str) -> Floats:
        """A keyword's value for each player."""
        return np.full(len(self.shape), self.table(name).floats)

    def require_values(self, *, size: bool = True) -> None:
        """Refuse numerical work while a symbol has no value. Theory can do without N."""
        optional = {} if size else self.table("N").symbols
        require_values({n: s for n, s in self.symbols.items() if n not in optional})

    def resolve_time(self, time: Time | None) -> Time:
        """The kind of time to work in: the process's own, or the flow that a map tends to."""
        allowed = list(dict.fromkeys([self.time, "continuous"]))
        if time is not None and time not in allowed:
            raise unknown_name("kind of time for this process", time, allowed)
        return time or self.time

    def strategy_index(self, strategy: int | str, player: int = 0) -> int:
        """The position of a strategy that is given by index or by label."""
        labels = self.strategies[player]
        if isinstance(strategy, Integral) and 0 <= int(strategy) < len(labels):
            return int(strategy)
        if isinstance(strategy, str | sympy.Symbol) and str(strategy) in labels:
            return labels.index(str(strategy))
        raise unknown_name("strategy", strategy, labels)

    def subs(self, values: Mapping[Any, Value] | None = None, /, **named: Value) -> Self:
        """The model with values, or new values, for keywords and symbols."""
        changes = read_changes(values, named)
        require_known("parameter", changes, self.names)
        keywords = {n: _read(n, changes.pop(n)) for n in list(changes) if self._is_keyword(n)}
        numbers = {name: exact(value, name) for name, value in changes.items()}
        game = self.game
        if game is not None and numbers.keys() & game.table.names.keys():
            game = replace(game, table=game.table.subs(numbers))
        given = {name: table.subs(numbers) for name, table in self.given.items()}
        constants = {name: value for name, value in numbers.items() if value.is_number}
        keywords = {name: table.subs(constants) for name, table in keywords.items()}
        return self._with(game, self._overwritten(given, keywords))

    def allows(self, name: str, value: Value) -> bool:
        """Whether the model exists at this value. A rate may be negative there, for one."""
        try:
            self.subs({name: value})
        except InputError:
            return False
        return True

    def free(self, name: str | sympy.Symbol) -> Self:
        """The model in which `name` is a symbol again, as `model.symbols[name]`."""
        name = str(name)
        require_known("parameter", [name], self.names)
        if name in self.symbols:
            return self
        if not self._is_keyword(name):
            game = self.game and replace(self.game, table=self.game.table.free(name))
            return self._with(game, {n: table.free(name) for n, table in self.given.items()})
        if self.table(name).shape and len(set(self.table(name).exact.flat)) > 1:
            raise InputError(
                f"{name} differs between players ({abridged(self.table(name).exact.flat)}), so it "
                f'is not one parameter. Write it with a symbol, as in {name}=["k", "2*k"].'
            )
        return self.subs({name: sympy.Symbol(name)})

    def _is_keyword(self, name: str) -> bool:
        return name in self.parameters

    def _overwritten(self, given: dict[str, Table], new: dict[str, Table]) -> dict[str, Table]:
        return given | new

    def _with(self, game: Game | None, given: Mapping[str, Value], **options: Any) -> Self:
        model = object.__new__(type(self))
        Process.__init__(model, game, given, {**self.options, **options})
        return model

    def _shown(self, name: str) -> Any:
        table = self.table(name)
        return tuple(table.exact) if table.shape else table.first

    def _check(self) -> None:
        if any(table.symbols for table in self.tables):
            self._check_symbols()
        for name in self.given:
            if name in self.parameters:
                self.parameters[name].check(name, self.table(name), len(self.shape))

    def _check_symbols(self) -> None:
        """A keyword's name stands for that keyword, which must then be one plain value."""
        for name in self.game.symbols if self.game else ():
            if self._is_keyword(name):
                raise InputError(
                    f"The payoff symbol {name} has the name of the "
                    f"{self.parameters[name].meaning}. "
                    f'Rename it, for example with game.subs({name}="{name}_0").'
                )
        for name, table in self.given.items():
            if name in table.symbols and (table.shape or not table.first.is_Symbol):
                raise InputError(f"{name} cannot be written in terms of itself. Use a new symbol.")
            for other in filter(self._is_keyword, table.symbols.keys() - {name}):
                if not self._is_plain(other):
                    raise InputError(
                        f"{name} mentions {other}, which is not one plain value. Write it out."
                    )

    def _is_plain(self, name: str) -> bool:
        """Whether a keyword was given as one value that mentions no other keyword."""
        return name in self.given and not self.given[name].shape and not self._mentioned_by(name)

    def _mentioned_by(self, name: str) -> set[str]:
        return {other for other in self.given[name].symbols if other in self.given} - {name}

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"A model is immutable. Use model.subs({name}=...) for a new one.")

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    @property
    def _identity(self) -> tuple[Any, ...]:
        return self.game, *sorted(self.given.items()), *sorted(self.options.items())

    def __repr__(self) -> str:
        settings = {name: self._shown(name) for name in self.given} | dict(self.options)
        parts = [*([self.game] if self.game else []), *(f"{n}={v}" for n, v in settings.items())]
        return f"{type(self).__name__}({', '.join(map(str, parts))})"


def require_process(model: object, what: str) -> Process:
    """Refuse a game, or anything else, in place of a model. `what` needs it, as in "A check"."""
    if not isinstance(model, Process):
        raise InputError(
            f"{what} needs a process, not a {type(model).__name__}. "
            "Make one with Learning(game, ...) or Evolution(game, ...)."
        )
    return model


def require_game(game: object) -> Game:
    """Refuse a bare matrix, which does not say which game is meant."""
    if not isinstance(game, Game):
        raise InputError(
            f"A process needs a Game, not a {type(game).__name__}. Say which game is meant with "
            "Game.symmetric(A), Game.zero_sum(A) or Game.bimatrix(A, B)."
        )
    return game


def _with_shared_symbols(
    game: Game | None, given: dict[str, Table]
) -> tuple[Game | None, dict[str, Table]]:
    """Make each name mean one thing.

    Namesakes with different assumptions become one symbol. A name that is a symbol in one place,
    as in beta="b", is forgotten where it has a value, as in a game with b = 1.
    """
    tables = [*given.values(), *([game.table] if game else [])]
    shared = symbols_of(symbol for table in tables for symbol in table.symbols.values())
    if not shared:
        return game, given

    def settled(table: Table) -> Table:
        if not table.names:
            return table
        table = table.forgetting(shared)
        return table.subs({n: shared[n] for n, own in table.symbols.items() if own != shared[n]})

    if game and (payoffs := settled(game.table)) is not game.table:
        game = replace(game, table=payoffs)
    return game, {name: settled(table) for name, table in given.items()}


def _read(name: str, value: Value) -> Table:
    if isinstance(value, Table):
        return value
    return Table.read(sympy.Symbol(name) if value is None else value, name)

"""Batch reinforcement learning with memory loss."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import sympy

from gamenoise.errors import InputError
from gamenoise.expressions import Value
from gamenoise.game import Game
from gamenoise.processes.parameters import Parameter
from gamenoise.processes.process import Process, require_game
from gamenoise.table import Array, Table

_IN_FULL = Table(np.array(1))


class Learning(Process):
    """Players choose by x_s ~ exp(beta q_s) and, after each batch of N rounds, update

        q_s <- (1 - alpha) q_s + the batch's mean reinforcement of s,

    where a round reinforces s by what it would have paid (Realpe-Gomez et al., Eqs. 1 and 5).
    `r = alpha / beta` may replace `alpha`. Each may be one value per player; a player with a
    smaller N than others averages the first N rounds of the batch. A parameter that is left out
    stays a symbol.
    """

    time = "discrete"
    time_unit = "updates"
    parameters: ClassVar[Mapping[str, Parameter]] = {
        "alpha": Parameter("memory loss", high=1, per_player=True),
        "r": Parameter("ratio alpha / beta", per_player=True),
        "beta": Parameter("intensity of choice", per_player=True),
        "N": Parameter("batch size", low=1, whole=True, per_player=True),
    }

    game: Game

    def __init__(
        self,
        game: Game,
        alpha: Value = None,
        beta: Value = None,
        N: Value = None,
        r: Value = None,
        **further: Value,
    ) -> None:
        given = {"alpha": alpha} if r is None or alpha is not None else {}
        given |= {"beta": beta, "N": N} | ({} if r is None else {"r": r})
        own = {name: further.pop(name, None) for name in self.parameters if name not in _SHARED}
        if further:
            raise InputError(
                f"{type(self).__name__} has no keyword {next(iter(further))}. "
                "Give payoff symbols their values with model.subs."
            )
        super().__init__(require_game(game), given | own, {})

    @property
    def name(self) -> str:
        return "batch learning"

    @property
    def forgone_weight(self) -> Table:
        """The share of its payoff that reinforces a strategy in a round where it was not played."""
        return _IN_FULL

    def reinforcement(self, state: Array) -> Array:
        """Every strategy's mean reinforcement at a flat state; at a pure one, that of a round."""
        payoffs = self.game.expected_payoffs(state)
        if self.counts_forgone_in_full:
            return payoffs
        per_player = np.broadcast_to(self.forgone_weight.like(state), len(self.shape))
        forgone = np.repeat(per_player, self.shape)
        weighted: Array = (forgone + (1 - forgone) * state) * payoffs
        return weighted

    @cached_property
    def counts_forgone_in_full(self) -> bool:
        """Whether a player's reinforcements do not depend on its own actions."""
        return _is_everywhere(self.forgone_weight, 1)

    @property
    def imitative(self) -> bool:
        return self.counts_forgone_in_full and _is_everywhere(self.table("alpha"), 0)

    @property
    def strategies(self) -> tuple[tuple[str, ...], ...]:
        return self.game.strategies

    @property
    def alpha(self) -> Any:
        return self._shown("alpha")

    @property
    def beta(self) -> Any:
        return self._shown("beta")

    @property
    def r(self) -> Any:
        return self._shown("r")

    @property
    def N(self) -> Any:
        return self._shown("N")

    def table(self, name: str) -> Table:
        if name in self.given:
            return super().table(name)
        beta = self.table("beta").exact
        if name == "alpha":
            return Table(np.array(self.table("r").exact * beta, object))
        if name == "r":
            return Table(np.array(self.table("alpha").exact / beta, object))
        raise KeyError(name)

    @property
    def assumptions(self) -> Any:
        ranges = (self.parameters["alpha"].condition(a) for a in self.table("alpha").exact.flat)
        return sympy.And(super().assumptions, *ranges)

    def _is_keyword(self, name: str) -> bool:
        # r is a common symbol, and stays one unless the model was given an r of its own.
        if name == "r" and "r" not in self.given and any("r" in t.names for t in self.tables):
            return False
        return super()._is_keyword(name)

    def _overwritten(self, given: dict[str, Table], new: dict[str, Table]) -> dict[str, Table]:
        if new.keys() & {"alpha", "r"}:
            given = {name: table for name, table in given.items() if name not in ("alpha", "r")}
        return given | new

    def _check(self) -> None:
        if "alpha" in self.given and "r" in self.given:
            raise InputError("Give alpha or r, not both: r is alpha / beta.")
        super()._check()
        if "r" in self.given:
            self.parameters["alpha"].check("alpha = r beta", self.table("alpha"), len(self.shape))


_SHARED = frozenset(Learning.parameters)


def _is_everywhere(table: Table, number: int) -> bool:
    return bool(np.all((table.exact if table.names else table.template) == number))

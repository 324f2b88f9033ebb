"""Evolution by imitation or by birth and death, one individual at a time."""

import math
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import sympy

from gamenoise.errors import unknown_name
from gamenoise.expressions import Value
from gamenoise.game import Game
from gamenoise.processes.population import Block, JumpProcess, Side
from gamenoise.processes.rules import RULES, Ceiling, Rule, no_ceiling
from gamenoise.processes.selection import Selection
from gamenoise.processes.user_rates import UserRates
from gamenoise.states import offsets
from gamenoise.table import Array, Floats


class Evolution(Selection, JumpProcess):
    """A j turns into an i at the rate T = (1 - mutation) x_i x_j g + mutation x_j / (S - 1).

    With payoffs p and selection w, the rule `"local"` has g = (1 + w (p_i - p_j)) / 2, `"fermi"`
    has g = 1 / (1 + exp(-w (p_i - p_j))), and `"moran"` has g = f_i / sum_k x_k f_k with
    f = 1 - w + w p. `"local"` at w = 1 is Eqs. 15 and 20 of Realpe-Gomez et al.
    """

    def __init__(
        self,
        game: Game,
        rule: str | Rule = "local",
        N: Value = None,
        selection: Value = None,
        mutation: Value = 0,
        populations: int = 1,
        self_interaction: bool = True,
    ) -> None:
        if not isinstance(rule, Rule):
            if str(rule).lower() not in RULES:
                raise unknown_name("rule", rule, RULES)
            rule = RULES[rule.lower()]
        super().__init__(game, N, selection, mutation, populations, self_interaction, rule=rule)

    @staticmethod
    def from_rates(
        strategies: Sequence[Any], rates: Mapping[tuple[str, str], Value], N: Value = None
    ) -> UserRates:
        """The user's own rates T, keyed (from, to); a strategy's name stands for its frequency.

        For several populations give one list of names for each.
        """
        return UserRates(strategies, rates, N)

    @property
    def rule(self) -> Rule:
        rule: Rule = self.options["rule"]
        return rule

    @property
    def name(self) -> str:
        return f"evolution by the {self.rule.name} rule"

    def selection_ceiling(self, states: Floats, payoffs: Floats) -> Ceiling:
        return self.rule.ceiling(states, payoffs)

    def _ceiling(self) -> Ceiling:
        # Probing the states would be most of the cost of making a model.
        return Ceiling(math.inf) if self.rule.ceiling is no_ceiling else super()._ceiling()

    def blocks(self, state: Array, payoffs: Array) -> list[Block]:
        populations = [range(*ends) for ends in pairwise(offsets(self.shape).tolist())]
        return [
            Block(own, own, partial(self._rate, state[own], payoffs[own])) for own in populations
        ]

    def _rate(self, x: Array, p: Array, source: Side, target: Side) -> sympy.Expr:
        mutation = self.mutation
        g = self.rule.switch(x, p, target.payoff, source.payoff, self.selection)
        imitation = (1 - mutation) * target.frequency * source.frequency * g
        rate: sympy.Expr = imitation + mutation * source.frequency / (len(x) - 1)
        return rate

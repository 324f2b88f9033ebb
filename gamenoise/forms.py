"""Who meets whom: the forms of game, each of which says how its table of numbers pays.

`expected_payoffs(table, state)` gives every strategy's mean payoff against the other players'
vectors. It is linear in each of these, so a pure state gives the payoffs of one round. States
are flat, may be stacked along leading axes, and may hold floats or SymPy expressions.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from gamenoise.graphs import Neighbours
from gamenoise.states import Shape, composition_ranks, compositions, split
from gamenoise.table import Array, Integers


@dataclass(frozen=True)
class NormalForm:
    """Everybody meets everybody. `table[p][s1, s2, ...]` pays player p."""

    shape: Shape

    def expected_payoffs(self, table: Array, state: Array) -> Array:
        vectors = split(state.reshape(-1, state.shape[-1]), self.shape)
        payoffs = []
        for player in range(len(self.shape)):
            mean = np.moveaxis(table[player], player, 0)[np.newaxis]
            for vector in reversed(vectors[:player] + vectors[player + 1 :]):
                mean = mean.reshape(len(mean), -1, vector.shape[-1]) @ vector[..., np.newaxis]
            payoffs.append(mean.reshape(len(mean), -1))
        return np.concatenate(payoffs, axis=-1).reshape(state.shape)


@dataclass(frozen=True)
class Group:
    """A symmetric game. `table[s, k]` pays s when the others' strategies number `others[k]`."""

    size: int
    strategies: int

    @property
    def shape(self) -> Shape:
        return (self.strategies,) * self.size

    @cached_property
    def others(self) -> Integers:
        """Every way for the other members to be shared among the strategies."""
        return compositions(self.size - 1, self.strategies)

    @cached_property
    def profiles(self) -> Integers:
        """For each row of `others`, one way to give the other members these strategies."""
        return np.array([np.repeat(np.arange(self.strategies), counts) for counts in self.others])

    @cached_property
    def successors(self) -> list[Integers]:
        """`[m][k, s]`: the composition of m + 1 members that is the k-th of m, with one more s."""
        one = np.eye(self.strategies, dtype=np.int64)
        befores = (compositions(members, self.strategies) for members in range(self.size - 1))
        return [composition_ranks(before[:, np.newaxis] + one) for before in befores]

    def expected_payoffs(self, table: Array, state: Array) -> Array:
        vectors = state.reshape(*state.shape[:-1], self.size, self.strategies)
        payoffs: Array = self.composition_chances(vectors) @ table.T
        return payoffs.reshape(state.shape)

    def composition_chances(self, vectors: Array) -> Array:
        """For each of some members' vectors, the chance of each composition of the other ones."""
        chance = np.ones((*vectors.shape[:-1], 1), vectors.dtype)
        for distance, successor in enumerate(self.successors[: vectors.shape[-2] - 1], start=1):
            joining = np.roll(vectors, distance, axis=-2)
            grown = np.zeros((*chance.shape[:-1], successor.max() + 1), vectors.dtype)
            for strategy in range(self.strategies):
                grown[..., successor[:, strategy]] += chance * joining[..., [strategy]]
            chance = grown
        return chance


@dataclass(frozen=True)
class Pairwise:
    """`table[s, t]` pays s against each neighbour who plays t, and the payoffs add up."""

    graph: Neighbours
    strategies: int

    @cached_property
    def shape(self) -> Shape:
        return (self.strategies,) * len(self.graph.nodes)

    def expected_payoffs(self, table: Array, state: Array) -> Array:
        vectors = state.reshape(*state.shape[:-1], -1, self.strategies)
        met = self.graph.reduce(np.add, vectors.swapaxes(-1, -2)).swapaxes(-1, -2)
        payoffs: Array = met @ table.T
        return payoffs.reshape(state.shape)


@dataclass(frozen=True)
class BestShot:
    """`table = (a, b)`: contributing pays a if no neighbour does, abstaining b if one does."""

    graph: Neighbours

    @cached_property
    def shape(self) -> Shape:
        return (2,) * len(self.graph.nodes)

    def expected_payoffs(self, table: Array, state: Array) -> Array:
        alone = self.graph.reduce(np.multiply, state[..., 1::2])
        return np.stack((alone * table[0], (1 - alone) * table[1]), axis=-1).reshape(state.shape)


Form: TypeAlias = NormalForm | Group | Pairwise | BestShot

"""Any game with few profiles of actions: a batch is one multinomial sample of the profiles."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gamenoise.numeric.compiled.compiling import inlined
from gamenoise.numeric.compiled.packs import PACK, load, rows, spread, store
from gamenoise.numeric.compiled.sampling import Sampler, new_sampler, sampling_cost
from gamenoise.numeric.simulation.lanes import Lanes, Step
from gamenoise.numeric.simulation.learning.batches import (
    LARGEST_TABLE,
    Batches,
    sample_rounds,
)
from gamenoise.numeric.simulation.learning.learners import Learners, collect, learn, pay
from gamenoise.numeric.simulation.learning.pair import Pair
from gamenoise.numeric.simulation.stopping import Stop
from gamenoise.states import offsets, split
from gamenoise.table import Floats, Integers

_FEW_PROFILES = 32
_TOO_MANY_PLAYERS = 32


class ProfileRule(NamedTuple):
    """`reinforcements[player, strategy, profile]` are those of one round."""

    learners: Learners
    sampler: Sampler
    ends: Floats
    earned: Floats
    shape: Integers
    reinforcements: Floats


class Profiles(Batches):
    @cached_property
    def profiles(self) -> int:
        """The number of profiles, or some number that is too large."""
        return math.prod(self.model.shape) if self.players < _TOO_MANY_PLAYERS else LARGEST_TABLE

    @property
    def preferred(self) -> bool:
        return self.profiles <= _FEW_PROFILES and not Pair(self.model).preferred

    @property
    def cost(self) -> float:
        entries = self.profiles * self.players * self.strategies
        if entries > LARGEST_TABLE:
            return math.inf
        return len(self.ends) * (entries + sampling_cost(self.longest_stretch, self.profiles))

    @property
    def cells(self) -> int:
        return max(super().cells, self.profiles)

    @property
    def step(self) -> Step:
        return update_by_profiles

    @cached_property
    def reinforcements(self) -> Floats:
        shape, profiles = self.model.shape, np.arange(self.profiles)
        pure = np.zeros((self.profiles, sum(shape)))
        actions = np.unravel_index(profiles, shape, order="F")
        pure[profiles, np.array(actions) + offsets(shape)[:-1, np.newaxis]] = 1
        table = np.zeros((self.players, self.strategies, self.profiles))
        for own, earned in zip(table, split(self.model.reinforcement(pure), shape), strict=True):
            own[: earned.shape[1]] = earned.T
        return table

    def rule(self, learners: Learners, width: int) -> ProfileRule:
        sampler = new_sampler(width, self.longest_stretch, self.profiles)
        earned, shape = rows(self.strategies, learners.cells), np.array(self.model.shape)
        return ProfileRule(learners, sampler, self.ends, earned, shape, self.reinforcements)


def update_by_profiles(rule: ProfileRule, lanes: Lanes, stop: Stop) -> None:
    for lane in range(0, lanes.width, PACK):
        _weigh_profiles(rule, lanes.width, lane)
    start = 0.0
    for end in rule.ends:
        sample_rounds(rule.sampler, lanes, end - start)
        for player in range(rule.learners.players):
            for lane in range(0, lanes.width, PACK):
                cell = player * lanes.width + lane
                pay(rule.reinforcements[player], rule.sampler.counts, lane, rule.earned, cell)
        collect(rule.learners, rule.earned, start, end)
        start = end
    learn(rule.learners, lanes)


@inlined
def _weigh_profiles(rule: ProfileRule, width: int, lane: int) -> None:
    """The chance of each profile, with the first player's action varying fastest."""
    weights, probabilities = rule.sampler.weights, rule.learners.probabilities
    store(weights, lane, spread(1.0))
    known = 1
    for player in range(rule.learners.players):
        for action in range(rule.shape[player] - 1, -1, -1):
            chance = load(probabilities, action * probabilities.shape[1] + player * width + lane)
            for profile in range(known):
                weight = load(weights, profile * weights.shape[1] + lane) * chance
                store(weights, (action * known + profile) * weights.shape[1] + lane, weight)
        known *= rule.shape[player]

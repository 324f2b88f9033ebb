"""Two players who weigh all payoffs alike: each needs only the counts of the other's actions."""

import math
from typing import NamedTuple

import numpy as np

from gamenoise.forms import NormalForm
from gamenoise.numeric.simulation.compiling import inlined
from gamenoise.numeric.simulation.lanes import Lanes, Step
from gamenoise.numeric.simulation.learning.batches import Batches, sampling_cost
from gamenoise.numeric.simulation.learning.learners import Learners, deal_seeds, learn, pay
from gamenoise.numeric.simulation.packs import PACK
from gamenoise.numeric.simulation.sampling import Sampler, multinomial
from gamenoise.numeric.simulation.stopping import Stop
from gamenoise.table import Floats


class PairRule(NamedTuple):
    """Each matrix is indexed [own strategy, the other's]."""

    learners: Learners
    sampler: Sampler
    first: Floats
    second: Floats


class Pair(Batches):
    @property
    def preferred(self) -> bool:
        is_pair = isinstance(self.model.game.form, NormalForm) and self.players == 2
        return is_pair and self.model.counts_forgone_in_full

    @property
    def cost(self) -> float:
        sampling = sampling_cost(self.ends[-1], self.strategies)
        return 2 * (sampling + math.prod(self.model.shape)) if self.preferred else math.inf

    @property
    def step(self) -> Step:
        return update_pair

    def rule(self, learners: Learners, width: int) -> PairRule:
        # A player's actions are counted over the other's batch.
        sampler = self.action_sampler(learners, np.repeat(self.model.floats("N")[::-1], width))
        first, second = self.model.game.table.floats
        return PairRule(learners, sampler, first.copy(), second.T.copy())


@inlined
def update_pair(rule: PairRule, lanes: Lanes, stop: Stop) -> None:
    learners, counts = rule.learners, rule.sampler.counts
    deal_seeds(lanes, rule.sampler.seeds, 2)
    multinomial(rule.sampler)
    for lane in range(0, lanes.width, PACK):
        pay(rule.first, counts, lanes.width + lane, learners.rewards, lane)
    for lane in range(0, lanes.width, PACK):
        pay(rule.second, counts, lane, learners.rewards, lanes.width + lane)
    learn(learners, lanes)

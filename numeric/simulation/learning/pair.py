"""Two players who weigh all payoffs alike: each needs only the counts of the other's actions."""

import math
from typing import NamedTuple

from gamenoise.forms import NormalForm
from gamenoise.numeric.compiled.compiling import inlined, spliced
from gamenoise.numeric.compiled.elementary import first_entries
from gamenoise.numeric.compiled.packs import PACK, load, spread, store, where
from gamenoise.numeric.compiled.sampling import Sampler, multinomial, sampling_cost
from gamenoise.numeric.compiled.streams import STRIDE, uniform
from gamenoise.numeric.simulation.lanes import IDLE, Lanes, Step, deal_seeds
from gamenoise.numeric.simulation.learning.batches import Batches
from gamenoise.numeric.simulation.learning.learners import Learners, learn, pay
from gamenoise.numeric.simulation.stopping import NOWHERE, Stop
from gamenoise.table import Floats

# An update of a 2x2 game is so short that looking at the lanes after each would show.
_LONGEST_BURST = 64.0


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
        sampler, payoffs = (
            self.action_sampler(learners, self.ends[-1]),
            self.model.game.table.floats,
        )
        if len(self.ends) > 1:
            # A player's actions are counted over the other's batch.
            sampler.trials[: learners.cells] = self.model.floats("N")[::-1].repeat(width)
        return PairRule(learners, sampler, payoffs[0].copy(), payoffs[1].T.copy())


def update_pair(rule: PairRule, lanes: Lanes, stop: Stop) -> None:
    by_tosses = rule.sampler.singly > 0 and rule.first.shape == (2, 2)
    for _ in range(_unwatched_updates(lanes) if by_tosses and stop.kind == NOWHERE else 1):
        if by_tosses:
            _reward_by_tosses(rule.first, rule, lanes, 0, lanes.width)
            _reward_by_tosses(rule.second, rule, lanes, lanes.width, 0)
        else:
            _reward_by_counts(rule, lanes)
        learn(rule.learners, lanes)


@inlined
def _unwatched_updates(lanes: Lanes) -> int:
    """How many updates all lanes can take before one has to be recorded."""
    updates = _LONGEST_BURST
    for lane in range(lanes.width):
        if lanes.runs[lane] != IDLE:
            updates = min(updates, lanes.until[lane] - lanes.clocks[lane])
            if updates <= 1:
                return 1
    return int(updates)


@spliced
def _reward_by_counts(rule: PairRule, lanes: Lanes) -> None:
    counts, rewards = rule.sampler.counts, rule.learners.rewards
    deal_seeds(lanes, rule.sampler.seeds, 2)
    multinomial(rule.sampler)
    if lanes.width == 1 and rule.first.shape == rule.second.shape:
        _pay_lone_run(rule)
        return
    for lane in range(0, lanes.width, PACK):
        pay(rule.first, counts, lanes.width + lane, rewards, lane)
    for lane in range(0, lanes.width, PACK):
        pay(rule.second, counts, lane, rewards, lanes.width + lane)


@inlined
def _pay_lone_run(rule: PairRule) -> None:
    """`pay` for both players in one pack. Packs that overlap would each wait for the memory."""
    counts, rewards, is_first = rule.sampler.counts, rule.learners.rewards, first_entries(1)
    for own in range(len(rule.first)):
        reward = spread(0.0)
        for other in range(len(rule.second)):
            payoff = where(is_first, rule.first[own, other], rule.second[own, other])
            reward += payoff * where(is_first, counts[other, 1], counts[other, 0])
        store(rewards, own * rewards.shape[1], reward)


@inlined
def _reward_by_tosses(payoffs: Floats, rule: PairRule, lanes: Lanes, own: int, other: int) -> None:
    """A short batch of a 2x2 game, in which the general sampler would be most of the work."""
    learners, rounds = rule.learners, int(rule.sampler.trials[other])
    # Only the difference between the two rewards matters, so the second stays 0.
    least = rounds * (payoffs[0, 1] - payoffs[1, 1])
    each = (payoffs[0, 0] - payoffs[1, 0]) - (payoffs[0, 1] - payoffs[1, 1])
    for lane in range(0, lanes.width, PACK):
        chance, counter = load(learners.probabilities, other + lane), load(lanes.streams, lane)
        firsts = spread(0.0)
        for _ in range(rounds):
            counter += STRIDE
            firsts = where(uniform(counter) < chance, firsts + 1.0, firsts)
        store(lanes.streams, lane, counter)
        store(learners.rewards, own + lane, least + each * firsts)

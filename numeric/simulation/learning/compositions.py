"""Large groups and long batches, at a cost that is polynomial in the size and free of N.

First the rounds are shared among the compositions that the whole group can have. Then the
members are taken out one by one, from the last: given the composition k of the first m members,
the m-th plays s with a chance proportional to x_s P(the first m - 1 have k less one s). Rounds
that agree in k and in the composition of those taken out form a class, and are split together.
"""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gamenoise.forms import Group
from gamenoise.numeric.compiled.compiling import inlined
from gamenoise.numeric.compiled.elementary import first_entries
from gamenoise.numeric.compiled.packs import PACK, Pack, load, rows, spread, store, where
from gamenoise.numeric.compiled.sampling import Sampler, multinomial, new_sampler, sampling_cost
from gamenoise.numeric.simulation.lanes import Lanes, Step, deal_seeds
from gamenoise.numeric.simulation.learning.batches import (
    LARGEST_TABLE,
    Batches,
    sample_rounds,
    set_trials,
)
from gamenoise.numeric.simulation.learning.learners import (
    FORGONE,
    Learners,
    collect,
    learn,
    setting,
)
from gamenoise.numeric.simulation.stopping import Stop
from gamenoise.states import composition_ranks, compositions
from gamenoise.table import Floats, Integers


class Classes(NamedTuple):
    """Compositions of m members are numbered from `firsts[m]`. Wherever there is none, it is -1.

    `fewer[k, s]` is composition k less one s. The classes in which member m is about to be taken
    out are numbered from `starts[m]`. Each has the composition `kept`, gets the rounds in which
    the member before played s from its class `sources[s]`, and pays the column `others[s]` if
    member m plays s.
    """

    firsts: Integers
    fewer: Integers
    starts: Integers
    kept: Integers
    sources: Integers
    others: Integers


class CompositionRule(NamedTuple):
    learners: Learners
    whole: Sampler
    member: Sampler
    ends: Floats
    earned: Floats
    classes: Classes
    payoffs: Floats
    chances: Floats


class Compositions(Batches):
    @property
    def cost(self) -> float:
        if not isinstance(self.model.game.form, Group):
            return math.inf
        classes = math.comb(self.players + 2 * self.strategies - 1, self.players)
        if classes * self.strategies > LARGEST_TABLE:
            return math.inf
        # Most classes are empty or small, and cheap to split.
        each = 6 * self.strategies**2 + sampling_cost(self.longest_stretch, self.strategies) / 2
        return len(self.ends) * classes * each

    @property
    def cells(self) -> int:
        return int(np.diff(self.classes.starts).max()) * self.strategies

    @property
    def step(self) -> Step:
        return update_by_compositions

    @cached_property
    def classes(self) -> Classes:
        return _classes(self.players, self.strategies)

    def rule(self, learners: Learners, width: int) -> CompositionRule:
        classes, longest = self.classes, self.longest_stretch
        chances = rows(classes.firsts[-1], width)
        of_the_whole = chances[classes.firsts[-2] :]
        return CompositionRule(
            learners=learners,
            whole=new_sampler(width, longest, len(of_the_whole), of_the_whole),
            member=new_sampler(self.cells // self.strategies * width, longest, self.strategies),
            ends=self.ends,
            earned=rows(self.strategies, learners.cells),
            classes=classes,
            payoffs=self.model.game.table.floats.copy(),
            chances=chances,
        )


def _classes(size: int, strategies: int) -> Classes:
    one = np.eye(strategies, dtype=np.int64)
    shares = [compositions(members, strategies) for members in range(size + 1)]
    firsts = np.cumsum([0, *map(len, shares)])
    less_one = [composition_ranks(share[:, np.newaxis] - one) for share in shares]
    fewer = [np.where(ranks < 0, -1, ranks + firsts[m - 1]) for m, ranks in enumerate(less_one)]
    kept, sources, others = [], [], []
    for members in range(1, size + 1):
        # A class is a composition of the members who are still in, and one of those who are out.
        inside, outside = shares[members], shares[size - members]
        within, without = np.indices((len(inside), len(outside))).reshape(2, -1)
        kept.append(firsts[members] + within)
        others.append(composition_ranks((inside[within] + outside[without])[:, np.newaxis] - one))
        # A step earlier, the member who played s was still in.
        source = less_one[size - members][without]
        if members < size:
            one_more = composition_ranks(inside[:, np.newaxis] + one)[within]
            source = np.where(source < 0, -1, one_more * len(shares[size - members - 1]) + source)
        sources.append(source)
    starts = np.cumsum([0, *map(len, kept)])
    return Classes(firsts, _joined(fewer), starts, _joined(kept), _joined(sources), _joined(others))


def _joined(tables: list[Integers]) -> Integers:
    return np.ascontiguousarray(np.concatenate(tables))


def update_by_compositions(rule: CompositionRule, lanes: Lanes, stop: Stop) -> None:
    learners, starts = rule.learners, rule.classes.starts
    for lane in range(0, lanes.width, PACK):
        _weigh_compositions(rule, lanes.width, lane)
    start = 0.0
    for end in rule.ends:
        sample_rounds(rule.whole, lanes, end - start)
        for member in range(learners.players - 1, -1, -1):
            _prepare_classes(rule, lanes.width, member)
            deal_seeds(lanes, rule.member.seeds, starts[member + 1] - starts[member])
            multinomial(rule.member)
            for lane in range(0, lanes.width, PACK):
                _pay_member(rule, lanes.width, lane, member)
        collect(learners, rule.earned, start, end)
        start = end
    learn(learners, lanes)


@inlined
def _weigh_compositions(rule: CompositionRule, width: int, lane: int) -> None:
    """The chance of every composition of the first m members, for every m."""
    firsts = rule.classes.firsts
    store(rule.chances, lane, spread(1.0))
    for member in range(rule.learners.players):
        for composition in range(firsts[member + 1], firsts[member + 2]):
            chance = spread(0.0)
            for action in range(len(rule.payoffs)):
                chance += _joint_chance(rule, composition, action, member * width + lane, lane)
            store(rule.chances, composition * rule.chances.shape[1] + lane, chance)


@inlined
def _joint_chance(
    rule: CompositionRule, composition: int, action: int, cell: int, lane: int
) -> Pack:
    """That a composition comes about, and its last member, who is `cell`, takes this action."""
    before, probabilities = rule.classes.fewer[composition, action], rule.learners.probabilities
    if before < 0:
        return spread(0.0)
    own = load(probabilities, action * probabilities.shape[1] + cell)
    return own * load(rule.chances, before * rule.chances.shape[1] + lane)


@inlined
def _prepare_classes(rule: CompositionRule, width: int, member: int) -> None:
    """Gather each class's rounds, and weigh the member's actions in them."""
    classes, sampler = rule.classes, rule.member
    strategies, stride = sampler.counts.shape
    set_trials(sampler, 0.0)
    for number in range(classes.starts[member], classes.starts[member + 1]):
        own, kept = number - classes.starts[member], classes.kept[number]
        for lane in range(0, width, PACK):
            rounds = spread(0.0)
            if member == rule.learners.players - 1:
                rounds = load(rule.whole.counts, own * rule.whole.counts.shape[1] + lane)
            for action in range(strategies):
                source = classes.sources[number, action]
                if source >= 0:
                    rounds += load(sampler.counts, action * stride + source * width + lane)
                weight = _joint_chance(rule, kept, action, member * width + lane, lane)
                store(sampler.weights, action * stride + own * width + lane, weight)
            rounds = where(first_entries(width - lane), rounds, 0.0)
            store(sampler.trials, own * width + lane, rounds)


@inlined
def _pay_member(rule: CompositionRule, width: int, lane: int, member: int) -> None:
    classes, counts, cell = rule.classes, rule.member.counts, member * width + lane
    others = classes.others[classes.starts[member] : classes.starts[member + 1]]
    forgone = setting(rule.learners, FORGONE, cell)
    for strategy in range(len(counts)):
        earned = spread(0.0)
        for action in range(len(counts)):
            paid, at = spread(0.0), action * counts.shape[1] + lane
            for column in others[:, action]:
                if column >= 0:
                    paid += rule.payoffs[strategy, column] * load(counts, at)
                at += width
            earned += paid if action == strategy else paid * forgone
        # Members come last first, so the pack must not overwrite the next one's cells.
        at = strategy * rule.earned.shape[1] + cell
        store(rule.earned, at, where(first_entries(width - lane), earned, load(rule.earned, at)))

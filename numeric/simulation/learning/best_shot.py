"""The best-shot game, 64 rounds at a time: a word has one bit for a node's action in each."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gamenoise.forms import BestShot
from gamenoise.numeric.compiled.compiling import inlined
from gamenoise.numeric.compiled.packs import (
    PACK,
    Pack,
    count_ones,
    flags,
    load,
    rows,
    spread,
    store,
    to_floats,
    to_words,
    where,
)
from gamenoise.numeric.compiled.streams import STRIDE, Words, scrambled, uniform
from gamenoise.numeric.simulation.lanes import Lanes, Step, deal_seeds
from gamenoise.numeric.simulation.learning.batches import Batches
from gamenoise.numeric.simulation.learning.learners import BATCH, FORGONE, Learners, learn, setting
from gamenoise.numeric.simulation.stopping import Stop
from gamenoise.table import Integers

WORD = 64
# Up to this many rounds, a uniform for each is faster than a word's worth of digits.
FEW_ROUNDS = 12
# A word takes about this many digits, and no pack is looked at before it has had them.
_USUAL_DIGITS = 10


class BestShotRule(NamedTuple):
    """Link k leads from `nodes[k]` to `neighbours[k]`, and a node's links begin at its start."""

    learners: Learners
    rounds: int
    starts: Integers
    nodes: NDArray[np.uint32]
    neighbours: NDArray[np.uint32]
    contributor_payoff: float
    free_rider_payoff: float
    seeds: Words
    contributed: Words
    covered: Words


class BestShotBits(Batches):
    @property
    def cost(self) -> float:
        form = self.model.game.form
        if not isinstance(form, BestShot):
            return math.inf
        words = math.ceil(float(self.ends[-1]) / WORD)
        return words * (80 * self.players + len(form.graph.indices))

    @property
    def cells(self) -> int:
        # With the words of actions, and as the whole state is read after each short update.
        return 4 * super().cells

    @property
    def step(self) -> Step:
        return update_by_bits

    def rule(self, learners: Learners, width: int) -> BestShotRule:
        game = self.model.game
        assert isinstance(game.form, BestShot)
        graph, (a, b) = game.form.graph, game.table.floats.tolist()
        words = rows(3, learners.cells, np.uint64)
        nodes = np.arange(self.players, dtype=np.uint32).repeat(graph.degrees)
        links = graph.starts, nodes, graph.indices.astype(np.uint32)
        return BestShotRule(learners, int(self.ends[-1]), *links, a, b, *words)


def update_by_bits(rule: BestShotRule, lanes: Lanes, stop: Stop) -> None:
    learners = rule.learners
    for start in range(0, rule.rounds, WORD):
        deal_seeds(lanes, rule.seeds, learners.players)
        for cell in range(0, learners.cells, PACK):
            chance, seed = load(learners.probabilities, cell), load(rule.seeds, cell)
            store(rule.contributed, cell, biased_bits(chance, rule.rounds - start, seed))
        _cover(rule, lanes.width)
        for cell in range(0, learners.cells, PACK):
            _reward(rule, cell, start)
    learn(learners, lanes)


@inlined
def _cover(rule: BestShotRule, width: int) -> None:
    """The rounds in which some neighbour contributed."""
    if width == 1:
        # Without a branch on the degree, many reads of a large graph are under way at once.
        so_far, previous = np.uint64(0), np.uint32(0)
        for link in range(len(rule.nodes)):
            node = rule.nodes[link]
            so_far = so_far * np.uint64(node == previous) | rule.contributed[rule.neighbours[link]]
            rule.covered[node], previous = so_far, node
        return
    for node in range(rule.learners.players):
        neighbours = rule.neighbours[rule.starts[node] : rule.starts[node + 1]]
        for lane in range(0, width, PACK):
            covered = spread(0)
            for neighbour in neighbours:
                covered |= load(rule.contributed, neighbour * width + lane)
            store(rule.covered, node * width + lane, covered)


@inlined
def biased_bits(chance: Pack, rounds: int, counter: Pack) -> Pack:
    """Words whose lowest `rounds` bits, or all 64, are each 1 with the given chance."""
    bits = spread(0)
    if rounds <= FEW_ROUNDS:
        for bit in range(rounds):
            counter += STRIDE
            bits = where(uniform(counter) < chance, bits | (1 << bit), bits)
        return bits
    # 64 uniforms are compared with the chance digit by digit, each until it first differs.
    undecided, digits = spread(-1 if rounds >= WORD else (1 << rounds) - 1), 0
    while digits < _USUAL_DIGITS or flags(undecided != 0):
        counter += STRIDE
        decided = undecided & scrambled(counter)
        is_one = chance >= 0.5
        bits = where(is_one, bits | decided, bits)
        chance = chance + chance - where(is_one, 1.0, 0.0)
        undecided, digits = undecided ^ decided, digits + 1
    return bits


@inlined
def _reward(rule: BestShotRule, cell: int, start: int) -> None:
    """Add what the word of rounds from `start` on earns, as far as it is in the player's batch."""
    learners = rule.learners
    rounds = to_words(setting(learners, BATCH, cell)) - start
    counted = where(rounds >= WORD, -1, where(rounds > 0, (1 << (rounds & (WORD - 1))) - 1, 0))
    covered, contributed = load(rule.covered, cell) & counted, load(rule.contributed, cell)
    forgone = setting(learners, FORGONE, cell)
    first = rule.contributor_payoff * _weighted_count(covered ^ counted, contributed, forgone)
    second = rule.free_rider_payoff * _weighted_count(covered, contributed ^ -1, forgone)
    below = cell + learners.rewards.shape[1]
    store(learners.rewards, cell, load(learners.rewards, cell) + first if start else first)
    store(learners.rewards, below, load(learners.rewards, below) + second if start else second)


@inlined
def _weighted_count(paying: Pack, played: Pack, forgone: Pack) -> Pack:
    taken = paying & played
    return to_floats(count_ones(taken)) + forgone * to_floats(count_ones(paying ^ taken))

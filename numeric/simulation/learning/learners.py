"""The players of all lanes, laid out as `cell_places` says, and the update after a batch."""

import math
from typing import NamedTuple

from gamenoise.numeric.compiled.compiling import inlined, spliced
from gamenoise.numeric.compiled.elementary import exp, larger, smaller
from gamenoise.numeric.compiled.packs import PACK, Pack, load, spread, store, where
from gamenoise.numeric.simulation.lanes import Lanes
from gamenoise.table import Floats

# The rows of the settings. The gain is beta / N, and the last is the weight on forgone payoffs.
STRATEGIES, RETENTION, GAIN, BATCH, FORGONE = range(5)


class Learners(NamedTuple):
    """Matrices are indexed [strategy, cell].

    `valuations` are beta q, less the player's largest, so that they stay accurate however small
    a probability gets. `rewards` are a batch's summed reinforcements. Unless the players `differ`,
    one pack of `settings` serves all cells.
    """

    players: int
    cells: int
    probabilities: Floats
    valuations: Floats
    rewards: Floats
    settings: Floats
    differ: bool


@inlined
def setting(learners: Learners, row: int, cell: int) -> Pack:
    """One of the settings, for a pack of cells."""
    return load(learners.settings, row * learners.settings.shape[1] + cell * learners.differ)


@inlined
def pay(payoffs: Floats, counts: Floats, source: int, rewards: Floats, target: int) -> None:
    """rewards[:, target] = payoffs @ counts[:, source], for a pack of cells."""
    strategies, outcomes = payoffs.shape
    for one in range(0, strategies, 2):
        # Two sums at a time keep the processor busy. An odd last one is done twice.
        other = min(one + 1, strategies - 1)
        first, second = spread(0.0), spread(0.0)
        for outcome in range(outcomes):
            count = load(counts, outcome * counts.shape[1] + source)
            first += payoffs[one, outcome] * count
            second += payoffs[other, outcome] * count
        store(rewards, one * rewards.shape[1] + target, first)
        store(rewards, other * rewards.shape[1] + target, second)


@inlined
def collect(learners: Learners, earned: Floats, start: float, end: float) -> None:
    """Reward what the rounds from `start` to `end` earned, where a player's batch includes them."""
    for strategy in range(len(earned)):
        for cell in range(0, learners.cells, PACK):
            at = strategy * earned.shape[1] + cell
            reward = where(setting(learners, BATCH, cell) >= end, load(earned, at), 0.0)
            store(learners.rewards, at, load(learners.rewards, at) + reward if start else reward)


@spliced
def learn(learners: Learners, lanes: Lanes) -> None:
    """End an update: discount the valuations, add the rewards, and choose anew."""
    if len(learners.valuations) == 2:
        _choose_between_two(learners)
    else:
        _choose(learners)
    for lane in range(0, lanes.width, PACK):
        store(lanes.clocks, lane, load(lanes.clocks, lane) + 1.0)


@inlined
def _choose(learners: Learners) -> None:
    strategies, stride = learners.valuations.shape
    for cell in range(0, learners.cells, PACK):
        best, total = spread(-math.inf), spread(0.0)
        for strategy in range(strategies):
            at = strategy * stride + cell
            valuation, reward = load(learners.valuations, at), load(learners.rewards, at)
            exists = setting(learners, STRATEGIES, cell) > strategy
            valuation = where(exists, _updated(learners, cell, valuation, reward), -math.inf)
            store(learners.valuations, at, valuation)
            best = larger(best, valuation)
        for at in range(cell, strategies * stride, stride):
            valuation = load(learners.valuations, at) - best
            weight = exp(valuation)
            store(learners.valuations, at, valuation)
            store(learners.probabilities, at, weight)
            total += weight
        scale = 1.0 / total
        for at in range(cell, strategies * stride, stride):
            store(learners.probabilities, at, load(learners.probabilities, at) * scale)


@inlined
def _choose_between_two(learners: Learners) -> None:
    """`_choose` with one exponential."""
    stride = learners.valuations.shape[1]
    for cell in range(0, learners.cells, PACK):
        lead = load(learners.valuations, cell) - load(learners.valuations, stride + cell)
        gap = load(learners.rewards, cell) - load(learners.rewards, stride + cell)
        lead = _updated(learners, cell, lead, gap)
        lead = where(setting(learners, STRATEGIES, cell) > 1.0, lead, math.inf)
        store(learners.valuations, cell, smaller(lead, spread(0.0)))
        store(learners.valuations, stride + cell, smaller(0.0 - lead, spread(0.0)))
    # Short loops let the processor work on several packs at once.
    for cell in range(0, learners.cells, PACK):
        lag = load(learners.valuations, cell) + load(learners.valuations, stride + cell)
        store(learners.probabilities, cell, exp(lag))
    for cell in range(0, learners.cells, PACK):
        odds, behind = load(learners.probabilities, cell), load(learners.valuations, cell) < 0.0
        major = 1.0 / (1.0 + odds)
        store(learners.probabilities, cell, where(behind, odds * major, major))
        store(learners.probabilities, stride + cell, where(behind, major, odds * major))


@inlined
def _updated(learners: Learners, cell: int, valuation: Pack, reward: Pack) -> Pack:
    retention = setting(learners, RETENTION, cell)
    # Without any memory even a strategy of probability 0, and valuation -inf, comes back.
    remembered = where(retention > 0.0, valuation, 0.0)
    return retention * remembered + setting(learners, GAIN, cell) * reward

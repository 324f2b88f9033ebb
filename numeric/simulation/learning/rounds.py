"""One round after another: for games with too many profiles, when batches are short."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from gamenoise.forms import Group, NormalForm, Pairwise
from gamenoise.numeric.compiled.compiling import inlined
from gamenoise.numeric.compiled.elementary import first_entries
from gamenoise.numeric.compiled.packs import (
    PACK,
    Pack,
    buffer,
    gather,
    load,
    rows,
    spread,
    store,
    where,
)
from gamenoise.numeric.compiled.streams import STRIDE, uniform
from gamenoise.numeric.simulation.lanes import Lanes, Step
from gamenoise.numeric.simulation.learning.batches import Batches
from gamenoise.numeric.simulation.learning.learners import (
    BATCH,
    FORGONE,
    Learners,
    learn,
    pay,
    setting,
)
from gamenoise.numeric.simulation.learning.neighbours import edges_cost, new_edges
from gamenoise.numeric.simulation.stopping import Stop
from gamenoise.states import ways_to_share
from gamenoise.table import Array, Floats, Integers


class RoundRule(NamedTuple):
    """`actions` has a pack for each player, and `offers` packs of what strategies would pay."""

    learners: Learners
    rounds: int
    actions: Integers
    offers: Floats
    form: Any


class _Arrays(NamedTuple):
    """A normal form: `payoffs[player]` is flat, and a player's action moves by its `strides`."""

    payoffs: Floats
    shape: Integers
    strides: Integers


class _Members(NamedTuple):
    """A group, with room for the number of members who take each action."""

    payoffs: Floats
    ways: Integers
    totals: Integers


class Rounds(Batches):
    @property
    def cost(self) -> float:
        form = self.model.game.form
        if isinstance(form, NormalForm):
            offering = 12.0 * self.cells
        elif isinstance(form, Group):
            offering = (self.cells + 40.0 * self.strategies) * self.strategies
        elif isinstance(form, Pairwise):
            offering = edges_cost(form)
        else:
            return math.inf
        return float(self.ends[-1] * (8 * self.cells + offering))

    @property
    def step(self) -> Step:
        steps = {NormalForm: update_arrays, Group: update_members, Pairwise: update_edges}
        return steps[type(self.model.game.form)]

    def rule(self, learners: Learners, width: int) -> RoundRule:
        form, payoffs = self.model.game.form, self.model.game.table.floats
        details: Any
        if isinstance(form, Pairwise):
            details, offers = new_edges(form, payoffs), form.strategies
        elif isinstance(form, Group):
            ways = ways_to_share(form.size - 1, form.strategies)
            details = _Members(payoffs.copy(), ways, rows(form.strategies, 0, np.int64))
            offers = form.strategies**2
        else:
            shape = np.array(form.shape)
            flat = payoffs.reshape(len(shape), -1).copy()
            details, offers = _Arrays(flat, shape, shape.prod() // shape.cumprod()), 0
        actions = buffer(self.players * PACK, np.int64)
        return RoundRule(learners, int(self.ends[-1]), actions, rows(offers, 0), details)


def update_arrays(rule: RoundRule, lanes: Lanes, stop: Stop) -> None:
    _play_rounds(rule, lanes, _reward_from_arrays)


def update_members(rule: RoundRule, lanes: Lanes, stop: Stop) -> None:
    _play_rounds(rule, lanes, _reward_members)


def update_edges(rule: RoundRule, lanes: Lanes, stop: Stop) -> None:
    _play_rounds(rule, lanes, _reward_on_edges)


@inlined
def _play_rounds(
    rule: RoundRule, lanes: Lanes, reward: Callable[[RoundRule, int, int, int, int], None]
) -> None:
    """`reward(rule, strategies, width, lane, done)` settles a round for a pack of lanes."""
    strategies = len(rule.learners.rewards)
    rule.learners.rewards[:] = 0.0
    for lane in range(0, lanes.width, PACK):
        for done in range(rule.rounds):
            # A copy for two strategies lets the compiler unroll the many short loops.
            if strategies == 2:
                _draw_actions(rule, 2, lanes, lane)
                reward(rule, 2, lanes.width, lane, done)
            else:
                _draw_actions(rule, strategies, lanes, lane)
                reward(rule, strategies, lanes.width, lane, done)
    learn(rule.learners, lanes)


@inlined
def _draw_actions(rule: RoundRule, strategies: int, lanes: Lanes, lane: int) -> None:
    probabilities, counter = rule.learners.probabilities, load(lanes.streams, lane)
    for player in range(rule.learners.players):
        counter += STRIDE
        cell, rest, action = player * lanes.width + lane, uniform(counter), spread(0)
        for strategy in range(strategies):
            # The last strategy of positive probability takes up the rounding of the sum.
            chance = load(probabilities, strategy * probabilities.shape[1] + cell)
            action, rest = where((rest > 0.0) & (chance > 0.0), strategy, action), rest - chance
        store(rule.actions, player * PACK, action)
    store(lanes.streams, lane, counter)


@inlined
def _weights(learners: Learners, cell: int, lanes_left: int, done: int) -> tuple[Pack, Pack]:
    """What this round's played and forgone payoffs count. Another player's cells get nothing."""
    counts = (setting(learners, BATCH, cell) > done) & first_entries(lanes_left)
    return where(counts, 1.0, 0.0), where(counts, setting(learners, FORGONE, cell), 0.0)


@inlined
def _add(learners: Learners, strategy: int, cell: int, reward: Pack) -> None:
    at = strategy * learners.rewards.shape[1] + cell
    store(learners.rewards, at, load(learners.rewards, at) + reward)


@inlined
def _reward_from_arrays(rule: RoundRule, strategies: int, width: int, lane: int, done: int) -> None:
    form, profile = rule.form, spread(0)
    for player in range(len(form.shape)):
        profile += load(rule.actions, player * PACK) * form.strides[player]
    for player in range(len(form.shape)):
        cell, action = player * width + lane, load(rule.actions, player * PACK)
        played, forgone = _weights(rule.learners, cell, width - lane, done)
        for strategy in range(form.shape[player]):
            deviation = profile + (strategy - action) * form.strides[player]
            payoff = _look_up(form.payoffs[player], deviation)
            _add(rule.learners, strategy, cell, payoff * where(action == strategy, played, forgone))


@inlined
def _reward_members(rule: RoundRule, strategies: int, width: int, lane: int, done: int) -> None:
    _price_actions(rule, strategies)
    for member in range(rule.learners.players):
        cell, action = member * width + lane, load(rule.actions, member * PACK)
        played, forgone = _weights(rule.learners, cell, width - lane, done)
        for strategy in range(strategies):
            payoff = spread(0.0)
            for own in range(strategies):
                offer = load(rule.offers, (strategy * strategies + own) * PACK)
                payoff = where(action == own, offer, payoff)
            _add(rule.learners, strategy, cell, payoff * where(action == strategy, played, forgone))


@inlined
def _price_actions(rule: RoundRule, strategies: int) -> None:
    """Members who took the same action see the same others, so their offers are found once."""
    form, size = rule.form, rule.learners.players
    for action in range(strategies - 1):
        total = spread(0)
        for member in range(size):
            total += where(load(rule.actions, member * PACK) == action, 1, 0)
        store(form.totals, action * PACK, total)
    for own in range(strategies):
        column, remaining = spread(0), spread(size - 1)
        for action in range(strategies - 1):
            column += _look_up(form.ways[action], remaining)
            remaining -= load(form.totals, action * PACK) - int(action == own)
            column -= _look_up(form.ways[action], remaining)
        for strategy in range(strategies):
            offer = _look_up(form.payoffs[strategy], column)
            store(rule.offers, (strategy * strategies + own) * PACK, offer)


@inlined
def _reward_on_edges(rule: RoundRule, strategies: int, width: int, lane: int, done: int) -> None:
    edges = rule.form
    for node in range(rule.learners.players):
        for action in range(strategies):
            met = spread(0.0)
            for neighbour in edges.indices[edges.starts[node] : edges.starts[node + 1]]:
                met = where(load(rule.actions, neighbour * PACK) == action, met + 1.0, met)
            store(edges.met, action * PACK, met)
        pay(edges.payoffs, edges.met, 0, rule.offers, 0)
        cell, own = node * width + lane, load(rule.actions, node * PACK)
        played, forgone = _weights(rule.learners, cell, width - lane, done)
        for strategy in range(strategies):
            payoff = load(rule.offers, strategy * PACK)
            _add(rule.learners, strategy, cell, payoff * where(own == strategy, played, forgone))


@inlined
def _look_up(table: Array, positions: Pack) -> Pack:
    """Positions may be out of range for lanes past the last, and for actions that nobody took."""
    return gather(table, where((positions >= 0) & (positions < len(table)), positions, 0))

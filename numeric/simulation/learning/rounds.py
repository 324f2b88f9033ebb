"""One round after another: for games with too many profiles, when batches are short."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from gamenoise.forms import Group, NormalForm, Pairwise
from gamenoise.numeric.simulation.compiling import inlined
from gamenoise.numeric.simulation.lanes import Lanes, Step
from gamenoise.numeric.simulation.learning.batches import Batches
from gamenoise.numeric.simulation.learning.learners import Learners, collect, deal_seeds, learn
from gamenoise.numeric.simulation.learning.neighbours import edges_cost, new_edges, offer_on_edges
from gamenoise.numeric.simulation.learning.ranks import ways_to_share
from gamenoise.numeric.simulation.packs import (
    PACK,
    Pack,
    gather,
    load,
    padded,
    rows,
    spread,
    store,
    to_words,
    where,
)
from gamenoise.numeric.simulation.sampling import Sampler, draw_singly
from gamenoise.numeric.simulation.stopping import Stop
from gamenoise.table import Array, Floats, Integers


class RoundRule(NamedTuple):
    learners: Learners
    sampler: Sampler
    rounds: int
    offered: Floats
    form: Any


class _Arrays(NamedTuple):
    """A normal form: `payoffs[player]` is flat, and a player's action moves by its `strides`."""

    payoffs: Floats
    shape: Integers
    strides: Integers
    profiles: Floats


class _Members(NamedTuple):
    """A group. `offers[strategy, own action]` and `totals[action]` are rows of lanes."""

    size: int
    payoffs: Floats
    ways: Integers
    totals: Floats
    offers: Floats


class Rounds(Batches):
    @property
    def cost(self) -> float:
        form, cells = self.model.game.form, self.cells
        if isinstance(form, NormalForm):
            offering = 15.0 * cells
        elif isinstance(form, Group):
            offering = (cells + 40.0 * self.strategies) * self.strategies
        else:
            offering = edges_cost(form) if isinstance(form, Pairwise) else math.inf
        return float(self.ends[-1] * (10 * cells + offering))

    @property
    def step(self) -> Step:
        steps = {NormalForm: update_arrays, Group: update_members, Pairwise: update_edges}
        return steps[type(self.model.game.form)]

    def rule(self, learners: Learners, width: int) -> RoundRule:
        sampler = self.action_sampler(learners, np.ones(learners.cells))
        offered = rows(self.strategies, learners.cells)
        return RoundRule(learners, sampler, int(self.ends[-1]), offered, self._form(width))

    def _form(self, width: int) -> Any:
        form, payoffs = self.model.game.form, np.ascontiguousarray(self.model.game.table.floats)
        payoffs.setflags(write=False)
        if isinstance(form, Pairwise):
            return new_edges(form, payoffs)
        if isinstance(form, Group):
            ways = ways_to_share(form.size - 1, form.strategies)
            totals, offers = rows(form.strategies, 0), rows(form.strategies**2, width)
            return _Members(form.size, payoffs, ways, totals, offers)
        shape = np.array(form.shape)
        strides = shape.prod() // shape.cumprod()
        return _Arrays(payoffs.reshape(len(shape), -1), shape, strides, np.zeros(padded(width)))


@inlined
def update_arrays(rule: RoundRule, lanes: Lanes, stop: Stop) -> None:
    _play_rounds(rule, lanes, _offer_from_arrays)


@inlined
def update_members(rule: RoundRule, lanes: Lanes, stop: Stop) -> None:
    _play_rounds(rule, lanes, _offer_to_members)


@inlined
def update_edges(rule: RoundRule, lanes: Lanes, stop: Stop) -> None:
    _play_rounds(rule, lanes, offer_on_edges)


@inlined
def _play_rounds(
    rule: RoundRule, lanes: Lanes, offer: Callable[[Any, Floats, int, Floats], None]
) -> None:
    """`offer` finds what each strategy pays, from actions given as counts of 0 and 1."""
    learners, played = rule.learners, rule.sampler.counts
    for done in range(rule.rounds):
        deal_seeds(lanes, rule.sampler.seeds, learners.players)
        draw_singly(rule.sampler)
        offer(rule.form, played, lanes.width, rule.offered)
        for strategy in range(len(played)):
            for cell in range(0, learners.cells, PACK):
                at = strategy * played.shape[1] + cell
                weight = where(load(played, at) > 0.0, 1.0, load(learners.forgone, cell))
                store(rule.offered, at, weight * load(rule.offered, at))
        collect(learners, rule.offered, float(done), done + 1.0)
    learn(learners, lanes)


@inlined
def _offer_from_arrays(form: _Arrays, played: Floats, width: int, offered: Floats) -> None:
    for lane in range(0, width, PACK):
        profile = spread(0.0)
        for player in range(len(form.shape)):
            profile += _action(played, player * width + lane) * form.strides[player]
        store(form.profiles, lane, profile)
    for player in range(len(form.shape)):
        stride = form.strides[player]
        for lane in range(0, width, PACK):
            cell = player * width + lane
            others = to_words(load(form.profiles, lane) - _action(played, cell) * stride)
            for strategy in range(form.shape[player]):
                payoff = _look_up(form.payoffs[player], others + strategy * stride)
                store(offered, strategy * offered.shape[1] + cell, payoff)


@inlined
def _action(played: Floats, cell: int) -> Pack:
    action = spread(0.0)
    for strategy in range(1, len(played)):
        action += load(played, strategy * played.shape[1] + cell) * strategy
    return action


@inlined
def _offer_to_members(form: _Members, played: Floats, width: int, offered: Floats) -> None:
    strategies, stride = played.shape
    for lane in range(0, width, PACK):
        _price_actions(form, played, width, lane)
    for member in range(form.size):
        for lane in range(0, width, PACK):
            cell = member * width + lane
            for strategy in range(strategies):
                payoff = spread(0.0)
                for own in range(strategies):
                    offer = (strategy * strategies + own) * form.offers.shape[1] + lane
                    payoff += load(played, own * stride + cell) * load(form.offers, offer)
                store(offered, strategy * stride + cell, payoff)


@inlined
def _price_actions(form: _Members, played: Floats, width: int, lane: int) -> None:
    """Members who took the same action see the same others, so their offers are found once."""
    strategies, stride = played.shape
    for action in range(strategies - 1):
        total = spread(0.0)
        for member in range(form.size):
            total += load(played, action * stride + member * width + lane)
        store(form.totals, action * form.totals.shape[1], total)
    for own in range(strategies):
        column, remaining = spread(0), spread(form.size - 1)
        for action in range(strategies - 1):
            column += _look_up(form.ways[action], remaining)
            remaining -= to_words(load(form.totals, action * form.totals.shape[1])) - int(
                action == own
            )
            column -= _look_up(form.ways[action], remaining)
        for strategy in range(strategies):
            offer = (strategy * strategies + own) * form.offers.shape[1] + lane
            store(form.offers, offer, _look_up(form.payoffs[strategy], column))


@inlined
def _look_up(table: Array, positions: Pack) -> Pack:
    """Positions may be out of range for lanes past the last, and for actions that nobody took."""
    return gather(table, where((positions >= 0) & (positions < len(table)), positions, 0))

"""Pairwise games on graphs: payoffs add up, so only each node's counts of actions matter."""

import math
from typing import NamedTuple

from gamenoise.forms import Pairwise
from gamenoise.numeric.compiled.compiling import inlined
from gamenoise.numeric.compiled.packs import PACK, load, rows, spread, store
from gamenoise.numeric.compiled.sampling import Sampler, sampling_cost
from gamenoise.numeric.simulation.lanes import Lanes, Step
from gamenoise.numeric.simulation.learning.batches import Batches, sample_rounds
from gamenoise.numeric.simulation.learning.learners import Learners, collect, learn, pay
from gamenoise.numeric.simulation.stopping import Stop
from gamenoise.table import Floats, Integers


class Edges(NamedTuple):
    """A graph as in `Neighbours`, its matrix, and room for the actions that one node meets."""

    starts: Integers
    indices: Integers
    payoffs: Floats
    met: Floats


def new_edges(form: Pairwise, payoffs: Floats) -> Edges:
    return Edges(form.graph.starts, form.graph.indices, payoffs.copy(), rows(form.strategies, 0))


def edges_cost(form: Pairwise) -> float:
    """Roughly the cycles that finding every strategy's payoff takes for a pack."""
    return form.strategies * (len(form.graph.indices) + len(form.shape) * (4 + form.strategies))


class NeighbourRule(NamedTuple):
    learners: Learners
    sampler: Sampler
    ends: Floats
    earned: Floats
    edges: Edges


class NeighbourCounts(Batches):
    @property
    def cost(self) -> float:
        form = self.model.game.form
        if not (isinstance(form, Pairwise) and self.model.counts_forgone_in_full):
            return math.inf
        sampling = self.players * sampling_cost(self.longest_stretch, self.strategies)
        return len(self.ends) * (sampling + edges_cost(form))

    @property
    def step(self) -> Step:
        return update_by_counts

    def rule(self, learners: Learners, width: int) -> NeighbourRule:
        game = self.model.game
        assert isinstance(game.form, Pairwise)
        sampler = self.action_sampler(learners, self.longest_stretch)
        earned = rows(self.strategies, learners.cells)
        edges = new_edges(game.form, game.table.floats)
        return NeighbourRule(learners, sampler, self.ends, earned, edges)


def update_by_counts(rule: NeighbourRule, lanes: Lanes, stop: Stop) -> None:
    start = 0.0
    for end in rule.ends:
        sample_rounds(rule.sampler, lanes, end - start)
        _offer_on_edges(rule.edges, rule.sampler.counts, lanes.width, rule.earned)
        collect(rule.learners, rule.earned, start, end)
        start = end
    learn(rule.learners, lanes)


@inlined
def _offer_on_edges(edges: Edges, counts: Floats, width: int, offered: Floats) -> None:
    """What each strategy would have earned against the neighbours' counts of actions."""
    for node in range(len(edges.starts) - 1):
        neighbours = edges.indices[edges.starts[node] : edges.starts[node + 1]]
        for lane in range(0, width, PACK):
            for action in range(len(counts)):
                met = spread(0.0)
                for neighbour in neighbours:
                    met += load(counts, action * counts.shape[1] + neighbour * width + lane)
                store(edges.met, action * PACK, met)
            pay(edges.payoffs, edges.met, 0, offered, node * width + lane)

"""A population's Markov chain, as a list of steps between numbered states."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csgraph, csr_array
from scipy.special import gammaln

from gamenoise.limits import require_memory
from gamenoise.numeric.chains.lattice import WAY_OUT, keys, lattice
from gamenoise.numeric.chains.rates import evaluate
from gamenoise.numeric.chains.wide import Wide
from gamenoise.numeric.formulas import formulas
from gamenoise.processes.population import JumpProcess, Population
from gamenoise.states import independent, split
from gamenoise.table import Integers

# The peak cost of one step while a chain is built and ordered.
_BYTES_A_STEP = 150


@dataclass(frozen=True)
class Chain:
    """Step k leads from `counts[sources[k]]` to another state, `counts[targets[k]]`.

    `rates` are per generation, and all positive. For a generation process they are the chances of
    one generation: mean times and stationary weights obey the same equations either way.
    `sources` is sorted. In a `local` chain a step changes one individual.
    """

    model: Population
    counts: Integers
    sources: Integers
    targets: Integers
    rates: Wide
    local: bool

    @cached_property
    def graph(self) -> csr_array:
        size = len(self.counts)
        starts = np.searchsorted(self.sources, np.arange(size + 1))
        return csr_array(
            (np.ones(len(self.targets)), self.targets.astype(np.int32), starts), (size, size)
        )

    def number(self, counts: Integers) -> int:
        """The number of the state with these counts."""
        return int((self.counts == counts).all(1).argmax())

    def only(self, state: int) -> Wide:
        """The weight 1 for this state and 0 for the others."""
        return Wide.of(np.arange(len(self.counts)) == state)

    def reached_from(self, state: int) -> NDArray[np.bool_]:
        reached = np.zeros(len(self.counts), bool)
        reached[csgraph.breadth_first_order(self.graph, state, return_predecessors=False)] = True
        return reached

    def closed_classes(self) -> Integers:
        """Numbers the sets of states that lead to each other and nowhere else; -1 for the rest."""
        count, labels = csgraph.connected_components(self.graph, connection="strong")
        closed = np.ones(count, bool)
        origins = labels[self.sources]
        closed[origins[origins != labels[self.targets]]] = False
        return np.where(closed, np.cumsum(closed) - 1, -1)[labels]


def chain_from(model: Population, states: Integers) -> Chain:
    """The steps out of these states, given in lexicographic order.

    The states that they lead to join the chain, in that order, without steps of their own.
    """
    return _jumps(model, states) if isinstance(model, JumpProcess) else _generations(model, states)


def _jumps(model: Population, states: Integers) -> Chain:
    losers, gainers = np.array(formulas(model).moves).T
    _require_room(len(states), len(states) * len(losers))
    rates = evaluate(model, states)
    sources, moves = np.nonzero((rates.mantissa.T > 0) & (states[:, losers] > 0))
    unit = np.eye(states.shape[1], dtype=np.int64)
    reached = states.take(sources, axis=0) + (unit[gainers] - unit[losers]).take(moves, axis=0)
    everything = np.concatenate((states, reached))
    key = keys(everything[:, independent(model.shape)])
    _, first, number = np.unique(key, return_index=True, return_inverse=True)
    per_generation = rates[moves, sources] * float(model.size)
    counts, targets = everything.take(first, axis=0), number[len(states) :]
    return Chain(model, counts, number[sources], targets, per_generation, local=True)


def _generations(model: Population, states: Integers) -> Chain:
    size = int(model.size)
    counts = lattice(model.shape, size, [])
    _require_room(len(states), len(states) * len(counts))
    arrangements = sum(
        gammaln(size + 1) - gammaln(own + 1).sum(1) for own in split(counts, model.shape)
    )
    chances = evaluate(model, states)
    possible = (chances.mantissa == 0).T.astype(float) @ counts.T == 0
    key = keys(np.concatenate((states, counts)))
    number = np.searchsorted(key[len(states) :], key[: len(states)])
    possible[np.arange(len(states)), number] = False
    logarithms = np.where(chances.mantissa > 0, chances.log(), 0).T @ counts.T + arrangements
    sources, targets = np.nonzero(possible)
    return Chain(
        model, counts, number[sources], targets, Wide.exp(logarithms[possible]), local=False
    )


def _require_room(states: int, steps: int) -> None:
    require_memory(
        steps * _BYTES_A_STEP, f"A chain of {states:,} states and {steps:,} steps", WAY_OUT
    )

"""Where a population is found in the long run."""

import math
from itertools import product

import numpy as np

from gamenoise.errors import UndefinedError, abridged
from gamenoise.limits import require_memory
from gamenoise.numeric.chains.chain import Chain, chain_from
from gamenoise.numeric.chains.distribution import Distribution
from gamenoise.numeric.chains.fixation import takeovers
from gamenoise.numeric.chains.lattice import lattice
from gamenoise.numeric.chains.reduction import Reduction
from gamenoise.numeric.chains.wide import Wide
from gamenoise.processes.population import Population, require_population
from gamenoise.processes.process import Process
from gamenoise.states import offsets

# The rate between two pure states, its place in the front, and its factor.
_BYTES_A_PAIR = 48


def stationary_distribution(model: Process) -> Distribution:
    """The distribution over all counts that a population's process leaves unchanged.

    Every probability is accurate relative to its own size. The distribution must be unique, as it
    is with any mutation.
    """
    model = require_population(model, "A stationary distribution")
    model.require_values()
    chain = chain_from(model, lattice(model.shape, int(model.size), []))
    way_out = "Add mutation, or use numeric.rare_mutation_limit(model)"
    return _equilibrium(chain, way_out)


def rare_mutation_limit(model: Process) -> Distribution:
    """The limit of the stationary distribution as mutation goes to 0, on the pure states.

    Each mutant dies out or takes over before the next arises, so the population jumps between
    pure states at rates in proportion to the fixation probabilities. The model's own `mutation`
    is set aside; rates given by the user must have none, and all mutants count as equally likely.
    The states are in the order of the strategies, the last population's changing fastest.
    """
    model = require_population(model, "The rare-mutation limit")
    if "mutation" in model.parameters:
        model = model.subs(mutation=0)
    model.require_values()
    return _equilibrium(_pure_chain(model), "Weaken selection, so that every mutant can take over")


def _pure_chain(model: Population) -> Chain:
    shape, count = model.shape, math.prod(model.shape)
    require_memory(_BYTES_A_PAIR * count**2, f"A chain of {count:,} pure states", "Take fewer")
    profiles = list(product(*map(range, shape)))
    rates = np.zeros((2, count, count))
    for first, profile in enumerate(profiles):
        for player, strategies in enumerate(shape):
            for strategy in range(profile[player] + 1, strategies):
                other = (*profile[:player], strategy, *profile[player + 1 :])
                second = int(np.ravel_multi_index(other, shape))
                chances = Wide.stack(list(takeovers(model, other, profile)))
                if not chances.mantissa.any():
                    labels = model.strategies[player]
                    raise UndefinedError(
                        "The rare-mutation limit needs mutants that die out or take over, but of "
                        f"{labels[profile[player]]} and {labels[strategy]} neither can replace the "
                        "other. Weaken selection, or use numeric.stationary_distribution."
                    )
                rates[:, [first, second], [second, first]] = (chances / (strategies - 1)).pack()
    places = np.array(profiles) + offsets(shape)[:-1]
    counts = np.eye(sum(shape), dtype=np.int64)[places].sum(1) * int(model.size)
    sources, targets = np.nonzero(rates[0])
    return Chain(model, counts, sources, targets, Wide(*rates)[sources, targets], local=False)


def _equilibrium(chain: Chain, way_out: str) -> Distribution:
    """Each state's weight is the time spent there between visits to one state that recurs."""
    classes = chain.closed_classes()
    if classes.max() > 0:
        first, second = (abridged(chain.counts[(classes == k).argmax()]) for k in range(2))
        raise UndefinedError(
            f"The stationary distribution is not unique: there are {classes.max() + 1:,} sets of "
            f"states that are never left, such as those of the counts ({first}) and ({second}). "
            f"{way_out}."
        )
    kept = classes == 0
    home = int(kept.argmax())
    kept[home], weights = False, chain.only(home)
    if kept.any():
        leaving = chain.sources == home
        inflow = chain.rates[leaving].sum_by(chain.targets[leaving], len(kept))
        weights = weights + Reduction(chain, kept).occupation(inflow)
    return Distribution(chain.model, chain.counts, weights / weights.sum())

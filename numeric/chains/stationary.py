"""Where a population is found in the long run."""

from itertools import product

import numpy as np

from gamenoise.errors import UndefinedError, abridged
from gamenoise.numeric.chains.chain import Chain, chain_from
from gamenoise.numeric.chains.distribution import Distribution
from gamenoise.numeric.chains.fixation import takeovers
from gamenoise.numeric.chains.lattice import lattice
from gamenoise.numeric.chains.rates import require_population
from gamenoise.numeric.chains.reduction import Reduction
from gamenoise.numeric.chains.wide import Wide
from gamenoise.processes.process import Process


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
    profiles = list(product(*map(range, model.shape)))
    pairs = np.zeros((2, len(profiles), len(profiles)))
    for first, profile in enumerate(profiles):
        for player, strategies in enumerate(model.shape):
            for strategy in range(profile[player] + 1, strategies):
                other = (*profile[:player], strategy, *profile[player + 1 :])
                second = int(np.ravel_multi_index(other, model.shape))
                rates = Wide.stack(list(takeovers(model, other, profile))) / (strategies - 1)
                pairs[:, [first, second], [second, first]] = rates.pack()
    sources, targets = np.nonzero(pairs[0])
    units = [
        np.eye(n, dtype=np.int64)[s]
        for n, s in zip(model.shape, np.transpose(profiles), strict=True)
    ]
    counts = np.hstack(units) * int(model.size)
    chain = Chain(model, counts, sources, targets, Wide(*pairs)[sources, targets], local=False)
    return _equilibrium(chain, "Weaken selection, so that every mutant can take over")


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

"""Mean and conditional passage times, and where runs end, from the backward equation."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gamenoise.errors import UndefinedError, abridged
from gamenoise.expressions import Value
from gamenoise.magnitudes import Number
from gamenoise.numeric.chains.chain import Chain, chain_from
from gamenoise.numeric.chains.distribution import Distribution
from gamenoise.numeric.chains.lattice import inside
from gamenoise.numeric.chains.reduction import Reduction
from gamenoise.numeric.chains.wide import Wide
from gamenoise.numeric.passage.result import PassageTime
from gamenoise.processes.population import require_population
from gamenoise.processes.process import Process
from gamenoise.regions import Boundary
from gamenoise.table import Integers


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ExactPassageTime(PassageTime):
    """`exits` is the distribution of the state in which a run stops."""

    exits: Distribution
    # For each exit, its probability times the mean time of the runs that take it.
    _shares: Wide

    def conditional_mean(self, where: Value) -> Number:
        """The mean time of the runs that stop in a state, or in a mask of `exits.states`."""
        rows = self.exits.mask(where)
        if not rows.any():
            raise UndefinedError(
                "A conditional time needs an exit that runs can take, and none stops there. "
                "Choose from result.exits.states."
            )
        mean: Wide = self._shares[rows].sum() / self.exits.weights[rows].sum()
        return mean.number()


def exact_passage(model: Process, boundary: Boundary, start: Integers) -> ExactPassageTime:
    """With G the time spent in each state from each, the mean is the sum of G's row of the start.

    That row times the rates out of the region gives the exits' probabilities, and the row of G^2
    their shares of the mean.
    """
    model = require_population(model, 'The method "exact"')
    if boundary.crossed(start):
        exits = Distribution(model, start[np.newaxis], Wide.of([1.0]))
        return ExactPassageTime(model, "exact", 0.0, 0.0, exits=exits, _shares=Wide.of([0.0]))
    chain = chain_from(model, inside(boundary, int(model.size)))
    first = chain.number(start)
    reached = chain.reached_from(first)
    final = reached & (chain.closed_classes() >= 0)
    _require_certain_exit(chain, boundary, final)
    reduction = Reduction(chain, reached & ~final)
    occupation = reduction.occupation(chain.only(first))
    exits = Distribution(model, chain.counts[final], reduction.outflow(occupation)[final])
    shares = reduction.outflow(reduction.occupation(occupation))[final]
    mean = occupation.sum().number()
    return ExactPassageTime(model, "exact", mean, 0.0, exits=exits, _shares=shares)


def _require_certain_exit(chain: Chain, boundary: Boundary, final: NDArray[np.bool_]) -> None:
    """`final` marks the states that the start leads to and that runs are never done with."""
    crossed = boundary.crossed(chain.counts[final])
    if not crossed.any():
        raise UndefinedError(
            "A passage time needs a region that can be left, but no state that this start leads "
            "to is outside it. Take a smaller region or another start, or add mutation."
        )
    trapped = ~crossed
    if boundary.radial:
        # A population that is absorbed within a radius has stopped.
        trapped &= np.diff(chain.graph.indptr)[final] > 0
    if trapped.any():
        raise UndefinedError(
            "The mean passage time is infinite: runs that come to the counts "
            f"({abridged(chain.counts[final][trapped][0])}) never leave the region. Take one that "
            "ends them too, such as Extinction(), and ask the result for its conditional_mean."
        )

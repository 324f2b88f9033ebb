"""What every way of sampling a batch provides."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

import numpy as np

from gamenoise.numeric.compiled.compiling import inlined, spliced
from gamenoise.numeric.compiled.elementary import first_entries
from gamenoise.numeric.compiled.packs import PACK, store, where
from gamenoise.numeric.compiled.sampling import Sampler, multinomial, new_sampler
from gamenoise.numeric.simulation.lanes import Lanes, Step, deal_seeds
from gamenoise.numeric.simulation.learning.learners import Learners
from gamenoise.processes.learning import Learning
from gamenoise.table import Floats

# Tables that a way of sampling works out beforehand may have this many entries.
LARGEST_TABLE = 10**7


class Batches(ABC):
    """One exact way to sample a model's batches. The engine takes the cheapest."""

    def __init__(self, model: Learning) -> None:
        self.model, self.players = model, len(model.shape)

    @cached_property
    def strategies(self) -> int:
        """The most that any player has."""
        return max(self.model.shape)

    @property
    @abstractmethod
    def cost(self) -> float:
        """Roughly the processor cycles that an update of one pack takes; inf if it cannot be."""

    @property
    def preferred(self) -> bool:
        """Whether to take this way whatever N is, so that one compiled kernel serves the game."""
        return False

    @property
    @abstractmethod
    def step(self) -> Step:
        """The update, in code that Numba can compile."""

    @abstractmethod
    def rule(self, learners: Learners, width: int) -> Any:
        """What `step` works on."""

    @property
    def cells(self) -> int:
        """The categories of all samplers' cells, for one lane."""
        return self.players * self.strategies

    @cached_property
    def ends(self) -> Floats:
        """The rounds after which some player's batch ends, in order."""
        return np.array(sorted(set(self.model.table("N").floats.ravel().tolist())))

    @property
    def longest_stretch(self) -> float:
        """The most rounds between one of the `ends` and the next."""
        return float(np.diff(self.ends, prepend=0).max())

    def action_sampler(self, learners: Learners, trials: float) -> Sampler:
        """A sampler of every cell's own actions."""
        return new_sampler(learners.cells, trials, self.strategies, learners.probabilities)


@inlined
def set_trials(sampler: Sampler, trials: float) -> None:
    """The same number of trials in every cell."""
    for cell in range(0, sampler.cells, PACK):
        store(sampler.trials, cell, where(first_entries(sampler.cells - cell), trials, 0.0))


@spliced
def sample_rounds(sampler: Sampler, lanes: Lanes, rounds: float) -> None:
    """Draw so many rounds in every cell."""
    set_trials(sampler, rounds)
    deal_seeds(lanes, sampler.seeds, sampler.cells // lanes.width)
    multinomial(sampler)

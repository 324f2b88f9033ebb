"""The Wright-Fisher process with frequency-dependent fitness."""

import numpy as np

from gamenoise.processes.population import GenerationProcess
from gamenoise.processes.rules import Ceiling, fitness, fitness_ceiling
from gamenoise.processes.selection import Selection
from gamenoise.states import totals
from gamenoise.table import Array, Floats


class WrightFisher(Selection, GenerationProcess):
    """Each of N offspring picks a parent in proportion to the fitness f = 1 - w + w p.

    With probability `mutation` it then takes one of the other strategies at random.
    """

    @property
    def name(self) -> str:
        return "the Wright-Fisher process"

    def selection_ceiling(self, states: Floats, payoffs: Floats) -> Ceiling:
        return fitness_ceiling(states, payoffs)

    def reproduction(self, state: Array, payoffs: Array) -> Array:
        weight = state * fitness(payoffs, self.selection)
        total = np.repeat(totals(weight, self.shape), self.shape)
        others = np.repeat(np.array(self.shape, object) - 1, self.shape)
        mutants = (total - weight) * self.mutation / others
        chances: Array = (weight * (1 - self.mutation) + mutants) / total
        return chances

"""Probabilities of a population's states."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gamenoise.errors import InputError, abridged
from gamenoise.expressions import Value
from gamenoise.magnitudes import Number
from gamenoise.numeric.chains.wide import Wide
from gamenoise.processes.population import Population
from gamenoise.states import independent, nearest_counts, nested, read_state
from gamenoise.table import Floats, Integers


@dataclass(frozen=True, eq=False, repr=False)
class Distribution:
    """The probability of each row of `counts`, or of `states`, which are the frequencies."""

    model: Population
    counts: Integers
    weights: Wide

    @cached_property
    def states(self) -> Floats:
        return self.counts / float(self.model.size)

    @cached_property
    def probabilities(self) -> Floats:
        """As floats, so 0 below 1e-308. `log_probabilities` and `probability` go further."""
        return self.weights.floats()

    @cached_property
    def log_probabilities(self) -> Floats:
        """Natural logarithms; -inf only for a state that is left for good."""
        return self.weights.log()

    def probability(self, where: Value) -> Number:
        """Of one state, or in all of the rows of `states` where a mask is true, at any size."""
        return self.weights[self.mask(where)].sum().number()

    def mask(self, where: Value) -> NDArray[np.bool_]:
        """True for the row of the lattice point nearest to a state. A mask is passed through."""
        if isinstance(where, np.ndarray) and where.dtype == bool:
            if where.shape != (len(self.counts),):
                raise InputError(
                    f"A mask needs one entry for each of the {len(self.counts)} states, not the "
                    f"shape {where.shape}. Make one such as states[:, 0] > 0.5."
                )
            return where
        shape = self.model.shape
        counts = nearest_counts(read_state(where, shape), shape, int(self.model.size))
        return np.asarray((self.counts == counts).all(1))

    @property
    def mean(self) -> Floats | list[Floats]:
        """The mean state, one vector per population."""
        return nested(self.probabilities @ self.states, self.model.shape)

    @property
    def covariance(self) -> Floats:
        """N times the covariance of each population's frequencies but the last."""
        states = self.states[:, independent(self.model.shape)]
        deviations = states - self.probabilities @ states
        covariance: Floats = (deviations.T * self.probabilities) @ deviations
        return covariance * float(self.model.size)

    def __repr__(self) -> str:
        mean = abridged(f"{x:.4g}" for x in self.probabilities @ self.states)
        return f"<Distribution over {len(self.counts):,} states, with the mean ({mean})>"

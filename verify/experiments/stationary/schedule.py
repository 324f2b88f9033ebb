"""How long to run near a stable point, and how often to look, from its relaxation times."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import fft

from gamenoise.table import Array

# In relaxation times. Runs start at the point, and the variance settles at twice the rate.
BURN_IN = 5
RECORD = 64
_SAMPLES_PER_RELAXATION = 3
# Modes that decay faster than this per step of a map have no memory to speak of.
_FASTEST = 2.0


@dataclass(frozen=True)
class Schedule:
    """A run is sampled at intervals `every`: `skipped` times as burn-in, and then `length`."""

    relaxation: float
    every: float
    skipped: int
    length: int
    discrete: bool

    @classmethod
    def at(cls, eigenvalues: Array, discrete: bool) -> "Schedule":
        """For a stable point of a map or a flow."""
        rates = growth_rates(eigenvalues, discrete)
        relaxation = 1 / -rates.real.max()
        turning = abs(rates.imag)[abs(rates.imag) > -rates.real].max(initial=0)
        every = 1 / max(_SAMPLES_PER_RELAXATION / relaxation, turning / 2)
        # Two digits, so that the last bits of an eigenvalue cannot change a seeded run.
        every = float(f"{every:.2g}")
        every = max(math.floor(every), 1) if discrete else every
        samples = round(relaxation / every, 3)
        length = 2 * fft.next_fast_len(math.ceil(RECORD * samples / 2), real=True)
        return cls(relaxation, every, math.ceil(BURN_IN * samples) + 1, length, discrete)

    @property
    def duration(self) -> float:
        return float(f"{(self.skipped + self.length - 1) * self.every:.12g}")


def growth_rates(eigenvalues: Array, discrete: bool) -> Array:
    """Each mode's complex rate per unit time."""
    values = np.asarray(eigenvalues, complex)
    if not discrete:
        return values
    return np.log(np.where(abs(values) > math.exp(-_FASTEST), values, math.exp(-_FASTEST)))

"""The theory's mean, covariance and spectrum at a stable point, as numbers."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import sympy

from gamenoise import numeric, symbolic
from gamenoise.errors import LimitError
from gamenoise.processes.process import Process
from gamenoise.states import independent
from gamenoise.table import Floats
from gamenoise.verify.quantities import Covariance, Mean, Quantity, Spectrum, Variance
from gamenoise.verify.theory.formula import FREQUENCY, spectrum_function

# By size and not by time, so that a busy machine checks the same thing as an idle one.
MAX_DERIVED = 6
# The time for a dense covariance grows as the cube of this.
MAX_COORDINATES = 2_500
# Each frequency takes a whole matrix.
_FREQUENCIES_AT_ONCE = 256


class LinearNoise:
    """From `symbolic` if `derived` and the model is small enough, and otherwise from `numeric`."""

    def __init__(self, point: numeric.FixedPoint, derived: bool = True) -> None:
        require_small(point.model)
        self.point = point
        self.derived = derived and is_derived(point.model)
        self._spectra: dict[Spectrum, Callable[[Floats], Floats]] = {}
        self._diagonals: dict[bytes, Floats] = {}

    def __call__(self, quantity: Quantity, model: Process, flat: Floats | None = None) -> Any:
        """The value for the point's model, or for that model at another N."""
        if isinstance(quantity, Mean):
            centre = np.array(self._source.flat, float)[independent(model.shape)]
            means = centre + self._shift / float(model.size)
            return float(means[quantity.coordinates(model)].sum())
        if isinstance(quantity, Variance):
            return float(self.covariance.diagonal()[quantity.coordinates(model)].sum())
        if isinstance(quantity, Covariance):
            return float(self.covariance[tuple(quantity.coordinates(model))])
        assert isinstance(quantity, Spectrum)
        if quantity not in self._spectra:
            self._spectra[quantity] = self._spectrum(quantity.coordinates(model))
        return self._spectra[quantity]

    @cached_property
    def covariance(self) -> Floats:
        return np.array(self._source.covariance, float)

    @cached_property
    def _shift(self) -> Floats:
        return np.array(self._source.mean_shift, float).ravel()

    @cached_property
    def _source(self) -> Any:
        point = self.point
        return symbolic.derive(point.model).at(point.state) if self.derived else point

    @cached_property
    def _derived_spectrum(self) -> Any:
        return self._source.spectrum(sympy.Symbol(FREQUENCY, real=True))

    def _spectrum(self, ks: list[int]) -> Callable[[Floats], Floats]:
        if self.derived:
            return spectrum_function(sympy.Add(*(self._derived_spectrum[k, k] for k in ks)), {})
        return lambda omega: self._diagonal(omega)[..., ks].sum(-1)

    def _diagonal(self, omega: Floats) -> Floats:
        """Every coordinate's spectrum. All quantities ask for the same frequencies."""
        key = omega.tobytes()
        if key not in self._diagonals:
            pieces = np.array_split(omega.ravel(), omega.size // _FREQUENCIES_AT_ONCE + 1)
            parts = [self.point.spectrum(piece).diagonal(0, 1, 2).real.copy() for piece in pieces]
            self._diagonals[key] = np.concatenate(parts)
        return self._diagonals[key].reshape(*omega.shape, -1)


def require_small(model: Process) -> None:
    if model.dimension > MAX_COORDINATES:
        raise LimitError(
            f"Stationary noise is checked in up to {MAX_COORDINATES:,} coordinates, not "
            f"{model.dimension:,}. Check a smaller model of the same kind."
        )


def is_derived(model: Process) -> bool:
    """Whether the theory that is checked comes from `symbolic`."""
    return model.dimension <= MAX_DERIVED

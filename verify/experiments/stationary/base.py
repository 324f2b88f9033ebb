"""What all ways to find the fluctuations at a stable point share."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from gamenoise.errors import GameNoiseError
from gamenoise.processes.process import Process
from gamenoise.states import independent
from gamenoise.table import Floats, Integers
from gamenoise.verify.experiments.base import Exact, Experiment, Predictor
from gamenoise.verify.experiments.resizing import largest_factor, resized
from gamenoise.verify.experiments.stationary import spectra
from gamenoise.verify.experiments.stationary.schedule import Schedule
from gamenoise.verify.fixed_points import distance_to_edge
from gamenoise.verify.quantities import Covariance, Fluctuation, Mean, Quantity, Spectrum
from gamenoise.verify.theory.linear_noise import LinearNoise
from gamenoise.verify.verdicts.intervals import Comparison

# A scaled variance below this, relative to the squared distance to the edge, counts as zero.
NEGLIGIBLE = 1e-12
# Closer to the edge than this, fourth moments leave the range of a float.
NEAREST_EDGE = 1e-60
# The share of runs that may leave the basin where the theory holds, and where it is nearly exact.
MOST_LOST, MOST_LOST_NEAR_LIMIT = 0.01, 0.002
# Up to this squared skewness or excess kurtosis, fluctuations count as Gaussian.
_NEARLY_GAUSSIAN = 0.3
# Up to this factor, a scaled variance counts as the same at two N.
_SAME_VARIANCE = 1.25


@dataclass(frozen=True)
class Setting:
    """What the experiments at one stable point share, whatever their N.

    `linearised` is `numeric`'s own linear theory of the point.
    """

    linearised: LinearNoise
    quantities: Sequence[Fluctuation]
    predictor: Predictor

    @property
    def flat(self) -> Floats:
        return self.linearised.point.flat

    @cached_property
    def schedule(self) -> Schedule:
        point = self.linearised.point
        return Schedule.at(point.eigenvalues, point.time == "discrete")

    @property
    def has_limit(self) -> bool:
        """Whether the linearisation is a second opinion, and not the very thing that is checked."""
        return self.predictor is not self.linearised


class Fluctuations(Experiment):
    """An experiment at a stable point."""

    doubts_accidents = True

    def __init__(self, model: Process, setting: Setting) -> None:
        super().__init__(model)
        self.setting = setting
        self._edge = distance_to_edge(model, setting.flat)

    @property
    @abstractmethod
    def variances(self) -> Floats:
        """That of sqrt(N) z for each coordinate, as measured."""

    def expected_runs(self, tolerance: float | None) -> float:
        """How many it takes to show that right predictions are within the tolerance."""
        return self.first_runs

    def follows(self, earlier: Experiment, quantity: Quantity) -> bool:
        """Linear noise has a variance that falls as 1 / N."""
        assert isinstance(earlier, Fluctuations)
        assert isinstance(quantity, Fluctuation)
        ks = quantity.coordinates(self.model)
        ratio = self._floored[ks].sum() / earlier._floored[ks].sum()
        return bool(1 / _SAME_VARIANCE < ratio < _SAME_VARIANCE)

    def order(self, quantity: Quantity) -> float:
        # A mean is off by 1 / N, and that is measured in standard deviations.
        return 0.5 if isinstance(quantity, Mean) else 1.0

    def limit(self, quantity: Quantity) -> Comparison | None:
        """By `numeric`'s linearisation, which the process approaches as N grows."""
        if not self.setting.has_limit:
            return None
        try:
            return self._limit.compare(quantity)
        except GameNoiseError:
            # A user's formula need not have a value there.
            return None

    @cached_property
    def _limit(self) -> "Linearised":
        far = resized(self.model, largest_factor(self.model)) or self.model
        return Linearised(far, self.setting, float(self.model.size))

    @cached_property
    def _predictions(self) -> dict[Fluctuation, Any]:
        setting = self.setting
        return {q: setting.predictor(q, self.model, setting.flat) for q in setting.quantities}

    @property
    def _floored(self) -> Floats:
        """The variances, but not below what counts as zero."""
        floor = NEGLIGIBLE * np.maximum(self._edge, NEAREST_EDGE) ** 2
        variances: Floats = np.maximum(self.variances, floor)
        return variances

    def _compare_moment(
        self, quantity: Fluctuation, estimate: Floats, stderr: Floats, size: float
    ) -> Comparison:
        """A mean is judged by the standard deviation at N = `size`."""
        ks = quantity.coordinates(self.model)
        variances = self._floored[ks]
        if isinstance(quantity, Mean):
            scale = max(np.sqrt(variances / size).sum(), NEGLIGIBLE * self._centre[ks].sum())
        elif isinstance(quantity, Covariance):
            scale = np.sqrt(variances).prod()
        else:
            scale = variances.sum()
        prediction = np.array([self._predictions[quantity]], float)
        return Comparison(prediction, estimate, stderr, np.array([scale]))

    def _compare_bands(
        self, quantity: Spectrum, starts: Integers, power: Floats, estimate: Floats, stderr: Floats
    ) -> Comparison:
        """The predicted `power` at each frequency beside the estimate in each band."""
        omega = spectra.frequencies(self.setting.schedule)
        lasts = np.append(starts[1:], len(omega)) - 1
        bands = zip(omega[starts], omega[lasts], strict=True)
        parts = tuple(f"omega {low:.3g} to {high:.3g}" for low, high in bands)
        edge = np.maximum(self._edge[quantity.coordinates(self.model)], NEAREST_EDGE)
        scale = np.maximum(estimate, NEGLIGIBLE * (edge**2).sum())
        return Comparison(spectra.band_means(power, starts), estimate, stderr, scale, parts)

    @property
    def _centre(self) -> Floats:
        return self.setting.flat[independent(self.model.shape)]


class Solved(Exact, Fluctuations):
    """Fluctuations that are worked out, and so have no error. Means are judged at `mean_size`."""

    def __init__(self, model: Process, setting: Setting, mean_size: float | None = None) -> None:
        super().__init__(model, setting)
        self._mean_size = mean_size or float(model.size)

    @abstractmethod
    def value(self, quantity: Fluctuation) -> Any:
        """A number, or for a spectrum a function of the frequency."""

    def compare(self, quantity: Quantity) -> Comparison:
        assert isinstance(quantity, Fluctuation)
        if not isinstance(quantity, Spectrum):
            estimate = np.array([self.value(quantity)])
            return self._compare_moment(quantity, estimate, np.zeros(1), self._mean_size)
        omega = spectra.frequencies(self.setting.schedule)
        power = self._predictions[quantity](omega)
        starts = spectra.band_starts(power)
        estimate = spectra.band_means(self.value(quantity)(omega), starts)
        return self._compare_bands(quantity, starts, power, estimate, np.zeros(len(starts)))


class Linearised(Solved):
    """The linear noise of `numeric`, which shares nothing but the model with `symbolic`'s."""

    @property
    def variances(self) -> Floats:
        return self.setting.linearised.covariance.diagonal()

    def value(self, quantity: Fluctuation) -> Any:
        return self.setting.linearised(quantity, self.model)


def are_gaussian(moments: Sequence[Floats]) -> bool:
    """From each coordinate's first four moments. Those that vary most count most."""
    m1, m2, m3, m4 = moments
    variance = m2 - m1**2
    skewness = (m3 - 3 * m1 * m2 + 2 * m1**3) / variance**1.5
    kurtosis = (m4 - 4 * m1 * m3 + 6 * m1**2 * m2 - 3 * m1**4) / variance**2 - 3
    departure = np.maximum(skewness**2, abs(kurtosis))
    return bool(departure @ variance <= _NEARLY_GAUSSIAN * variance.sum())


def describe_loss(share: float) -> str:
    return f"{share:.0%} of the runs left the basin of the point"

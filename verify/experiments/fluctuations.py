"""Means, variances, covariances and spectra at a stable point, from independent runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import sympy

from gamenoise.forms import BestShot, Pairwise
from gamenoise.processes.process import Process
from gamenoise.states import independent, split
from gamenoise.table import Floats
from gamenoise.verify.experiments import spectra
from gamenoise.verify.experiments.base import Experiment, Predictor
from gamenoise.verify.experiments.costs import PER_RECORDED, work_per_time
from gamenoise.verify.experiments.recording import Recording
from gamenoise.verify.experiments.resizing import resized
from gamenoise.verify.experiments.schedule import Schedule
from gamenoise.verify.fixed_points import distance_to_edge
from gamenoise.verify.quantities import (
    Covariance,
    Fluctuation,
    Mean,
    Quantity,
    Spectrum,
    Stationary,
)
from gamenoise.verify.reporting.report import Sample, SpectrumCurve
from gamenoise.verify.verdicts.intervals import Comparison, mean_and_stderr

# A scaled variance below this, relative to the squared distance to the edge, counts as zero.
NEGLIGIBLE = 1e-12
# Closer to the edge than this, fourth moments leave the range of a float.
NEAREST_EDGE = 1e-60
LEFT = "of the runs left the basin of the point"
_FEWEST_RUNS = 16
# The runs that a verdict at the default tolerance usually takes.
_MOMENT_RUNS, _SPECTRUM_RUNS = 1500, 4000
_SMALLEST_POPULATION = 24
# Up to this squared skewness or excess kurtosis, fluctuations count as Gaussian.
_NEARLY_GAUSSIAN = 0.3


@dataclass(frozen=True)
class Setting:
    """What the experiments at one stable point share, whatever their N."""

    flat: Floats
    schedule: Schedule
    quantities: Sequence[Fluctuation]
    predictor: Predictor
    rng: np.random.Generator
    workers: int | None


class Fluctuations(Experiment):
    """Runs from the point. Those that leave its basin are counted and set aside."""

    def __init__(self, model: Process, setting: Setting) -> None:
        super().__init__(model)
        self.setting = setting
        self._edge = distance_to_edge(model, setting.flat)

    @cached_property
    def work_per_run(self) -> float:
        schedule, flat = self.setting.schedule, self.setting.flat
        analysis = PER_RECORDED * schedule.length * len(flat)
        return work_per_time(self.model, flat) * schedule.duration + analysis

    def expected_work(self, tolerance: float | None) -> float:
        """What it takes to show that right predictions are within the tolerance."""
        needs = (
            _SPECTRUM_RUNS if isinstance(q, Spectrum) else _MOMENT_RUNS
            for q in self.setting.quantities
        )
        summed = all(isinstance(q, Stationary) and q.k is None for q in self.setting.quantities)
        runs = max(needs) * (Quantity.tolerance / (tolerance or Quantity.tolerance)) ** 2
        return self.work_per_run * max(runs / len(self._edge) ** summed, self.first_runs)

    @property
    def counted_runs(self) -> int:
        return self._recording.kept

    @property
    def obstacle(self) -> str:
        lost = self._recording.lost if self.runs else 0
        if lost <= 3 + 0.01 * self.runs:
            return ""
        return f"{lost / self.runs:.0%} {LEFT}"

    def add_runs(self, count: int) -> None:
        self._recording.add_runs(count, self.setting.rng, self.setting.workers)
        self.runs += count
        for stale in ("_variances", "_still"):
            vars(self).pop(stale, None)

    def compare(self, quantity: Quantity) -> Comparison | None:
        assert isinstance(quantity, Fluctuation)
        ks = quantity.coordinates(self.model)
        if self._recording.kept < _FEWEST_RUNS or self._unseen[ks].all():
            return None
        if isinstance(quantity, Spectrum):
            return self._compare_spectrum(quantity)
        size, variances = float(self.model.size), self._variances[ks]
        if isinstance(quantity, Mean):
            centre = self.setting.flat[independent(self.model.shape)][ks].sum()
            values = centre + self._recording.column(1)[:, ks].sum(1)
            scale = max(np.sqrt(variances / size).sum(), NEGLIGIBLE * centre)
        elif isinstance(quantity, Covariance):
            if self._unseen[ks].any():
                return None
            products = self._recording.column(quantity)
            values = size * self._centred(products, ks[:1], ks[1:]).sum(1)
            scale = np.sqrt(variances).prod()
        else:
            values = size * self._centred(self._recording.column(2)[:, ks], ks, ks).sum(1)
            scale = variances.sum()
        prediction = np.array([self._predictions[quantity]], float)
        return Comparison(prediction, *mean_and_stderr(values[:, np.newaxis]), np.array([scale]))

    def is_near_limit(self, quantity: Quantity) -> bool:
        """Linear noise is Gaussian, which can be seen without any theory."""
        assert isinstance(quantity, Fluctuation)
        if self._recording.lost > 0.002 * self.runs:
            return False
        ks = [k for k in quantity.coordinates(self.model) if not self._still[k]]
        m1, m2, m3, m4 = (self._recording.column(power)[:, ks].mean(0) for power in (1, 2, 3, 4))
        variance = m2 - m1**2
        skewness = (m3 - 3 * m1 * m2 + 2 * m1**3) / variance**1.5
        kurtosis = (m4 - 4 * m1 * m3 + 6 * m1**2 * m2 - 3 * m1**4) / variance**2 - 3
        departure = np.maximum(skewness**2, abs(kurtosis))
        return bool(departure @ variance <= _NEARLY_GAUSSIAN * variance.sum())

    def follows(self, earlier: Experiment, quantity: Quantity) -> bool:
        """Linear noise has a variance that falls as 1 / N."""
        assert isinstance(earlier, Fluctuations)
        assert isinstance(quantity, Fluctuation)
        ks = quantity.coordinates(self.model)
        return bool(0.8 < self._variances[ks].sum() / earlier._variances[ks].sum() < 1.25)

    def order(self, quantity: Quantity) -> float:
        # A mean is off by 1 / N, and that is measured in standard deviations.
        return 0.5 if isinstance(quantity, Mean) else 1.0

    def larger(self) -> "Fluctuations | None":
        far = self.resized(16)
        return far if far and far.work_per_run < 2 * self.work_per_run else self.resized(4)

    def smaller(self) -> "Fluctuations | None":
        below = self.resized(sympy.Rational(1, 4))
        worthwhile = below and 1.5 * below.work_per_run < self.work_per_run
        return below if worthwhile and self.model.size >= 4 * _SMALLEST_POPULATION else None

    def resized(self, factor: sympy.Rational | int) -> "Fluctuations | None":
        model = resized(self.model, factor)
        return Fluctuations(model, self.setting) if model else None

    def sample(self, covariance: Floats) -> Sample | None:
        """Some of the runs, and the spectra, beside the theory's covariance."""
        if not self.runs or (states := self._recording.example) is None:
            return None
        flat, scatter = self.setting.flat, self._recording.scatter
        times = np.arange(len(states), dtype=float) * self.setting.schedule.every
        curves = tuple(self._curve(q) for q in self._expected if self.compare(q))
        scatter = states[:0] if scatter is None else scatter
        return Sample(flat, int(self.model.size), times, states, scatter, covariance, curves)

    @cached_property
    def _predictions(self) -> dict[Fluctuation, Any]:
        setting = self.setting
        return {q: setting.predictor(q, self.model, setting.flat) for q in setting.quantities}

    @cached_property
    def _expected(self) -> dict[Spectrum, Floats]:
        return {
            quantity: spectra.expected_periodogram(prediction, self.setting.schedule)
            for quantity, prediction in self._predictions.items()
            if isinstance(quantity, Spectrum)
        }

    @cached_property
    def _recording(self) -> Recording:
        pairs = [q for q in self.setting.quantities if isinstance(q, Covariance)]
        bands = {q: spectra.band_starts(power) for q, power in self._expected.items()}
        return Recording(self.model, self.setting.flat, self.setting.schedule, pairs, bands)

    @cached_property
    def _variances(self) -> Floats:
        """Scaled, and not below what counts as zero."""
        first, second = (self._recording.column(power).mean(0) for power in (1, 2))
        measured = float(self.model.size) * (second - first**2)
        floor = NEGLIGIBLE * np.maximum(self._edge, NEAREST_EDGE) ** 2
        variances: Floats = np.maximum(measured, floor)
        return variances

    @cached_property
    def _still(self) -> np.typing.NDArray[np.bool_]:
        """The coordinates in which most runs did exactly the same."""
        means = self._recording.column(1)
        spread = np.median(abs(means - np.median(means, axis=0)), axis=0)
        return (spread <= 1e-13 * self._edge) | (self._edge < NEAREST_EDGE)

    @property
    def _unseen(self) -> np.typing.NDArray[np.bool_]:
        """Those that may be still only because the events that move them are too rare."""
        rounds = self.model.floats("N").min() * self.setting.schedule.length
        draws = _rarest_event(self.model, self.setting.flat) * rounds
        return (self._still & bool(draws < 100)) | (self._edge < NEAREST_EDGE)

    def _centred(self, products: Floats, js: list[int], ks: list[int]) -> Floats:
        """Each run's mean product about the mean of all runs."""
        first, second = self._recording.column(1)[:, js], self._recording.column(1)[:, ks]
        a, b = first.mean(0), second.mean(0)
        centred: Floats = products - a * second - b * first + a * b
        return centred

    def _compare_spectrum(self, quantity: Spectrum) -> Comparison:
        starts, omega = self._recording.bands[quantity], spectra.frequencies(self.setting.schedule)
        estimate, stderr = mean_and_stderr(
            float(self.model.size) * self._recording.column(quantity)
        )
        floor = NEGLIGIBLE * (self._edge[quantity.coordinates(self.model)] ** 2).sum()
        ends = omega[np.append(starts[1:], 0) - 1]
        parts = tuple(f"omega {a:.3g} to {b:.3g}" for a, b in zip(omega[starts], ends, strict=True))
        prediction = spectra.band_means(self._expected[quantity], starts)
        return Comparison(prediction, estimate, stderr, np.maximum(estimate, floor), parts)

    def _curve(self, quantity: Spectrum) -> SpectrumCurve:
        omega, runs = spectra.frequencies(self.setting.schedule), self._recording.kept
        mean, square = self._recording.periodograms[quantity] / runs
        prediction, expected = self._predictions[quantity](omega), self._expected[quantity]
        correction = np.divide(prediction, expected, out=np.ones(len(omega)), where=expected > 0)
        factor = float(self.model.size) * correction
        stderr = np.sqrt(np.maximum(square - mean**2, 0) / (runs - 1))
        label = quantity.label(self.model)
        return SpectrumCurve(quantity, label, omega, factor * mean, factor * stderr, prediction)


def _rarest_event(model: Process, flat: Floats) -> float:
    """A bound on the chance of any actions that one payoff depends on, taken together."""
    rarest = np.sort([own[own > 0].min() for own in split(flat, model.shape)])
    form = model.game.form if model.game else None
    together = form.graph.degrees.max() + 1 if isinstance(form, Pairwise | BestShot) else None
    return float(rarest[:together].prod())

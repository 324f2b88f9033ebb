"""Fluctuations at a stable point, from independent runs."""

from functools import cached_property

import numpy as np
import sympy

from gamenoise.forms import BestShot, Pairwise
from gamenoise.processes.process import Process
from gamenoise.states import split
from gamenoise.table import Floats
from gamenoise.verify.experiments.base import Effort
from gamenoise.verify.experiments.costs import PER_RECORDED, work_per_time
from gamenoise.verify.experiments.resizing import resized
from gamenoise.verify.experiments.stationary import spectra
from gamenoise.verify.experiments.stationary.base import (
    MOST_LOST,
    MOST_LOST_NEAR_LIMIT,
    NEAREST_EDGE,
    Fluctuations,
    Setting,
    are_gaussian,
    describe_loss,
)
from gamenoise.verify.experiments.stationary.recording import Recording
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

_FEWEST_RUNS = 16
# The runs that a verdict at the default tolerance usually takes.
_MOMENT_RUNS, _SPECTRUM_RUNS = 1500, 4000
# So many runs may be lost by chance, whatever their share.
_STRAYS = 3
_SMALLEST_POPULATION = 24
# Runs that differ by less than this, relative to the distance to the edge, did the same.
_SAME = 1e-13
# An event that is expected fewer times than this in a run may not have shown its effect.
_FEWEST_EVENTS = 100


class Simulated(Fluctuations):
    """Runs from the point. Those that leave its basin are counted and set aside."""

    def __init__(self, model: Process, setting: Setting, effort: Effort) -> None:
        super().__init__(model, setting)
        self.effort = effort
        # The coordinates in which most runs did exactly the same.
        self._still = np.ones(model.dimension, bool)
        self._variances = np.zeros(model.dimension)

    @cached_property
    def work_per_run(self) -> float:
        schedule, flat = self.setting.schedule, self.setting.flat
        analysis = PER_RECORDED * schedule.length * len(flat)
        return work_per_time(self.model, flat) * schedule.duration + analysis

    def expected_runs(self, tolerance: float | None) -> float:
        quantities = self.setting.quantities
        has_spectra = any(isinstance(quantity, Spectrum) for quantity in quantities)
        runs: float = _SPECTRUM_RUNS if has_spectra else _MOMENT_RUNS
        if tolerance:
            runs *= (Quantity.tolerance / tolerance) ** 2
        if all(isinstance(quantity, Stationary) and quantity.k is None for quantity in quantities):
            runs /= self.model.dimension
        return max(runs, self.first_runs)

    @property
    def counted_runs(self) -> int:
        return self._recording.kept

    @property
    def variances(self) -> Floats:
        return self._variances

    @property
    def obstacle(self) -> str:
        lost = self._recording.lost if self.runs else 0
        return describe_loss(lost / self.runs) if lost > _STRAYS + MOST_LOST * self.runs else ""

    def add_runs(self, count: int) -> None:
        recording = self._recording
        recording.add_runs(count, self.effort.rng, self.effort.workers)
        self.runs += count
        if recording.kept:
            means, squares = recording.column(1), recording.column(2)
            self._variances = self.size * (squares.mean(0) - means.mean(0) ** 2)
            spread = np.median(abs(means - np.median(means, axis=0)), axis=0)
            self._still = (spread <= _SAME * self._edge) | (self._edge < NEAREST_EDGE)

    def compare(self, quantity: Quantity) -> Comparison | None:
        assert isinstance(quantity, Fluctuation)
        unseen = self._unseen[quantity.coordinates(self.model)]
        is_unseen = unseen.any() if isinstance(quantity, Covariance) else unseen.all()
        if self._recording.kept < _FEWEST_RUNS or is_unseen:
            return None
        estimate, stderr = mean_and_stderr(self._values(quantity))
        if isinstance(quantity, Spectrum):
            starts, expected = self._recording.bands[quantity], self._expected[quantity]
            return self._compare_bands(quantity, starts, expected, estimate, stderr)
        return self._compare_moment(quantity, estimate, stderr, self.size)

    def is_near_limit(self, quantity: Quantity) -> bool:
        """Linear noise is Gaussian, which can be seen without any theory."""
        assert isinstance(quantity, Fluctuation)
        if self._recording.lost > MOST_LOST_NEAR_LIMIT * self.runs:
            return False
        ks = [k for k in quantity.coordinates(self.model) if not self._still[k]]
        return are_gaussian(
            [self._recording.column(power)[:, ks].mean(0) for power in (1, 2, 3, 4)]
        )

    def larger(self) -> "Simulated | None":
        far = self.resized(16)
        return far if far and far.work_per_run < 2 * self.work_per_run else self.resized(4)

    def smaller(self) -> "Simulated | None":
        below = self.resized(sympy.Rational(1, 4))
        worthwhile = below and 1.5 * below.work_per_run < self.work_per_run
        return below if worthwhile and self.model.size >= 4 * _SMALLEST_POPULATION else None

    def resized(self, factor: sympy.Rational | int) -> "Simulated | None":
        model = resized(self.model, factor)
        return Simulated(model, self.setting, self.effort) if model else None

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

    @property
    def _unseen(self) -> np.typing.NDArray[np.bool_]:
        """The coordinates that may be still only because the events that move them are too rare."""
        rounds = self.model.floats("N").min() * self.setting.schedule.length
        draws = _rarest_event(self.model, self.setting.flat) * rounds
        return (self._still & bool(draws < _FEWEST_EVENTS)) | (self._edge < NEAREST_EDGE)

    def _values(self, quantity: Fluctuation) -> Floats:
        """Each run's estimate, as `[run, part]`."""
        column, ks = self._recording.column, quantity.coordinates(self.model)
        if isinstance(quantity, Spectrum):
            return self.size * column(quantity)
        if isinstance(quantity, Mean):
            values = self._centre[ks] + column(1)[:, ks]
        elif isinstance(quantity, Covariance):
            values = self.size * self._centred(column(quantity), ks[:1], ks[1:])
        else:
            values = self.size * self._centred(column(2)[:, ks], ks, ks)
        summed: Floats = values.sum(1, keepdims=True)
        return summed

    def _centred(self, products: Floats, js: list[int], ks: list[int]) -> Floats:
        """Each run's mean product about the mean of all runs."""
        first, second = self._recording.column(1)[:, js], self._recording.column(1)[:, ks]
        a, b = first.mean(0), second.mean(0)
        centred: Floats = products - a * second - b * first + a * b
        return centred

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

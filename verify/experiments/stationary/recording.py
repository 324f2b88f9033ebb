"""Runs that start at a stable point, reduced to one row of statistics each."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from gamenoise import numeric
from gamenoise.processes.process import Process
from gamenoise.states import independent, nested, offsets
from gamenoise.table import Floats, Integers
from gamenoise.verify.experiments.stationary import spectra
from gamenoise.verify.experiments.stationary.schedule import Schedule
from gamenoise.verify.quantities import Covariance, Spectrum

# Probabilities that are held at once, so that memory does not grow with the number of runs.
_BATCH = 2_000_000
# If so many of the runs that end furthest away come back, all are taken to.
_SUSPECTS = 8
# A state is in the basin if so many relaxation times shrink its distance to this share.
_RETURN_RELAXATIONS, _RETURNED = 25, 0.1
# The number of states that are kept for a figure.
_SCATTER = 4_000
_NEARLY_ONE = 0.999


@dataclass
class Recording:
    """Statistics of the deviations z - z* of the runs that stayed in the point's basin.

    `column(power)[run, k]` is a run's mean of that power, from 1 to 4, of coordinate k;
    `column(quantity)[run, part]` its mean product for a covariance, or power in a spectrum's bands.
    """

    model: Process
    flat: Floats
    schedule: Schedule
    pairs: Sequence[Covariance]
    bands: Mapping[Spectrum, Integers]
    kept: int = 0
    lost: int = 0
    # The sums over runs of each periodogram and of its square.
    periodograms: dict[Spectrum, Floats] = field(default_factory=dict)
    example: Floats | None = None
    scatter: Floats | None = None
    _columns: dict[Hashable, list[Floats]] = field(default_factory=lambda: defaultdict(list))

    def add_runs(self, count: int, rng: np.random.Generator, workers: int | None) -> None:
        schedule, start = self.schedule, nested(self.flat, self.model.shape)
        numbers = count * (schedule.skipped + schedule.length) * len(self.flat)
        for runs in np.array_split(np.arange(count), min(numbers // _BATCH + 1, count)):
            states = numeric.simulate(
                self.model, start, schedule.duration, len(runs), schedule.every, rng, workers
            ).states
            if self.example is None:
                self.example = states[0].copy()
            left = self._have_left(states[:, -1])
            self.lost += int(left.sum())
            if not left.all():
                self._reduce((states[~left] if left.any() else states)[:, -schedule.length :])

    def column(self, key: Hashable) -> Floats:
        self._columns[key] = [np.concatenate(self._columns[key])]
        return self._columns[key][0]

    def _reduce(self, states: Floats) -> None:
        self.kept += len(states)
        if self.scatter is None:
            stride = max(round(self.schedule.relaxation / self.schedule.every), 1)
            draws = states[:, ::stride].reshape(-1, len(self.flat))
            self.scatter = draws[: min(_SCATTER, _BATCH // len(self.flat))].copy()
        deviations = self._deviations(states)
        squares = deviations * deviations
        length = self.schedule.length
        self._columns[1].append(deviations.mean(-1))
        self._columns[2].append(squares.mean(-1))
        self._columns[3].append(np.vecdot(squares, deviations) / length)
        self._columns[4].append(np.vecdot(squares, squares) / length)
        for pair in self.pairs:
            product = np.vecdot(deviations[:, [pair.j]], deviations[:, [pair.k]])
            self._columns[pair].append(product / length)
        for quantity, starts in self.bands.items():
            records = deviations[:, quantity.coordinates(self.model)]
            power = spectra.periodogram(records, self.schedule).sum(1)
            self._columns[quantity].append(spectra.band_means(power, starts))
            sums = np.array([power.sum(0), (power**2).sum(0)])
            self.periodograms[quantity] = self.periodograms.get(quantity, 0) + sums

    def _deviations(self, states: Floats) -> Floats:
        """`[run, coordinate, time]`."""
        shape = self.model.shape
        deviations = np.subtract(states.swapaxes(1, 2), self.flat[:, np.newaxis], order="C")
        # A float near 1 has lost the digits that the small probabilities beside it still have.
        starts = offsets(shape)
        for entry in np.flatnonzero(self.flat > _NEARLY_ONE):
            player = np.searchsorted(starts, entry, side="right") - 1
            deviations[:, entry] = 0
            deviations[:, entry] = -deviations[:, starts[player] : starts[player + 1]].sum(1)
        return deviations.take(independent(shape), axis=1)

    def _have_left(self, ends: Floats) -> np.typing.NDArray[np.bool_]:
        """Which runs end where the deterministic dynamics would not bring them back."""
        suspects = np.argsort(abs(ends - self.flat).max(-1))[-_SUSPECTS:]
        extinct = ((ends == 0) & (self.flat > 0)).any(-1)
        if self._return(ends[np.append(suspects, np.flatnonzero(extinct)[:_SUSPECTS])]).all():
            return np.zeros(len(ends), bool)
        return ~self._return(ends)

    def _return(self, starts: Floats) -> np.typing.NDArray[np.bool_]:
        duration = round(_RETURN_RELAXATIONS * self.schedule.relaxation + 1)
        ends = numeric.trajectory(self.model, starts, duration, every=duration).states[:, -1]
        before, after = (abs(z - self.flat).max(-1) for z in (starts, ends))
        returned: np.typing.NDArray[np.bool_] = after <= _RETURNED * before + 1e-6
        return returned

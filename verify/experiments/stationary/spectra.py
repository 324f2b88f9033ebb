"""Periodograms, and what a given spectrum makes of them in a finite, sampled record."""

from collections.abc import Callable

import numpy as np
from scipy import fft
from scipy.special import roots_legendre

from gamenoise.table import Floats, Integers
from gamenoise.verify.experiments.stationary.schedule import Schedule

# The shares of the power at which bands end. The last band is the tail.
_BAND_ENDS = (0.5, 0.8, 0.94)
_ALIASES = 4
_TAIL_NODES = 48
# A flow's spectrum falls as 1 / omega^2, so beyond this multiple of the rest nothing is left.
_TAIL_REACH = 1e7


def frequencies(schedule: Schedule) -> Floats:
    """Those of a periodogram. Frequency 0 is left out, and with it the mean."""
    cycles: Floats = fft.rfftfreq(schedule.length, schedule.every)[1:]
    return 2 * np.pi * cycles


def periodogram(records: Floats, schedule: Schedule) -> Floats:
    """Of records whose last axis is time."""
    amplitudes = fft.rfft(records)[..., 1:]
    power: Floats = (amplitudes.real**2 + amplitudes.imag**2) * (schedule.every / schedule.length)
    return power


def expected_periodogram(spectrum: Callable[[Floats], Floats], schedule: Schedule) -> Floats:
    """The mean periodogram, sum over |k| < L of (1 - |k| / L) C(k) exp(-i omega k)."""
    length = schedule.length
    # The record is far longer than any correlation, so lags beyond half of it do not count.
    autocorrelation = fft.irfft(_aliased(spectrum, schedule), length)
    lags = np.minimum(np.arange(length), length - np.arange(length))
    expected: Floats = fft.rfft(autocorrelation * (1 - lags / length)).real[1:]
    return expected


def band_starts(power: Floats) -> Integers:
    """The first frequency of each band, such that every band has some."""
    cumulative = np.cumsum(abs(power) + np.finfo(float).tiny)
    starts = np.searchsorted(cumulative, np.array([0, *_BAND_ENDS]) * cumulative[-1])
    steps = np.arange(len(starts))
    spare: Integers = np.minimum(np.maximum.accumulate(starts - steps), len(power) - len(starts))
    return spare + steps


def band_means(values: Floats, starts: Integers) -> Floats:
    """Over the last axis."""
    widths = np.diff(starts, append=values.shape[-1])
    means: Floats = np.add.reduceat(values, starts, axis=-1) / widths
    return means


def _aliased(spectrum: Callable[[Floats], Floats], schedule: Schedule) -> Floats:
    """The spectrum of the sampled process, onto which all higher frequencies fold."""
    period = 2 * np.pi / schedule.every
    omega = np.append(0, frequencies(schedule))
    if schedule.discrete and schedule.every <= 2 * _ALIASES + 1:
        folded = omega + period * np.arange(schedule.every)[:, np.newaxis]
        everything: Floats = spectrum(np.pi - abs(np.pi - folded)).sum(0)
        return everything
    folded = omega + period * np.arange(-_ALIASES, _ALIASES + 1)[:, np.newaxis]
    # The aliases further out are flat, so their integral is all that matters.
    cut = (_ALIASES + 0.5) * period
    span = np.log(np.pi / cut if schedule.discrete else _TAIL_REACH)
    nodes, weights = roots_legendre(_TAIL_NODES)
    tail = cut * np.exp(span * (nodes + 1) / 2)
    power: Floats = spectrum(abs(folded)).sum(0) + (spectrum(tail) * tail) @ weights * span / period
    return power

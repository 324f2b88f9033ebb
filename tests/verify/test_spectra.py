import numpy as np
import pytest

from gamenoise.verify.experiments.stationary import spectra
from gamenoise.verify.experiments.stationary.schedule import Schedule


@pytest.mark.parametrize(
    ("rate", "discrete"),
    [(-0.3, True), (-0.004, True), (-0.02 + 0.1j, True), (-0.05 + np.pi * 1j, True),
     (-0.25, False), (-0.01 + 0.3j, False)],
)  # fmt: skip
def test_window_and_aliasing_against_the_sum_over_lags(rate, discrete):
    """For the autocorrelation Re exp(rate |t|), whose spectrum is known."""

    def one_side(omega):
        if discrete:
            return (2 / (1 - np.exp(rate - 1j * omega)) - 1).real
        return (2 / (1j * omega - rate)).real

    schedule = Schedule.at(np.array([np.exp(rate) if discrete else rate]), discrete)
    lags = np.arange(1 - schedule.length, schedule.length)
    times = abs(lags) * schedule.every
    weights = (1 - abs(lags) / schedule.length) * np.exp(rate * times).real * schedule.every
    expected = np.cos(np.outer(spectra.frequencies(schedule), times)) @ weights
    found = spectra.expected_periodogram(lambda w: (one_side(w) + one_side(-w)) / 2, schedule)
    np.testing.assert_allclose(found, expected, rtol=1e-3)


@pytest.mark.parametrize("power", [np.zeros(20), np.eye(20)[0], np.eye(20)[-1], -np.ones(20)])
def test_no_band_is_empty(power):
    starts = spectra.band_starts(power)
    assert starts[0] == 0
    assert np.diff(starts, append=20).min() >= 1

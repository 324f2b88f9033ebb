"""Derivatives by complex steps, which lose no digits to a difference."""

from collections.abc import Callable

import numpy as np

from gamenoise.table import Array, Floats

STEP = 1e-30
# The second derivative errs by this to the fourth power, and by rounding divided by it.
_CURVATURE_STEP = 2e-4


def directional(function: Callable[[Array], Array], point: Floats, directions: Floats) -> Floats:
    """The derivative along each column of `directions`, as the columns of the result."""
    steps = point[..., np.newaxis, :] + 1j * STEP * directions.swapaxes(-1, -2)
    slopes: Floats = function(steps).imag.swapaxes(-1, -2) / STEP
    return slopes


def second_derivative(
    function: Callable[[Array], Array], point: Floats, directions: Floats
) -> Floats:
    """The second derivative along each row of `directions`, whose entries are at most 1."""
    steps = _CURVATURE_STEP * np.sqrt(1j) * directions
    bends: Floats = (function(point + steps) + function(point - steps)).imag / _CURVATURE_STEP**2
    return bends


def mean_curvature(function: Callable[[Array], Array], point: Floats, spread: Floats) -> Floats:
    """(1/2) sum_ij spread_ij d_i d_j f: what fluctuations of that covariance add to the mean."""
    variances, axes = np.linalg.eigh(spread)
    shift: Floats = variances @ second_derivative(function, point, axes.T) / 2
    return shift

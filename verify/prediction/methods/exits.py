"""The directions in which a Gaussian process leaves the unit ball."""

import numpy as np
import scipy.optimize

from gamenoise.table import Floats


def principal_variances(covariance: Floats) -> tuple[Floats, Floats]:
    """The eigenvalues, rising and kept above 0, and the eigenvectors as columns."""
    variances, axes = np.linalg.eigh(covariance)
    return np.maximum(variances, 1e-12 * variances[-1]), axes


def exit_directions(
    covariance: Floats, count: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Unit vectors near where a Gaussian meets the unit sphere, and ln of the density drawn from.

    They are the directions of a narrower Gaussian, in opposite pairs. Its width is the one under
    which the largest importance weight is least. The density is relative to the uniform one.
    """
    variances, axes = principal_variances(covariance)
    size, steeper = len(variances), 1 / variances - 1 / variances[-1]
    width = scipy.optimize.brentq(lambda b: (1 / (b + steeper)).sum() - 1, 0.5, size + 1)
    narrowing = 1 + steeper / width
    drawn = rng.standard_normal((count // 2, size)) / np.sqrt(narrowing)
    drawn /= np.linalg.norm(drawn, axis=1, keepdims=True)
    drawn = np.vstack((drawn, -drawn))
    log_density = np.log(narrowing).sum() / 2 - size / 2 * np.log(drawn**2 @ narrowing)
    return drawn @ axes.T, log_density

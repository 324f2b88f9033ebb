"""Functions on a set of points, each with what a diffusion's generator L makes of it.

A jet's rows are f, L f, and the gradient of f along each independent source of noise. The product
rule L(f g) = f L g + g L f + grad f . grad g then builds every trial function exactly.
"""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

import numpy as np

from gamenoise.table import Floats

Jet: TypeAlias = Floats


def coordinates(points: Floats, drift: Floats, kicks: Floats) -> Floats:
    """The jet of each coordinate, where the noise at a point has the covariance kicks kicks^T."""
    rows = np.concatenate((points[..., np.newaxis], drift[..., np.newaxis], kicks), axis=-1)
    return np.ascontiguousarray(rows.transpose(1, 2, 0))


def shifted(jet: Jet, constant: float) -> Jet:
    result = jet.copy()
    result[0] += constant
    return result


def product(first: Jet, second: Jet) -> Jet:
    result: Jet = first[0] * second
    result[1:] += second[0] * first[1:]
    result[1] += np.einsum("kq,kq->q", first[2:], second[2:])
    return result


def dot(first: Floats, second: Floats) -> Jet:
    """The sum of the products of two stacks of jets."""
    total: Jet = np.sum([product(a, b) for a, b in zip(first, second, strict=True)], axis=0)
    return total


def log1p(jet: Jet) -> Jet:
    result: Jet = jet / (1 + jet[0])
    result[1] -= (result[2:] ** 2).sum(0) / 2
    result[0] = np.log1p(jet[0])
    return result


def polynomials(factor: Jet, features: Sequence[Jet], degree: int) -> Iterator[tuple[int, Jet]]:
    """`factor` times each product of Chebyshev polynomials in the features, with its degree."""
    scaled = [shifted(f, -(f[0].max() + f[0].min()) / 2) * 2 / np.ptp(f[0]) for f in features]
    # A key lists the features in order, each as often as its degree.
    older: dict[tuple[int, ...], Jet] = {}
    level: dict[tuple[int, ...], Jet] = {(): factor}
    yield 0, factor
    for total in range(1, degree + 1):
        higher = {}
        for indices, jet in level.items():
            for k in range(indices[-1] if indices else 0, len(features)):
                raised = product(scaled[k], jet)
                # T(n + 1) = 2 x T(n) - T(n - 1).
                repeated = indices and indices[-1] == k
                higher[*indices, k] = 2 * raised - older[indices[:-1]] if repeated else raised
                yield total, higher[*indices, k]
        older, level = level, higher

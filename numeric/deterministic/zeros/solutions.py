"""What a search for fixed points finds, before the points are given their model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gamenoise.errors import abridged
from gamenoise.states import Shape, nested
from gamenoise.table import Floats

# A singular value below this share of a matrix's scale is zero.
SINGULAR = 1e-10
# A smaller share is none: the point belongs to a smaller support.
PRESENT = 1e-11
# How far a zero is displaced to see whether it is isolated.
_PROBE = 1e-3


@dataclass(frozen=True, eq=False, repr=False)
class Family:
    """A continuum of fixed points through the flat state `flat`.

    The rows of `directions` are tangent to it there. If `straight`, the family is all of
    `flat + s @ directions` that lies in the simplices.
    """

    shape: Shape
    flat: Floats
    directions: Floats
    straight: bool

    @property
    def state(self) -> Floats | list[Floats]:
        return nested(self.flat, self.shape)

    @property
    def dimension(self) -> int:
        return len(self.directions)

    @property
    def support(self) -> NDArray[np.bool_]:
        """The strategies that are in use inside the family."""
        return (self.flat > 1e-9) | (abs(self.directions) > 1e-6).any(0)

    def __repr__(self) -> str:
        through = abridged((f"{share:.6g}" for share in self.flat), 12)
        return f"Family(of dimension {self.dimension} through ({through}))"


@dataclass(frozen=True)
class Solutions:
    """Rows of coordinates of isolated points, families, and whether these are proven to be all."""

    points: Floats
    families: Sequence[Family] = ()
    complete: bool = False
    index_sum: int | None = None


def flat_directions(
    points: Floats, jacobians: Floats, scale: float, project: Callable[[Floats], Floats]
) -> dict[int, Floats]:
    """For each zero that is not isolated, by its row, the directions in which its family runs.

    `project` takes a row for every zero to a nearby zero, or to NaN. A multiple zero draws a
    displaced row back to itself, and a family does not.
    """
    _, sizes, axes = np.linalg.svd(jacobians)
    null = sizes < SINGULAR * scale
    if not null.any():
        return {}
    # A direction in the null space that is special in no way.
    mixture = null * np.sqrt(np.pi + np.arange(null.shape[-1]))
    moved = np.zeros(len(points), bool)
    for sign in (1, -1):
        reached = project(points + sign * _PROBE * np.einsum("nk,nkd->nd", mixture, axes))
        distance = np.linalg.norm(reached - points, axis=-1)
        moved |= abs(distance - _PROBE * np.linalg.norm(mixture, axis=-1)) < _PROBE / 3
    return {int(row): axes[row][null[row]] for row in np.flatnonzero(moved & null.any(-1))}


def one_of_each(families: Sequence[Family]) -> list[Family]:
    """One family for each support and dimension, since a search meets a family many times."""
    return list({(f.support.tobytes(), f.dimension): f for f in families}.values())

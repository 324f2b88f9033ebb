"""The rest points of imitation where payoffs are of a higher degree than one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from gamenoise.numeric.deterministic.equations.derivatives import directional
from gamenoise.numeric.deterministic.equations.simplices import Simplices
from gamenoise.numeric.deterministic.zeros.jets import Jet, bounds_of
from gamenoise.numeric.deterministic.zeros.proof import zeros_in_box
from gamenoise.numeric.deterministic.zeros.solutions import (
    PRESENT,
    SINGULAR,
    Family,
    flat_directions,
    one_of_each,
)
from gamenoise.solvers.enclosure import PINNED
from gamenoise.solvers.newton import distinct, newton, shortest_solution
from gamenoise.states import totals
from gamenoise.table import Array, Floats

Supports: TypeAlias = NDArray[np.bool_]

_MAX_PROOFS = 64
# Random starts in all, and the least and most on one face.
_STARTS, _STARTS_ON_FACE = 4_000, (2, 64)
# Without a proof, zeros that are this close are one.
_SAME = 1e-5
# A zero with a smaller singular value may be multiple, and is then known to this distance only.
_NEARLY_SINGULAR, _ROUGH = 1e-4, 1e-3


@dataclass(frozen=True)
class CurvedFaces:
    """Payoffs that are scaled to at most 1. Small faces get a proof, and the rest a search."""

    earned: Callable[[Array], Array]
    space: Simplices

    def solve(self, supports: Supports) -> tuple[Floats, list[Family], bool]:
        """The isolated states, the families, and whether these are proven to be all."""
        pure = supports.sum(-1) == len(self.space.shape)
        faces = self._possible(supports[~pure])
        rng = np.random.default_rng(0)
        count = int(np.clip(_STARTS // max(len(faces), 1), *_STARTS_ON_FACE))
        rows, complete = [np.empty((0, 2 * self.space.size))], True
        for face in faces:
            # A proof that fails is slow, and after one has, the list cannot be called complete.
            tried = complete and len(faces) <= _MAX_PROOFS
            starts, proven = self._enclosed(face) if tried else (np.empty((0, len(face))), False)
            if not proven:
                drawn = self.space.normalised(self.space.random(rng, count) * face)
                starts = np.vstack((starts, drawn))
            rows.append(np.hstack(np.broadcast_arrays(starts, face)))
            complete &= proven
        states, families = self._sorted(self._zeros(np.concatenate(rows)), complete)
        return np.concatenate((1.0 * supports[pure], states)), families, complete

    def _possible(self, faces: Supports) -> Supports:
        """The faces on which the payoffs in use can meet."""
        alone = faces & (self.space.sums(1.0 * faces) == 1)
        x = Jet.variables(alone.astype(float), faces.astype(float), gradient=False)
        earned = bounds_of(self.earned, x)[..., 0]
        floor = self.space.largest(np.where(faces, earned.low, -np.inf))
        possible: Supports = faces[((floor <= earned.high) | ~faces).all(-1)]
        return possible

    def _enclosed(self, face: Supports) -> tuple[Floats, bool]:
        own = Simplices(tuple(totals(face.astype(int), self.space.shape).tolist()))

        def gaps(z: Array) -> Array:
            x = np.zeros(len(face), object)
            x[face] = own.completed(z)
            return own.relative(self.earned(x)[face])

        ones = np.ones(len(own.free))
        found = zeros_in_box(gaps, 0 * ones, ones, own.siblings[:, own.free])
        starts = np.zeros((len(found.points), len(face)))
        starts[:, face] = own.completed(found.points)
        return starts, found.proven

    # From here on a row is a state followed by its face, which Newton's steps leave as it is.

    def _gaps(self, rows: Array) -> Array:
        (x, face), sums = np.split(rows, 2, axis=-1), self.space.sums
        earned = self.earned(x)
        gaps = earned - sums(earned * face) / sums(face) + sums(x) - 1
        return np.where(face == 1, gaps, x)

    def _slopes(self, rows: Floats) -> Floats:
        return directional(self._gaps, rows, np.eye(2 * self.space.size, self.space.size))

    def _zeros(self, rows: Floats) -> Floats:
        def step(rows: Floats, gaps: Floats) -> Floats:
            change = shortest_solution(self._slopes(rows), gaps, SINGULAR / 1000)[0]
            return np.hstack((change, 0 * change))

        rows, found = newton(self._gaps, step, rows, 1.0)
        return np.where(found[:, np.newaxis], rows, np.nan)

    def _sorted(self, rows: Floats, proven: bool) -> tuple[Floats, list[Family]]:
        x, face = np.split(rows, 2, axis=-1)
        rows = rows[((x > PRESENT) | (face == 0)).all(-1)]
        x, face = np.split(rows[distinct(rows, PINNED if proven else _SAME)], 2, axis=-1)
        slopes = self._slopes(np.hstack((x, face)))
        # A multiple zero on a smaller face is found to few digits, and so seems to be inside.
        rough = np.linalg.svd(slopes, compute_uv=False)[:, -1] < _NEARLY_SINGULAR
        real = proven | ~rough | ((x > _ROUGH) | (face == 0)).all(-1)
        x, face, slopes = (x * face)[real], face[real], slopes[real]
        runs = flat_directions(
            x, slopes, 1.0, lambda moved: self._zeros(np.hstack((moved, face)))[:, : x.shape[1]]
        )
        families = [
            Family(self.space.shape, x[row], directions, False) for row, directions in runs.items()
        ]
        return np.delete(x, list(runs), axis=0), one_of_each(families)

"""The rest points of imitation: where all strategies that are in use earn the same."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from gamenoise.errors import LimitError
from gamenoise.numeric.deterministic.equations.derivatives import directional
from gamenoise.numeric.deterministic.equations.payoffs import Payoffs
from gamenoise.numeric.deterministic.equations.simplices import Simplices
from gamenoise.numeric.deterministic.zeros.enclosure import enclose
from gamenoise.numeric.deterministic.zeros.jets import Jet, stacked
from gamenoise.numeric.deterministic.zeros.newton import distinct, newton, shortest_solution
from gamenoise.numeric.deterministic.zeros.solutions import (
    SINGULAR,
    Family,
    Solutions,
    flat_directions,
    one_of_each,
)
from gamenoise.states import Shape, totals
from gamenoise.table import Array, Floats

Supports: TypeAlias = NDArray[np.bool_]

MAX_SUPPORTS = 300_000
_MAX_PROOFS = 64
_STARTS = 4_000
_CHUNK = 4_096
# A smaller share is none: the point belongs to a smaller support.
_PRESENT = 1e-11


def rest_points(payoffs: Payoffs, moving: NDArray[np.bool_]) -> Solutions:
    """All rest points, if payoffs are linear. Entries that are not `moving` rest anywhere."""
    space = payoffs.space
    supports = _supports(space.shape)
    if payoffs.matrix is None:
        unit = moving / (payoffs.scale or 1)
        states, families, complete = _Curved(lambda x: payoffs(x) * unit, space).solve(supports)
    else:
        matrix = payoffs.matrix - (space.sums(payoffs.matrix.T) * space.uniform).T
        matrix = (
            moving[:, np.newaxis] * matrix / max(abs(matrix).max(), 1e-4 * payoffs.scale, 1e-300)
        )
        states, families = _straight(matrix, space, supports)
        complete = True
    return Solutions(states[:, space.free], families, complete)


def count_supports(shape: Shape) -> float:
    """The number of ways in which every player can choose a set of strategies."""
    return math.prod(2.0 ** min(n, 64) - 1 for n in shape)


def _supports(shape: Shape) -> Supports:
    if count_supports(shape) > MAX_SUPPORTS:
        raise LimitError(
            f"Without memory loss or mutation every set of strategies may have a rest point. The "
            f"limit is {MAX_SUPPORTS:,} sets, and {sum(shape)} strategies in all give more. "
            "Use numeric.at for one point, or numeric.basins for the attractors."
        )
    codes = np.indices([2**n - 1 for n in shape]).reshape(len(shape), -1) + 1
    return np.hstack(
        [code[:, None] >> np.arange(n) & 1 == 1 for code, n in zip(codes, shape, strict=True)]
    )


def _straight(matrix: Floats, space: Simplices, supports: Supports) -> tuple[Floats, list[Family]]:
    """One linear system for each support, in the shares and each player's common payoff."""
    players = len(space.shape)
    member = 1.0 * (space.owner[:, np.newaxis] == np.arange(players))
    whole = np.block([[matrix, -member], [member.T, np.zeros((players, players))]])
    states, families = [], list[Family]()
    sizes = supports.sum(-1)
    for size in np.unique(sizes)[::-1]:
        group = np.pad(supports[sizes == size], [(0, 0), (0, players)], constant_values=True)
        for chunk in np.split(group, range(_CHUNK, len(group), _CHUNK)):
            used = chunk.nonzero()[1].reshape(len(chunk), -1)
            systems, sums = whole[used[:, :, None], used[:, None]], 1.0 * (used >= space.size)
            solutions, axes, null = shortest_solution(systems, sums, SINGULAR)
            solved = abs(np.einsum("nij,nj->ni", systems, solutions) - sums).max(-1) < SINGULAR
            flat = np.zeros(chunk.shape)
            flat[chunk] = solutions.ravel()
            inside = (solutions[:, :size] > _PRESENT).all(-1)
            states.append(flat[solved & inside & ~null.any(-1), : space.size])
            for row in np.flatnonzero(solved & null.any(-1)):
                directions = np.zeros((null[row].sum(), len(whole)))
                directions[:, used[row]] = axes[row][null[row]]
                found = Family(
                    space.shape, flat[row, : space.size], directions[:, : space.size], True
                )
                families += _new_inside(found, chunk[row, : space.size], families)
    points = space.normalised(np.concatenate(states))
    for family in families:
        away = points - family.flat
        off = abs(away - away @ np.linalg.pinv(family.directions) @ family.directions).max(-1)
        points = points[(off > 1e-9) | (np.count_nonzero(points, axis=-1) == players)]
    return points, families


def _new_inside(family: Family, support: Supports, known: list[Family]) -> list[Family]:
    """The family through its most central state, unless it misses its face or is known."""
    from scipy.optimize import linprog

    if any(_is_part(family, other) for other in known if other.support[support].all()):
        return []
    # Maximise the least share over the family.
    bounds = np.column_stack((-family.directions.T[support], np.ones(support.sum())))
    least = -np.eye(family.dimension + 1)[-1]
    best = linprog(least, bounds, family.flat[support], bounds=(None, None)).x
    if best is None or best[-1] < 1e-9:
        return []
    return [replace(family, flat=family.flat + best[:-1] @ family.directions)]


def _is_part(family: Family, other: Family) -> bool:
    spanned = np.vstack((family.flat - other.flat, family.directions, other.directions))
    return bool(np.linalg.matrix_rank(spanned, 1e-8) == other.dimension)


@dataclass(frozen=True)
class _Curved:
    """Payoffs of higher degree, scaled to at most 1. Small faces get a proof, the rest a search."""

    earned: Callable[[Array], Array]
    space: Simplices

    def solve(self, supports: Supports) -> tuple[Floats, list[Family], bool]:
        pure = supports.sum(-1) == len(self.space.shape)
        faces = self._possible(supports[~pure])
        rng, count = np.random.default_rng(0), int(np.clip(_STARTS // max(len(faces), 1), 2, 64))
        rows, complete = [np.empty((0, 2 * self.space.size))], True
        for face in faces:
            few = len(faces) <= _MAX_PROOFS
            starts, proven = self._enclosed(face) if few else (np.empty((0, len(face))), False)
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
        earned = stacked(self.earned(x) + x[0] * 0.0)[..., 0]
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
        found = enclose(gaps, 0 * ones, ones, own.siblings[:, own.free])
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
            change = shortest_solution(self._slopes(rows), gaps, 1e-3 * SINGULAR)[0]
            return np.hstack((change, 0 * change))

        rows, found = newton(self._gaps, step, rows, 1.0)
        return np.where(found[:, np.newaxis], rows, np.nan)

    def _sorted(self, rows: Floats, proven: bool) -> tuple[Floats, list[Family]]:
        x, face = np.split(rows, 2, axis=-1)
        rows = rows[((x > _PRESENT) | (face == 0)).all(-1)]
        x, face = np.split(rows[distinct(rows, 1e-9 if proven else 1e-5)], 2, axis=-1)
        slopes = self._slopes(np.hstack((x, face)))
        # A multiple zero on a smaller face is found to few digits, and so seems to be inside.
        rough = np.linalg.svd(slopes, compute_uv=False)[:, -1] < 1e-4
        real = ~rough | ((x > 1e-3) | (face == 0)).all(-1)
        x, face, slopes = (x * face)[real], face[real], slopes[real]
        runs = flat_directions(
            x, slopes, 1.0, lambda moved: self._zeros(np.hstack((moved, face)))[:, : x.shape[1]]
        )
        families = [
            Family(self.space.shape, x[row], directions, False) for row, directions in runs.items()
        ]
        return np.delete(x, list(runs), axis=0), one_of_each(families)

"""The rest points of imitation: where all strategies that are in use earn the same."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from gamenoise.errors import LimitError
from gamenoise.numeric.deterministic.equations.payoffs import Payoffs
from gamenoise.numeric.deterministic.equations.simplices import Simplices
from gamenoise.numeric.deterministic.zeros.curved_faces import CurvedFaces, Supports
from gamenoise.numeric.deterministic.zeros.solutions import PRESENT, SINGULAR, Family, Solutions
from gamenoise.solvers.newton import shortest_solution
from gamenoise.states import Shape
from gamenoise.table import Floats

MAX_SUPPORTS = 300_000
_CHUNK = 4_096
# A state this close to a family lies in it, and a family this close to the edge of its face on it.
_TOUCHING = 1e-9
# Differences of payoffs below this share of the payoffs have too few digits to be scaled up to 1.
_FAINTEST = 1e-4


def rest_points(payoffs: Payoffs, moving: NDArray[np.bool_]) -> Solutions:
    """Linear payoffs give all of them. Entries that are not `moving` rest anywhere."""
    space = payoffs.space
    supports = _supports(space.shape)
    if payoffs.matrix is None:
        unit = moving / (payoffs.scale or 1)
        faces = CurvedFaces(lambda x: payoffs(x) * unit, space)
        states, families, complete = faces.solve(supports)
        return Solutions(states[:, space.free], families, complete)
    leads = payoffs.matrix - (space.sums(payoffs.matrix.T) * space.uniform).T
    size = max(abs(leads).max(), _FAINTEST * payoffs.scale) or 1
    states, families = _straight(moving[:, np.newaxis] * leads / size, space, supports)
    return Solutions(states[:, space.free], families, complete=True)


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
    for chunk in _chunks(supports):
        unknowns = np.pad(chunk, [(0, 0), (0, players)], constant_values=True)
        used = unknowns.nonzero()[1].reshape(len(chunk), -1)
        systems, sums = whole[used[:, :, None], used[:, None]], 1.0 * (used >= space.size)
        solutions, axes, null = shortest_solution(systems, sums, SINGULAR)
        solved = abs(np.einsum("nij,nj->ni", systems, solutions) - sums).max(-1) < SINGULAR
        shares, flat = solutions[:, :-players], np.zeros(chunk.shape)
        flat[chunk] = shares.ravel()
        states.append(flat[solved & (shares > PRESENT).all(-1) & ~null.any(-1)])
        for row in np.flatnonzero(solved & null.any(-1)):
            directions = np.zeros((null[row].sum(), space.size))
            directions[:, chunk[row]] = axes[row, null[row], :-players]
            family = Family(space.shape, flat[row], directions, straight=True)
            families += _new_inside(family, chunk[row], families)
    points = space.normalised(np.concatenate(states))
    for family in families:
        is_pure = np.count_nonzero(points, axis=-1) == players
        points = points[is_pure | (abs(_across(family, points - family.flat)).max(-1) > _TOUCHING)]
    return points, families


def _chunks(supports: Supports) -> Iterator[Supports]:
    """Stacks of supports of one size, the largest first."""
    sizes = supports.sum(-1)
    for size in np.unique(sizes)[::-1]:
        group = supports[sizes == size]
        yield from np.split(group, range(_CHUNK, len(group), _CHUNK))


def _new_inside(family: Family, support: Supports, known: list[Family]) -> list[Family]:
    """The family through its most central state, unless it misses its face or is known."""
    if any(_is_part(family, other) for other in known if other.support[support].all()):
        return []
    from scipy.optimize import linprog

    # The unknowns are the way along the family and the least share, which is to be largest.
    limits = np.column_stack((-family.directions.T[support], np.ones(support.sum())))
    least = np.eye(family.dimension + 1)[-1]
    best = linprog(-least, limits, family.flat[support], bounds=(None, None)).x
    if best is None or best[-1] < _TOUCHING:
        return []
    return [replace(family, flat=family.flat + best[:-1] @ family.directions)]


def _is_part(family: Family, other: Family) -> bool:
    spanning = np.vstack((family.flat - other.flat, family.directions))
    return bool(abs(_across(other, spanning)).max() < 10 * _TOUCHING)


def _across(family: Family, changes: Floats) -> Floats:
    """What is left of changes of state without their parts along a family."""
    rest: Floats = changes - changes @ np.linalg.pinv(family.directions) @ family.directions
    return rest

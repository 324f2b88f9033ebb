"""Conditions under which memory loss leaves learners one fixed point only."""

import numpy as np

from gamenoise.forms import BestShot, Group, NormalForm, Pairwise
from gamenoise.numeric.deterministic.equations.learners import Learners
from gamenoise.numeric.deterministic.equations.simplices import Matrix, scale_rows
from gamenoise.solvers.uniqueness import is_monotone, largest_contrast
from gamenoise.states import offsets
from gamenoise.table import Floats

_ROUNDING = 1e-13
_ITERATIONS = 50


def is_unique(flow: Learners) -> bool:
    """Whether the logit response is a contraction, or the game nearly one of opposed interests."""
    return bool(flow.logit.all()) and (_contracts(flow) or _is_monotone(flow))


def _contracts(flow: Learners) -> bool:
    """A change of one in the spread of a player's log-odds moves at most 1/4 of its probability."""
    firsts = offsets(flow.space.shape)[:-1]
    sharpness, played = (flow.beta / flow.alpha)[firsts], 1 - flow.forgone[firsts]
    influence = _influence(flow)
    own = 2 * played * flow.payoffs.scale
    weights = np.ones(len(firsts))
    # Any positive weights bound the spectral radius; iteration improves them.
    for _ in range(_ITERATIONS):
        plain, partial = (matrix @ weights for matrix in influence)
        image = sharpness * ((1 - played) * plain + played * partial + own * weights) / 4
        if (image <= weights * (1 + _ROUNDING)).all():
            return True
        if (image > weights).all():
            break
        weights = (weights + image) / (weights + image).max()
    return False


def _influence(flow: Learners) -> tuple[Matrix, Matrix]:
    """How much a switch by q can change a gap between two of p's payoffs, and those as played."""
    form, table = flow.payoffs.form, flow.payoffs.table
    meets: Matrix
    match form:
        case BestShot():
            meets, gap, single = form.graph.adjacency(), abs(table.sum()), abs(table).max()
        case Pairwise():
            meets, (gap, single) = form.graph.adjacency(), _switch_effects(table[..., np.newaxis])
        case Group():
            meets = 1 - np.eye(form.size)
            gap, single = _switch_effects(table[:, form.successors[-1]].swapaxes(1, 2))
        case NormalForm():
            effects = np.zeros((2, len(table), len(table)))
            for p, q in np.argwhere(1 - np.eye(len(table))):
                pair = np.moveaxis(table[p], (p, q), (0, 1))
                effects[:, p, q] = _switch_effects(pair.reshape(*pair.shape[:2], -1))
            return effects[0], 2 * effects[1]
    return gap * meets, 2 * single * meets


def _switch_effects(payoffs: Floats) -> tuple[float, float]:
    """For `[own, other, rest]`: the other's largest effect on a payoff gap and on a payoff."""
    return largest_contrast(payoffs), np.ptp(payoffs, axis=1).max()


def _is_monotone(flow: Learners) -> bool:
    space, matrix = flow.space, flow.payoffs.gaps
    if matrix is None or not flow.in_full:
        return False
    centring = np.eye(space.size) - space.siblings * space.uniform
    slopes = centring @ scale_rows(flow.beta / flow.alpha, matrix) @ centring
    weights, sizes = np.ones(space.size), space.largest(abs(slopes).max(-1))
    if len(space.shape) == 2 and sizes.all():
        weights = 1 / sizes  # these make the game zero-sum, if any do
    firsts = offsets(space.shape)[:-1]
    return is_monotone(scale_rows(weights, slopes), weights[firsts], space.shape)

"""A test that memory loss leaves just one interior fixed point."""

import numpy as np

from gamenoise.symbolic.algebra.polynomials import tidy
from gamenoise.symbolic.algebra.trees import symbols_in
from gamenoise.symbolic.dynamics.base import column
from gamenoise.symbolic.rest.faces import Face
from gamenoise.table import Floats


def is_monotone(face: Face) -> bool:
    """Whether, between any two states, memory loss pulls back more than the payoffs push.

    Two fixed points would have sum_p r_p dx_p . d ln x_p = dx . dV, where V are the leads in
    payoff. The left side is at least sum_p r_p |dx_p|^2 in the 1-norm (Pinsker's inequality), and
    only the symmetric part of dV/dx enters the right side. In a zero-sum game that part is 0.
    """
    dynamics = face.dynamics
    betas = dynamics.model.exact("beta")
    if any(dynamics.losses == 0) or any(betas == 0):
        return False
    gains = zip(dynamics.gains(face.state), betas, strict=True)
    leads = column([gain / beta for own, beta in gains for gain in own.values()])
    slopes = dynamics.gradients(leads)
    symmetric = tidy((slopes + slopes.T).flat)
    ratios = tidy(dynamics.losses / betas)
    if not any(symmetric) or symbols_in(*symmetric, *ratios):
        return not any(symmetric)
    matrix, players = np.array(symmetric, float).reshape(slopes.shape), range(len(betas))
    owned = [dynamics.owners == player for player in players]
    push = [[_largest_contrast(matrix[np.ix_(p, q)]) / 8 for q in owned] for p in owned]
    pull = np.diag(np.array(ratios, float) * (1 - 1e-9))
    return bool(np.linalg.eigvalsh(pull - push)[0] > 0)


def _largest_contrast(block: Floats) -> float:
    """The largest M_ik - M_il - M_jk + M_jl, where the last strategies have entries 0."""
    full = np.pad(block, (0, 1))
    return float(np.ptp(full[:, np.newaxis] - full, axis=-1).max())

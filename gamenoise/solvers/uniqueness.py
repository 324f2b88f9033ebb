"""When memory loss pulls back more than payoffs push, so that learners have one fixed point."""

import numpy as np

from gamenoise.states import Shape, owners, split
from gamenoise.table import Floats

# The pull must be stronger by this share, which is more than the rounding of the test.
_MARGIN = 1e-9


def is_monotone(slopes: Floats, ratios: Floats, shape: Shape) -> bool:
    """Whether the fixed point is unique, given each player's r and the constant d payoff_i / d x_j.

    Two fixed points would have sum_p r_p dx_p . d ln x_p = dx . slopes dx. By Pinsker's inequality
    the left side is at least sum_p r_p |dx_p|^2 in the 1-norm, and twice that in the 2-norm. Only
    the symmetric part of the slopes enters the right side, and in a zero-sum game that is 0.
    """
    owner = owners(shape)
    roots = np.sqrt(ratios * (1 - _MARGIN))[owner]
    symmetric = (slopes + slopes.T) / 2 / roots / roots[:, np.newaxis]
    centring = np.eye(len(owner)) - (owner[:, np.newaxis] == owner) / np.array(shape)[owner]
    if np.linalg.eigvalsh(centring @ symmetric @ centring)[-1] < 2:
        return True
    if max(shape) == 2:  # then the two norms say the same
        return False
    blocks = [split(columns.T, shape) for columns in split(symmetric, shape)]
    pushes = [
        [largest_contrast(block) / 4 if block.any() else 0 for block in row] for row in blocks
    ]
    return bool(np.linalg.eigvalsh(pushes)[-1] < 1)


def largest_contrast(table: Floats) -> float:
    """The largest M_ik - M_il - M_jk + M_jl, with any further axes held fixed."""
    return float(max(np.ptp(table - table[:, [k]], axis=0).max() for k in range(table.shape[1])))

"""A test that memory loss leaves just one interior fixed point."""

import numpy as np

from gamenoise.solvers import uniqueness
from gamenoise.states import independent
from gamenoise.symbolic.algebra.polynomials import tidy
from gamenoise.symbolic.algebra.trees import symbols_in
from gamenoise.symbolic.dynamics.base import column
from gamenoise.symbolic.rest.faces import Face


def is_monotone(face: Face) -> bool:
    """Whether, between any two states, memory loss pulls back more than the payoffs push."""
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
    # The leads are against each player's last strategy, whose own rows and columns are 0.
    shape, kept = dynamics.model.shape, independent(dynamics.model.shape)
    matrix = np.zeros((sum(shape), sum(shape)))
    matrix[np.ix_(kept, kept)] = np.array(symmetric, float).reshape(slopes.shape) / 2
    return uniqueness.is_monotone(matrix, np.array(ratios, float), shape)

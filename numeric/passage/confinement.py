"""How far learners can get from their start, whatever is played.

If s never earns more than D above t in a round, then ln(x_s / x_t) never exceeds the larger of
its start and beta D / alpha.
"""

from typing import NamedTuple

import numpy as np

from gamenoise.forms import BestShot, NormalForm, Pairwise
from gamenoise.processes.learning import Learning
from gamenoise.table import Floats


class Confinement(NamedTuple):
    """Bounds on each probability, and the least that each player keeps outside any one strategy."""

    lowest: Floats
    highest: Floats
    impurity: Floats


def confinement(model: Learning, start: Floats) -> Confinement:
    """Bounds that hold at all times for every run from a flat start."""
    exists = np.arange(max(model.shape)) < np.array(model.shape)[:, np.newaxis]
    first = np.zeros(exists.shape)
    first[exists] = start
    alpha, beta = (model.floats(name)[:, np.newaxis, np.newaxis] for name in ("alpha", "beta"))
    alive = (first > 0) | (exists & (alpha[..., 0] == 1))
    with np.errstate(all="ignore"):
        # fmax passes over 0 / 0, where nothing drives a ratio or both strategies start at 0.
        ratios = first[:, :, np.newaxis] / first[:, np.newaxis]
        greatest = np.fmax(ratios, np.exp(beta * _advantages(model) / alpha))
        # A strategy's odds are the sum of its rivals' probabilities over its own.
        rivals = alive[:, np.newaxis] & ~np.eye(exists.shape[1], dtype=bool)
        least_odds = np.where(alive, np.where(rivals, 1 / greatest, 0).sum(2), np.inf)
        most_odds = np.where(alive, np.where(rivals, greatest.swapaxes(1, 2), 0).sum(2), np.inf)
        impurity = 1 / (1 + 1 / least_odds.min(1))
    return Confinement(1 / (1 + most_odds[exists]), 1 / (1 + least_odds[exists]), impurity)


def _advantages(model: Learning) -> Floats:
    """`[player, s, t]`: at least the most by which a round can reinforce s more than t."""
    form, table = model.game.form, model.game.table.floats
    forgone = model.forgone_weight.floats.reshape(-1, 1, 1)
    if isinstance(form, NormalForm):
        own = [np.moveaxis(table[p], p, 0).reshape(n, -1) for p, n in enumerate(form.shape)]
    else:
        own = [np.diag(table) if isinstance(form, BestShot) else table]
    in_full, played_only = np.zeros((2, len(own), max(form.shape), max(form.shape)))
    for player, payoffs in enumerate(own):
        count = len(payoffs)
        in_full[player, :count, :count] = [(row - payoffs).max(1) for row in payoffs]
        played_only[player, :count, :count] = np.maximum.outer(payoffs.max(1), -payoffs.min(1))
    # The advantage is convex in the weight on forgone payoffs.
    advantages: Floats = forgone * in_full + (1 - forgone) * np.maximum(played_only, 0)
    if isinstance(form, Pairwise):
        return advantages * form.graph.degrees.reshape(-1, 1, 1)
    return advantages

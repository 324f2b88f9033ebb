"""Realpe-Gomez et al., Fig. 6: memory loss above beta / 4 makes the Hawk-Dove centre stable."""

import numpy as np
from matplotlib.figure import Figure

from gamenoise import Learning, games, numeric, plot, verify


def draw(seed: int = 0) -> tuple[Figure, list[verify.Report]]:
    model = Learning(games.hawk_dove(), beta=0.1, N=1)
    starts = np.random.default_rng(seed).dirichlet([1, 1], size=(5, 2))
    figure, axes = plot.panels(2, 3)
    for upper, lower, alpha in zip(axes[:3], axes[3:], (0.01, 0.025, 0.05), strict=True):
        learners = model.subs(alpha=alpha)
        points = numeric.fixed_points(learners)
        plot.portrait(learners, points, numeric.trajectory(learners, starts, 2000), ax=upper)
        run = numeric.simulate(learners, starts[0], 2000, seed=seed)
        plot.portrait(learners, points, runs=run, ellipses=True, ax=lower)
        upper.set_title(rf"$\alpha = {alpha}$")
    stable, centre = model.subs(alpha=0.05, N=10), [0.5, 0.5]
    return figure, [
        verify.claim(stable, verify.Threshold("alpha"), "beta / 4", at=centre, seed=seed),
        verify.check(stable, seed, at=centre, quantities=[verify.Variance(0)]),
    ]

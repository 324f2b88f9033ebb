"""Realpe-Gomez et al., Fig. 9: noise or an uneven start takes best-shot players to a corner."""

import numpy as np
from matplotlib.figure import Figure

from gamenoise import Learning, games, numeric, plot, verify
from gamenoise.figures.cubic_graph import GRAPH


def draw(seed: int = 0) -> tuple[Figure, list[verify.Report]]:
    model = Learning(games.best_shot(GRAPH, a=7, b=1), r=0, beta=0.01, N=10)
    start, duration = [0.7, 0.3], 2000
    run = numeric.simulate(model, start, duration, every=10, seed=seed)
    end = run.states[0, -1]
    contributes = end[::2] > 0.5
    nudged = 0.7 + np.where(contributes, 1, -1) * np.random.default_rng(seed).uniform(0, 1e-3, 10)
    uneven = numeric.trajectory(
        model, np.column_stack((nudged, 1 - nudged)), duration, "continuous"
    )
    even = numeric.trajectory(model, start, duration, "continuous")

    figure, (left, middle, right) = plot.panels(1, 3)
    shown = 2 * np.argsort(contributes)[[0, 1, -1]]
    for ax, paths, title in (
        (left, run, "learning"),
        (middle, uneven, "flow from an uneven start"),
    ):
        plot.time_series(paths, entries=shown.tolist(), ax=ax).set_title(title)
        ax.plot(even.times, even.states[:, 0], "k--", linewidth=1, label="flow from an even start")
        plot.legend(ax, below=True)
    plot.network(model, end, ax=right).set_title("where learning ends")
    return figure, [verify.check(model, seed, at=start, quantities=[verify.Displacement(100)])]

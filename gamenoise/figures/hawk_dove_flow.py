"""Realpe-Gomez et al., Fig. 1: noise takes Hawk-Dove learners off the diagonal."""

from matplotlib.figure import Figure

from gamenoise import Learning, games, numeric, plot, verify


def draw(seed: int = 0) -> tuple[Figure, list[verify.Report]]:
    model = Learning(games.hawk_dove(), alpha=0, beta=0.01, N=5)
    start = [0.1, 0.9]
    orbit = numeric.trajectory(model, start, 6000, time="continuous")
    run = numeric.simulate(model, start, 6000, seed=seed)
    figure, (ax,) = plot.panels()
    plot.portrait(model, numeric.fixed_points(model), orbit, run, ax=ax)
    return figure, [verify.check(model, seed, at=start, quantities=[verify.Displacement(300)])]

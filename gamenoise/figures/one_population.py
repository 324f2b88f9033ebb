"""Realpe-Gomez et al., Fig. 5: one Hawk-Dove population takes a time ~ exp(cN) to escape."""

from matplotlib.figure import Figure

from gamenoise import Ball, Evolution, Fixation, games, numeric, plot, verify
from gamenoise.figures.linear_escape import linear_theory


def draw(seed: int = 0) -> tuple[Figure, list[verify.Report]]:
    model = Evolution(games.hawk_dove(), "local", selection=1)
    centre = [0.5, 0.5]
    figure, (left, right) = plot.panels(1, 2)
    reports = []
    for R, step in ((0.1, 100), (0.15, 40), (0.2, 20)):
        sizes, region = range(step, 10 * step, step), Ball(R, strategies=[0])
        study = verify.scaling(model, region, sizes, centre, runs=200, seed=seed)
        theory = {"corrected": study.predictions, **linear_theory(model, R, sizes, "exponential")}
        plot.escape_times(study.passages, theory, label=f"R = {R}", ax=left)
        escape = [verify.EscapeTime(region)]
        reports.append(verify.check(model.subs(N=100), seed, at=centre, quantities=escape))
    left.set(xscale="linear", title="escape")
    plot.legend(left, below=True)

    times = verify.scaling(model, Fixation(), range(4, 37, 4), centre, runs=200, seed=seed).passages
    exact = [numeric.passage_time(t.model, Fixation(), centre, method="exact").mean for t in times]
    plot.escape_times(times, {"exact": exact}, ax=right).set(xscale="linear", title="fixation")
    return figure, reports

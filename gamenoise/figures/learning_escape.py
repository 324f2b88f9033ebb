"""Realpe-Gomez et al., Fig. 3: learners leave the Hawk-Dove saddle in a time ~ ln N."""

from matplotlib.figure import Figure

from gamenoise import Learning, Slab, games, plot, verify
from gamenoise.figures.linear_escape import linear_theory


def draw(seed: int = 0) -> tuple[Figure, list[verify.Report]]:
    model = Learning(games.hawk_dove(), alpha=0, beta=0.01)
    sizes = (1, 3, 10, 30, 100, 300, 1000, 3000, 10_000)
    centre = [0.5, 0.5]
    figure, (ax,) = plot.panels()
    reports = []
    for R in (0.01, 0.05, 0.2):
        region = Slab(R, [[1, 0], [-1, 0]])
        study = verify.scaling(model, region, sizes, centre, runs=1000, seed=seed)
        theory = linear_theory(model, R, sizes, "logarithmic")
        plot.escape_times(study.passages, theory, label=f"R = {R}", ax=ax)
        escape = [verify.EscapeTime(region)]
        reports.append(verify.check(model.subs(N=100), seed, at=centre, quantities=escape))
    ax.set(yscale="linear", ylim=(0, 3500))
    plot.legend(ax, below=True)
    return figure, reports

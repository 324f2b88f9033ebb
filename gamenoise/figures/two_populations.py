"""Realpe-Gomez et al., Fig. 4: two Hawk-Dove populations escape and fixate in a time ~ ln N."""

from matplotlib.figure import Figure

from gamenoise import Evolution, Fixation, Slab, games, plot, verify
from gamenoise.figures.linear_escape import linear_theory


def draw(seed: int = 0) -> tuple[Figure, list[verify.Report]]:
    model = Evolution(games.hawk_dove(), "local", selection=1, populations=2)
    sizes = (20, 50, 100, 200, 500, 1000, 2000, 5000)
    centre = [0.5, 0.5]
    figure, (left, right) = plot.panels(1, 2)
    reports = []
    for R in (0.05, 0.1, 0.2):
        region = Slab(R, [[1, 0], [-1, 0]])
        study = verify.scaling(model, region, sizes, centre, runs=1000, seed=seed)
        theory = {"corrected": study.predictions, **linear_theory(model, R, sizes, "logarithmic")}
        plot.escape_times(study.passages, theory, label=f"R = {R}", ax=left)
        escape = [verify.EscapeTime(region)]
        reports.append(verify.check(model.subs(N=100), seed, at=centre, quantities=escape))
    left.set(yscale="linear", ylim=(0, 16), title="escape")
    plot.legend(left, below=True)

    study = verify.scaling(model, Fixation(), sizes, centre, runs=1000, seed=seed)
    plot.escape_times(study.passages, study.predictions, ax=right)
    right.set(yscale="linear", title="fixation")
    return figure, reports

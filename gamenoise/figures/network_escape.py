"""Realpe-Gomez et al., Fig. 8: escape in the best-shot game below, at and above r_c."""

from matplotlib.figure import Figure

from gamenoise import Ball, Learning, games, numeric, plot, verify
from gamenoise.figures.cubic_graph import GRAPH


def draw(seed: int = 0) -> tuple[Figure, list[verify.Report]]:
    model = Learning(games.best_shot(GRAPH, a=7, b=1), r=2, beta=0.01)
    centre, region = [0.5, 0.5], Ball("sqrt(0.001)", strategies=["contribute"])
    escape = verify.EscapeTime(region)
    critical = numeric.at(model, centre).critical("r")[0].value
    sizes = (10, 20, 50, 100, 200, 500, 1000)
    figure, (ax,) = plot.panels()
    reports = []
    for r, largest in ((1, 1000), (critical, 1000), (1.4, 200)):
        shown = [N for N in sizes if largest >= N]
        study = verify.scaling(model.subs(r=r), region, shown, centre, runs=200, seed=seed)
        label = f"r = {r:.4g}"
        if r == critical:
            label += f", slope {study.exponent:.2f}"
        plot.escape_times(study.passages, study.predictions, label=label, ax=ax)
        reports.append(verify.check(model.subs(r=r, N=30), seed, at=centre, quantities=[escape]))
    return figure, reports

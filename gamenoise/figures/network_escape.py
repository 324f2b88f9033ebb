"""Realpe-Gomez et al., Fig. 8: escape in the best-shot game below, at and above r_c."""

from matplotlib.figure import Figure

from gamenoise import Ball, Learning, games, numeric, plot, verify
from gamenoise.figures.cubic_graph import GRAPH


def draw(seed: int = 0) -> tuple[Figure, list[verify.Report]]:
    model = Learning(games.best_shot(GRAPH, a=7, b=1), r=2, beta=0.01)
    centre, region = [0.5, 0.5], Ball("sqrt(0.001)", strategies=["contribute"])
    escape = verify.EscapeTime(region)
    critical = numeric.at(model, centre).critical("r")[0].value
    sizes = (1, 3, 10, 30, 100, 300, 1000)
    figure, (ax,) = plot.panels()
    reports = []
    for r, largest in ((1, 1000), (critical, 1000), (1.4, 300)):
        models = [model.subs(r=r, N=N) for N in sizes if largest >= N]
        times = [numeric.passage_time(m, region, centre, runs=100, seed=seed) for m in models]
        theory = [verify.predict(m, escape, centre) for m in models]
        plot.escape_times(times, theory, label=f"r = {r:.4g}", ax=ax)
        reports.append(verify.check(model.subs(r=r, N=30), seed, at=centre, quantities=[escape]))
    return figure, reports

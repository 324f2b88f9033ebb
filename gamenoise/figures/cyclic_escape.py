"""Realpe-Gomez et al., Fig. 7: escape in rock-paper-scissors below, at and above alpha_c."""

from matplotlib.figure import Figure

from gamenoise import Ball, Learning, games, numeric, plot, verify

ALPHA = "\N{GREEK SMALL LETTER ALPHA}"


def draw(seed: int = 0) -> tuple[Figure, list[verify.Report]]:
    model = Learning(games.rock_paper_scissors(), alpha=0.01, beta=0.1)
    centre, region = ["1/3"] * 3, Ball(0.1)
    escape = verify.EscapeTime(region)
    critical = numeric.at(model, centre).critical("alpha")[0].value
    sizes = (1, 3, 10, 30, 50, 100, 150, 300, 1000, 3000, 10_000)
    figure, (ax,) = plot.panels()
    reports = []
    for alpha, largest in ((0, 10_000), (critical, 10_000), (0.01, 150)):
        shown = [N for N in sizes if largest >= N]
        study = verify.scaling(model.subs(alpha=alpha), region, shown, centre, runs=400, seed=seed)
        label = f"{ALPHA} = {alpha:.4g}"
        if alpha == critical:
            label += f", slope {study.exponent:.2f}"
        plot.escape_times(study.passages, study.predictions, label=label, ax=ax)
        checked = model.subs(alpha=alpha, N=30)
        reports.append(verify.check(checked, seed, at=centre, quantities=[escape]))
    return figure, reports

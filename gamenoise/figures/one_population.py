"""Realpe-Gomez et al., Fig. 5: one Hawk-Dove population takes a time ~ exp(cN) to escape."""

from matplotlib.figure import Figure

from gamenoise import Ball, Evolution, Fixation, games, numeric, plot, symbolic, verify


def draw(seed: int = 0) -> tuple[Figure, list[verify.Report]]:
    model = Evolution(games.hawk_dove(), "local", selection=1)
    centre = [0.5, 0.5]
    figure, (left, right) = plot.panels(1, 2)
    reports = []
    for R, sizes in (
        (0.1, range(100, 801, 100)),
        (0.15, range(40, 361, 40)),
        (0.2, range(20, 201, 20)),
    ):
        models, region = [model.subs(N=N) for N in sizes], Ball(R, strategies=[0])
        escape = verify.EscapeTime(region)
        times = [numeric.passage_time(m, region, centre, runs=200, seed=seed) for m in models]
        linear = [("-1/4", 1 / (4 * m.N), R) for m in models]  # Eqs. 21 and 22
        theory = {
            "corrected": [verify.predict(m, escape, centre) for m in models],
            "Eq. 13": [symbolic.mean_escape_time(*process) for process in linear],
            "Eq. 56": [symbolic.escape_asymptotes(*p)["exponential"].leading for p in linear],
        }
        plot.escape_times(times, theory, label=f"R = {R}", ax=left)
        reports.append(verify.check(model.subs(N=100), seed, at=centre, quantities=[escape]))
    left.set(xscale="linear", title="escape")
    plot.legend(left, below=True)

    models = [model.subs(N=N) for N in range(4, 37, 4)]
    times = [numeric.passage_time(m, Fixation(), centre, runs=200, seed=seed) for m in models]
    exact = [numeric.passage_time(m, Fixation(), centre, method="exact").mean for m in models]
    plot.escape_times(times, {"exact": exact}, ax=right).set(xscale="linear", title="fixation")
    return figure, reports

"""Realpe-Gomez et al., Fig. 4: two Hawk-Dove populations escape and fixate in a time ~ ln N."""

from matplotlib.figure import Figure

from gamenoise import Evolution, Fixation, Slab, games, numeric, plot, symbolic, verify


def draw(seed: int = 0) -> tuple[Figure, list[verify.Report]]:
    model = Evolution(games.hawk_dove(), "local", selection=1, populations=2)
    models = [model.subs(N=N) for N in (20, 50, 100, 200, 500, 1000, 2000, 5000)]
    centre = [0.5, 0.5]
    mode = numeric.at(model, centre).slowest_mode
    figure, (left, right) = plot.panels(1, 2)
    reports = []
    for R in (0.05, 0.1, 0.2):
        region = Slab(R, [[1, 0], [-1, 0]])
        times = [numeric.passage_time(m, region, centre, runs=1000, seed=seed) for m in models]
        linear = [(mode.rate, mode.noise / m.N, R) for m in models]
        theory = {
            "Eq. 13": [symbolic.mean_escape_time(*process) for process in linear],
            "Eq. 54": [symbolic.escape_asymptotes(*p)["logarithmic"].leading for p in linear],
        }
        plot.escape_times(times, theory, label=f"R = {R}", ax=left)
        escape = [verify.EscapeTime(region)]
        reports.append(verify.check(model.subs(N=100), seed, at=centre, quantities=escape))
    left.set(yscale="linear", ylim=(0, 16), title="escape")
    plot.legend(left, below=True)

    times = [numeric.passage_time(m, Fixation(), centre, runs=1000, seed=seed) for m in models]
    predicted = [verify.predict(m, verify.EscapeTime(Fixation()), centre) for m in models]
    plot.escape_times(times, predicted, ax=right).set(yscale="linear", title="fixation")
    return figure, reports

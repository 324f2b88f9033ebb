"""Realpe-Gomez et al., Fig. 4: two Hawk-Dove populations escape and fixate in a time ~ ln N."""

from matplotlib.figure import Figure

from gamenoise import Evolution, Fixation, Slab, games, numeric, plot, symbolic, verify


def draw(seed: int = 0) -> tuple[Figure, list[verify.Report]]:
    model = Evolution(games.hawk_dove(), "local", selection=1, populations=2)
    sizes = (20, 50, 100, 200, 500, 1000, 2000, 5000)
    centre = [0.5, 0.5]
    mode = numeric.at(model, centre).slowest_mode
    variance = mode.noise / 2  # the mode counts both strategies, and the slab only the first
    figure, (left, right) = plot.panels(1, 2)
    reports = []
    for R in (0.05, 0.1, 0.2):
        region = Slab(R, [[1, 0], [-1, 0]])
        study = verify.scaling(model, region, sizes, centre, runs=1000, seed=seed)
        linear = [(mode.rate, variance / N, R) for N in sizes]
        theory = {
            "corrected": study.predictions,
            "Eq. 13": [symbolic.mean_escape_time(*process) for process in linear],
            "Eq. 54": [symbolic.escape_asymptotes(*p)["logarithmic"].leading for p in linear],
        }
        plot.escape_times(study.passages, theory, label=f"R = {R}", ax=left)
        escape = [verify.EscapeTime(region)]
        reports.append(verify.check(model.subs(N=100), seed, at=centre, quantities=escape))
    left.set(yscale="linear", ylim=(0, 16), title="escape")
    plot.legend(left, below=True)

    study = verify.scaling(model, Fixation(), sizes, centre, runs=1000, seed=seed)
    plot.escape_times(study.passages, study.predictions, ax=right)
    right.set(yscale="linear", title="fixation")
    return figure, reports

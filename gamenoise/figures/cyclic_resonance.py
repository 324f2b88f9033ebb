"""Galla, Fig. 4: noise sustains cycles around the stable centre of rock-paper-scissors."""

from matplotlib.figure import Figure

from gamenoise import Learning, games, numeric, plot, verify
from gamenoise.figures.cyclic_drift import distance


def draw(seed: int = 0) -> tuple[Figure, list[verify.Report]]:
    model = Learning(games.rock_paper_scissors(), alpha=0.01, beta=0.1, N=10)
    centre = numeric.at(model, ["1/3"] * 3)
    start, duration = [0.6, 0.2, 0.2], 1000
    orbit = numeric.trajectory(model, start, duration)
    figure, (distances, simplex, series, spectra) = plot.panels(2, 2)

    run = numeric.simulate(model, start, duration, seed=seed)
    plot.portrait(model, [centre], orbit, run, ax=simplex)
    plot.time_series(run, centre, entries=[0], label="N = 10", ax=series)

    reports = []
    for N in (1, 2, 3, 10):
        learners = model.subs(N=N)
        runs = numeric.simulate(learners, start, duration, runs=1000, every=50, seed=seed)
        plot.averages(runs, orbit, of=distance, label=f"N = {N}", ax=distances)
        report = verify.check(learners, seed, quantities=[verify.Variance(0), verify.Spectrum(0)])
        plot.spectrum(report.samples[0].spectra[0], label=f"N = {N}", ax=spectra)
        reports.append(report)
    distances.set_ylabel("distance $H$ from the centre")
    spectra.set(xscale="linear", yscale="linear", xlim=(0.02, 0.09), ylim=(0, 6))
    large = model.subs(N=1000)
    return figure, [*reports, verify.check(large, seed, quantities=[verify.Variance(0)])]

"""Galla, Fig. 2: the distribution and spectrum of defection in the prisoner's dilemma."""

from matplotlib.figure import Figure

from gamenoise import Learning, games, numeric, plot, verify


def draw(seed: int = 0) -> tuple[Figure, list[verify.Report]]:
    model = Learning(games.prisoners_dilemma(), alpha=0.5, beta=0.5)
    (point,) = numeric.fixed_points(model)
    figure, (left, right) = plot.panels(1, 2)
    reports = []
    for N in (10, 100, 1000):
        learners = model.subs(N=N)
        runs = numeric.simulate(learners, point.state, 50, runs=100_000, every=50, seed=seed)
        plot.histogram(learners, runs.states[:, -1], point, entry=1, label=f"N = {N}", ax=left)
        report = verify.check(learners, seed, quantities=[verify.Variance(0), verify.Spectrum(0)])
        plot.spectrum(report.samples[0].spectra[0], label=f"N = {N}", ax=right)
        reports.append(report)
    return figure, reports

"""Realpe-Gomez et al., Fig. 2: without memory loss, the fixation time grows as ln N."""

from matplotlib.figure import Figure

from gamenoise import Fixation, Learning, games, numeric, plot, verify


def draw(seed: int = 0) -> tuple[Figure, list[verify.Report]]:
    model = Learning(games.hawk_dove(), alpha=0, beta=0.01)
    centre, corner = [0.5, 0.5], [0.1, 0.9]
    figure, (left, right) = plot.panels(1, 2)

    for N in (1, 100, 10_000):
        run = numeric.simulate(model.subs(N=N), corner, 5000, every=10, seed=seed)
        plot.time_series(run, label=f"N = {N}", ax=left)
    orbit = numeric.trajectory(model, corner, 5000, time="continuous")
    left.plot(orbit.times, orbit.states[:, 0], "k--", linewidth=1, label="replicator flow")
    plot.legend(left, below=True)

    # The caption names both starts.
    region = Fixation(threshold=1e-5)
    for start in (centre, corner):
        study = verify.scaling(model, region, [1, 10, 100, 1000, 10_000], start, seed=seed)
        label = f"from {start[0]}: {study.fits['logarithmic']}"
        plot.escape_times(study.passages, study.predictions, label=label, ax=right)
    right.set_yscale("linear")
    plot.legend(right, below=True)
    fixation = [verify.EscapeTime(region)]
    models = [model.subs(N=N) for N in (1, 100, 10_000)]
    return figure, [verify.check(m, seed, at=centre, quantities=fixation) for m in models]

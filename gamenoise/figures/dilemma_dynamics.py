"""Galla, Fig. 1: memory loss keeps some cooperation in the prisoner's dilemma."""

from matplotlib.figure import Figure

from gamenoise import Learning, games, numeric, plot, verify

ALPHA = "\N{GREEK SMALL LETTER ALPHA}"


def draw(seed: int = 0) -> tuple[Figure, list[verify.Report]]:
    model = Learning(games.prisoners_dilemma(), beta=0.5, N=10)
    start, defection, duration = [0.5, 0.5], 1, 20
    figure, (means, branches, singles) = plot.panels(1, 3)
    reports = []
    for alpha in (0, 0.25, 0.5, 0.75):
        learners, label = model.subs(alpha=alpha), f"{ALPHA} = {alpha}"
        runs = numeric.simulate(learners, start, duration, runs=1000, seed=seed)
        orbit = numeric.trajectory(learners, start, duration)
        plot.averages(runs, orbit, of=defection, label=label, ax=means)
        run = numeric.simulate(learners, start, 100, seed=seed)
        plot.time_series(run, entries=[defection], label=label, ax=singles)
        mean = [verify.Displacement(duration)]
        reports.append(verify.check(learners, seed, at=start, quantities=mean))

    for beta, dashes in ((1, "-"), (0.5, "--"), (0.1, ":")):
        (branch,) = numeric.branches(model.subs(beta=beta), "alpha", (0.002, 1), principal=True)
        branches.plot(
            branch.values, branch.states[:, defection], "k" + dashes, label=rf"$\beta$ = {beta}"
        )
    branches.set(xlabel=r"$\alpha$", ylabel="probability of D at the fixed point", xlim=(0, 1))
    plot.legend(branches, below=True)
    return figure, reports

"""Galla, Fig. 3: without memory loss, rock-paper-scissors learners drift to the edges."""

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from gamenoise import Learning, games, numeric, plot, verify


def distance(states: NDArray[np.float64]) -> NDArray[np.float64]:
    """H = -ln(27 x_R x_P x_S) of the first player, which is 0 at the centre."""
    return np.asarray(-np.log(27 * states[..., :3].prod(-1)))


def draw(seed: int = 0) -> tuple[Figure, list[verify.Report]]:
    model = Learning(games.rock_paper_scissors(), alpha=0, beta=0.1)
    start, duration = [0.4, 0.3, 0.3], 1000
    orbit = numeric.trajectory(model, start, duration)
    figure, (left, right) = plot.panels(1, 2)
    for N in (1, 10, 100):
        runs = numeric.simulate(model.subs(N=N), start, duration, runs=1000, every=50, seed=seed)
        plot.averages(runs, orbit, of=distance, label=f"N = {N}", ax=left)
    left.set_ylabel("distance $H$ from the centre")

    learners = model.subs(N=10)
    run = numeric.simulate(learners, start, duration, seed=seed)
    plot.time_series(run, entries=[0], label="N = 10", ax=right)
    right.plot(orbit.times, orbit.states[:, 0], "k--", linewidth=1, label="deterministic")
    plot.legend(right, below=True)
    drift = [verify.Displacement(50)]
    return figure, [
        verify.check(model.subs(N=N), seed, at=start, quantities=drift) for N in (1, 100)
    ]

import io

import matplotlib
import mpmath
import networkx
import numpy as np
import pytest

from gamenoise import Evolution, Game, GameNoiseError, Learning, games, numeric, plot, verify

HAWK_DOVE = Learning(games.hawk_dove(), alpha=0.05, beta=0.1, N=10)
LABELS = ["$a_$", "_R&D", r"50% \frac"]
CYCLE = Evolution(
    Game.symmetric([[0, -1, 2], [2, 0, -1], [-1, 2, 0]], LABELS),
    "fermi",
    N=30,
    selection=1,
    mutation=0.05,
)


@pytest.fixture
def ax():
    return plot.panels()[1][0]


def line(ax, label):
    return next(line for line in ax.lines if line.get_label() == label).get_xydata()


def test_the_portrait_shows_the_flow_and_points_by_stability(ax):
    model = HAWK_DOVE.subs(alpha=0)
    assert plot.portrait(model, numeric.fixed_points(model), ax=ax) is ax
    assert sorted(line(ax, "stable").tolist()) == [[0, 1], [1, 0]]
    assert [0.5, 0.5] in line(ax, "unstable").round(9).tolist()
    (arrows,) = ax.collections
    assert np.array_equal(np.sign(arrows.U.round(9)), np.sign(0.5 - arrows.Y))


def test_a_line_of_fixed_points(ax):
    model = Evolution(games.allc_alld_tft(c=0), "fermi", selection=1)
    ends = line(plot.portrait(model, numeric.fixed_points(model), ax=ax), "fixed points")
    assert sorted(ends.round(3).tolist()) == [[0, 0], [0.5, 0.866]]


def test_no_arrows_where_players_who_start_alike_move_apart(ax):
    game = Game.bimatrix(np.eye(3), -np.eye(3))
    assert not plot.portrait(Learning(game, alpha=0, beta=0.1), ax=ax).collections


def test_the_ellipse_is_two_standard_deviations_away(ax):
    point = numeric.at(HAWK_DOVE, [0.5, 0.5])
    offsets = line(plot.portrait(HAWK_DOVE, [point], ellipses=True, ax=ax), "2 s.d., theory") - 0.5
    squares = (offsets @ np.linalg.inv(point.covariance / 10) * offsets).sum(1)
    assert squares == pytest.approx(4)


def test_the_band_of_a_last_strategy_is_that_of_the_others_by_symmetry(ax):
    point, runs = numeric.at(CYCLE, ["1/3"] * 3), numeric.simulate(CYCLE, ["1/3"] * 3, 5, seed=0)
    heights = [band.get_height() for band in plot.time_series(runs, point, ax=ax).patches]
    assert heights == pytest.approx([4 * np.sqrt(point.covariance[0, 0] / 30)] * 3)


def test_labels_are_shown_as_typed():
    figure, (first, second, third) = plot.panels(1, 3)
    plot.portrait(CYCLE, ax=first)
    plot.time_series(numeric.simulate(CYCLE, ["1/3"] * 3, 5, seed=0), ax=second)
    plot.distribution(numeric.stationary_distribution(CYCLE), log=True, ax=third)
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(svg := io.StringIO(), format="svg")
    assert [svg.getvalue().count(f"{s.replace('&', '&amp;')}<") for s in LABELS] == [3] * 3


def test_rare_mutations_in_two_populations_are_drawn_at_the_corners_alone(ax):
    model = Evolution(games.battle_of_the_sexes(), "fermi", N=6, selection=0.3, populations=2)
    (marks,) = plot.distribution(numeric.rare_mutation_limit(model), ax=ax).collections
    assert sorted(marks.get_offsets().tolist()) == [[0, 0], [0, 1], [1, 0], [1, 1]]


def test_a_histogram_on_a_lattice_does_not_ripple(ax):
    model = Evolution(games.hawk_dove(), N=99, selection=1)
    x = np.repeat(np.arange(100), 10) / 99
    plot.histogram(model, np.column_stack((x, 1 - x)), ax=ax)
    assert ax.containers[0][0].get_ydata()[:-1].astype(float) == pytest.approx(0.99)


def test_averages_and_spectra_have_error_bars(ax):
    runs = numeric.simulate(HAWK_DOVE, [0.5, 0.5], 3, runs=50, seed=0)
    plot.averages(runs, of=1, ax=ax)
    omega = np.array([0.1, 0.2])
    plot.spectrum(
        verify.SpectrumCurve(verify.Spectrum(), "P", omega, omega, omega / 10, omega), ax=ax
    )
    mean, power = (np.ptp(bars[2][0].get_segments()[-1][:, 1]) / 2 for bars in ax.containers)
    assert (mean, power) == pytest.approx((runs.states[:, -1, 1].std(ddof=1) / 50**0.5, 0.02))
    assert len({bars[0].get_marker() for bars in ax.containers}) == 2


def test_times_beyond_a_float_and_lower_bounds(ax):
    censored = numeric.PassageTime(HAWK_DOVE, "simulate", 100.0, 0.0, stopped=np.array([False]))
    vast = numeric.PassageTime(HAWK_DOVE.subs(N=1000), "exact", mpmath.mpf("1e457"), 0.0)
    plot.escape_times([censored, vast], [10, vast.mean], ax=ax)
    assert line(ax, "theory") == pytest.approx(np.array([[10, 1], [1000, 457]]))
    assert line(ax, "lower bound").tolist() == [[10, 2]]


def test_branches_are_dashed_where_unstable(ax):
    plot.bifurcations(numeric.branches(HAWK_DOVE, "alpha", (0.005, 0.05)), ax=ax)
    dashed = np.vstack([each.get_xydata() for each in ax.lines if each.get_linestyle() == "--"])
    assert dashed[:, 1] == pytest.approx(0.5)
    assert dashed[:, 0].max() == pytest.approx(0.025, rel=1e-3)
    assert line(ax, "pitchfork") == pytest.approx(np.array([[0.025, 0.5]]), rel=1e-4)


def test_the_phase_diagram(ax):
    boundary = numeric.stability_boundary(HAWK_DOVE, {"beta": (0.1, 1), "alpha": (0, 0.3)}, lines=3)
    beta, alpha = line(plot.phase_diagram(boundary, ax=ax), "pitchfork").T
    assert alpha == pytest.approx(beta / 4)


def test_basins(ax):
    plot.basins(numeric.basins(HAWK_DOVE.subs(alpha=0.01), 50), ax=ax)
    sides = [set(np.sign(each.get_xydata() @ [1, -1])) for each in ax.lines[:4:2]]
    assert sides == [{1}, {-1}]


def test_nodes_are_shaded_by_strategy(ax):
    model = Learning(games.best_shot(networkx.path_graph(3)))
    plot.network(model, [[1, 0], [0.25, 0.75], [1, 0]], strategy="abstain", ax=ax)
    assert ax.collections[1].get_array().tolist() == [0, 0.75, 0]


def test_refusals(ax):
    with pytest.raises(GameNoiseError, match="from 0 to 3"):
        plot.portrait(HAWK_DOVE, entries=[0, 4], ax=ax)
    with pytest.raises(GameNoiseError, match=r"result of numeric\.branches"):
        plot.bifurcations(HAWK_DOVE, ax=ax)
    with pytest.raises(GameNoiseError, match="on a graph"):
        plot.network(HAWK_DOVE, [0.5, 0.5], ax=ax)
    with pytest.raises(GameNoiseError, match="states that differ"):
        plot.histogram(HAWK_DOVE, [[0.5] * 4, [0.5 + 1e-16] * 4], ax=ax)

import mpmath
import numpy as np
import pytest

from gamenoise import (
    Ball,
    Evolution,
    ExperienceWeighted,
    Extinction,
    Fixation,
    Game,
    GameNoiseError,
    Learning,
    Slab,
    SlowestMode,
    WrightFisher,
    games,
    numeric,
    symbolic,
    verify,
)

HAWK_DOVE, CYCLE = games.hawk_dove(), games.rock_paper_scissors()
HALVES, ACROSS = [0.5, 0.5], [[1, 0], [-1, 0]]
CHASE = Game.bimatrix([[2, 0], [0, 1]], [[0, 1], [1.5, 0]])
UNEVEN = Game.symmetric([[0, 1.2, 0.4], [0.9, 0, 1.1], [1, 0.5, 0]])


def escape(model, region, at=None, **options):
    return verify.predict(model, verify.EscapeTime(region), at, **options)


@pytest.mark.parametrize(
    ("x", "N", "time"), [(0.5, 10, 4223), (0.5, 1000, 5146), (0.1, 10, 4416), (0.1, 1000, 5344)]
)
def test_fixation_of_learners_in_fig_2(x, N, time):
    prediction = escape(Learning(HAWK_DOVE, 0, 0.01, N), Fixation(), [x, 1 - x])
    assert prediction.value == pytest.approx(time, rel=0.01)
    assert "matching" in prediction.method


@pytest.mark.parametrize(
    ("model", "region", "time"),
    [
        (Learning(HAWK_DOVE, 0, 0.01, 10), Slab(0.01, ACROSS), 417.96),
        (Learning(HAWK_DOVE, 0, 0.01, 1000), Slab(0.2, ACROSS), 2625.8),
        (Evolution(HAWK_DOVE, "local", 20, 1, populations=2), Slab(0.05, ACROSS), 0.392797),
        (Evolution(HAWK_DOVE, "local", 400, 1, populations=2), Slab(0.2, ACROSS), 9.570122),
        (Evolution(HAWK_DOVE, "local", 10, 1, populations=2), Fixation(), 9.72676),
        (Evolution(HAWK_DOVE, "local", 400, 1, populations=2), Fixation(), 25.364),
        (Evolution(HAWK_DOVE, "local", 20, 1), Ball(0.1, [0]), 2.09931),
        (Evolution(HAWK_DOVE, "local", 400, 1), Ball(0.3, [0]), 8.00843e15),
        (Evolution(HAWK_DOVE, "local", 400, 1), Fixation(), 8.7194e44),
        (Learning(CYCLE, 0, 0.1, 10), Ball(0.1), 25.09),
        (Learning(CYCLE, 0.001668057875204182, 0.1, 1000), Ball(0.1), 2324),
        (Learning(CYCLE, 0.01, 0.1, 100), Ball(0.1), 3441),
    ],
)
def test_escapes_of_figs_3_to_7(model, region, time):
    prediction = escape(model, region)
    assert prediction.value == pytest.approx(time, rel=0.05 if model.game is CYCLE else 0.03)
    assert "sampling" not in prediction.method


@pytest.mark.parametrize(
    ("r", "N", "time"), [(1, 1000, 942.1), (1.2980773, 10, 33.0), (1.2980773, 100, 1016)]
)
def test_the_ball_with_ten_modes_in_fig_8(fig8_graph, r, N, time):
    model = Learning(games.best_shot(fig8_graph), r=r, beta=0.01, N=N)
    prediction = escape(model, Ball("sqrt(0.001)", [0]), HALVES)
    assert prediction.value == pytest.approx(time, rel=0.03)
    assert "Galerkin" in prediction.method


@pytest.mark.parametrize(
    ("model", "region", "at"),
    [
        (Evolution(games.hawk_dove(1, 3), "fermi", 2000, 30), Fixation(), None),
        (Evolution(games.hawk_dove(1, 3), "moran", 101, 0.4, 0, 1, False), Ball(0.2), None),
        (Evolution(games.prisoners_dilemma(), "fermi", 60, 0.1, 0.01), Extinction(0, [1]), [0, 1]),
        (Evolution(games.prisoners_dilemma(), "fermi", 60, 0.1), Fixation(), [1 / 60, 59 / 60]),
        (Evolution(UNEVEN, "fermi", 150, 1), Ball(0.2), None),
        (Evolution(CYCLE, "local", 150, 0.5), Extinction(), None),
        (Evolution(CHASE, "moran", 150, 0.5, populations=2), Slab(0.1, [[2, 0], [1, 0]]), None),
        (WrightFisher(games.hawk_dove(1, 3), 500, 0.1), Fixation(), None),
    ],
)
def test_populations_against_their_solved_chains(model, region, at):
    prediction = escape(model, region, at)
    exact = numeric.passage_time(model, region, at or mixed_point(model), "exact").mean
    assert float(prediction.value / exact) == pytest.approx(1, abs=0.05)


def mixed_point(model):
    return next(point.state for point in numeric.fixed_points(model) if point.flat.all())


@pytest.mark.parametrize(
    ("model", "region", "method"),
    [
        (Learning(CHASE, 0.003, 0.1, [300, 100]), Ball(0.08), "Galerkin"),
        (Learning(CHASE, 0, 0.3, 10**4), SlowestMode(0.1), ""),
        (Learning(CHASE, 0.7, 0.5, 300), Ball(0.04), "sampling"),
        (Learning(UNEVEN, 0.7, 0.5, 1000), Ball(0.012), "sampling"),
        (ExperienceWeighted(CHASE, 0.03, 0.1, 30, delta=0.5), Ball(0.05), ""),
    ],
)
def test_learners_against_simulation(model, region, method):
    prediction = escape(model, region)
    runs = numeric.passage_time(model, region, mixed_point(model), runs=4000, seed=1, workers=1)
    assert prediction.caveat is None
    assert method in prediction.method
    assert prediction.value == pytest.approx(runs.mean, abs=3 * runs.stderr + 0.04 * runs.mean)


def test_a_time_beyond_floats_is_an_mpf():
    sizes = 10**9, 2 * 10**9
    small, large = (escape(Evolution(HAWK_DOVE, "local", N, 1), Fixation()).value for N in sizes)
    # The time goes as exp(exponent N) / sqrt(N).
    exponent = mpmath.log(large / small * 2**0.5) / 1e9
    assert exponent == pytest.approx(1.5 * np.log(1.5) + 0.5 * np.log(0.5), rel=1e-12)


def test_a_rare_extinction_gets_its_order_of_magnitude():
    prediction = escape(Evolution(games.rock_paper_scissors(2, 1), "fermi", 300, 1), Extinction())
    assert abs(np.log(prediction.value / 1.012e8)) < prediction.error
    assert "extrapolated" in prediction.caveat


@pytest.mark.parametrize(("radius", "action"), [(0.03, 227.5), (0.1, 2165)])
def test_a_huge_barrier_in_a_large_game_gets_its_exponent(radius, action):
    # The actions are the least total divergences of batches that take these learners so far.
    payoffs = np.random.default_rng(0).uniform(-1, 1, 1818)[18:].reshape(2, 30, 30)
    prediction = escape(Learning(Game.bimatrix(*payoffs), 0.05, 0.1, 100), Ball(radius))
    assert abs(mpmath.log(prediction.value) - action) < min(prediction.error, 0.4 * action)
    assert "logarithm" in prediction.caveat


def test_orbits_of_very_different_durations_get_a_caveat():
    A = [[0.06, 0, -0.07], [0.76, 0.19, -0.99], [-0.18, -0.01, 0.21]]
    B = [[-0.14, -0.89, 0.72], [-0.06, 0.63, -0.19], [0.14, -0.38, -0.1]]
    # Most runs take 70 updates, and a third of them over 1000.
    assert "noise still" in escape(Learning(Game.bimatrix(A, B), 0, 1, 14), Fixation()).caveat


def test_a_close_pass_of_the_edge_that_some_runs_survive():
    A, B = [[0.23, -0.05], [-1.05, 0.25]], [[-0.35, -0.2], [0.29, 0.17]]
    model = WrightFisher(Game.bimatrix(A, B), 1070, 0.1, populations=2)
    region, start = Extinction(), [[0.494, 0.506], [0.668, 0.332]]
    runs = numeric.passage_time(model, region, start, runs=8000, seed=0, workers=1)
    assert escape(model, region, start).value == pytest.approx(runs.mean, abs=4 * runs.stderr)


def test_a_region_far_smaller_than_a_step_is_left_at_once():
    assert escape(Learning(HAWK_DOVE, 0.05, 0.1, 100), Ball(1e-9)).value == pytest.approx(
        1, abs=0.01
    )


def test_a_fairly_rare_extinction_is_resolved():
    game = Game.symmetric([[-0.6, 0.9, -0.3], [-0.2, -0.5, 0.7], [0.8, -0.3, -0.5]])
    model = Evolution(game, "fermi", 100, 1)
    exact = numeric.passage_time(model, Extinction(), [1 / 3] * 3, "exact").mean
    assert exact > 3000
    assert escape(model, Extinction(), [1 / 3] * 3).value == pytest.approx(exact, rel=0.1)


def test_runs_that_grow_along_a_slab_get_a_caveat():
    game = Game.bimatrix([[-0.28, 0.2], [0.27, -0.2]], [[-0.2, -0.18], [0.09, 0.08]])
    # Half of the runs first head for a corner that lies inside, and the mean is 780.
    prediction = escape(Learning(game, 0, 0.3, 471), Slab(0.15, [[2, 0], [4, 1]]))
    assert "edge of the simplex" in prediction.caveat


def test_an_absorbed_start_is_refused():
    with pytest.raises(GameNoiseError, match="Nothing moves"):
        escape(Evolution(HAWK_DOVE, "fermi", 100, 1), Ball(0.1), [1, 0])


def test_a_poor_approximation_says_why():
    prediction = escape(Learning(CYCLE, 0, 0.1, 1), Ball(0.1))
    assert "single steps" in prediction.caveat
    assert prediction.caveat in repr(prediction)


def test_the_plain_formula_has_its_own_name():
    model = Evolution(HAWK_DOVE, "local", 400, 1)
    plain = escape(model, Ball(0.3, [0]), method="linear").value
    assert plain == pytest.approx(float(symbolic.mean_escape_time(-0.25, 0.25 / 400, 0.3)))


@pytest.mark.parametrize(
    ("model", "region"),
    [
        (Learning(HAWK_DOVE, 0.05, 0.1, 10), Fixation()),
        (Learning(HAWK_DOVE, 0, 0.1), Fixation()),
        (Evolution(HAWK_DOVE, "local", 10, 1), Extinction(strategies=[0])),
        (Evolution(HAWK_DOVE, "local", 10, 1), Ball(2)),
    ],
)
def test_what_has_no_time_is_refused(model, region):
    with pytest.raises(GameNoiseError):
        escape(model, region, HALVES)


def test_the_other_quantities():
    model = Learning(HAWK_DOVE, 0.03, 0.1, 100)
    assert verify.predict(model, verify.Variance(0)).value == pytest.approx(0.008562391020786)
    assert verify.predict(model, verify.Mean(1)).value == pytest.approx(0.5)
    assert verify.predict(model.free("alpha"), verify.Threshold("alpha")).value == pytest.approx(
        0.025
    )
    omega = np.linspace(-np.pi, np.pi, 8192, endpoint=False)
    spectrum = verify.predict(model, verify.Spectrum(0)).value(omega)
    assert spectrum.mean() == pytest.approx(0.008562391020786)
    moran = Evolution(Game.symmetric([[4, 0], [1, 1]]), "moran", 4, 0.5, self_interaction=False)
    assert verify.predict(moran, verify.FixationProbability(0, 1)).value == pytest.approx(77 / 435)


def test_runs_that_stray_to_a_stable_point_get_a_caveat():
    rows = [[-15, 88, -52, -84], [50, -7, 43, -107], [43, 35, -115, 48], [74, -34, 75, -128]]
    model = WrightFisher(Game.symmetric(np.array(rows) / 100), 1948, 0.3)
    # Most runs end in about 55 generations, and the mean is over 120.
    assert "stable point" in escape(model, Extinction(), [0.24, 0.16, 0.31, 0.29]).caveat


def test_orbits_that_revive_a_lost_strategy_get_a_caveat():
    A = [[-0.41, 0.14, -0.02], [0.5, 0.03, -0.19], [1.34, -0.36, -0.05]]
    B = [[-0.07, 0.08, 0.56], [0.27, -0.7, 0.26], [-0.12, 0.45, -0.91]]
    model = WrightFisher(Game.bimatrix(A, B), 836, 0.3, populations=2)
    assert "bring back" in escape(model, Fixation()).caveat

import pickle

import numpy as np
import pytest
import sympy

from gamenoise import (
    Ball,
    Evolution,
    Fixation,
    Game,
    GameNoiseError,
    Learning,
    Slab,
    SlowestMode,
    games,
    numeric,
    symbolic,
)

HALVES, THIRDS = [["1/2"] * 2] * 2, [["1/3"] * 3] * 2
alpha, beta, N, R = sympy.symbols("alpha beta N R")


def by_name(formula, **values):
    return formula.subs({s: sympy.Rational(str(values[s.name])) for s in formula.free_symbols})


def test_hawk_dove_gives_the_constants_of_eq_12():
    point = symbolic.derive(Learning(games.hawk_dove(), alpha=0), "continuous").at(HALVES)
    time = point.escape_time(Slab("R", [[1, 0], [-1, 0]]))
    assert (time.rate, time.noise, time.dimension) == (beta / 4, beta**2 / 64, 1)
    assert time.doit() == symbolic.mean_escape_time(beta / 4, beta**2 / 64 / N, R)
    assert pickle.loads(pickle.dumps(time)) == time


def test_a_map_uses_its_own_rate_and_names_the_scaling():
    point = symbolic.derive(Learning(games.rock_paper_scissors(), beta=0.1)).at(THIRDS)
    time = point.escape_time(Ball(0.1))
    assert time.dimension == 4
    assert time.subs(alpha, 0).rate == sympy.log(sympy.Rational(301, 300)) / 2
    assert time.subs(alpha, 0).scaling == "logarithmic"
    assert time.subs(alpha, sympy.Rational(1, 100)).scaling == "exponential"
    critical = time.subs(alpha, 1 - sympy.sqrt(sympy.Rational(299, 300)))
    assert critical.scaling == "linear"
    assert float(critical.subs(N, 100)) == pytest.approx(225)


def test_a_ball_counts_the_probabilities_that_it_names():
    point = symbolic.derive(Evolution(games.hawk_dove(), selection=1)).at(HALVES[:1])
    assert point.escape_time(Ball(0.1, [0])).noise == sympy.Rational(1, 4)
    assert point.escape_time(Ball(0.1)).noise == sympy.Rational(1, 2)


def test_the_result_works_as_an_expression():
    point = symbolic.derive(Evolution(games.hawk_dove(), selection=1)).at(HALVES[:1])
    time = point.escape_time(Ball(0.1, [0]))
    value = float(symbolic.mean_escape_time(-0.25, 0.0025, 0.1))
    assert float((2 / time).subs(N, 100)) == pytest.approx(2 / value)
    assert float(sympy.lambdify(N, time, "mpmath")(100)) == pytest.approx(value)
    assert sympy.simplify(time - time.formula) == 0
    assert "F" in sympy.latex(time)


@pytest.mark.parametrize("region", [Ball(0.1), Slab(0.1, [[1, 0], [0, 0]]), Fixation()])
def test_other_regions_are_refused_with_the_way_out(region):
    with pytest.raises(GameNoiseError, match=r"verify\.predict"):
        symbolic.derive(Learning(games.hawk_dove())).at(HALVES).escape_time(region)


@pytest.mark.parametrize(("w", "loss"), [(2, 1), (1, 3), (1, 1)])
def test_the_slowest_mode_is_given_case_by_case(w, loss):
    model = Learning(games.rock_paper_scissors("w", "l"))
    values = {"w": w, "l": loss, "alpha": 0.01, "beta": 0.1, "N": 100}
    time = symbolic.derive(model).at(THIRDS).escape_time(SlowestMode(0.1))
    floats = numeric.at(model.subs(values), THIRDS).escape_time(SlowestMode(0.1))
    assert float(by_name(time, **values)) == pytest.approx(floats, rel=1e-9)


@pytest.mark.parametrize("seed", range(4))
def test_random_games_agree_with_the_float_route(seed):
    payoffs = np.random.default_rng(seed).integers(-3, 4, (2, 3, 2 + seed))
    model = Learning(Game.bimatrix(*payoffs), 0.2, 0.1, 3)
    point = numeric.fixed_points(model)[0]
    time = symbolic.derive(model).at(point.state).escape_time(SlowestMode(0.02))
    assert float(time.evalf() / point.escape_time(SlowestMode(0.02))) == pytest.approx(1, rel=1e-7)


def test_modes_without_radicals_stay_implicit_until_they_have_values(fig8_graph):
    model = Learning(games.best_shot(fig8_graph), r="r")
    time = symbolic.derive(model).at([["1/2"] * 2] * 10).escape_time(SlowestMode("R"))
    given = by_name(time, r=1, beta=0.01, N=1000, R=0.1)
    assert float(given.rate) == pytest.approx(np.log(1.00298077338004317), rel=1e-12)
    # The amplitude counts both of a player's probabilities.
    assert float(given.noise) == pytest.approx(2 * 7.484215790687083e-05, rel=1e-12)


def chase(second, **settings):
    """Matching pennies with unequal stakes: unequal noise, and a rotation that may be slow."""
    pennies = np.array([[1, -1], [-1, 1]])
    return Learning(Game.bimatrix(2 * pennies, -second * pennies), **settings)


@pytest.mark.parametrize(("second", "radius"), [(0.002, 0.00016), (0.3, 0.0019)])
def test_a_slow_rotation_with_unequal_noise_against_simulation(second, radius):
    model, region = chase(second, alpha=0.002, beta=0.002, N=1000), SlowestMode(radius)
    time = float(symbolic.derive(model).at(HALVES).escape_time(region))
    runs = numeric.passage_time(model, region, HALVES, runs=1000, seed=0, workers=1)
    assert time == pytest.approx(runs.mean, abs=3 * runs.stderr + 0.1 * runs.mean)
    assert numeric.at(model, HALVES).escape_time(region) == pytest.approx(time)


def test_the_barrier_is_the_least_on_the_boundary():
    model, region = chase(0.1, alpha=0.02, beta=0.02, N=10**9), SlowestMode(0.01)
    point = numeric.at(model, HALVES, "continuous")
    reach = point.slowest_mode.weights @ [[1, 0], [-1, 0], [0, 1], [0, -1]]
    barrier = 10**9 * 0.01**2 / (2 * np.linalg.eigvalsh(reach @ point.covariance @ reach.T)[-1])
    general = symbolic.derive(chase(0.1, beta=0.02), "continuous").at(HALVES).escape_time(region)
    time = by_name(general, alpha=0.02, N=10**9)
    assert float(sympy.log(time.evalf())) == pytest.approx(barrier, rel=1e-5)
    limit = time.asymptotes["exponential"].refined
    assert float(limit.evalf() / time.evalf()) == pytest.approx(1)


def test_four_directions_of_unequal_noise_are_refused_unless_neutral():
    model = Learning(Game.zero_sum([[2, -1, -1], [-1, 0, 1], [-1, 1, 0]]), 0.1, 0.1, 100)
    neutral = symbolic.derive(model.subs(alpha=0), "continuous").at(THIRDS)
    assert neutral.escape_time(SlowestMode(0.1)).dimension == 4
    derived = symbolic.derive(model, "continuous").at(THIRDS)
    for point in (derived, numeric.at(model, THIRDS, "continuous")):
        with pytest.raises(GameNoiseError, match=r"unequal noise.*verify\.predict"):
            point.escape_time(SlowestMode(0.1))

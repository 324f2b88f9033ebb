import mpmath
import numpy as np
import pytest

from gamenoise import Ball, Evolution, Game, Learning, SlowestMode, numeric, symbolic, verify
from gamenoise.errors import UndefinedError

HALF = [0.5, 0.5]


def chase(first, second):
    """Matching pennies, whose orbits are ellipses if the stakes differ."""
    pennies = np.array([[1, -1], [-1, 1]])
    return Game.bimatrix(first * pennies, -second * pennies)


@pytest.mark.parametrize("seed", range(6))
def test_a_step_only_stretches_the_amplitude(seed):
    rng = np.random.default_rng(seed)
    A = rng.normal(size=(3, 4))
    point = numeric.fixed_points(Learning(Game.bimatrix(A, -5 * A), 0.1, 0.1))[0]
    reach = point.slowest_mode.weights @ point.dynamics.space.embedding
    change = rng.normal(size=5)
    stretch = np.linalg.norm(reach @ point.jacobian @ change) / np.linalg.norm(reach @ change)
    assert point.resonance > 0
    assert stretch == pytest.approx(abs(point.eigenvalues[0]))


@pytest.mark.parametrize(("alpha", "radius"), [(0.01, 0.028), (0, 0.04)])
def test_elliptic_orbits_against_simulation(alpha, radius):
    model, region = Learning(chase(2, 0.125), alpha, 0.1, 1000), SlowestMode(radius)
    time = numeric.at(model, HALF).escape_time(region)
    runs = numeric.passage_time(model, region, HALF, runs=2000, seed=0, workers=1)
    # The plain formula leaves out the overshoot, which is worth about 10% here.
    assert time == pytest.approx(runs.mean, abs=3 * runs.stderr + 0.12 * runs.mean)
    assert float(symbolic.derive(model).at(HALF).escape_time(region)) == pytest.approx(time)


@pytest.mark.parametrize(("second", "radius"), [(0.001, 0.15), (0, 0.11)])
def test_predict_does_not_average_the_noise_of_a_slow_rotation(second, radius):
    model, region = Evolution(chase(2, second), "fermi", 400, 0.2, 0.1, 2), SlowestMode(radius)
    exact = numeric.passage_time(model, region, HALF, runs=2000, seed=0, workers=1)
    best = verify.predict(model, verify.EscapeTime(region), HALF)
    assert best.value == pytest.approx(exact.mean, abs=3 * exact.stderr + 0.04 * exact.mean)


def test_a_repeated_eigenvalue_counts_only_its_eigenvectors():
    model = Evolution(chase(2, 0), "fermi", 1000, 0.2, 0.05, 2)
    point, region = numeric.at(model, HALF), SlowestMode(0.1)
    derived = symbolic.derive(model).at(HALF).escape_time(region)
    assert point.slowest_mode.dimension == derived.dimension == 1
    assert abs(point.slowest_mode.weights) == pytest.approx(np.array([[0, 0, 1, 1]]) / 2**0.5)
    assert point.escape_time(region) == pytest.approx(float(derived))


def test_a_mode_without_noise_is_refused_by_both_routes():
    model = Learning(
        Game.bimatrix([[-2, -2, 2], [0, -2, 0]], [[0, 0, 0], [0, -2, 0]]), 0.05, 0.02, 9
    )
    (point,) = numeric.fixed_points(model)
    for route in (point, symbolic.derive(model).at(point.state)):
        with pytest.raises(UndefinedError, match="No noise"):
            route.escape_time(SlowestMode(0.02))


@pytest.mark.parametrize("size", [10**20, 10**200])
def test_barriers_of_any_height(size):
    with mpmath.workdps(250):
        height = mpmath.mpf(size)
        wanted = mpmath.sqrt(mpmath.pi) * mpmath.exp(height) / height**1.5 / 2
    time = symbolic.mean_escape_time(-size, 1, 1).evalf()
    assert float(mpmath.mpf(time) / wanted) == pytest.approx(1, rel=1e-12)


def test_predict_refuses_a_barrier_of_which_it_knows_nothing():
    model = Learning(Game.bimatrix([[0, -2], [-2, -2]], [[1, -1], [1, 2]]), 0.01, 1, 100)
    with pytest.raises(UndefinedError, match="Theory gives no time"):
        verify.predict(model, verify.EscapeTime(Ball(0.1)))

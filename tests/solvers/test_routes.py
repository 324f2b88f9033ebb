"""The shared solvers, on the equations of both routes."""

import numpy as np
import pytest

from gamenoise import Evolution, Game, Learning, games, numeric, symbolic
from gamenoise.solvers.uniqueness import is_monotone


def thresholds(points, name):
    return sorted((float(t.value), t.kind) for point in points for t in point.critical(name))


def test_strong_selection_makes_no_threshold_by_overflow():
    model = Evolution(Game.symmetric([[0, -1], [-3, 5]]), "fermi", selection=1, mutation=0.02)
    wanted = thresholds(numeric.fixed_points(model), "selection")
    found = thresholds(symbolic.derive(model).fixed_points(), "selection")
    assert [kind for _, kind in wanted] == ["fold", "fold"]
    assert found == [(pytest.approx(value, rel=1e-9), kind) for value, kind in wanted]


def test_a_pure_point_has_no_unknowns_to_follow():
    A, B = [[-0.67, 0.94], [-0.23, 0.31]], [[-0.87, -0.58], [0.65, -0.81]]
    points = symbolic.derive(Learning(Game.bimatrix(A, B), 0, 0.188)).fixed_points()
    assert thresholds(points, "beta") == []


@pytest.mark.parametrize(("strategies", "critical"), [(2, 1 / 2), (3, 1 / 2.7456)])
def test_monotonicity_stops_before_coordination_has_several_points(strategies, critical):
    slopes, shape = np.kron([[0, 1], [1, 0]], np.eye(strategies)), (strategies,) * 2
    assert is_monotone(slopes, np.full(2, 0.501), shape)
    assert not is_monotone(slopes, np.full(2, 0.999 * critical), shape)


def test_a_pitchfork_on_the_bound_of_a_parameter_is_listed_once():
    point = symbolic.derive(Learning(games.hawk_dove(), beta=4)).at()
    assert thresholds([point], "alpha") == [(pytest.approx(1, rel=1e-9), "pitchfork")]

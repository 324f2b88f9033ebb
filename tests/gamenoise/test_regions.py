import numpy as np
import pytest

from gamenoise import Ball, Evolution, Extinction, Fixation, GameNoiseError, Learning, Slab, games

ONE = Evolution(games.hawk_dove(), N=100)
TWO = Evolution(games.hawk_dove(), N=100, populations=2)
LEARNERS = Learning(games.rock_paper_scissors())


@pytest.mark.parametrize(("radius", "steps"), [(0.1, 10), (0.07, 7), (0.29, 29), (0.125, 12)])
def test_a_lattice_point_on_the_boundary_is_inside(radius, steps):
    boundary = Ball(radius, strategies=["H"]).boundary(ONE, np.array([50, 50]))
    points = np.array([[50 + k, 50 - k] for k in (steps, steps + 1, -steps, -steps - 1)])
    assert boundary.crossed(points).tolist() == [False, True, False, True]


def test_a_slab_scales_its_direction():
    boundary = Slab("sqrt(2)/20", [[0.3, 0], [-0.3, 0]]).boundary(TWO, np.full(4, 50))
    points = np.array([[55, 45, 45, 55], [56, 44, 45, 55], [99, 1, 99, 1]])
    assert boundary.crossed(points).tolist() == [False, True, False]


def test_fixation_needs_every_player_and_extinction_any_strategy():
    points = np.array([[1, 1e-6, 0, 0, 0, 1], [1, 0, 0, 0.5, 0.5, 0], [1 / 3] * 6])
    assert Fixation().boundary(LEARNERS, points[2]).crossed(points).tolist() == [1, 0, 0]
    assert Fixation(1e-30).boundary(LEARNERS, points[2]).crossed(points).tolist() == [0, 0, 0]
    assert Extinction().boundary(LEARNERS, points[2]).crossed(points).tolist() == [1, 1, 0]


def test_a_large_population_is_pure_only_when_nobody_differs():
    boundary = Fixation().boundary(ONE.subs(N=10**7), np.array([1, 10**7 - 1]))
    assert boundary.crossed(np.array([[1, 10**7 - 1], [0, 10**7]])).tolist() == [False, True]


def test_regions_that_mean_nothing_are_refused():
    with pytest.raises(GameNoiseError, match="positive"):
        Ball(0)
    with pytest.raises(GameNoiseError, match="sum to 1"):
        Slab(0.1, [[1, 1]]).boundary(ONE, np.array([50, 50]))

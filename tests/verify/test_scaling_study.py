import pytest

from gamenoise import Ball, Evolution, Fixation, GameNoiseError, Learning, games, verify


def test_the_exponent_of_fig_7():
    model = Learning(games.rock_paper_scissors(), "1 - sqrt(299/300)", 0.1)
    study = verify.scaling(model, Ball(0.1), [1, 10, 100, 1000, 10_000], runs=200, seed=0)
    assert study.law == "power"
    assert study.exponent == pytest.approx(0.981, abs=3 * study.fits["power"].stderr)
    assert study.predicted_fits["power"].slope == pytest.approx(0.981, abs=0.02)


def test_the_exponent_of_fig_8(fig8_graph):
    model = Learning(games.best_shot(fig8_graph), r=1.298077338004317, beta=0.01)
    region, sizes = Ball("sqrt(0.001)", [0]), [10, 30, 100, 300, 1000]
    study = verify.scaling(model, region, sizes, [0.5, 0.5], runs=50, seed=0)
    assert study.exponent == pytest.approx(1.316, abs=3 * study.fits["power"].stderr)
    assert study.predicted_fits["power"].slope == pytest.approx(1.316, abs=0.015)


def test_the_other_laws():
    model = Evolution(games.hawk_dove(), selection=1)
    one = verify.scaling(model, Fixation(), [1000, 2000, 4000], method="exact")
    assert one.law == "exponential"
    assert one.fits["exponential"].slope == pytest.approx(0.261624, abs=5e-4)
    two = Evolution(games.hawk_dove(), selection=1, populations=2)
    assert verify.scaling(two, Fixation(), [20, 50, 100], method="exact").law == "logarithmic"


def test_lower_bounds_are_shown_and_not_fitted():
    model = Evolution(games.hawk_dove(), selection=1)
    study = verify.scaling(model, Fixation(), [4, 6, 100], runs=20, seed=0, limit=500)
    assert "> 500" in str(study)
    with pytest.raises(GameNoiseError, match="three sizes"):
        _ = study.exponent

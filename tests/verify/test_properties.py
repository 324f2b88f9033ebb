"""Symbolic against numeric, and the laws that both obey, on random models."""

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from gamenoise import Game, Learning, SlowestMode, numeric, symbolic, verify
from gamenoise.states import independent
from gamenoise.verify import strategies

ROUTES = {"numeric": numeric.at, "symbolic": lambda model, state: symbolic.derive(model).at(state)}
TWO_LEARNERS = strategies.stable_points(strategies.learning_models(strategies.normal_games()))
few = settings(max_examples=8)


def assert_close(found, expected):
    found, expected = (np.array(a, complex).squeeze() for a in (found, expected))
    np.testing.assert_allclose(found, expected, rtol=1e-7, atol=1e-9 * abs(expected).max() + 1e-11)


def full_covariance(point):
    """Of all probabilities, so that no strategy is singled out as the last."""
    embedding = np.array(sympy.Matrix(point.model.general_state).jacobian(point.variables), float)
    return embedding @ np.array(point.covariance, float) @ embedding.T


def with_payoffs(model, arrays):
    settings = {name: model.values[name] for name in model.given}
    return type(model)(Game.from_arrays(*arrays), **settings)


@pytest.mark.parametrize(
    "models", [strategies.learning_models, strategies.population_models, strategies.rate_models]
)
@given(data=st.data())
def test_the_linear_noise_is_the_same_by_both_routes(models, data):
    point = data.draw(strategies.stable_points(models()))
    derived = symbolic.derive(point.model).at(point.state)
    assert derived.stability == "stable"
    for name in ("flat", "jacobian", "noise", "covariance", "mean_shift"):
        assert_close(getattr(derived, name), getattr(point, name))
    assert_close(np.poly(np.array(derived.eigenvalues, complex)), np.poly(point.eigenvalues))
    assert_close(derived.spectrum(sympy.Rational(3, 10)).evalf(), point.spectrum(0.3))
    assert_close(derived.autocorrelation(2).evalf(), point.autocorrelation(2))


@given(st.data())
def test_drift_and_noise_are_the_same_at_any_state(data):
    model = data.draw(strategies.models())
    state = data.draw(strategies.states(model))
    free = independent(model.shape)
    z, derived = np.concatenate(state)[free], verify.Lambdified(model)
    step = derived.right_side(z) - z * (model.time == "discrete")
    assert_close(step, numeric.velocity(model, state)[free])
    assert_close(derived.noise(z), numeric.diffusion(model, state))


@few
@given(TWO_LEARNERS.filter(lambda point: point.slowest_mode.noise > 1e-9))
def test_escape_times_are_the_same_by_both_routes(point):
    region = SlowestMode(round((point.slowest_mode.noise / 50) ** 0.5, 7))
    derived = symbolic.derive(point.model).at(point.state).escape_time(region)
    assert float(derived) == pytest.approx(point.escape_time(region), rel=1e-6)


@pytest.mark.parametrize("route", ROUTES)
class TestLaws:
    @few
    @given(point=TWO_LEARNERS, data=st.data())
    def test_relabelling_permutes_the_answer(self, route, point, data):
        model = point.model
        rows, columns = (data.draw(st.permutations(range(n))) for n in model.shape)
        relabelled = with_payoffs(model, [a[np.ix_(rows, columns)] for a in model.game.payoffs])
        moved = ROUTES[route](relabelled, [point.state[0][rows], point.state[1][columns]])
        order = [*rows, *(len(rows) + column for column in columns)]
        assert_close(full_covariance(moved), full_covariance(point)[np.ix_(order, order)])

    @few
    @given(
        point=TWO_LEARNERS.filter(lambda point: type(point.model) is Learning),
        shift=st.integers(1, 50),
    )
    def test_shifting_a_payoff_column_changes_nothing(self, route, point, shift):
        A, B = (array.copy() for array in point.model.game.payoffs)
        A[:, 0] += shift
        B[1] -= shift
        shifted = ROUTES[route](with_payoffs(point.model, [A, B]), point.state)
        assert_close(shifted.jacobian, point.jacobian)
        assert_close(shifted.covariance, point.covariance)

    @few
    @given(point=TWO_LEARNERS, factor=st.integers(2, 1000))
    def test_only_the_product_of_beta_and_the_payoffs_counts(self, route, point, factor):
        model = point.model
        scaled = with_payoffs(model, [a * factor for a in model.game.payoffs])
        same = ROUTES[route](scaled.subs(beta=model.beta / factor), point.state)
        assert_close(same.covariance, point.covariance)
        assert_close(same.mean_shift, point.mean_shift)


@few
@given(strategies.stable_points(strategies.learning_models(strategies.normal_games())))
def test_random_learners_pass_a_check(point):
    report = verify.check(point.model, seed=0, at=point, tolerance=0.1)
    verify.assert_agrees(report, asymptotic=True)

import networkx
import numpy as np
import pytest
import scipy.linalg
import sympy

from gamenoise import (
    Ball,
    Evolution,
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

HAWK_DOVE = Learning(games.hawk_dove(), 0.2, 0.3, 200)
POPULATION = Evolution(games.hawk_dove(), "local", 100, 1)
VARIANCE, SPECTRUM = verify.Variance(0), verify.Spectrum(0)
# The sum and the difference of x and y are autoregressions with these coefficients.
MODES = ("(1 - alpha + beta/4)", "(1 - alpha - beta/4)")
RIGHT = {
    VARIANCE: " + ".join(f"beta^2/128/(1 - {m}^2)" for m in MODES),
    SPECTRUM: " + ".join(f"beta^2/128/(1 + {m}^2 - 2*{m}*cos(omega))" for m in MODES),
}


def verdict(model, quantity, formula, at=None, **options):
    return verify.claim(model, quantity, formula, at, seed=0, **options).verdict


@pytest.mark.parametrize("quantity", RIGHT)
@pytest.mark.parametrize(
    ("factor", "expected"),
    [(1, "agree"), (1.05, "disagree"), (0.95, "disagree"), (2, "disagree"), (-1, "disagree"),
     (0, "disagree"), ("1/N", "disagree"), ("(1 + 40/N)", "asymptotic")],
)  # fmt: skip
def test_factors(quantity, factor, expected):
    assert verdict(HAWK_DOVE, quantity, f"{factor}*({RIGHT[quantity]})") == expected


def test_a_spectrum_with_the_right_area_and_the_wrong_shape_is_caught():
    assert verdict(HAWK_DOVE, SPECTRUM, RIGHT[VARIANCE]) == "disagree"


def test_derived_formulas_with_symbols_can_be_claimed():
    model = Learning(games.rock_paper_scissors("w", "l"))
    centre = symbolic.derive(model).at([["1/3"] * 3] * 2)
    model = model.subs(w=2, l=1, alpha=0.2, beta=0.2, N=100)
    assert verdict(model, verify.Covariance(0, 2), centre.covariance[0, 2]) == "agree"
    assert verdict(model, SPECTRUM, centre.spectrum(sympy.Symbol("omega"))[0, 0]) == "agree"


def test_state_variables_and_payoff_names():
    model = Evolution(games.hawk_dove(1, 3), "fermi", 400, 4)
    assert verdict(model, verify.Mean(0), "b/c") in ("agree", "asymptotic")
    assert verdict(model, verify.Mean(0), "x + 0.02") == "disagree"
    assert verdict(model, VARIANCE, "1/(selection*c/2)") in ("agree", "asymptotic")


def test_a_wrong_formula_is_caught_where_a_small_population_hides_its_error():
    model = Evolution(games.hawk_dove(), "fermi", 100, 2, 0.02)
    limit = numeric.fixed_points(model)[0].covariance[0, 0]
    exact = numeric.stationary_distribution(model.subs(N=60)).covariance[0, 0]
    assert 1.035 < exact / limit < 1.1
    assert verdict(model.subs(N=60), VARIANCE, exact) == "agree"
    assert verdict(model.subs(N=60), VARIANCE, 1.02 * exact) == "disagree"


def test_no_noise_is_told_from_some():
    model = Learning(Game.symmetric([[2, -1], [3, 0]]), 0.1, 0.1, 10)
    assert verdict(model, VARIANCE, 0) == "agree"
    assert verdict(model, VARIANCE, 0.001) == "disagree"


def test_noise_too_rare_to_see_is_not_called_wrong():
    model = Learning(games.prisoners_dilemma(), 0.1, 4, 100)
    right = numeric.fixed_points(model)[0].covariance[0, 0]
    assert verdict(model, VARIANCE, right) == "inconclusive"


def test_noise_that_takes_several_rare_actions_at_once_is_not_called_wrong():
    model = Learning(games.best_shot(networkx.star_graph(3), 2.9, 1.5), 0.1, 0.3, 10**5)
    point = min(numeric.fixed_points(model), key=lambda point: point.flat[0])
    assert verdict(model, VARIANCE, point.covariance[0, 0], point) == "inconclusive"


class TestPlantedFaults:
    def test_the_flows_formula_for_the_map(self):
        model = Learning(games.rock_paper_scissors(2, 1), 0.05, 0.1, 100)
        flow = symbolic.derive(model, "continuous").at([["1/3"] * 3] * 2).covariance[0, 0]
        assert float(flow) == pytest.approx(0.01944, abs=1e-5)
        assert verdict(model, VARIANCE, flow) == "disagree"

    def test_a_transposed_matrix(self):
        A = np.array([[0, 2, 1], [1, 0, 3], [2, -1, 0]])
        model, transposed = (Learning(Game.symmetric(a), 0.3, 0.2, 100) for a in (A, A.T))
        wrong, right = (numeric.fixed_points(m)[0].covariance[1, 1] for m in (transposed, model))
        assert verdict(model, verify.Variance(1), wrong) == "disagree"
        assert verdict(model, verify.Variance(1), right) == "agree"

    def test_a_factor_of_two_lost_in_the_derivation(self, monkeypatch):
        derive = symbolic.derive
        monkeypatch.setattr(symbolic, "derive", lambda m: derive(m.subs(beta=m.beta / 2)))
        assert verify.check(HAWK_DOVE, seed=0).verdict == "disagree"

    def test_independent_noise_on_a_graph(self, fig8_graph):
        model = Learning(games.best_shot(fig8_graph), r=2, beta=0.1, N=100)
        point = numeric.at(model, [0.5, 0.5])
        private = scipy.linalg.solve_discrete_lyapunov(
            point.jacobian, np.diag(point.noise.diagonal())
        )
        k = int(np.argmax(abs(private.diagonal() / point.covariance.diagonal() - 1)))
        assert verdict(model, verify.Variance(k), private[k, k]) == "disagree"
        assert verdict(model, verify.Variance(k), point.covariance[k, k]) == "agree"

    @pytest.mark.parametrize("alpha", [0.02, 0.03], ids=["unstable", "stable"])
    def test_the_two_escape_phases_swapped(self, alpha):
        model = Learning(games.hawk_dove(), alpha, 0.1, 100)
        quantity = verify.EscapeTime(Slab(0.012, [[1, 0], [-1, 0]]))
        rate, variance = sympy.log(1 - sympy.Symbol("alpha") + 0.025), "beta^2/(64*N)"
        right, swapped = (symbolic.mean_escape_time(r, variance, 0.012) for r in (rate, -rate))
        assert verdict(model, quantity, right, [0.5, 0.5]) == "asymptotic"
        assert verdict(model, quantity, swapped, [0.5, 0.5]) == "disagree"


@pytest.mark.parametrize("radius", [0.3, "radius"])
def test_a_rare_escape_is_followed_to_the_limit_in_which_its_formula_converges(radius):
    """At a fixed radius the linear formula gets worse as N grows; here it is 68% too small."""
    formula = symbolic.mean_escape_time(-0.25, "1/(4*N)", radius)
    quantity = verify.EscapeTime(Ball(0.3, strategies=[0]))
    report = verify.claim(POPULATION.subs(N=400), quantity, formula, seed=0)
    assert report.verdict == "asymptotic"
    assert report.rows[0].estimate == pytest.approx(8.008430e15, rel=1e-6)
    assert verdict(POPULATION.subs(N=400), quantity, formula / 2) == "disagree"


@pytest.mark.parametrize(("factor", "expected"), [(1, "asymptotic"), (1.3, "disagree")])
def test_a_wrong_escape_time_does_not_pass_where_coarse_steps_make_it_fit(factor, expected):
    """Slowing this map down moves its fixed point, too."""
    model = WrightFisher(games.hawk_dove(1, 3), 200, 0.3, 0.05)
    region = SlowestMode(0.12)
    linear = numeric.fixed_points(model)[0].escape_time(region)
    assert verdict(model, verify.EscapeTime(region), factor * linear, budget=2) == expected


def test_fixation_probabilities():
    model = Evolution(Game.symmetric([["f", "f"], [1, 1]]), "moran", 1000, 1).subs(f=0.4)
    quantity = verify.FixationProbability(0, 1)
    report = verify.claim(model, quantity, "(1 - 1/f)/(1 - f^-N)")
    assert report.verdict == "agree"
    assert 0 < report.rows[0].estimate < sympy.Float("1e-390")
    assert "e-398" in str(report)
    assert verdict(model, quantity, "1/N") == "disagree"
    assert verdict(model.subs(f=1, N=10), quantity, "1/(N - 1)") == "asymptotic"


def test_a_fixation_probability_is_followed_until_selection_outweighs_drift():
    model = Evolution(Game.symmetric([["f", "f"], [1, 1]]), "moran", 10, 1).subs(f=1.001)
    quantity = verify.FixationProbability(0, 1)
    assert verdict(model, quantity, "1 - 1/f") == "asymptotic"
    assert verdict(model, quantity, "2*(1 - 1/f)") == "disagree"


def test_an_error_that_changes_sign_on_its_way_is_not_asymptotic():
    model = Evolution(games.hawk_dove(), "moran", 10, 0)
    assert verdict(model, verify.FixationProbability(0, 1), "1.2/(N + 8)") == "disagree"


def test_thresholds():
    model = Learning(games.rock_paper_scissors(), 0.1, 0.3)
    assert verdict(model, verify.Threshold("alpha"), "1 - sqrt(1 - beta^2/3)") == "agree"
    assert verdict(model, verify.Threshold("alpha"), "beta^2/6") == "disagree"
    assert (
        verdict(Learning(games.hawk_dove(), beta=0.1), verify.Threshold("alpha"), "beta/4")
        == "agree"
    )


def test_a_threshold_may_use_the_point_that_moves_with_it():
    model = Learning(games.best_shot(networkx.cycle_graph(4), 1, 10), r=6, beta=0.1)
    assert verdict(model, verify.Threshold("r"), "2*(a + b)*x_1*(1 - x_1)^2") == "agree"


def test_a_search_shrinks_to_a_simple_counterexample():
    flow = "alpha*beta^2/(128*(alpha^2 - beta^2/16))"
    ranges = {"alpha": (0.04, 0.6), "beta": (0.02, 0.1)}
    report = verify.claim(HAWK_DOVE, VARIANCE, flow, seed=0, ranges=ranges)
    assert report.verdict == "disagree"
    assert report.counterexample == {"alpha": 0.2, "beta": 0.02}
    with pytest.raises(AssertionError, match=r"(?s)variance of x.*fails at alpha = 0\.2.*seed=0"):
        verify.assert_agrees(report)


def test_a_search_passes_a_right_formula():
    report = verify.claim(HAWK_DOVE, VARIANCE, RIGHT[VARIANCE], seed=0, ranges={"alpha": (0.2, 1)})
    assert (report.verdict, report.counterexample) == ("agree", None)
    assert len(report.rows) > 3


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("alpah", {}, "Did you mean 'alpha'"),
        ("omega", {}, "called 'omega'"),
        ("__import__('os')", {}, "arithmetic"),
        ("9^9^9^N", {}, "exponent"),
        ("1/(N - 200)", {}, "no finite value"),
        ("sqrt(-alpha)", {}, "must be real"),
        ("alpah", {"ranges": {"alpha": (0.2, 0.3)}}, "Did you mean 'alpha'"),
        ("1", {"ranges": {"gamma": (0, 1)}}, "called 'gamma'"),
        ("1", {"ranges": {"alpha": (1, 0)}}, "rising"),
    ],
)
def test_bad_claims_are_refused(formula, options, message):
    with pytest.raises(GameNoiseError, match=message):
        verify.claim(HAWK_DOVE, VARIANCE, formula, **options)

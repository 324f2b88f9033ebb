import pytest
import sympy

from gamenoise import (
    Evolution,
    Fixation,
    Game,
    GameNoiseError,
    Learning,
    WrightFisher,
    games,
    numeric,
    symbolic,
)

GENERAL = Game.symmetric([["a", "b"], ["c", "d"]])
a, b, c, d, N, w = sympy.symbols("a b c d N selection")


def test_a_small_moran_process_is_a_fraction():
    model = Evolution(Game.symmetric([[4, 0], [1, 1]]), "moran", 4, 0.5, self_interaction=False)
    assert symbolic.fixation_probability(model, 0, 1) == sympy.Rational(77, 435)


def test_tiny_probabilities_are_not_cut_off():
    model = Evolution(games.prisoners_dilemma(), "fermi", 100, 10, self_interaction=False)
    chance = symbolic.fixation_probability(model, "C", "D").evalf()
    assert float(chance / sympy.Float("7.453967698e-661")) == pytest.approx(1, rel=1e-9)


@pytest.mark.parametrize(
    "model",
    [
        Evolution(games.hawk_dove(), "local", 9, 0.5),
        Evolution(games.hawk_dove(1, 3), "fermi", 12, 2, self_interaction=False),
        Evolution(Game.group([[1, 0, 3], [2, 1, 1]]), "moran", 8, 0.4, self_interaction=False),
        Evolution.from_rates(["A", "B"], {("B", "A"): "A*B*(1 + A)", ("A", "B"): "A*B"}, 7),
        WrightFisher(games.hawk_dove(), 8, 0.3),
    ],
)
def test_formulas_match_the_solved_chain(model):
    size = int(model.size)
    passage = numeric.passage_time(model, Fixation(), [[1 / size, 1 - 1 / size]], "exact")
    chance = numeric.fixation_probability(model, 0, 1)
    assert float(symbolic.fixation_probability(model, 0, 1)) == pytest.approx(chance)
    assert float(symbolic.fixation_time(model, 0, 1)) == pytest.approx(passage.mean)
    conditional = symbolic.fixation_time(model, 0, 1, conditional=True)
    assert float(conditional) == pytest.approx(passage.conditional_mean([[1, 0]]))


def test_the_sums_for_any_size_equal_the_written_out_formulas():
    model = Evolution(games.hawk_dove(), "moran", selection=0.5, self_interaction=False)
    for formula, options in (
        (symbolic.fixation_probability, ()),
        (symbolic.fixation_time, (False,)),
        (symbolic.fixation_time, (True,)),
    ):
        general = formula(model, 0, 1, *options).subs(N, 4).doit()
        assert float(general) == pytest.approx(float(formula(model.subs(N=4), 0, 1, *options)))


def test_a_count_at_which_nothing_happens_stops_the_mutants():
    rates = {("B", "A"): "A*B*(2*A - 1)**2", ("A", "B"): "2*A*B*(2*A - 1)**2"}
    model = Evolution.from_rates(["A", "B"], rates, 6)
    assert symbolic.fixation_probability(model, 0, 1) == 0
    assert symbolic.fixation_probability(model.subs(N=5), 0, 1) == sympy.Rational(1, 31)
    with pytest.raises(GameNoiseError, match="both rates"):
        symbolic.fixation_time(model, 0, 1)


def test_the_one_third_law():
    series = symbolic.weak_selection(Evolution(GENERAL, "moran", self_interaction=False), 0, 1)
    slope = (a * (N - 2) + b * (2 * N - 1) - c * (N + 1) - d * (2 * N - 4)) / (6 * N)
    assert sympy.cancel(series.probability - 1 / N - w * slope) == 0


def test_the_condition_for_three_players():
    game = Game.group([["a0", "a1", "a2"], ["b0", "b1", "b2"]])
    series = symbolic.weak_selection(Evolution(game, "moran", self_interaction=False), 0, 1)
    weights = {"a0": 29, "a1": 18, "a2": 7, "b0": -21, "b1": -22, "b2": -11}
    condition = sum(weight * sympy.Symbol(name) for name, weight in weights.items())
    assert sympy.cancel(series.probability.diff(w).subs(N, 10) / condition).is_positive


@pytest.mark.parametrize("rule", ["local", "fermi", "moran"])
def test_the_series_are_those_of_the_exact_formulas(rule):
    model = Evolution(games.hawk_dove(1, 3), rule, self_interaction=False)
    series = symbolic.weak_selection(model, 0, 1, order=2)
    small = model.subs(N=6, selection="1e-6")
    for truncated, exact in (
        (series.probability, symbolic.fixation_probability(small, 0, 1)),
        (series.time, symbolic.fixation_time(small, 0, 1)),
        (series.conditional_time, symbolic.fixation_time(small, 0, 1, conditional=True)),
    ):
        assert abs((truncated.subs({N: 6, w: small.selection}) - exact).evalf(30)) < 1e-16


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (GENERAL, "needs a process"),
        (Learning(GENERAL), "one population"),
        (Evolution(GENERAL, N=5, mutation=0.1), "mutation=0"),
        (WrightFisher(games.hawk_dove(), 5, 0.1, 0.1), "mutation=0"),
        (Evolution(GENERAL, N=10**6), "numeric.fixation_probability"),
        (WrightFisher(GENERAL, 6), "numeric.fixation_probability"),
    ],
)
def test_refusals(model, message):
    with pytest.raises(GameNoiseError, match=message):
        symbolic.fixation_probability(model, 0, 1)

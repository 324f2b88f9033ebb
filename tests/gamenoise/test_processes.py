import pickle
from fractions import Fraction

import numpy as np
import pytest
import sympy

from gamenoise import (
    Evolution,
    ExperienceWeighted,
    Game,
    GameNoiseError,
    Learning,
    WrightFisher,
    games,
)
from gamenoise.states import nearest_counts

HAWK_DOVE = games.hawk_dove()
alpha, beta, r, x, y, N = sympy.symbols("alpha beta r x y N")


def test_what_is_left_out_stays_a_symbol():
    assert list(Learning(HAWK_DOVE).symbols) == ["N", "alpha", "beta"]
    assert list(ExperienceWeighted(HAWK_DOVE, 0.1, 0.1).symbols) == ["N", "delta"]
    assert list(Evolution(HAWK_DOVE, rule="fermi").symbols) == ["N", "selection"]


def test_r_replaces_alpha():
    model = Learning(HAWK_DOVE, r=2)
    assert model.alpha == 2 * beta
    assert model.subs(beta=0.1).alpha == Fraction(1, 5)
    assert model.subs(alpha=0.1).r == 1 / (10 * beta)
    assert Learning(HAWK_DOVE, alpha=0.1, beta=1).free("r").alpha == r


def test_a_value_can_be_freed_again():
    model = Learning(games.rock_paper_scissors("w", 1), alpha="beta/4", beta=0.2, N=5)
    assert model.subs(w=2).free("w") == model
    assert model.alpha == Fraction(1, 20)
    assert model.free("beta").alpha == beta / 4
    assert model.subs(w=2).values["w"] == 2
    assert pickle.loads(pickle.dumps(model)) == model


def test_parameters_per_player():
    model = Learning(HAWK_DOVE, alpha=[0.1, "k"], beta=0.5, N=[1, 1e3]).subs(k=0.3)
    assert model.floats("alpha").tolist() == [0.1, 0.3]
    assert model.N == (1, 1000)
    with pytest.raises(GameNoiseError, match="differs between players"):
        model.free("alpha")


@pytest.mark.parametrize(
    "bad",
    [
        {"alpha": 1.5},
        {"alpha": "-1/2"},
        {"beta": -1},
        {"N": 0},
        {"N": 2.5},
        {"alpha": [0.1] * 3},
        {"alpha": 0.1, "r": 1},
        {"r": 4, "beta": 0.5},
        {"gamma": 1},
    ],
)
def test_bad_parameters_are_refused_either_way(bad):
    with pytest.raises(GameNoiseError):
        Learning(HAWK_DOVE, **bad)
    with pytest.raises(GameNoiseError):
        Learning(HAWK_DOVE).subs(bad)


def test_payoff_symbols_do_not_clash_with_the_model():
    with pytest.raises(GameNoiseError, match="Rename"):
        Learning(Game.symmetric([["beta", 0], [0, 1]]))
    model = Learning(Game.symmetric([["r", "x"], [0, 1]]), alpha=0.1).subs(r=5)
    assert (model.alpha, model.game.payoffs[0][0, 0]) == (Fraction(1, 10), 5)
    assert x not in model.general_state


def test_models_are_immutable():
    with pytest.raises(AttributeError, match="subs"):
        Learning(HAWK_DOVE).game = HAWK_DOVE


def rates(model):
    return {(t.source, t.target): t.rate for t in model.transitions(model.general_state)}


def test_local_update_is_eq_15():
    found = rates(Evolution(HAWK_DOVE, selection=1, populations=2))
    assert sympy.expand(found[1, 0] - x * (1 - x) * (3 - 2 * y) / 4) == 0
    assert sympy.expand(found[2, 3] - y * (1 - y) * (1 + 2 * x) / 4) == 0


def test_without_self_interaction_co_players_are_hypergeometric():
    model = Evolution(Game.group([[1, 2, 7], [0, 3, 5]]), N=6, self_interaction=False)
    # Among 2 + 4, the first type meets (1, 4) and the second (2, 3).
    expected = [(6 * 1 + 4 * 2) / 10, (3 * 0 + 6 * 3 + 1 * 5) / 10]
    assert model.payoffs(np.array([2, 4]) / 6) == pytest.approx(expected)
    exact = model.payoffs(np.array([sympy.Rational(1, 3), sympy.Rational(2, 3)]))
    assert exact.tolist() == [Fraction(14, 10), Fraction(23, 10)]


@pytest.mark.parametrize(("rule", "largest"), [("local", 2), ("moran", 1 / 1.5)])
def test_negative_rates_are_refused_with_the_largest_selection(rule, largest):
    Evolution(HAWK_DOVE, rule=rule, N=10, selection=largest * 0.999)
    with pytest.raises(GameNoiseError, match=f"{largest:.13g}"):
        Evolution(HAWK_DOVE, rule=rule, N=10, selection=largest * 1.001)


def test_small_populations_can_have_a_lower_ceiling():
    game = Game.symmetric([[0, 1], [0, 1]])
    Evolution(game, N=2, selection=5)
    with pytest.raises(GameNoiseError, match="largest that works is 1;"):
        Evolution(game, N=2, selection=5, self_interaction=False)


def test_one_population_needs_a_symmetric_game():
    with pytest.raises(GameNoiseError, match="populations=2"):
        Evolution(Game.zero_sum([[1, -1], [-1, 1]]))


OWN = Evolution.from_rates(["H", "D"], {("D", "H"): "k*H*D + D/N", ("H", "D"): "H*D"})


def test_own_rates():
    H, k = sympy.symbols("H k")
    assert list(OWN.symbols) == ["N", "k"]
    assert rates(OWN.subs(N=10, k=2))[1, 0] == 2 * H * (1 - H) + (1 - H) / 10
    assert rates(OWN.infinite)[1, 0] == k * H * (1 - H)
    with pytest.raises(GameNoiseError, match="at least 0"):
        OWN.subs(N=10, k=-1)
    with pytest.raises(GameNoiseError, match="vanish"):
        Evolution.from_rates(["H", "D"], {("D", "H"): "H"})


@pytest.mark.parametrize(
    "model",
    [
        OWN.subs(N=10, k=2),
        Evolution(games.rock_paper_scissors(2), "moran", 9, 0.1, 0.01, self_interaction=False),
        Evolution(HAWK_DOVE, "fermi", 9, 3, populations=2),
    ],
)
def test_the_generic_model_and_the_constants_make_the_model(model):
    generic, symbols = model.generic()
    state = np.concatenate([[sympy.Rational(1, n)] * n for n in model.shape])
    values = dict(zip(symbols, model.constants, strict=True))
    general = [float(t.rate.subs(values)) for t in generic.transitions(state)]
    assert general == pytest.approx([float(t.rate) for t in model.transitions(state)])


def test_wright_fisher_offspring():
    model = WrightFisher(games.prisoners_dilemma(), selection=1, mutation=0.1)
    half = np.array([sympy.S.Half] * 2)
    assert model.offspring(half).tolist() == [Fraction(11, 30), Fraction(19, 30)]


def test_a_model_among_fewer_strategies_pays_them_as_before():
    others = [(2, 0, 0), (1, 1, 0), (1, 0, 1), (0, 2, 0), (0, 1, 1), (0, 0, 2)]
    table = [{counts: s + k * k for k, counts in enumerate(others)} for s in (0, 3, 7)]
    model = Evolution(Game.group(table, ["a", "b", "c"]), "fermi", N=10, self_interaction=False)
    pair = model.among([2, 0])
    assert pair.strategies == (("a", "c"),)
    whole = model.payoffs(np.array([0.3, 0, 0.7]))
    assert pair.payoffs(np.array([0.3, 0.7])) == pytest.approx(whole[[0, 2]])


def test_many_strategies_without_self_interaction():
    A = np.random.default_rng(0).random((40, 40))
    model = Evolution(Game.symmetric(A), N=80, selection=0.5, self_interaction=False)
    assert model.payoffs(np.full(40, 1 / 40)) == pytest.approx((2 * A.sum(1) - A.diagonal()) / 79)


def test_a_population_too_large_to_count_is_refused():
    with pytest.raises(GameNoiseError, match="counted"):
        nearest_counts(np.array([0.5, 0.5]), (2,), 10**20)


def test_namesakes_in_the_game_and_a_parameter_are_one_symbol():
    k = sympy.Symbol("k", positive=True)
    model = Learning(Game.symmetric([[k, 0], [1, 1]]), alpha="k/10")
    assert (model.symbols["k"], model.alpha) == (k, k / 10)
    assert model.subs(k=2).free(k) == model


def test_a_name_cannot_be_both_a_symbol_and_a_number():
    game = Game.symmetric([["b", 0], [1, 1]])
    apart = Learning(game.subs(b=3), beta="b")
    assert apart.values == {}
    assert apart.subs(b=0.5) == Learning(game.subs(b=3), beta=0.5)
    model = Learning(game).subs(alpha="b/10", b=2)
    assert model.alpha == sympy.Rational(1, 5)
    assert model.free("b") == Learning(game.subs(b=3).subs(b="b"), alpha="b/10")


def test_r_in_a_parameter_is_a_plain_symbol():
    game = Game.symmetric([[3, 0], [5, 1]])
    assert Learning(game, alpha="r/2", beta=0.1).subs(r=1).alpha == sympy.S.Half
    with pytest.raises(GameNoiseError, match="beta mentions alpha"):
        Learning(game, beta="4*alpha").subs(r=1)


def test_a_payoff_symbol_with_a_value_does_not_stand_in_for_a_keyword():
    game = Game.symmetric([["beta", 0], [1, 1]]).subs([(sympy.Symbol("beta"), 3)])
    assert Learning(game).values == {}


def test_rates_may_mention_both_names_of_the_size():
    model = Evolution.from_rates(["H", "D"], {("H", "D"): "H*D*(1 + 1/N + M/N)"}, N="2*M")
    assert model.infinite.transitions([2, 1])[0].rate == 3


@pytest.mark.parametrize(
    "call",
    [
        lambda game: Learning(game).subs(5),
        lambda game: Game.symmetric([[3, 0], [5, 1]], {"C", "D"}),
        lambda game: Game.symmetric([[3, 0], [5, 1]], players=2),
        lambda game: Evolution(game, self_interaction="no"),
        lambda game: Evolution(game, populations=[1, 2]),
        lambda game: Evolution(game, N=10**400, selection=0.1, self_interaction=False),
        lambda game: Evolution.from_rates(2, {}),
        lambda game: Evolution.from_rates(["H", "D"], {("H", "D"): sympy.sympify("H*f(D)")}),
        lambda game: Evolution.from_rates(["H", "D"], {("H", "D"): sympy.sympify("D*erf(H)")}),
    ],
)
def test_arguments_of_the_wrong_kind_are_refused(call):
    with pytest.raises(GameNoiseError):
        call(Game.symmetric([[3, 0], [5, 1]]))


def test_many_strategies_are_tried_for_negative_rates_or_refused_at_once():
    game = Game.symmetric(np.eye(400))
    with pytest.raises(GameNoiseError, match="The largest that works is 1;"):
        Evolution(game, selection=1.5)
    with pytest.raises(GameNoiseError, match="400 strategies without self-interaction needs"):
        Evolution(game, N=1000, selection=0.5, self_interaction=False)

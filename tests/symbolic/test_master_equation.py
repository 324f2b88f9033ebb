import pytest
import sympy

from gamenoise import Evolution, GameNoiseError, Learning, games, numeric
from gamenoise.symbolic.populations.master_equation import fokker_planck, master_equation


def test_the_stationary_distribution_solves_the_master_equation():
    model = Evolution(games.rock_paper_scissors(2, 1), "fermi", 4, 1, mutation=0.1)
    stationary = numeric.stationary_distribution(model)
    chances = dict(zip(map(tuple, stationary.counts[:, :2]), stationary.probabilities, strict=True))
    master = master_equation(model)
    for counts in [(0, 0), (1, 2), (3, 1)]:
        state = dict(zip(master.variables, (sympy.Rational(n, 4) for n in counts), strict=True))
        change = master.equation.rhs.subs(state).replace(
            sympy.Function("P"), lambda x, y, t: chances.get((int(4 * x), int(4 * y)), 0)
        )
        assert abs(float(change)) < 1e-14


def test_the_fokker_planck_equation_is_the_second_order_of_the_master_equation():
    model = Evolution(games.rock_paper_scissors(2, 1), selection=0.2, mutation=0.1)
    difference = master_equation(model).equation.rhs - fokker_planck(model).equation.rhs
    tried = difference.replace(sympy.Function("P"), lambda x, y, t: x**2 * y + y**3).doit()
    values = {"N": 10**6, "x_R": sympy.Rational(1, 5), "x_P": sympy.Rational(1, 3)}
    assert 0 < abs(tried.subs({s: values[s.name] for s in tried.free_symbols})) < 1e-11


def test_learning_has_none():
    with pytest.raises(GameNoiseError, match="continuous time"):
        master_equation(Learning(games.hawk_dove()))

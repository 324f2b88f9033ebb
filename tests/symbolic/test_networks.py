import networkx
import numpy as np
import pytest
import sympy

from gamenoise import Game, GameNoiseError, Learning, games, numeric, symbolic

a, b, r, K, beta, x = sympy.symbols("a b r K beta x")


def test_best_shot_gives_eqs_32_to_40(fig8_graph):
    theory = symbolic.homogeneous(Learning(games.best_shot(fig8_graph, "a", "b"), r="r"), "K")
    force = (a + b) * (1 - x) ** K - b + r * sympy.log((1 - x) / x)
    rho = (a + b) * x * (1 - x) ** K
    assert theory.conditions[0].lhs == force
    assert theory.equations[0].rhs == beta * x * (1 - x) * force
    alike = theory.node_equations[0].rhs.replace(sympy.Indexed, lambda *_: x).doit()
    assert alike == theory.equations[0].rhs
    assert theory.critical[0].rhs == -theory.mu * rho
    assert theory.mode_jacobian[0].subs(theory.mu, K) == -beta * (rho * K + r)
    assert theory.large_graph_eigenvalue == -2 * sympy.sqrt(K - 1)


@pytest.mark.parametrize(
    ("payoffs", "ratio", "share"),
    [
        ((7, 1), 1.298077338004317, 0.5),
        ((1, 1), 0.5196867533273997, 0.3240068326978239),
        ((1, 2), 0.818713768558577, 0.2679230608777652),
        ((1, 10), 2.887143951708123, 0.1907987939369078),
    ],
)
def test_the_threshold_moves_with_the_point(fig8_graph, payoffs, ratio, share):
    theory = symbolic.homogeneous(Learning(games.best_shot(fig8_graph, *payoffs)))
    (found,) = theory.critical_ratios()
    assert (found.value, found.x) == pytest.approx((ratio, share), rel=1e-12)


def test_coordination_turns_in_the_uniform_mode():
    game = Game.on_graph([[1, 0], [0, 1]], networkx.cycle_graph(6))
    assert symbolic.homogeneous(Learning(game)).critical_ratios() == [(1, 0.5, 2)]


def test_the_flip_is_where_the_map_has_the_eigenvalue_minus_one(fig8_graph):
    model = Learning(games.best_shot(fig8_graph), r=1.3)
    theory = symbolic.homogeneous(model)
    (value,) = sympy.solve(theory.flip.subs({theory.mu: 3, x: sympy.S.Half}), beta)
    point = numeric.at(model.subs(beta=value), [0.5, 0.5])
    assert point.eigenvalues.real.min() == pytest.approx(-1)


@pytest.mark.parametrize("edge", [None, [[0, 3], [1, 2]], [[0, -1, 2], [2, 0, -2], [-1, 1, 0]]])
def test_coupling_and_noise_match_the_whole_graph(fig8_graph, edge):
    game = games.best_shot(fig8_graph, 1, 2) if edge is None else Game.on_graph(edge, fig8_graph)
    model = Learning(game, r=4, beta=0.1)
    state = numeric.trajectory(model, [1 / game.shape[0]] * game.shape[0], 200).states[-1]
    point, theory = numeric.at(model, state.reshape(10, -1)), symbolic.homogeneous(model)
    values, size = dict(zip(theory.variables, state, strict=False)), len(theory.variables)
    adjacency = networkx.to_numpy_array(fig8_graph)
    coupling = np.array(theory.coupling.subs(values), float)
    jacobian = 0.6 * np.eye(10 * size) - 0.1 * np.kron(adjacency, coupling)
    assert point.jacobian == pytest.approx(jacobian, abs=1e-12)
    blocks = [np.array(theory.noise.subs({**values, theory.shared: c}), float) for c in range(4)]
    noise = np.block([[blocks[int(c)] for c in row] for row in adjacency @ adjacency])
    assert point.noise == pytest.approx(noise, abs=1e-14)


def test_refusals(fig8_graph):
    with pytest.raises(GameNoiseError, match="regular"):
        symbolic.homogeneous(Learning(games.best_shot(networkx.path_graph(3))))
    with pytest.raises(GameNoiseError, match="equal parameters"):
        symbolic.homogeneous(Learning(games.best_shot(fig8_graph), N=list(range(1, 11))))
    with pytest.raises(GameNoiseError, match="give the lowest"):
        symbolic.homogeneous(Learning(games.best_shot(fig8_graph)), 5).critical_ratios()

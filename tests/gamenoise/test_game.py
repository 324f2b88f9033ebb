import itertools
import pickle

import networkx
import numpy as np
import pytest
import sympy

from gamenoise import Game, GameNoiseError, games


def test_constructors_index_by_row_then_column():
    A = [[3, 0], [5, 1]]
    assert Game.symmetric(A).payoffs[1].tolist() == [[3, 5], [0, 1]]
    assert Game.zero_sum(A).payoffs[1].tolist() == [[-3, 0], [-5, -1]]
    assert Game.bimatrix(A, [[3, 5], [0, 1]]) == Game.symmetric(A)
    assert not Game.zero_sum(A).is_symmetric


def test_the_callers_array_is_neither_changed_nor_kept():
    A = np.array([[0.1, 2.0], [3.0, 4.0]])
    game = Game.symmetric(A)
    A[0, 0] = 9
    assert game.payoffs[0][0, 0] == sympy.Rational(1, 10)


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        ([[1, 2], [3]], "equal length"),
        ([[1, 2], 3], "equal length"),
        ([[1, 2, 3], [4, 5, 6]], "square"),
        ([[1, float("nan")], [0, 0]], r"\[0\]\[1\].*finite"),
        ([[1, None], [0, 0]], r"\[0\]\[1\]"),
        ([[]], "some entries"),
        ("hawk", "2 axes"),
    ],
)
def test_bad_matrices_are_refused(matrix, message):
    with pytest.raises(GameNoiseError, match=message):
        Game.symmetric(matrix)


def test_symbols_are_matched_by_name():
    w = sympy.Symbol("w", positive=True)
    game = Game.symmetric([[w, "w"], [0, 0]])
    assert game.payoffs[0][0].tolist() == [w, w]
    assert game.subs(w=2).payoffs[0][0].tolist() == [2, 2]


def test_values_can_be_changed_and_symbols_swapped():
    assert games.hawk_dove().subs(c=3) == games.hawk_dove(c=3)
    assert games.hawk_dove(b="c", c="b").payoffs[0][0, 1] == sympy.Symbol("c")
    assert list(games.hawk_dove(b="c").symbols) == ["c"]
    with pytest.raises(GameNoiseError, match="Did you mean 'win'"):
        games.rock_paper_scissors().subs(wine=1)


def best_shot_pays(graph, profile, player):
    covered = any(profile[other] == 0 for other in graph[player])
    return [0 if covered else 7, 1 if covered else 0][profile[player]]


def star_and_loner():
    graph = networkx.star_graph(2)
    graph.add_node(3)
    return graph


MATRIX = np.array([[1, -2, 0], [4, 3, 7], [5, 0, -1]])
TABLE = np.array([[1, 2, 4, 8], [3, 0, 5, -1]])
ARRAYS = np.random.default_rng(0).integers(-9, 9, (3, 2, 3, 4))
GRAPH = star_and_loner()
BY_COUNTS = [
    {k: 9 * s + k[0] - k[1] * k[2] for k in itertools.product(range(3), repeat=3) if sum(k) == 2}
    for s in range(3)
]


@pytest.mark.parametrize(
    ("game", "pays"),
    [
        (Game.from_arrays(*ARRAYS), lambda s, p: ARRAYS[p][s]),
        (Game.group(TABLE), lambda s, p: TABLE[s[p], (s[:p] + s[p + 1 :]).count(0)]),
        (
            Game.group(BY_COUNTS),
            lambda s, p: BY_COUNTS[s[p]][tuple(map((s[:p] + s[p + 1 :]).count, range(3)))],
        ),
        (Game.on_graph(MATRIX, GRAPH), lambda s, p: sum(MATRIX[s[p], s[q]] for q in GRAPH[p])),
        (games.best_shot(GRAPH), lambda s, p: best_shot_pays(GRAPH, s, p)),
    ],
)
def test_every_form_pays_as_its_rules_say(game, pays):
    rng = np.random.default_rng(1)
    vectors = [rng.dirichlet(np.ones(n)) for n in game.shape]
    means = [np.zeros(n) for n in game.shape]
    for profile in itertools.product(*map(range, game.shape)):
        chances = [vector[s] for vector, s in zip(vectors, profile, strict=True)]
        for player, own in enumerate(profile):
            assert game.payoffs[player][profile] == pays(profile, player)
            means[player][own] += pays(profile, player) * np.prod(chances) / chances[player]
    state = np.concatenate(vectors)
    assert game.expected_payoffs(np.stack([state] * 3))[2] == pytest.approx(np.concatenate(means))
    assert pickle.loads(pickle.dumps(game)) == game


def test_symmetric_arrays_become_the_same_group_game():
    for game in Game.group(TABLE), Game.group(BY_COUNTS):
        assert Game.from_arrays(*game.payoffs).as_group() == game
    assert not Game.from_arrays(*np.arange(24).reshape(3, 2, 2, 2)).is_symmetric


def test_a_game_on_an_edge_is_its_matrix():
    assert Game.on_graph(Game.symmetric(MATRIX), GRAPH) == Game.on_graph(MATRIX, GRAPH)


@pytest.mark.parametrize(
    "graph",
    [networkx.DiGraph([(0, 1)]), networkx.Graph([(0, 0)]), networkx.MultiGraph([(0, 1)] * 2), []],
)
def test_graphs_without_one_meaning_are_refused(graph):
    with pytest.raises(GameNoiseError):
        games.best_shot(graph)

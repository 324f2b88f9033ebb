import io

import numpy as np
import pandas as pd
import pytest

from gamenoise import Evolution, Game, GameNoiseError, as_game, games, write_game

A, B = np.array([[1.0, 2, 3], [4, 5, 6]]), np.array([[7, 8, 9], [0.5, 0, -1]])
DILEMMA = Game.symmetric([[3, 0], [5, 1]], ["C", "D"])


def test_frames():
    labels = {"index": ["C", "D"], "columns": ["C", "D"]}
    assert as_game(pd.DataFrame([[3, 0], [5, 1]], **labels)) == DILEMMA
    assert as_game(pd.DataFrame([[(3, 3), (0, 5)], [(5, 0), (1, 1)]], **labels)) == DILEMMA
    assert as_game(pd.read_csv(io.StringIO(",C,D\nC,3,0\nD,5,1"))) == DILEMMA
    assert as_game(pd.DataFrame([["a", 0.1], [2, 3]])) == Game.symmetric([["a", 0.1], [2, 3]])
    with pytest.raises(GameNoiseError, match="missing"):
        as_game(pd.DataFrame([[3, None], [5, 1]]))


def test_a_bare_matrix_does_not_say_which_game():
    with pytest.raises(GameNoiseError, match=r"Game\.symmetric"):
        as_game(A)


def test_nashpy():
    nashpy = pytest.importorskip("nashpy")
    assert as_game(nashpy.Game(A, B)) == Game.bimatrix(A, B)
    assert as_game(nashpy.Game(A)) == Game.zero_sum(A)


def test_quantecon():
    theory = pytest.importorskip("quantecon.game_theory")
    players = [theory.Player(A), theory.Player(B.T)]
    assert as_game(theory.NormalFormGame(players)) == Game.bimatrix(A, B)
    assert as_game(theory.NormalFormGame(A[:, :2])) == Game.symmetric(A[:, :2])


def test_pygambit_reads_what_is_written(tmp_path):
    pygambit = pytest.importorskip("pygambit")
    labels = [["up", 'say "no"'], ["l", "m", "r"]]
    game = Game.bimatrix(A * 1e21, B * 1e-7, labels, ["Ann", "Bob"], "Title")
    assert as_game(pygambit.read_nfg(str(write_game(game, tmp_path / "g.nfg")))) == game


def test_egttools_fitness_is_the_payoff_without_self_interaction():
    egttools = pytest.importorskip("egttools")
    rng, counts = np.random.default_rng(0), np.array([4, 7, 9], np.uint64)
    behaviours = egttools.behaviors.NormalForm.TwoActions
    repeated = [behaviours.Cooperator(), behaviours.Defector(), behaviours.TFT()]
    for theirs in (
        egttools.games.Matrix2PlayerGameHolder(3, rng.random((3, 3))),
        egttools.games.MatrixNPlayerGameHolder(3, 4, rng.random((3, 15))),
        egttools.games.NormalFormGame(10, games.donation().table.floats[0].copy(), repeated),
    ):
        model = Evolution(as_game(theirs), "fermi", N=20, self_interaction=False)
        others = counts - np.eye(3, dtype=np.uint64)
        fitness = [theirs.calculate_fitness(s, 20, others[s]) for s in range(3)]
        assert model.payoffs(counts / 20) == pytest.approx(fitness)

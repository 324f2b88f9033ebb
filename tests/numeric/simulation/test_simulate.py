"""`simulate` for learners: the process, its edge cases, and the plumbing around it."""

import _thread
import io
import pickle
import threading
import tracemalloc

import networkx
import numpy as np
import pytest
from scipy import special, stats

from gamenoise import Evolution, Extinction, Game, GameNoiseError, Learning, games, numeric
from gamenoise.numeric import progress
from gamenoise.numeric.simulation import scheduling
from gamenoise.numeric.simulation.families import engine_for

HALF, THIRDS = [0.5, 0.5], ["1/3"] * 3
HAWK_DOVE = Learning(games.hawk_dove(), alpha=0.05, beta=0.1, N=10)
CYCLE = Learning(games.rock_paper_scissors(), alpha=0.01, beta=0.1, N=100)


def assert_agrees(samples, value, stderr):
    assert abs(samples.mean() - value) < 4 * np.hypot(stats.sem(samples), stderr)


@pytest.mark.parametrize("N", [1, 20, 21, 129, 5000])
def test_the_first_update_reveals_independent_binomial_counts(N):
    model = HAWK_DOVE.subs(alpha=1, beta=1, N=[N, 3])
    first = numeric.simulate(model, [[0.8, 0.2], [0.3, 0.7]], 1, 50_000, seed=0).states[:, 1, ::2]
    hawks = (0.5 - special.logit(first)) * [N, 3]
    np.testing.assert_allclose(hawks, hawks.round(), atol=1e-9)
    assert_agrees(hawks[:, 0], 0.3 * N, 0)
    assert_agrees((hawks[:, 0] - 0.3 * N) ** 2, 0.21 * N, 0)
    assert_agrees(hawks[:, 1].round() == 3, 0.8**3, 0)
    assert_agrees((hawks[:, 0] - 0.3 * N) * hawks[:, 1], 0, 0)


def test_a_huge_batch_follows_the_map():
    A, B = np.random.default_rng(0).normal(size=(2, 2, 4))
    model = Learning(Game.bimatrix(A, B), [0.1, 0.3], [0.5, 0.2], 10**12)
    x, y = np.array([0.3, 0.7]), np.array([0.1, 0.2, 0.3, 0.4])
    for state in numeric.simulate(model, [x, y], 30, seed=0).states[0]:
        np.testing.assert_allclose(state, [*x, *y], atol=1e-5)
        x, y = x**0.9 * np.exp(0.5 * A @ y), y**0.7 * np.exp(0.2 * x @ B)
        x, y = x / x.sum(), y / y.sum()


@pytest.mark.parametrize(
    ("model", "defection", "variance", "stderr"),
    [
        (Learning(games.prisoners_dilemma(), 0.5, 0.5, 1), 0.773249355165652, 0.00161613, 1.2e-6),
        (CYCLE.subs(N=1), 1 / 3, 0.0297952, 1.5e-4),
    ],
)
def test_variances_of_single_rounds_that_linear_theory_misses(model, defection, variance, stderr):
    start = np.full(model.shape[0], 1 / model.shape[0])
    states = numeric.simulate(model, start, 4600, runs=600, every=10, seed=0).states
    assert_agrees(((states[:, 60:, 1] - defection) ** 2).mean(1), variance, stderr)


def test_neighbours_share_their_noise(fig8_graph):
    model = Learning(games.best_shot(fig8_graph), r=2, beta=0.1, N=100)
    contributing = numeric.simulate(model, HALF, 2000, 100, seed=0).states[:, 200:, ::2]
    assert_agrees(100 * ((contributing - 0.5) ** 2).sum(-1).mean(1), 0.161607, 0.00051)


def test_learning_without_memory_loss_ends_on_maximal_independent_sets(fig8_graph):
    model = Learning(games.best_shot(fig8_graph), r=0, beta=0.1, N=10)
    chosen = numeric.simulate(model, [0.7, 0.3], 2000, 1000, 2000, seed=0).states[:, 1, ::2] > 0.5
    covered = chosen @ networkx.to_numpy_array(fig8_graph) > 0
    assert np.all(chosen != covered)
    assert_agrees(chosen.sum(1), 3.874, 0.0105)


@pytest.mark.parametrize("game", [games.best_shot, lambda g: Game.on_graph([[1, 0], [0, 2]], g)])
def test_a_graph_may_have_no_edges(game):
    model = Learning(game(networkx.empty_graph(40)), alpha=0.5, beta=0.1, N=3)
    ends = numeric.simulate(model, [0.9, 0.1], 100, 2, seed=0).states[:, -1, ::2]
    advantage = 7 if game is games.best_shot else 0
    np.testing.assert_allclose(ends, special.expit(0.1 * advantage / 0.5))


@pytest.mark.parametrize("strategies", [2, 3])
def test_a_tiny_probability_keeps_its_digits_and_comes_back(strategies):
    game = Game.symmetric(np.outer(np.arange(strategies) == 0, np.ones(strategies)))
    start = np.array([1e-300, 1, 0][:strategies])
    states = numeric.simulate(Learning(game, 0, 1, 100), start, 800, seed=0).states[0]
    expected = special.expit(np.log(1e-300) + np.arange(801))
    np.testing.assert_allclose(states[:, 0], expected, rtol=1e-11)
    assert not states[:, 2:strategies].any()


@pytest.mark.parametrize(("model", "start"), [(HAWK_DOVE, [0, 1]), (CYCLE, [0, 0.5, 0.5])])
def test_a_probability_of_zero_stays_unless_nothing_is_remembered(model, start):
    states = numeric.simulate(model.subs(alpha=[0.999, 1]), start, 5, 9, seed=0).states
    assert not states[..., 0].any()
    assert np.all(states[:, 1:, len(start)] > 0.2)


@pytest.mark.parametrize("others", [1, 2, 3])
def test_a_player_may_have_one_strategy(others):
    payoffs = np.arange(others)[np.newaxis]
    model = Learning(Game.bimatrix(payoffs, payoffs), alpha=1, beta=1, N=5)
    end = numeric.simulate(model, [[1], np.full(others, 1 / others)], 3, seed=0).states[0, -1]
    np.testing.assert_allclose(end, [1, *special.softmax(payoffs[0])])


@pytest.mark.parametrize("N", [129, 10**12])
@pytest.mark.parametrize(("model", "start"), [(HAWK_DOVE, HALF), (CYCLE, THIRDS)])
def test_a_lone_run_of_large_batches_is_the_first_of_many(model, start, N):
    lone, many = (numeric.simulate(model.subs(N=N), start, 20_000, n, 10, seed=7) for n in (1, 9))
    np.testing.assert_array_equal(lone.states[0], many.states[0])


@pytest.mark.parametrize(("model", "start"), [(HAWK_DOVE, HALF), (CYCLE, THIRDS)])
def test_a_seed_fixes_each_run_whatever_else_changes(model, start, monkeypatch):
    whole = numeric.simulate(model, start, 100, runs=301, seed=7, workers=1).states
    monkeypatch.setattr(scheduling, "_SECONDS_ALONE", 0)
    for runs, workers in (301, 2), (301, 5), (1, 4), (10, 3):
        part = numeric.simulate(model, start, 100, runs, seed=7, workers=workers)
        np.testing.assert_array_equal(part.states, whole[:runs])
    monkeypatch.setattr(scheduling, "SLICE_SECONDS", 1e-9)
    sparse = numeric.simulate(model, start, 100, 301, every=30, seed=7)
    np.testing.assert_array_equal(sparse.times, [0, 30, 60, 90, 100])
    np.testing.assert_array_equal(sparse.states, whole[:, [0, 30, 60, 90, 100]])
    assert len(np.unique(whole[:, -1, 0])) == 301
    assert not np.array_equal(numeric.simulate(model, start, 100, seed=8).states, whole[:1])


def test_a_rounded_interval_does_not_repeat_the_last_time():
    model = Evolution(games.hawk_dove(), "local", N=10, selection=1)
    np.testing.assert_allclose(numeric.simulate(model, HALF, 1, every=1 / 3).times * 3, range(4))


def test_a_new_rule_is_played_by_its_own_reinforcement():
    class Contrary(Learning):
        def reinforcement(self, state):
            return -super().reinforcement(state)

    model = Contrary(games.prisoners_dilemma(), alpha=0.01, beta=1, N=10)
    assert numeric.simulate(model, HALF, 50, seed=0).states[0, -1, 0] > 0.999
    assert not numeric.passage_time(model, Extinction(strategies=["D"]), HALF, seed=0).censored
    with pytest.raises(GameNoiseError, match="reinforcement of its own"):
        numeric.simulate(Contrary(games.best_shot(networkx.path_graph(40)), 0, 1, 1), HALF, 1)


def test_one_compiled_kernel_serves_all_two_player_games():
    numeric.simulate(HAWK_DOVE.subs(N=10**9, c=5), HALF, 1)
    numeric.simulate(CYCLE.subs(alpha=[0, 1], N=[1, 2]), THIRDS, 0, runs=20)
    kernels = {engine_for(model).workspace(1).kernel for model in (HAWK_DOVE, CYCLE)}
    assert [len(kernel.signatures) for kernel in kernels] == [1]


def test_memory_does_not_grow_with_the_duration():
    numeric.simulate(HAWK_DOVE, HALF, 1)
    tracemalloc.start()
    numeric.simulate(HAWK_DOVE, HALF, 10**6, every=10**6)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200_000


@pytest.mark.parametrize("workers", [1, 2])
def test_an_interrupt_ends_endless_work_and_its_threads(workers):
    numeric.simulate(HAWK_DOVE, HALF, 1)
    before, timer = threading.active_count(), threading.Timer(0.2, _thread.interrupt_main)
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        numeric.simulate(HAWK_DOVE, HALF, 10**15, runs=2, every=10**15, workers=workers)
    timer.join()
    assert threading.active_count() <= before


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_shows_on_a_terminal_only(terminal, monkeypatch):
    stderr = io.StringIO()
    stderr.isatty = lambda: terminal
    monkeypatch.setattr("sys.stderr", stderr)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    numeric.simulate(HAWK_DOVE, HALF, 100)
    assert ("Simulating" in stderr.getvalue()) if terminal else not stderr.getvalue()


def test_the_result_is_short_to_show_and_can_be_pickled():
    result = pickle.loads(pickle.dumps(numeric.simulate(HAWK_DOVE, [0.2, 0.8], 0, runs=2)))
    assert result.states.tolist() == [[[0.2, 0.8, 0.2, 0.8]]] * 2
    assert "2 runs" in repr(result)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"model": games.hawk_dove()}, "needs a process"),
        ({"model": Learning(games.hawk_dove(), 0.1, 0.1)}, "none for N"),
        ({"model": HAWK_DOVE.subs(N=10**13)}, "1e\\+12 rounds"),
        ({"model": HAWK_DOVE.subs(beta=1e300)}, "Rescale"),
        ({"model": Learning(games.best_shot(networkx.path_graph(999)), 0, 1, 1e9)}, "N up to"),
        ({"start": [0.5, 0.6]}, "sum to 1"),
        ({"duration": 2.5}, "whole number of updates"),
        ({"duration": -1}, "whole number of updates"),
        ({"duration": 10**12}, "every="),
        ({"runs": 10**12}, "fewer runs"),
        ({"runs": 0}, "runs must"),
        ({"every": 0}, "positive"),
        ({"seed": -1}, "seed must"),
        ({"seed": 0.5}, "seed must"),
        ({"workers": 0}, "workers must"),
    ],
)
def test_bad_input_gets_a_message(change, message):
    with pytest.raises(GameNoiseError, match=message):
        numeric.simulate(**{"model": HAWK_DOVE, "start": HALF, "duration": 10} | change)


def test_times_and_counts_of_any_size_get_an_answer():
    model = Evolution(games.hawk_dove(), N=10, selection=1)
    times = numeric.simulate(model, [0.5, 0.5], "sqrt(2)", every="0." + "3" * 400, seed=0).times
    assert times == pytest.approx([0, 1 / 3, 2 / 3, 1, 4 / 3, 2**0.5])
    for options in {"runs": 10**400}, {"every": 1e-30}, {"every": "1e-400"}:
        with pytest.raises(GameNoiseError):
            numeric.simulate(model, [0.5, 0.5], 1, **options)

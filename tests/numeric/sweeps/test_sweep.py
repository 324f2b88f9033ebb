import csv
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from fractions import Fraction
from functools import partial

import mpmath
import networkx
import numpy as np
import pandas as pd
import pytest
import sympy
import xarray

import gamenoise
from gamenoise import Evolution, Game, GameNoiseError, Learning, games, numeric
from gamenoise.numeric.defaults import worker_count
from gamenoise.numeric.sweeps.fingerprint import fingerprint

MODEL = Learning(games.hawk_dove(), beta=0.1)
GRID = {"alpha": [0.1, "1/4"], "N": [1, 10, 100]}
TINY = mpmath.mpf("-7.453967698e-661")
# Users have such files. If one no longer opens, mend the code and leave this text as it is.
FORMAT_1 = """
PRAGMA application_id = 1198412663;
PRAGMA user_version = 1;
CREATE TABLE identity (name TEXT PRIMARY KEY, value TEXT);
CREATE TABLE points (key TEXT PRIMARY KEY, results TEXT);
INSERT INTO identity VALUES
    ('model', '571299c8969cb4822b34c9f6956ba5e92a7509c7c7a4ac62e5eea4463a21352e'),
    ('function', 'f94b9a2aa2b0e146e2e32bdfaf6ce860220fe184aef020cb05234f5ec3719941'),
    ('seed', '7'), ('python', '3.0'), ('releases', '0.0.1');
INSERT INTO points VALUES
    ('{"N": "10"}', '[["value", 0.25]]'),
    ('{"N": "20"}', '[["value", {"mantissa": 0.5, "exponent": -2000}]]');
"""


def sweep(function, grid=GRID, model=MODEL, **options):
    return numeric.sweep(function, model, grid, workers=1, **options)


def draw(model, seed):
    return float(model.alpha) + np.random.default_rng(seed).random()


def mixed(model):
    if model.N == 10:
        raise ZeroDivisionError("no ten")
    return {
        "wide": TINY if model.N == 1 else sympy.sqrt(4 * model.N),
        "roots": [1j, Fraction(1, 2)][: 1 + int(model.N == 1)],
        "label": "=1+1",
    }


def test_each_point_gets_its_model_and_the_functions_own_parameters():
    result = sweep(lambda model, k: k * model.alpha * model.N, GRID | {"k": [1, 2]})
    assert result.value.dims == ("alpha", "N", "k")
    assert result.value.sel(alpha=0.25, N=10, k=2) == 5


def test_a_points_seed_depends_on_its_values_alone():
    whole = sweep(draw, seed=1)
    with ThreadPoolExecutor(2) as threads:
        part = sweep(draw, {"N": [100.0, 1], "alpha": [0.25]}, executor=threads, seed=1)
    xarray.testing.assert_equal(part.value.T, whole.value.sel(alpha=[0.25], N=[100, 1]))
    assert len(np.unique([whole.value, sweep(draw, seed=2).value])) == 12
    unseeded = sweep(draw)
    xarray.testing.assert_identical(unseeded, sweep(draw, seed=int(unseeded.seed)))


def test_failures_are_recorded_and_no_value_is_lost():
    result = sweep(mixed).isel(alpha=0)
    assert result.error.values.tolist() == ["", "ZeroDivisionError: no ten", ""]
    assert result.failed == 2
    assert result.wide.values[[0, 2]].tolist() == [TINY, 20]
    np.testing.assert_array_equal(result.roots, [[1j, 0.5], [np.nan] * 2, [1j, np.nan]])


def test_a_value_beyond_a_float_stays_an_mpmath_number():
    values = sweep(lambda model: TINY ** int(model.N == 1), {"N": [1, 2]}).value.values
    assert [isinstance(value, mpmath.mpf) for value in values] == [True, False]


def test_files(tmp_path):
    result = sweep(mixed)
    with numeric.write_sweep(result, tmp_path / "s.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["N"] for row in rows] == ["1", "10", "100"] * 2
    assert mpmath.mpf(rows[0]["wide"]) == TINY
    assert (rows[0]["label"], rows[0]["roots_imag[0]"]) == ("'=1+1", "1.0")
    again = xarray.load_dataset(numeric.write_sweep(result, tmp_path / "s.nc")).isel(alpha=0)
    assert again.wide_log10[0] == pytest.approx(-660.1276125)
    np.testing.assert_array_equal(
        [again.wide, again.wide_sign], [[np.nan, np.nan, 20], [-1, np.nan, 1]]
    )
    assert again.error[1] == "ZeroDivisionError: no ten"


@pytest.mark.parametrize(
    ("function", "grid", "message"),
    [
        (draw, {"alfa": [1]}, "Did you mean 'alpha'"),
        (draw, {"N": 5}, "list or an array"),
        (draw, {"N": [1, 1.0]}, "must differ"),
        (draw, {"N": range(10**12)}, "limit"),
        (None, GRID, "function of the model"),
        (lambda model: model, GRID, "Every point.*not a Learning"),
        (lambda model: {"N": 1}, GRID, "cannot be called N"),
    ],
)
def test_refusals(function, grid, message):
    with pytest.raises(GameNoiseError, match=message):
        sweep(function, grid)


def test_a_checkpoint_gives_back_every_kind_of_value_and_the_seed(tmp_path):
    for function in (mixed, draw):
        path = tmp_path / function.__name__
        first = sweep(function, checkpoint=path)
        xarray.testing.assert_identical(sweep(function, checkpoint=path), first)


def test_a_checkpoint_without_points_takes_the_corrected_sweep(tmp_path):
    with pytest.raises(GameNoiseError, match="Every point"):
        sweep(lambda model: model.n, checkpoint=tmp_path / "points")
    assert sweep(lambda model: model.N, checkpoint=tmp_path / "points").failed == 0


def test_a_checkpoint_refuses_another_sweep(tmp_path):
    def scaled(factor):
        return lambda model: factor * model.N

    def on(graph):
        return Learning(games.best_shot(graph), beta=0.1)

    path, model = tmp_path / "points", on(networkx.path_graph(4))
    sweep(scaled(1), model=model, checkpoint=path, seed=0)
    for name, function, other, seed in [
        ("model", scaled(1), model.subs(a=2), 0),
        ("model", scaled(1), on(networkx.star_graph(3)), 0),
        ("function", scaled(2), model, 0),
        ("seed", scaled(1), model, 1),
    ]:
        with pytest.raises(GameNoiseError, match=f"different {name}"):
            sweep(function, model=other, checkpoint=path, seed=seed)
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(GameNoiseError, match="its format is 2"):
        sweep(scaled(1), model=model, checkpoint=path)


def test_a_checkpoint_of_format_1_opens_in_every_release(tmp_path):
    path = tmp_path / "points"
    with closing(sqlite3.connect(path)) as database:
        database.executescript(FORMAT_1)
    model = Evolution(games.hawk_dove(), "fermi", selection=0.5)
    function = partial(numeric.fixation_probability, mutant="H", resident="D")
    old = sweep(function, {"N": [10, 20]}, model, checkpoint=path)
    assert old.value.values.tolist() == [0.25, mpmath.ldexp(0.5, -2000)]
    assert (old.seed, old.gamenoise) == ("7", "0.0.1")
    grown = sweep(function, {"N": [10, 30]}, model, checkpoint=path)
    assert grown.value.values.tolist() == [0.25, function(model.subs(N=30))]
    assert grown.gamenoise == f"0.0.1 {gamenoise.__version__}"
    with pytest.raises(GameNoiseError, match=r"Python 3\.0 compiled"):
        sweep(draw, {"N": [10]}, model, checkpoint=path)


def test_a_model_is_known_by_its_meaning():
    def digest(payoffs, rule="fermi"):
        return fingerprint(Evolution(Game.symmetric(payoffs), rule, N=10))

    half = [[0.5, 1], [2, 3]]
    assert digest(half) == digest([["1/2", 1], [2, 3]])
    others = [
        digest(half, "moran"),
        digest(np.transpose(half)),
        digest([["0.5 + 1e-30", 1], [2, 3]]),
    ]
    assert len({digest(half), *others}) == 4


def test_a_game_from_a_file_is_known_as_the_same_game_typed(tmp_path):
    (tmp_path / "game.csv").write_text(",C,D\nC,0.5,1\nD,2,3")
    typed = Game.symmetric([[0.5, 1], [2, 3]], ["C", "D"])
    assert fingerprint(gamenoise.read_game(tmp_path / "game.csv")) == fingerprint(typed)


def test_a_function_is_known_by_its_data_frames_and_classes():
    def using(frame, factor):
        class Scaled:
            def of(self, value):
                return factor * value

        return lambda model: Scaled().of(frame.sum())

    frame = pd.DataFrame(np.zeros((200, 2)))
    edited = frame.copy()
    edited.iloc[100, 0] = 1
    assert fingerprint(using(frame, 1)) == fingerprint(using(frame.copy(), 1))
    assert len({fingerprint(using(*case)) for case in [(frame, 1), (edited, 1), (frame, 2)]}) == 3


@pytest.mark.parametrize("content", ["x", "my notes\n" * 200])
def test_a_checkpoint_never_overwrites_another_file(tmp_path, content):
    (tmp_path / "notes").write_text(content)
    with pytest.raises(GameNoiseError, match="cannot serve as a checkpoint"):
        sweep(draw, checkpoint=tmp_path / "notes")
    assert (tmp_path / "notes").read_text() == content


def test_simulations_without_a_seed_draw_on_the_sweep_s():
    def two_ends(model):
        return [numeric.simulate(model, [0.5, 0.5], 20).states[0, -1, 0] for _ in range(2)]

    model, grid = Learning(games.hawk_dove(), 0.05, 0.1), {"N": [10, 11, 12]}
    serial = numeric.sweep(two_ends, model, grid, seed=1, workers=1).value.values
    with ThreadPoolExecutor(2) as pool:
        assert (numeric.sweep(two_ends, model, grid, pool, seed=1).value.values == serial).all()
    other = numeric.sweep(two_ends, model, grid, seed=2, workers=1).value.values
    assert len({*serial.flat, *other.flat}) == 12
    assert two_ends(model.subs(N=10)) != two_ends(model.subs(N=10))


def test_points_share_the_cores():
    def threads(points, **options):
        model, grid = Learning(games.hawk_dove()), {"N": range(1, points + 1)}
        result = numeric.sweep(lambda _: worker_count(None), model, grid, **options)
        return set(result.value.values.tolist())

    assert [threads(points, workers=6) for points in (1, 2, 9)] == [{6}, {3}, {1}]
    with ThreadPoolExecutor(2) as pool:
        assert threads(2, executor=pool) == {1}

import csv
import json
import shlex
import subprocess
import sys

import click
import numpy as np
import pytest
import sympy
from click.testing import CliRunner

from gamenoise import Evolution, Fixation, Learning, games, numeric, verify
from gamenoise.cli import main, options
from gamenoise.cli.reading.models import read_model
from gamenoise.expressions import exact

LEARNING = "--alpha 0.1 --beta 0.1 -N 100"


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(command):
    return CliRunner().invoke(main, shlex.split(command))


def data(command, status=0):
    result = run(f"{command} --json")
    assert result.exit_code == status, result.output
    return json.loads(result.stdout, parse_constant=pytest.fail)


def test_help_loads_no_library():
    code = "import sys, gamenoise.cli; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not {"numpy", "sympy", "rich"} & set(loaded.stdout.split())


def test_derive_gives_the_threshold_and_noise_of_hawk_dove():
    (centre, *_) = data("derive hawk-dove")["points"]
    beta = sympy.Symbol("beta")
    assert exact(centre["noise"][0][0]) == beta**2 / 64
    assert beta / 4 in [exact(threshold["value"]) for threshold in centre["thresholds"]["alpha"]]
    assert "alpha_c = beta/4" in run("derive hawk-dove").stdout
    assert r"\frac{\beta}{4}" in run("derive hawk-dove --latex").stdout


def test_simulate_gives_the_arrays_of_the_library(tmp_path):
    flags = "--start [[0.2,0.8],[0.6,0.4]] --duration 20 --every 5 --runs 3 --seed 7 --out o"
    found = data(f"simulate hawk-dove --set c=3 {LEARNING} {flags}")
    model = Learning(games.hawk_dove(c=3), alpha=0.1, beta=0.1, N=100)
    expected = numeric.simulate(model, [[0.2, 0.8], [0.6, 0.4]], 20, 3, 5, seed=7).states
    np.testing.assert_array_equal(found["states"], expected)
    table = np.loadtxt(tmp_path / "o/simulation.csv", delimiter=",", skiprows=1)
    np.testing.assert_array_equal(table[:, 2:], expected.reshape(-1, 4))


def test_the_recorded_command_repeats_an_unseeded_run():
    first = data(f"simulate '[[0, max(a, 1)], [1, 0]]' --set a=2 {LEARNING} --duration 3")
    assert data(first["command"].removeprefix("gamenoise "))["states"] == first["states"]


def test_an_exact_passage_time():
    flags = "--rule fermi --selection 2 -N 12 --no-self-interaction"
    found = data(f"simulate hawk-dove {flags} --escape fixation --method exact")
    model = Evolution(games.hawk_dove(), "fermi", 12, 2, self_interaction=False)
    assert found["mean"] == numeric.passage_time(model, Fixation(), [0.5, 0.5], "exact").mean


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("hawk-dove --delta 0.5 --r 1 --beta [0.1,0.2] -N 5", "ExperienceWeighted"),
        ("battle-of-the-sexes --rule wright-fisher --selection 0.1 -N 9", "populations=2"),
        (f"best-shot --graph edges.csv --set a=3 {LEARNING}", "3 nodes and 2 edges"),
        (f"table.csv --comma decimal {LEARNING}", "33/10"),
        ("[[(3,max(a,2)),(0,1)]]", "[[[3, 0]], [[Max(2, a), 1]]]"),
        ("[[(a)+max(1,b)]]", "a + Max(1, b)"),
        (f"[[1,0]] --kind zero-sum {LEARNING}", "[[-1, 0]]"),
    ],
)
def test_options_reach_the_model(tmp_path, arguments, expected):
    (tmp_path / "edges.csv").write_text("source,target\n1,2\n2,3\n")
    (tmp_path / "table.csv").write_text("3,3;0,5\n5,0;1,1\n")
    models = []
    command = options.model(lambda request: models.append(read_model(request)))
    result = CliRunner().invoke(click.command("probe")(command), arguments)
    assert expected in repr(models), result.exception


@pytest.mark.parametrize(
    ("verdict", "status"), [("agree", 0), ("asymptotic", 0), ("disagree", 1), ("inconclusive", 3)]
)
def test_the_status_follows_the_verdict(monkeypatch, verdict, status):
    row = verify.Row(
        verify.Variance(0), "variance of x", 1.0, np.nan, (0, np.inf), verdict, 0, 0.03
    )
    monkeypatch.setattr(
        verify, "check", lambda model, *_, **__: verify.Report(model, (row,), 0, "")
    )
    assert data(f"check hawk-dove {LEARNING}", status)["verdict"] == verdict
    assert f"Verdict: {verdict}" in run(f"check hawk-dove {LEARNING}").stdout


def test_a_fault_of_the_program_is_not_a_disagreement(monkeypatch):
    monkeypatch.setattr(verify, "check", None)
    assert run(f"check hawk-dove {LEARNING}").exit_code == 70


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("derive hawk-dave", "Did you mean 'hawk-dove'"),
        ("derive missing.csv", "cannot be read"),
        ("derive [[1,2],[3]]", "equal length"),
        ("derive [[1,2],[3,4]", "bracket is missing"),
        ("derive [[1,2][3,4]]", "out of place"),
        ("derive [[1,,2],[3,4]]", "out of place"),
        ("derive [[9**9**9**9,0],[0,0]]", "digits"),
        ("derive [[open(chr(120),chr(119)),0],[0,0]]", "No function is called"),
        (f"derive {'[' * 5000}1{']' * 5000}", "nested"),
        ("derive hawk-dove --alpha 2", "in [0, 1]"),
        ("derive hawk-dove --alpha 0,1", "arithmetic"),
        ("derive hawk-dove --set q=1", "No parameter"),
        ("derive hawk-dove --set c", "NAME=VALUE"),
        ("derive hawk-dove --alpha 0.1 --set alpha=0.2", "twice"),
        ("derive hawk-dove --selection 1", "--selection does not apply"),
        ("derive hawk-dove --rule moran --beta 1", "--beta does not apply"),
        ("derive hawk-dove --rule voter", "voter"),
        ("derive hawk-dove --critical gamma", "No parameter"),
        ("derive best-shot", "--graph"),
        ("derive [[(1,2),3],[(0,0),(1,1)]]", "Make all pairs"),
        ("derive hawk-dove --escape fixation", "gamenoise simulate"),
        ("sweep hawk-dove --vary alpha=1e-400:1:3:log", "positive ends"),
        ("check hawk-dove --alpha 0.1", "needs a value"),
        (f"simulate hawk-dove {LEARNING} --start [0.5,0.6]", "sum to 1"),
        (f"simulate hawk-dove {LEARNING} --escape ball", "ball:R"),
        (f"simulate hawk-dove {LEARNING} --duration 1e12", "GB"),
        ("sweep hawk-dove --vary alpha=0:1", "LOW:HIGH:COUNT"),
        ("sweep hawk-dove --vary alpha=0:1:3", "none for beta"),
        ("sweep hawk-dove --vary alpha=0:1:3 --quantity lyapunov", "--start"),
        ("reproduce fixation-10", "No figure"),
    ],
    ids=lambda text: text[:40],
)
def test_bad_input_gets_a_message_and_status_2(command, message):
    assert message in data(command, status=2)["error"]


def test_a_sweep_finds_the_change_of_stability(tmp_path):
    found = data("sweep hawk-dove --beta 0.1 --vary alpha=0.02:0.03:2 --workers 1 --out o")
    assert found["data_vars"]["stability"]["data"] == ["unstable", "stable"]
    with (tmp_path / "o/sweep.csv").open() as file:
        assert [float(line["alpha"]) for line in csv.DictReader(file)] == [0.02, 0.03]


def test_neutral_drift_without_mutation_spends_half_its_time_in_each_strategy():
    flags = "--rule moran -N 20 --vary selection=0,0.1 --quantity stationary --workers 1"
    assert data(f"sweep hawk-dove {flags}")["data_vars"]["mean"]["data"][0] == [0.5, 0.5]


def test_json_that_would_outgrow_the_memory_is_refused(monkeypatch):
    monkeypatch.setenv("GAMENOISE_MEMORY_GB", "0.02")
    assert "JSON of" in data(f"simulate hawk-dove {LEARNING} --runs 50", status=2)["error"]


def test_a_sweep_on_a_cluster_gives_the_local_numbers():
    distributed = pytest.importorskip("distributed")
    command = f"sweep hawk-dove {LEARNING} --vary N=5:20:3:log --escape ball:0.02 --runs 9 --seed 1"
    settings = {"n_workers": 1, "processes": False, "protocol": "tcp", "dashboard_address": None}
    with distributed.LocalCluster(host="127.0.0.1", **settings) as cluster:
        remote = data(f"{command} --scheduler {cluster.scheduler_address}")
    assert remote["coords"]["N"]["data"] == [5, 10, 20]
    assert remote["data_vars"] == data(f"{command} --workers 1")["data_vars"]


def test_a_sweep_of_checks_is_not_fine_if_a_point_failed():
    data(f"sweep hawk-dove {LEARNING} --vary alpha=0.3,2 --quantity check --workers 1", status=3)


def test_a_regular_graph_of_any_size_has_formulas_but_no_evolution_by_default(tmp_path):
    (tmp_path / "ring.txt").write_text("".join(f"{k} {(k + 1) % 100}\n" for k in range(100)))
    (ratio, *_) = data("derive best-shot --graph ring.txt")["homogeneous"]["critical_ratios"]
    assert ratio["mu"] == pytest.approx(-2)
    assert "whole population" in data("derive hawk-dove --graph ring.txt --rule moran", 2)["error"]


def test_the_catalogue():
    assert [entry["name"] for entry in data("games")] == [e.name for e in games.catalogue()]
    assert "b/2" in run("games hawk-dove").stdout


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("report", "report.tex"),
        ("derive", "derivation.html"),
        ("simulate", "simulation.csv"),
        ("check", "check.json"),
        ("sweep --vary c=2,3", "sweep.csv"),
    ],
)
def test_no_command_overwrites_a_file_of_the_user(tmp_path, command, name):
    (tmp_path / name).write_text("mine")
    assert name in data(f"{command} hawk-dove {LEARNING} --out .", status=2)["error"]
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "mine")]


def test_json_tells_a_payoff_named_i_from_the_imaginary_unit():
    (centre, *_) = data("derive [[0,-I,I],[I,0,-I],[-I,I,0]] --rule local --selection 1")["points"]
    values = [complex(sympy.sympify(text, {"I": 3})) for text in centre["eigenvalues"]]
    assert sorted(values, key=np.imag) == pytest.approx([-(3**0.5) * 1j, 3**0.5 * 1j])

"""Sweeps on real processes, some of which die."""

import os
import signal
import subprocess
import sys

import numpy as np
import pytest
import xarray

from gamenoise import Learning, games, numeric

MODEL = Learning(games.hawk_dove(), alpha=0.1, beta=0.1)
GRID = {"N": range(1, 9)}

PREAMBLE = """
import os, pathlib, signal, time
import numpy as np
from gamenoise import Learning, games, numeric
model = Learning(games.hawk_dove(), alpha=0.1, beta=0.1)
"""

KILLED = """
def draw(model, seed):
    if model.N == 5 and not os.path.exists("killed"):
        pathlib.Path("killed").touch()
        os.kill(os.getpid(), signal.SIGKILL)
    print(model.N, flush=True)
    return np.random.default_rng(seed).random()

result = numeric.sweep(draw, model, {"N": range(1, 9)}, seed=3, workers=1, checkpoint="points")
np.save("result", result.value)
"""

UNGUARDED = """
parent = os.getpid()

def draw(model, seed):
    if os.getpid() == parent:
        while not os.path.exists("handed over"):
            time.sleep(0.01)
    else:
        pathlib.Path("handed over").touch()
        if model.N == 6:
            os._exit(1)
    return np.random.default_rng(seed).random()

result = numeric.sweep(draw, model, {"N": range(1, 9)}, seed=3, workers=2)
print(result.error.sel(N=6).item())
np.save("result", result.value)
"""


@pytest.fixture(scope="module")
def serial():
    return numeric.sweep(
        lambda _, seed: np.random.default_rng(seed).random(), MODEL, GRID, seed=3, workers=1
    )


def run(script, folder):
    (folder / "script.py").write_text(PREAMBLE + script)
    command = [sys.executable, "script.py"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=200)


def test_a_killed_sweep_resumes_without_loss(tmp_path, serial):
    first, second = run(KILLED, tmp_path), run(KILLED, tmp_path)
    assert (first.returncode, first.stdout.split()) == (-signal.SIGKILL, list("1234"))
    assert (second.returncode, second.stdout.split()) == (0, list("5678"))
    np.testing.assert_array_equal(np.load(tmp_path / "result.npy"), serial.value)


def test_local_processes_need_no_main_guard_and_survive_a_crash(tmp_path, serial):
    assert run(UNGUARDED, tmp_path).stdout.startswith("TerminatedWorkerError")
    np.testing.assert_array_equal(
        np.load(tmp_path / "result.npy"), serial.value.where(serial.N != 6)
    )


def test_a_dask_cluster_that_loses_a_worker_gives_the_serial_numbers(tmp_path, serial):
    distributed = pytest.importorskip("distributed")
    lost = tmp_path / "lost"

    def draw(model, seed):
        if model.N == 4 and not lost.exists():
            lost.touch()
            os._exit(1)
        return np.random.default_rng(seed).random()

    # Without an address of its own, the scheduler's status page would listen on every interface.
    scheduler = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs=scheduler,
            local_directory=str(tmp_path),
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        result = numeric.sweep(draw, MODEL, GRID, executor=client, seed=3)
    assert lost.exists()
    xarray.testing.assert_identical(result, serial)

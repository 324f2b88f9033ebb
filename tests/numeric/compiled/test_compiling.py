"""The cache of compiled kernels, in a copy of the package and in fresh processes."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import gamenoise

PROGRAM = """
import sys
from gamenoise.numeric.compiled.compiling import kernel
from gamenoise.numeric.compiled.streams import STRIDE

exec(sys.argv[1])

@kernel
def stride():
    return STRIDE

print(stride() % 256, sum(stride.stats.cache_hits.values()))
"""


@pytest.fixture
def copied(tmp_path):
    """The folder `numeric` of a copy of the package, beside the program."""
    package = tmp_path / "gamenoise"
    source, skipped = Path(gamenoise.__file__).parent, shutil.ignore_patterns("__pycache__")
    shutil.copytree(source, package, ignore=skipped)
    shutil.copytree(
        Path(gamenoise.numeric.__file__).parent,
        package / "numeric",
        ignore=skipped,
        dirs_exist_ok=True,
    )
    (tmp_path / "program.py").write_text(PROGRAM)
    return package / "numeric"


def run(folder, home, meanwhile=""):
    settings = {"HOME": str(home), "XDG_CACHE_HOME": str(home), "NUMBA_CACHE_DIR": ""}
    command = [sys.executable, "-B", "program.py", meanwhile]
    return subprocess.check_output(command, cwd=folder, env=os.environ | settings).split()


def test_the_cache_moves_out_of_an_unwritable_folder_and_notices_other_files(copied, tmp_path):
    # A file where a folder is wanted stops even a user who may write anywhere.
    blocked = tmp_path / "__pycache__"
    blocked.touch()
    home = tmp_path / "home"
    assert run(tmp_path, home) == [b"21", b"0"]
    assert run(tmp_path, home) == [b"21", b"1"]
    streams = copied / "compiled" / "streams.py"
    streams.write_text(streams.read_text().replace("7C15", "7C17"))
    assert run(tmp_path, home) == [b"23", b"0"]
    assert run(tmp_path, blocked) == [b"23", b"0"]


def test_a_process_that_outlives_an_upgrade_leaves_no_old_kernel_behind(copied, tmp_path):
    streams, upgraded = copied / "compiled" / "streams.py", tmp_path / "upgraded"
    upgraded.write_text(streams.read_text().replace("7C15", "7C17"))
    upgrade = f"import os; os.replace({str(upgraded)!r}, {str(streams)!r})"
    assert run(tmp_path, tmp_path, meanwhile=upgrade) == [b"21", b"0"]
    assert run(tmp_path, tmp_path) == [b"23", b"0"]


def test_a_kernel_is_renewed_for_a_constant_in_a_neighbouring_folder(copied, tmp_path):
    (copied / "sample" / "inner").mkdir(parents=True)
    (copied / "sample" / "inner" / "entry.py").write_text(
        "from gamenoise.numeric.sample.constants import VALUE\ndef value(): return VALUE"
    )
    call = "from gamenoise.numeric.sample.inner.entry import value; print(kernel(value)())"
    for value in b"1", b"2":
        (copied / "sample" / "constants.py").write_bytes(b"VALUE = " + value)
        assert run(tmp_path, tmp_path, meanwhile=call)[0] == value

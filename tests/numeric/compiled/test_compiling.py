"""The cache of compiled kernels, in a copy of the package and in fresh processes."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import gamenoise

PROGRAM = """
from gamenoise.numeric.compiled.compiling import kernel
from gamenoise.numeric.compiled.streams import STRIDE

@kernel
def stride():
    return STRIDE

print(stride() % 256, sum(stride.stats.cache_hits.values()))
"""


def test_the_cache_moves_out_of_an_unwritable_folder_and_notices_other_files(tmp_path):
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
    # A file where a folder is wanted stops even a user who may write anywhere.
    blocked = tmp_path / "__pycache__"
    blocked.touch()

    def run(home):
        settings = {"HOME": str(home), "XDG_CACHE_HOME": str(home), "NUMBA_CACHE_DIR": ""}
        command = [sys.executable, "-B", "program.py"]
        return subprocess.check_output(command, cwd=tmp_path, env=os.environ | settings).split()

    assert run(tmp_path / "home") == [b"21", b"0"]
    assert run(tmp_path / "home") == [b"21", b"1"]
    streams = package / "numeric" / "compiled" / "streams.py"
    streams.write_text(streams.read_text().replace("7C15", "7C17"))
    assert run(tmp_path / "home") == [b"23", b"0"]
    assert run(blocked) == [b"23", b"0"]

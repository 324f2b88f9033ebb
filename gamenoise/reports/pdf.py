"""Running pdflatex."""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path

from gamenoise.errors import GameNoiseError

_SECONDS = 120
_OPTIONS = ("-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error")


class NoPdfError(GameNoiseError):
    """TeX is missing, or could not finish."""


def compiled(source: str, pictures: Mapping[str, bytes]) -> bytes:
    """The PDF. TeX works in a folder of its own, so it touches none of the user's files."""
    program = shutil.which("pdflatex")
    if program is None:
        raise NoPdfError("There is no PDF, because pdflatex is not installed.")
    with tempfile.TemporaryDirectory() as place:
        folder = Path(place)
        for name, content in {**pictures, "main.tex": source.encode()}.items():
            (folder / name).write_bytes(content)
        try:
            run = subprocess.run(
                [program, *_OPTIONS, "main.tex"],
                cwd=folder,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_SECONDS,
                check=False,
            )
        except (subprocess.TimeoutExpired, OSError) as error:
            raise NoPdfError(f"There is no PDF, because pdflatex did not finish: {error}") from None
        if run.returncode:
            reason = re.search(r"^! (.*)", run.stdout.decode(errors="replace"), re.MULTILINE)
            raise NoPdfError(f"There is no PDF, because pdflatex failed: {reason and reason[1]}")
        return (folder / "main.pdf").read_bytes()

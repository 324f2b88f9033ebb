"""Writing files: all at once or not at all, and never over a file that somebody else wrote.

Each output folder has a ledger of the names and checksums written there. A file that is not in
the ledger, or that was edited since, belongs to the user.
"""

import hashlib
import json
import os
import reprlib
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from gamenoise.errors import InputError

LEDGER = ".gamenoise-outputs"

Location: TypeAlias = str | os.PathLike[str]


def as_path(path: Location) -> Path:
    """The user's name of a file."""
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise InputError(f"A file is given by its path, not by {reprlib.repr(path)}.")
    return Path(path)


def require_writable(*paths: Location) -> None:
    """Make the files' folders, and refuse if any of the files is there and is not ours.

    Call it before long work, so that the refusal comes at once.
    """
    for path in map(as_path, paths):
        with _explained(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            if not os.access(path.parent, os.W_OK):
                raise PermissionError("the folder is read-only")
            if os.path.lexists(path) and not _is_ours(path):
                raise InputError(
                    f"{path} exists, and gamenoise did not write it or it was edited since. "
                    "Move it away, or choose another place with --out."
                )


@contextmanager
def writing(path: Location) -> Iterator[Path]:
    """A scratch path with the same name, which becomes `path` if the block ends normally."""
    path = as_path(path)
    require_writable(path)
    with _explained(path), tempfile.TemporaryDirectory(prefix=".partial", dir=path.parent) as place:
        draft = Path(place, path.name)
        yield draft
        require_writable(path)
        # The ledger comes first, so that the file stays ours wherever the process is killed.
        with (path.parent / LEDGER).open("a", encoding="ascii") as ledger:
            ledger.write(_entry(draft) + "\n")
        draft.replace(path)


def write(path: Location, content: str | bytes) -> Path:
    """Write bytes, or text in UTF-8, and return the path."""
    with writing(path) as draft:
        draft.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)
    return Path(path)


def remove(path: Location) -> None:
    """Delete a file that has gone out of date, if it is ours."""
    with _explained(Path(path)):
        if _is_ours(Path(path)):
            Path(path).unlink()


def _is_ours(path: Path) -> bool:
    ledger = path.parent / LEDGER
    if path.is_symlink() or not path.is_file() or not ledger.is_file():
        return False
    return _entry(path).encode() in ledger.read_bytes().splitlines()


def _entry(path: Path) -> str:
    with path.open("rb") as file:
        return json.dumps([path.name, hashlib.file_digest(file, "sha256").hexdigest()])


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"{path} cannot be written: {error.strerror or error}. Choose another place with --out."
        ) from error

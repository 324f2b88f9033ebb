"""Finished points in an SQLite file. Each is one transaction, so a kill loses none of them."""

import json
import sqlite3
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import mpmath

from gamenoise.errors import InputError
from gamenoise.outputs import Location, as_path

FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"GnSw")
_PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"


class Checkpoint:
    """An open checkpoint. The values are JSON, so reading one never runs code."""

    def __init__(self, path: Location) -> None:
        self.path = as_path(path)
        with self._explained():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(self.path, check_same_thread=False)

    def resume(self, identity: Mapping[str, str], seed: int, any_seed: bool) -> int:
        """Start a new file, or check that an old one is of this sweep. Returns the file's seed."""
        with self._explained():
            # The query first rolls back what a kill left half written.
            if not self._number("PRAGMA page_count") and not self.path.stat().st_size:
                self._create()
            self._check_format()
            has_points = self._number("SELECT EXISTS (SELECT * FROM points)")
        # A sweep that finished no point has nothing to protect from its corrected version.
        if not has_points:
            self._note({**identity, "seed": str(seed), "python": _PYTHON, "releases": ""})
        stored = self._identity()
        required = identity if any_seed else {**identity, "seed": str(seed)}
        for name, value in required.items():
            if stored.get(name) != value:
                raise self._mismatch(name, stored.get("python", _PYTHON))
        return int(stored["seed"])

    def releases(self, working: str | None) -> str:
        """The releases of gamenoise that worked out points, with the one `working` on them now."""
        known = self._identity().get("releases", "").split()
        if working and working not in known:
            known.append(working)
            self._note({"releases": " ".join(known)})
        return " ".join(known)

    def load(self) -> dict[str, dict[str, Any]]:
        """The results so far, by the points' keys."""
        with self._explained():
            rows = self._database.execute("SELECT key, results FROM points")
            return {key: dict(json.loads(text, object_hook=_decoded)) for key, text in rows}

    def save(self, key: str, results: Mapping[str, Any]) -> None:
        text = json.dumps(list(results.items()), default=_encoded)
        with self._explained(), self._database:
            self._database.execute("INSERT OR REPLACE INTO points VALUES (?, ?)", (key, text))

    def close(self) -> None:
        self._database.close()

    def _identity(self) -> dict[str, str]:
        with self._explained():
            return dict(self._database.execute("SELECT name, value FROM identity"))

    def _note(self, facts: Mapping[str, str]) -> None:
        with self._explained(), self._database as database:
            database.executemany("INSERT OR REPLACE INTO identity VALUES (?, ?)", facts.items())

    def _mismatch(self, name: str, python: str) -> InputError:
        if name == "function" and python != _PYTHON:
            return InputError(
                f"{self.path} knows its function by the code that Python {python} compiled, and "
                f"this is Python {_PYTHON}. Resume with {python}, or choose another checkpoint."
            )
        return InputError(
            f"{self.path} holds a sweep with a different {name}, so its points do not belong to "
            "this one. Delete it to start again, or choose another checkpoint."
        )

    def _create(self) -> None:
        with self._database as database:
            database.execute("BEGIN")
            database.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
            database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            database.execute("CREATE TABLE identity (name TEXT PRIMARY KEY, value TEXT)")
            database.execute("CREATE TABLE points (key TEXT PRIMARY KEY, results TEXT)")

    def _check_format(self) -> None:
        if self._number("PRAGMA application_id") != _APPLICATION_ID:
            raise sqlite3.DatabaseError("gamenoise did not write it")
        if (version := self._number("PRAGMA user_version")) != FORMAT_VERSION:
            raise sqlite3.DatabaseError(f"its format is {version}, not {FORMAT_VERSION}")

    def _number(self, query: str) -> int:
        return int(self._database.execute(query).fetchone()[0])

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error, json.JSONDecodeError) as error:
            raise InputError(
                f"{self.path} cannot serve as a checkpoint: {error}. Choose another file."
            ) from None


def _encoded(number: Any) -> dict[str, Any]:
    if isinstance(number, complex):
        return {"real": number.real, "imag": number.imag}
    mantissa, exponent = mpmath.frexp(number)
    return {"mantissa": float(mantissa), "exponent": int(exponent)}


def _decoded(number: dict[str, Any]) -> Any:
    if "real" in number:
        return complex(number["real"], number["imag"])
    return mpmath.ldexp(number["mantissa"], number["exponent"])

"""The front doors: each picks a format by the file's suffix and names the file in refusals."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gamenoise.errors import GameNoiseError, InputError, LimitError, require_known
from gamenoise.game import Game
from gamenoise.outputs import Location, as_path, write
from gamenoise.readers import edge_lists, graphml, nfg, workbooks
from gamenoise.readers.delimited import read_sheet
from gamenoise.readers.layout import Sides
from gamenoise.readers.payoffs import Comma
from gamenoise.readers.tables import Kind, table_game

if TYPE_CHECKING:
    import networkx

MAX_BYTES = 64_000_000
GAME_SUFFIXES = (".nfg", ".csv", ".tsv", ".txt", ".xlsx")


def read_game(
    path: Location,
    *,
    kind: Kind | None = None,
    comma: Comma | None = None,
    labels: Sides | None = None,
    sheet: str | None = None,
) -> Game:
    """The game in a Gambit .nfg file, or in a payoff table (.csv, .tsv, .txt or .xlsx).

    A table of pairs is a bimatrix game. A square table of single payoffs is the symmetric game,
    unless `kind="zero-sum"`. The other options are needed only when a table can be read in two
    ways, and the refusal then names the one to give: `comma` says whether 3,3 is a "pair" or a
    "decimal", `labels` whether "rows", "columns", "both" or "none" have labels, and `sheet` which
    sheet of a workbook to read.
    """
    with _named(path) as file:
        suffix = file.suffix.lower()
        require_known("format of game file", [suffix], GAME_SUFFIXES)
        if sheet is not None and suffix != ".xlsx":
            raise InputError("Only a workbook has sheets. Leave out the option sheet.")
        if suffix == ".nfg":
            if kind or comma or labels:
                raise InputError("An .nfg file says what game it is. Leave out the options.")
            return nfg.parse(_text(file))
        cells = (
            workbooks.load(_bytes(file), sheet) if suffix == ".xlsx" else read_sheet(_text(file))
        )
        return table_game(cells, kind, comma, labels)


def write_game(game: Game, path: Location) -> Path:
    """Write a game of rational payoffs as a Gambit .nfg file, exactly and with its labels."""
    if not isinstance(game, Game):
        raise InputError(f"write_game takes a Game and then a path, not a {type(game).__name__}.")
    with _named(path) as file:
        if file.suffix.lower() != ".nfg":
            raise InputError("Games are written in Gambit's format. End the name in .nfg.")
        text = nfg.format_game(game)
    return write(file, text)


def read_graph(path: Location, *, header: bool | None = None) -> "networkx.Graph[Any]":
    """The undirected graph in a GraphML file (.graphml, .xml) or an edge list (any other name).

    Nodes are integers in ascending order if all names are, and otherwise text in the file's order.
    Weights and other attributes are left out, as they play no part in a game. `header` says
    whether the first row of an edge list names its columns, where that cannot be told.
    """
    with _named(path) as file, _collector_paused():
        if file.suffix.lower() in (".graphml", ".xml"):
            return graphml.parse(_bytes(file))
        return edge_lists.parse(_text(file), header)


@contextmanager
def _named(path: Location) -> Iterator[Path]:
    file = as_path(path)
    try:
        yield file
    except GameNoiseError as error:
        raise type(error)(f"{file}: {error}") from None


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A large graph is a million small containers, which Python would search again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _bytes(file: Path) -> bytes:
    try:
        if file.stat().st_size > MAX_BYTES:
            raise LimitError(
                f"A file may have {MAX_BYTES // 10**6} MB, and this one has more. "
                "Load it yourself, and pass on the arrays or the graph."
            )
        if not file.is_file():
            raise InputError("This is not a file. Give the path of one.")
        return file.read_bytes()
    except (OSError, UnicodeError) as error:
        reason = getattr(error, "strerror", error)
        raise InputError(f"The file cannot be read: {reason}. Check its path.") from None


def _text(file: Path) -> str:
    try:
        return _bytes(file).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(
            f"Text must be in UTF-8, and byte {error.start + 1} of this file is not. "
            'Save it again as UTF-8 (in Excel, as "CSV UTF-8").'
        ) from None

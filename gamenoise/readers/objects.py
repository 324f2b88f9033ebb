"""Games from the objects of other libraries, none of which is imported here."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from gamenoise.errors import InputError
from gamenoise.game import Game
from gamenoise.readers import nfg
from gamenoise.readers.layout import Sides
from gamenoise.readers.sheets import Sheet
from gamenoise.readers.tables import table_game
from gamenoise.states import compositions


def as_game(source: Any) -> Game:
    """The game that an object of Nashpy, pygambit, QuantEcon or EGTtools, or a data frame, holds.

    Each library's own convention applies: one matrix is zero-sum in Nashpy and symmetric in the
    others. A pandas frame is read like a table in a file. A bare matrix is refused, because it
    does not say which game is meant.
    """
    if isinstance(source, Game):
        return source
    for base in type(source).__mro__:
        attribute, convert = _LIBRARIES.get(base.__module__.partition(".")[0], ("", None))
        if convert and hasattr(source, attribute):
            return convert(source)
    raise InputError(
        "as_game takes a game of Nashpy, pygambit, QuantEcon or EGTtools, or a pandas frame, not a "
        f"{type(source).__name__}. For a matrix use Game.symmetric(A), Game.zero_sum(A) or "
        "Game.bimatrix(A, B), and for a file read_game(path)."
    )


def _from_nashpy(game: Any) -> Game:
    return Game.bimatrix(*game.payoff_matrices)


def _from_quantecon(game: Any) -> Game:
    # Its `payoff_arrays` put each player's own strategy first; this array does not.
    return Game.from_arrays(*np.moveaxis(game.payoff_profile_array, -1, 0))


def _from_pygambit(game: Any) -> Game:
    return nfg.parse(game.to_nfg())


def _from_egttools(game: Any) -> Game:
    # A repeated game keeps the payoffs of one round in `payoffs`.
    payoffs = np.asarray(getattr(game, "expected_payoffs", game.payoffs)())
    size = getattr(game, "group_size", 2)
    size, strategies = int(size() if callable(size) else size), len(payoffs)
    if size == 2 and payoffs.shape == (strategies, strategies):
        return Game.symmetric(payoffs)
    if payoffs.shape != (strategies, math.comb(size + strategies - 1, size)):
        raise InputError(
            f"Payoffs of shape {payoffs.shape} are not one for each strategy in each group of "
            f"{size}. Build the game with Game.group."
        )
    # Its columns count the whole group, the focal player too, in descending order.
    groups, own = compositions(size, strategies)[::-1], np.eye(strategies, dtype=int)
    return Game.group(
        [
            {tuple(group - own[s]): pay for group, pay in zip(groups, row, strict=True) if group[s]}
            for s, row in enumerate(payoffs.tolist())
        ]
    )


def _from_frame(frame: Any) -> Game:
    rows = [list(map(_cell, row)) for row in frame.to_numpy(object).tolist()]
    header: list[object] = list(map(str, frame.columns))
    named_rows, named_columns = (list(axis) != list(range(len(axis))) for axis in frame.axes)
    sides: Sides = "columns" if named_columns else "none"
    if named_rows:
        header = ["", *header] if named_columns else []
        rows = [[str(label), *row] for label, row in zip(frame.index, rows, strict=True)]
        sides = "both" if named_columns else "rows"
    elif named_columns and [row[0] for row in rows] == header[1:]:
        sides = "both"  # read without index_col, so the labels are still in the first column
    return table_game(Sheet.of([header if named_columns else [], *rows]), None, None, sides)


def _cell(value: Any) -> object:
    if type(value) is float:
        return value
    if isinstance(value, tuple | list | np.ndarray):
        return ", ".join(map(str, value))
    return str(value) or "nan"


# By library: an attribute that only its games have, and the conversion.
_LIBRARIES: dict[str, tuple[str, Callable[[Any], Game] | None]] = {
    "nashpy": ("payoff_matrices", _from_nashpy),
    "quantecon": ("payoff_profile_array", _from_quantecon),
    "pygambit": ("to_nfg", _from_pygambit),
    "egttools": ("payoffs", _from_egttools),
    "pandas": ("columns", _from_frame),
}

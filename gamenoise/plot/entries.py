"""The entries of a flat state, as plots name them and give them their predicted spread."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from gamenoise.errors import InputError
from gamenoise.plot.style import plain
from gamenoise.processes.learning import Learning
from gamenoise.processes.process import Process
from gamenoise.states import independent, offsets, owners
from gamenoise.table import Floats, require_values

# How far the predicted noise is drawn on each side of a point.
DEVIATIONS = 2
SPREAD_LABEL = f"{DEVIATIONS} s.d., theory"


class Centre(Protocol):
    """A stable point, numeric or symbolic with values, or a sample of a report."""

    @property
    def flat(self) -> Any: ...

    @property
    def covariance(self) -> Any: ...


class Paths(Protocol):
    """The result of `simulate` or `trajectory`."""

    @property
    def model(self) -> Process: ...

    @property
    def times(self) -> Floats: ...

    @property
    def states(self) -> Floats: ...


def model_of(result: object, source: str) -> Process:
    """The model of a result, which should have come from the function `source`."""
    model = getattr(result, "model", None)
    if not isinstance(model, Process):
        raise InputError(
            f"This plot draws a result of {source}, not a {type(result).__name__}. "
            "Call that first, and pass on what it returns."
        )
    return model


def require_entries(model: Process, entries: Sequence[int]) -> list[int]:
    """Refuse what is not a position in the flat state."""
    if not np.iterable(entries) or not len(entries):
        raise InputError(f"The entries must be a list such as [0, 2], not {entries!r}.")
    size = sum(model.shape)
    for entry in entries:
        if not isinstance(entry, int | np.integer) or not 0 <= entry < size:
            raise InputError(
                f"An entry counts all players' probabilities, from 0 to {size - 1}, and cannot be "
                f"{entry!r}."
            )
    return list(entries)


def entry_name(model: Process, entry: int) -> str:
    """Such as "H", or "H, player 2"."""
    owner = int(owners(model.shape)[entry])
    strategy = plain(model.strategies[owner][entry - offsets(model.shape)[owner]])
    return strategy if len(model.shape) == 1 else f"{strategy}, {owner_name(model, owner)}"


def owner_name(model: Process, owner: int) -> str:
    if not isinstance(model, Learning):
        return f"population {owner + 1}"
    name = model.game.players[owner]
    return f"player {name}" if name.isdigit() else plain(name)


def share_word(model: Process) -> str:
    return "probability" if isinstance(model, Learning) else "frequency"


def axis_label(model: Process, entry: int) -> str:
    return f"{share_word(model)} of {entry_name(model, entry)}"


def size_label(model: Process) -> str:
    return f"{'batch' if isinstance(model, Learning) else 'population'} size $N$"


def position(point: Centre) -> Floats:
    return _floats(point.flat)


def spread(model: Process, point: Centre, entries: Sequence[int]) -> Floats:
    """The point's covariance of these entries, at the model's N."""
    require_values(model.table("N").symbols)
    free, owner = independent(model.shape), owners(model.shape)
    # A player's last probability is 1 minus its others.
    rows = np.array([free == k if k in free else -1.0 * (owner[free] == owner[k]) for k in entries])
    covariance: Floats = rows @ _floats(point.covariance) @ rows.T / float(model.size)
    return covariance


def _floats(values: Any) -> Floats:
    try:
        return np.array(values, float)
    except TypeError:
        raise InputError(
            "A plot needs numbers, and this point has symbols. Use model.subs."
        ) from None

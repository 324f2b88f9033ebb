"""The square or triangle in which states are drawn."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Polygon

from gamenoise.errors import InputError
from gamenoise.plot.entries import axis_label, owner_name, require_entries
from gamenoise.plot.style import plain
from gamenoise.processes.process import Process
from gamenoise.states import compositions, offsets, owners
from gamenoise.table import Floats

# The first strategy is at the lower left, and the others follow anticlockwise.
_CORNERS = np.array([[0, 0], [1, 0], [0.5, np.sqrt(0.75)]])


@dataclass(frozen=True)
class Plane:
    """Two entries of the state as the sides of a square, or a player's three as a triangle."""

    model: Process
    entries: tuple[int, ...]

    @classmethod
    def of(cls, model: Process, entries: Sequence[int] | None) -> "Plane":
        """By default the first player's triangle, or else the first two free probabilities."""
        shape = model.shape
        if entries is None:
            second = shape[0] if len(shape) > 1 else 1
            entries = (0, 1, 2) if shape[0] == 3 else (0, second)
        entries = require_entries(model, entries)
        players = set(owners(shape)[entries].tolist())
        triangle = len(entries) == 3 and [shape[player] for player in players] == [3]
        if len(set(entries)) < len(entries) or not (len(entries) == 2 or triangle):
            raise InputError(
                "A plane shows two entries of the state, or the three of a player with three "
                f"strategies, not {entries}."
            )
        return cls(model, tuple(entries))

    @property
    def axes(self) -> Floats:
        """Where each entry pulls a state: one row of x and y for each."""
        return _CORNERS if len(self.entries) == 3 else np.eye(2)

    def __call__(self, states: Floats) -> Floats:
        """x and y, along a new first axis, of flat states or of changes in them."""
        return np.moveaxis(states[..., list(self.entries)] @ self.axes, -1, 0)

    def lattice(self, steps: int) -> Floats | None:
        """Evenly spaced flat states, if a place in the plane stands for one.

        In a triangle every player is given the same strategy.
        """
        shape = self.model.shape
        if len(self.entries) == 3 and set(shape) == {3}:
            return np.tile((compositions(steps - 2, 3) + 2 / 3) / steps, len(shape))
        if shape == (2, 2) and len(set(owners(shape)[list(self.entries)])) == 2:
            x, y = (np.indices((steps, steps)).reshape(2, -1) + 0.5) / steps
            return np.column_stack((x, 1 - x, y, 1 - y))
        return None

    def frame(self, ax: Axes) -> None:
        ax.set_aspect("equal")
        if len(self.entries) == 2:
            x, y = (axis_label(self.model, entry) for entry in self.entries)
            ticks = [0, 0.5, 1]
            ax.set(xlim=(0, 1), ylim=(0, 1), xticks=ticks, yticks=ticks, xlabel=x, ylabel=y)
            ax.tick_params(pad=6)  # clear of the points in the corners
            return
        ax.set(xlim=(-0.06, 1.06), ylim=(-0.09, 0.96))
        ax.set_axis_off()
        ax.add_patch(Polygon(_CORNERS, fill=False, linewidth=0.8, zorder=2.5))
        player = int(owners(self.model.shape)[self.entries[0]])
        labels, first = self.model.strategies[player], offsets(self.model.shape)[player]
        for entry, (x, y) in zip(self.entries, _CORNERS, strict=True):
            ax.annotate(
                plain(labels[entry - first]),
                (x, y),
                xytext=(0, 7 if y else -7),
                textcoords="offset points",
                ha="center",
                va="bottom" if y else "top",
            )
        if len(self.model.shape) > 1:
            ax.text(0, 0.8, owner_name(self.model, player), fontsize="small")

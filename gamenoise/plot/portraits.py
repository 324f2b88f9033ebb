"""Phase portraits."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from gamenoise import numeric
from gamenoise.errors import InputError
from gamenoise.plot.entries import DEVIATIONS, SPREAD_LABEL, Paths, axis_label, position, spread
from gamenoise.plot.plane import Plane
from gamenoise.plot.style import GREY, legend, next_style, prepared, with_gaps
from gamenoise.processes.process import Process, require_process
from gamenoise.table import Floats

_ARROWS_ACROSS = 15
_ROUNDING = 1e-9
# In the order of drawing, so that a stable point is never hidden.
_FILLS = {"unstable": "none", "marginal": "left", "stable": "full"}


def portrait(
    model: Process,
    points: Any = (),
    orbits: Paths | None = None,
    runs: Paths | None = None,
    *,
    ellipses: bool = False,
    entries: Sequence[int] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The flow as arrows, with fixed points, deterministic orbits and stochastic runs.

    Stable points are filled, unstable ones open and marginal ones half filled, and the straight
    lines among the families of `numeric.fixed_points` are thick and grey. `ellipses` marks
    two standard deviations of the predicted noise around the stable ones. The plane is the square
    of a 2x2 game or the first player's triangle. Larger games are projected, on two or three
    `entries` of the flat state if given, and arrows are drawn only where a place in the plane has
    one direction. One population with two strategies gets its rate of change against its state.
    """
    require_process(model, "A portrait")
    families = points.families if isinstance(points, numeric.FixedPoints) else ()
    ax, points = prepared(ax), [points] if hasattr(points, "stability") else list(points)
    if model.shape == (2,):
        return _phase_line(model, points, ax)
    plane = Plane.of(model, entries)
    plane.frame(ax)
    _arrows(plane, ax)
    for family in families:
        if family.straight and family.dimension == 1:
            _segment(plane, family.flat, family.directions[0], ax)
    if runs is not None:
        colour = next_style(ax).colour
        ax.plot(*_joined(plane, runs), color=colour, linewidth=0.6, alpha=0.8, label="stochastic")
    if orbits is not None:
        ax.plot(*_joined(plane, orbits), color="black", linewidth=1, label="deterministic")
    for point in points:
        if ellipses and point.stability == "stable":
            _ellipse(plane, point, ax)
    mark_points(points, [plane(position(point)) for point in points], ax)
    legend(ax, below=True)
    return ax


def mark_points(points: Sequence[Any], places: Sequence[Floats], ax: Axes) -> None:
    if conditions := [point.stability for point in points if point.stability not in _FILLS]:
        raise InputError(f"A plot needs a point's stability, not the condition {conditions[0]}.")
    for stability, fill in _FILLS.items():
        chosen = [xy for xy, p in zip(places, points, strict=True) if p.stability == stability]
        if chosen:
            ax.plot(
                *np.transpose(chosen),
                "o",
                color="black",
                markersize=7,
                fillstyle="full" if fill == "none" else fill,
                markerfacecolor="white" if fill == "none" else "black",
                markerfacecoloralt="white",
                label=stability,
                clip_on=False,
                zorder=5,
            )


def _phase_line(model: Process, points: Sequence[Any], ax: Axes) -> Axes:
    x = np.linspace(0, 1, 301)
    ax.axhline(0, color=GREY, linewidth=0.8)
    ax.plot(x, numeric.velocity(model, np.column_stack((x, 1 - x)))[:, 0], color="black")
    mark_points(points, [np.array([position(point)[0], 0]) for point in points], ax)
    unit = model.time_unit.removesuffix("s")
    ax.set(xlim=(0, 1), xlabel=axis_label(model, 0), ylabel=f"change per {unit}")
    legend(ax, below=True)
    return ax


def _arrows(plane: Plane, ax: Axes) -> None:
    states = plane.lattice(_ARROWS_ACROSS)
    if states is None:
        return
    change = numeric.velocity(plane.model, states)
    scale = abs(change).max()
    if len(plane.entries) == 3:
        each = change.reshape(len(states), -1, 3)
        if abs(each - each[:, :1]).max() > _ROUNDING * scale:
            return  # players that start alike move apart
    if scale > 0:
        u, v = plane(change / scale)
        # Lengths go as the root of the speed, so that slow regions still show their direction.
        stretch = 1 / np.sqrt(np.maximum(np.hypot(u, v), 1e-12) * np.hypot(u, v).max())
        units: dict[str, Any] = {"angles": "xy", "scale_units": "xy", "scale": 1.1 * _ARROWS_ACROSS}
        look: dict[str, Any] = {"color": GREY, "pivot": "middle", "width": 0.004, "headwidth": 4.5}
        ax.quiver(*plane(states), u * stretch, v * stretch, **units, **look)


def _joined(plane: Plane, paths: Paths) -> Floats:
    return with_gaps(plane(paths.states).reshape(2, -1, len(paths.times)))


def _segment(plane: Plane, through: Floats, direction: Floats, ax: Axes) -> None:
    """The part of a line of fixed points that lies in the simplices."""
    ends = []
    for way in (-direction, direction):
        falling = way < -_ROUNDING
        ends.append(through + way * min(through[falling] / -way[falling]))
    x, y = plane(np.array(ends))
    ax.plot(x, y, color="0.4", linewidth=4, clip_on=False, zorder=3, label="fixed points")


def _ellipse(plane: Plane, point: Any, ax: Axes) -> None:
    covariance = plane.axes.T @ spread(plane.model, point, plane.entries) @ plane.axes
    variances, directions = np.linalg.eigh(covariance)
    angles = np.linspace(0, 2 * np.pi, 121)
    radii = DEVIATIONS * np.sqrt(np.maximum(variances, 0))
    outline = directions * radii @ [np.cos(angles), np.sin(angles)]
    x, y = outline + plane(position(point))[:, np.newaxis]
    ax.plot(x, y, "--", color="black", linewidth=1, zorder=4, label=SPREAD_LABEL)

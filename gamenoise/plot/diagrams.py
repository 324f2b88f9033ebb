"""How the outcome depends on the parameters and on the start."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from gamenoise.plot.entries import axis_label, model_of, position, require_entries
from gamenoise.plot.plane import Plane
from gamenoise.plot.portraits import mark_points
from gamenoise.plot.style import GREY, legend, next_style, nth_style, plain, prepared, with_gaps
from gamenoise.symbolic.typesetting.glyphs import GREEK

if TYPE_CHECKING:
    from gamenoise.numeric import Basins, Branches, StabilityBoundary

_LINES = {"stable": ("-", 1.6), "unstable": ("--", 0.9), "marginal": (":", 1.4)}
_MOST_NAMED_BASINS = 6


def bifurcations(branches: "Branches", *, entry: int = 0, ax: Axes | None = None) -> Axes:
    """One entry of every fixed point against the parameter, solid where stable.

    Each bifurcation has a marker for its kind.
    """
    ax, model = prepared(ax), model_of(branches, "numeric.branches")
    require_entries(model, [entry])
    for kind, values, states in (part for branch in branches for part in branch.stretches):
        dashes, width = _LINES[kind]
        ax.plot(values, states[:, entry], "k", linestyle=dashes, linewidth=width, label=kind)
    for index, kind in enumerate(sorted({found.kind for found in branches.bifurcations})):
        chosen = [found for found in branches.bifurcations if found.kind == kind]
        x, y = np.transpose([(found.value, position(found.point)[entry]) for found in chosen])
        (marks,) = ax.plot(x, y, label=kind, zorder=4, **nth_style(index).symbols)
        marks.set(markersize=6, markeredgewidth=1.2)
    ax.set(xlabel=_parameter(branches.name), ylabel=axis_label(model, entry), ylim=(-0.03, 1.03))
    ax.margins(x=0)
    legend(ax, below=True)
    return ax


def phase_diagram(boundary: "StabilityBoundary", *, ax: Axes | None = None) -> Axes:
    """The curves in two parameters on which stability changes, by kind of bifurcation."""
    ax = prepared(ax)
    for kind in sorted(set(boundary.kinds.tolist())):
        style, chosen = next_style(ax), boundary.kinds == kind
        ends = boundary.values[boundary.segments[chosen[boundary.segments[:, 0]]]]
        ax.plot(*with_gaps(np.moveaxis(ends, -1, 0)), color=style.colour, linewidth=1.2)
        ax.plot(*boundary.values[chosen].T, label=kind, **style.symbols)
    ax.set(xlabel=_parameter(boundary.names[0]), ylabel=_parameter(boundary.names[1]))
    legend(ax)
    return ax


def basins(
    result: "Basins", *, entries: Sequence[int] | None = None, ax: Axes | None = None
) -> Axes:
    """Each start, marked by the stable point that it leads to, in the plane of `portrait`."""
    ax, plane = prepared(ax), Plane.of(model_of(result, "numeric.basins"), entries)
    plane.frame(ax)
    size = float(np.clip(110 / np.sqrt(len(result.starts)), 1, 5))
    for label in np.unique(result.labels).tolist():
        style = nth_style(label)
        unsettled = label < 0
        colour, marker, edge = (GREY, "x", 0.5) if unsettled else (style.colour, style.marker, 0)
        x, y = plane(result.starts[result.labels == label])
        ax.plot(x, y, marker, color=colour, markersize=size, markeredgewidth=edge)
        if label < _MOST_NAMED_BASINS:
            name = "unsettled" if unsettled else _destination(result, label, plane)
            ax.plot([], [], marker, color=colour, label=name)
    mark_points(result.attractors, [plane(position(point)) for point in result.attractors], ax)
    legend(ax, below=True)
    return ax


def _destination(result: "Basins", label: int, plane: Plane) -> str:
    shares = position(result.attractors[label])[list(plane.entries)]
    return f"{label + 1}: to ({', '.join(f'{share:g}' for share in shares.round(2))})"


def _parameter(name: str) -> str:
    return rf"$\{name}$" if name in GREEK else plain(name)

"""The common look. Series differ in dashes and markers as well as colour, so grey is enough."""

import io
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from gamenoise.errors import InputError
from gamenoise.table import Floats

PANEL_INCHES = (4.2, 3.4)
GREY = "0.6"

# Okabe and Ito's colours, which colour-blind readers tell apart, with dark and light in turn.
COLOURS = ("#0072B2", "#E69F00", "#000000", "#CC79A7", "#009E73", "#56B4E9", "#D55E00")
MARKERS = "os^Dv<>"
DASHES = ("-", "--", "-.", ":")

_LONGEST_LABEL = 40
# About as many as fit under a panel.
_KEY_LETTERS = 48
_series_drawn: WeakKeyDictionary[Axes, int] = WeakKeyDictionary()


class Style(NamedTuple):
    colour: str
    marker: str
    dashes: str

    @property
    def symbols(self) -> dict[str, Any]:
        """How measurements are drawn."""
        shape = {"marker": self.marker, "markersize": 4, "markerfacecolor": "white"}
        return {"color": self.colour, "linestyle": "none", "linewidth": 0.8, **shape}


class _NotebookFigure(Figure):
    """Jupyter shows a plain figure only after pyplot has drawn one."""

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png")
        return image.getvalue()


def panels(rows: int = 1, columns: int = 1) -> tuple[Figure, list[Axes]]:
    """A figure that needs no display, and its axes row by row."""
    width, height = PANEL_INCHES
    figure = _NotebookFigure((width * columns, height * rows), layout="constrained")
    return figure, list(figure.subplots(rows, columns, squeeze=False).flat)


def prepared(ax: Axes | None) -> Axes:
    """The given axes, or those of a new pyplot figure."""
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(figsize=PANEL_INCHES, layout="constrained").add_subplot()
    if not isinstance(ax, Axes):
        raise InputError(f"ax must be one Matplotlib Axes, not a {type(ax).__name__}.")
    ax.tick_params(which="both", direction="in", top=True, right=True)
    return ax


def next_style(ax: Axes) -> Style:
    """A style that earlier calls on these axes have not used."""
    count = _series_drawn.get(ax, 0) if ax.has_data() else 0
    _series_drawn[ax] = count + 1
    return nth_style(count)


def nth_style(n: int) -> Style:
    return Style(COLOURS[n % len(COLOURS)], MARKERS[n % len(MARKERS)], DASHES[n % len(DASHES)])


def plain(label: object) -> str:
    """A user's label as Matplotlib must get it to show it as typed."""
    text = " ".join(str(label).split())
    if len(text) > _LONGEST_LABEL:
        text = text[: _LONGEST_LABEL - 1] + "\N{HORIZONTAL ELLIPSIS}"
    # Text between dollars would be read as mathematics, and a legend skips labels like _this.
    text = text.replace("$", r"\$")
    return f" {text}" if text.startswith("_") else text


def with_gaps(lines: Floats) -> Floats:
    """`lines[x or y, line, point]` as one line with gaps, which draws much faster than many."""
    return np.pad(lines, ((0, 0), (0, 0), (0, 1)), constant_values=np.nan).reshape(2, -1)


def logarithmic_x(ax: Axes) -> None:
    """Matplotlib's own labels run into each other when the axis spans about one decade."""
    ax.set_xscale("log")
    ax.xaxis.set_minor_formatter(NullFormatter())
    if ax.dataLim.xmax < 50 * ax.dataLim.minposx:
        ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        ax.xaxis.set_major_formatter("{x:g}")


def legend(ax: Axes, *, below: bool = False) -> Axes:
    """A key with each label once, inside the axes or, if their whole area is in use, below."""
    handles, labels = ax.get_legend_handles_labels()
    found = dict(zip(labels, handles, strict=True))
    if not found:
        return ax
    look: dict[str, Any] = {"fontsize": "small", "edgecolor": "none", "loc": "best"}
    if below:
        anchor = (0.5, -0.17 if ax.axison else -0.04)
        fitting = max(1, _KEY_LETTERS // max(map(len, found)))
        columns = min(fitting, 2 if len(found) == 4 else 3)
        look |= {"loc": "upper center", "bbox_to_anchor": anchor, "ncols": columns}
        look |= {"columnspacing": 1.0, "handlelength": 1.8, "borderpad": 0, "frameon": False}
    ax.legend(found.values(), found.keys(), **look)
    return ax

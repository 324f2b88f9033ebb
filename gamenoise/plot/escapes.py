"""Escape and fixation times against N."""

from collections.abc import Mapping, Sequence
from itertools import chain, cycle
from typing import TYPE_CHECKING, Any

import mpmath
import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator

from gamenoise.errors import InputError
from gamenoise.plot.entries import model_of, size_label
from gamenoise.plot.style import Style, legend, logarithmic_x, next_style, plain, prepared
from gamenoise.table import Floats

if TYPE_CHECKING:
    from gamenoise.numeric import PassageTime

# Matplotlib's logarithmic axes overflow well before a float does.
_LARGEST_DRAWN = 1e200


def escape_times(
    times: "Sequence[PassageTime]",
    theory: Sequence[Any] | Mapping[str, Sequence[Any]] | None = None,
    *,
    label: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Mean passage times against their models' N, with the theory as a line.

    `theory` has a value or prediction for each time, or is a dict of such lists by name. A mean of
    censored runs is a lower bound, and gets an arrow. Both axes are logarithmic; use
    `ax.set_yscale("linear")` to see a logarithmic law as a line, or `ax.set_xscale` an exponential.
    """
    if not isinstance(theory, Mapping):
        theory = {} if theory is None else {"theory": theory}
    curves = {name: list(map(_number, values)) for name, values in theory.items()}
    if not times or any(len(curve) != len(times) for curve in curves.values()):
        raise InputError("The plot needs some passage times, and one value of the theory for each.")
    ax, model = prepared(ax), model_of(times[0], "numeric.passage_time")
    sizes = np.array([float(time.model.size) for time in times])
    vast = max(chain((time.mean for time in times), *curves.values())) > _LARGEST_DRAWN
    label = label or ("simulation" if times[0].method == "simulate" else times[0].method)
    _measurements(sizes, times, vast, next_style(ax), plain(label), ax)
    order = np.argsort(sizes)
    for dashes, (name, curve) in zip(cycle(("-", "--", ":", "-.")), curves.items()):
        heights = _heights(curve, vast)[order]
        ax.plot(sizes[order], heights, "k", linestyle=dashes, linewidth=0.9, label=plain(name))
    logarithmic_x(ax)
    ax.set(xlabel=size_label(model), ylabel=f"mean time ({model.time_unit})")
    if vast:
        ax.yaxis.set_major_locator(MaxNLocator(integer=True))
        ax.yaxis.set_major_formatter(FuncFormatter(lambda power, _: f"$10^{{{power:g}}}$"))
    else:
        ax.set_yscale("log")
    legend(ax)
    return ax


def _measurements(
    sizes: Floats, times: "Sequence[PassageTime]", vast: bool, style: Style, label: str, ax: Axes
) -> None:
    means = _heights([time.mean for time in times], vast)
    errors = _heights([time.mean + time.stderr for time in times], vast) - means
    ax.errorbar(sizes, means, errors, capsize=2, zorder=3, label=label, **style.symbols)
    bounds = np.array([time.lower_bound for time in times])
    if bounds.any():
        look: dict[str, Any] = {"color": style.colour, "markersize": 14, "markeredgewidth": 0}
        ax.plot(
            sizes[bounds], means[bounds], ls="", marker=r"$\uparrow$", label="lower bound", **look
        )


def _number(value: Any) -> Any:
    """Of a number, a formula or a prediction. None leaves a gap in the line."""
    value = getattr(value, "value", value)
    if value is None:
        return mpmath.nan
    return mpmath.mpf(value.evalf() if hasattr(value, "evalf") else value)


def _heights(values: Sequence[Any], vast: bool) -> Floats:
    """The values, or their logarithms if they are too large for an axis."""
    return np.array([float(mpmath.log10(value).real if vast else value) for value in values])

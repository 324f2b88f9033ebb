"""Runs beside the linear noise theory: in time, as a distribution and in frequency."""

import math
import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from gamenoise.errors import InputError, UndefinedError
from gamenoise.plot.entries import (
    DEVIATIONS,
    SPREAD_LABEL,
    Centre,
    Paths,
    axis_label,
    entry_name,
    model_of,
    position,
    require_entries,
    share_word,
    spread,
)
from gamenoise.plot.style import legend, next_style, plain, prepared
from gamenoise.processes.population import Population
from gamenoise.processes.process import Process, require_process
from gamenoise.states import offsets
from gamenoise.table import Floats

if TYPE_CHECKING:
    from gamenoise.verify import SpectrumCurve

_MOST_ENTRIES = 4
_MOST_BINS = 40
_MOST_FREQUENCIES = 50
_MARKERS_A_LINE = 8
_ROUNDING = 1e-12


def time_series(
    paths: Paths,
    point: Centre | None = None,
    *,
    entries: Sequence[int] | None = None,
    label: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Runs or orbits against time, in the band of two standard deviations that `point` predicts.

    `entries` picks probabilities of the flat state: by default each player's first, or all of a
    single population's, up to four. Under one `label` they share a style.
    """
    ax, model = prepared(ax), model_of(paths, "numeric.simulate or numeric.trajectory")
    entries = require_entries(model, _usual_entries(model) if entries is None else entries)
    states = paths.states.reshape(-1, *paths.states.shape[-2:])
    marked = list(range(0, len(paths.times), len(paths.times) // _MARKERS_A_LINE + 1))[1:]
    style = next_style(ax)
    for index, entry in enumerate(entries):
        style = next_style(ax) if index and not label else style
        lines = ax.plot(paths.times, states[..., entry].T, color=style.colour, linewidth=0.8)
        # Dashes are lost in a noisy line, so a few markers tell the series apart in grey.
        lines[0].set(marker=style.marker, markevery=marked, markersize=4, markerfacecolor="white")
        lines[0].set_label(plain(label) if label else entry_name(model, entry))
        if point is not None:
            centre, width = position(point)[entry], DEVIATIONS * _deviation(model, point, entry)
            low, high = centre - width, centre + width
            ax.axhspan(low, high, color="black", alpha=0.12, lw=0, zorder=0, label=SPREAD_LABEL)
            ax.axhline(centre, color="black", linewidth=0.7, linestyle="--", zorder=3)
    ylabel = axis_label(model, entries[0]) if len(entries) == 1 else share_word(model)
    ax.set(xlabel=f"time ({model.time_unit})", ylabel=ylabel)
    ax.margins(x=0)
    legend(ax, below=True)
    return ax


def averages(
    runs: Paths,
    orbit: Paths | None = None,
    *,
    of: int | Callable[[Floats], Floats] = 0,
    label: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The mean over runs with its standard error, beside the deterministic orbit.

    `of` is an entry of the flat state, or a function of `states[..., k]`.
    """
    ax, model = prepared(ax), model_of(runs, "numeric.simulate")
    if runs.states.ndim != 3 or len(runs.states) < 2:
        raise InputError("An average needs several runs. Use numeric.simulate(..., runs=100).")

    def measure(states: Floats) -> Floats:
        return of(states) if callable(of) else states[..., require_entries(model, [of])[0]]

    values, symbols = measure(runs.states), next_style(ax).symbols
    stderr = values.std(0, ddof=1) / np.sqrt(len(values))
    ax.errorbar(runs.times, values.mean(0), stderr, label=plain(label or "simulation"), **symbols)
    if orbit is not None:
        ax.plot(orbit.times, measure(orbit.states).T, "k", linewidth=1, label="deterministic")
    ylabel = "mean" if callable(of) else axis_label(model, of)
    ax.set(xlabel=f"time ({model.time_unit})", ylabel=ylabel)
    return legend(ax, below=True)


def histogram(
    model: Process,
    states: ArrayLike,
    point: Centre | None = None,
    *,
    entry: int = 0,
    label: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The density of one entry of flat `states[..., k]`, beside the Gaussian of `point`.

    The error bars hold for independent states, such as the ends of separate runs.
    """
    require_process(model, "A histogram")
    ax, states = prepared(ax), np.asarray(states, float)
    if states.shape[-1:] != (sum(model.shape),) or not states.size:
        raise InputError(
            f"The states' last axis must hold all {sum(model.shape)} probabilities, but their "
            f"shape is {states.shape}. Pass runs.states[:, -1], for example."
        )
    values, style = states[..., require_entries(model, [entry])].ravel(), next_style(ax)
    counts, edges = np.histogram(values, _bin_edges(model, values))
    unit = 1 / (len(values) * np.diff(edges))
    middles, name = (edges[1:] + edges[:-1]) / 2, plain(label or "simulation")
    ax.errorbar(middles, counts * unit, np.sqrt(counts) * unit, label=name, **style.symbols)
    if point is not None and (deviation := _deviation(model, point, entry)):
        steps = np.linspace(-4, 4, 201)
        density = np.exp(-(steps**2) / 2) / (deviation * np.sqrt(2 * np.pi))
        ax.plot(position(point)[entry] + steps * deviation, density, "k", lw=1, label="theory")
    ax.set(xlabel=axis_label(model, entry), ylabel="probability density")
    ax.set_ylim(0, 1.05 * ax.dataLim.ymax)
    ax.locator_params(axis="x", nbins=4)
    legend(ax)
    return ax


def spectrum(curve: "SpectrumCurve", *, label: str | None = None, ax: Axes | None = None) -> Axes:
    """A measured power spectrum with its standard errors, at up to 50 frequencies, and theory."""
    ax = prepared(ax)
    symbols, name = next_style(ax).symbols, plain(label or "simulation")
    shown = slice(None, None, len(curve.omega) // _MOST_FREQUENCIES + 1)
    ax.errorbar(
        curve.omega[shown], curve.estimate[shown], curve.stderr[shown], label=name, **symbols
    )
    ax.plot(curve.omega, curve.prediction, color="black", linewidth=1, zorder=3, label="theory")
    subscripted = re.sub(r"\b([a-z])_([A-Za-z0-9]+)$", r"$\1_\\mathrm{\2}$", plain(curve.label))
    ax.set(xlabel=r"angular frequency $\omega$", ylabel=subscripted)
    ax.set(yscale="log" if _spans_decades(curve.prediction, 1) else "linear")
    ax.set(xscale="log" if _spans_decades(curve.omega[curve.omega > 0], 2) else "linear")
    legend(ax)
    return ax


def _deviation(model: Process, point: Centre, entry: int) -> float:
    # Rounding can leave a variance of 0 just below it.
    return math.sqrt(max(spread(model, point, [entry]).item(), 0))


def _usual_entries(model: Process) -> list[int]:
    if len(model.shape) == 1:
        return list(range(model.shape[0] if model.shape[0] > 2 else 1))[:_MOST_ENTRIES]
    firsts: list[int] = offsets(model.shape)[:-1][:_MOST_ENTRIES].tolist()
    return firsts


def _bin_edges(model: Process, values: Floats) -> Floats:
    bins = int(min(_MOST_BINS, 2 * len(values) ** (1 / 3)))
    if not isinstance(model, Population):
        if np.ptp(values) <= _ROUNDING * values.max():
            raise UndefinedError(
                f"A density needs states that differ, and all are at {values[0]:.6g}. "
                "No noise reaches this entry; choose another."
            )
        return np.histogram_bin_edges(values, bins)
    # Each bin holds equally many points of the lattice, or the density would seem to ripple.
    size = float(model.size)
    low, high = round(values.min() * size), round(values.max() * size)
    step = (high - low) // bins + 1
    return (np.arange(low, high + step + 1, step) - 0.5) / size


def _spans_decades(values: Floats, decades: int) -> bool:
    return bool(values.size and values.max() > 10**decades * values.min() > 0)

"""Distributions over states, and one state on a graph."""

from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from numpy.typing import ArrayLike

from gamenoise.errors import InputError, abridged
from gamenoise.expressions import Value
from gamenoise.forms import BestShot, Pairwise
from gamenoise.graphs import Neighbours
from gamenoise.plot.entries import axis_label, model_of, share_word
from gamenoise.plot.plane import Plane
from gamenoise.plot.style import GREY, next_style, plain, prepared
from gamenoise.processes.process import Process, require_process
from gamenoise.states import read_state
from gamenoise.table import Floats

if TYPE_CHECKING:
    from gamenoise.numeric import Distribution

_MOST_NAMED_NODES = 30
_MOST_SPRUNG_NODES = 400


def distribution(result: "Distribution", *, log: bool = False, ax: Axes | None = None) -> Axes:
    """A stationary distribution on the line, the triangle or the square of two populations.

    `log` shows the decimal logarithm, however small the probability.
    """
    ax, model = prepared(ax), model_of(result, "numeric.stationary_distribution")
    values = result.log_probabilities / np.log(10) if log else result.probabilities
    name = r"$\log_{10}$ probability" if log else "probability"
    if model.shape == (2,):
        order, style = np.argsort(result.states[:, 0]), next_style(ax)
        (line,) = ax.plot(result.states[order, 0], values[order], **style.symbols)
        line.set(linestyle=style.dashes, markevery=len(order) // 40 + 1)
        ax.set(xlabel=axis_label(model, 0), ylabel=name)
        return ax
    if model.shape not in ((3,), (2, 2)):
        raise InputError(
            "A distribution is drawn for two or three strategies, or two populations of two, not "
            f"for the shape {model.shape}. Plot sums of its .probabilities over .states."
        )
    plane = Plane.of(model, None)
    plane.frame(ax)
    x, y = plane(result.states)
    if np.isin(result.states, (0, 1)).all():  # the rare-mutation limit has nothing in between
        image: ScalarMappable = ax.scatter(
            x, y, 150, values, cmap="magma_r", edgecolors="black", clip_on=False, zorder=3
        )
    else:
        finite = np.maximum(values, values[np.isfinite(values)].min())
        image = ax.tripcolor(x, y, finite, shading="gouraud", cmap="magma_r", rasterized=True)
    _colour_bar(image, name, ax)
    return ax


def network(
    model: Process,
    state: Value,
    *,
    strategy: int | str = 0,
    positions: Mapping[Hashable, ArrayLike] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The game's graph, each node shaded by its probability of a strategy.

    The state may be flat. `positions` is a layout of NetworkX, by default a seeded one.
    """
    require_process(model, "A plot of a network")
    form = model.game.form if model.game else None
    if not isinstance(form, Pairwise | BestShot):
        raise InputError("Only a game on a graph can be drawn as a network. Use plot.portrait.")
    ax, graph, index = prepared(ax), form.graph, model.strategy_index(strategy)
    count = len(graph.nodes)
    shares = read_state(state, model.shape).reshape(count, -1)[:, index]
    places = _layout(graph) if positions is None else _given_layout(graph, positions)
    ax.add_collection(LineCollection(list(places[graph.edges]), colors=GREY, linewidths=0.7))
    look: dict[str, Any] = {"cmap": "Greys", "vmin": 0, "vmax": 1, "edgecolors": "black"}
    area = min(260, 8000 / count)
    image = ax.scatter(places[:, 0], places[:, 1], area, shares, linewidths=0.6, zorder=3, **look)
    if count <= _MOST_NAMED_NODES:
        for node, (x, y), share in zip(graph.nodes, places, shares, strict=True):
            ink = "white" if share > 0.55 else "black"
            ax.text(x, y, plain(node), color=ink, ha="center", va="center", fontsize="x-small")
    ax.margins(0.08)
    ax.set_aspect("equal")
    ax.set_axis_off()
    _colour_bar(image, f"{share_word(model)} of {plain(model.strategies[0][index])}", ax)
    return ax


def _colour_bar(image: ScalarMappable, label: str, ax: Axes) -> None:
    ax.figure.colorbar(image, ax=ax, label=label, shrink=0.8)


def _given_layout(graph: Neighbours, positions: Mapping[Hashable, ArrayLike]) -> Floats:
    if lacking := [node for node in graph.nodes if node not in positions]:
        raise InputError(
            f"Every node needs a position, and {abridged(lacking)} lack one. Add them."
        )
    return np.array([positions[node] for node in graph.nodes])


def _layout(graph: Neighbours) -> Floats:
    import networkx

    plain_graph = networkx.empty_graph(len(graph.nodes))
    plain_graph.add_edges_from(graph.edges.tolist())
    if len(graph.nodes) > _MOST_SPRUNG_NODES:  # springs take time as the square of the nodes
        places = networkx.circular_layout(plain_graph)
    else:
        places = networkx.spring_layout(plain_graph, seed=0)
    return np.array([places[node] for node in plain_graph])

"""A NetworkX graph from the names of its nodes, whichever format they were read from."""

import re
from collections import defaultdict
from itertools import count, takewhile
from typing import TYPE_CHECKING, Any

import numpy as np

from gamenoise.errors import InputError
from gamenoise.readers.entries import without
from gamenoise.table import Array

if TYPE_CHECKING:
    import networkx

INT64_DIGITS = 18

_INTEGER = re.compile(r"-?[0-9]{1,30}")
_FLOAT = re.compile(r"-?[0-9]{1,15}(?:\.[0-9]{0,30})?(?:[eE]\+?0?[0-9])?")


def node_number(name: str) -> int | None:
    """The whole number that a name is, also as 2.0 or 2e+00."""
    if _INTEGER.fullmatch(name):
        return int(name)
    return int(float(name)) if _FLOAT.fullmatch(name) and float(name).is_integer() else None


def node_numbers(names: list[str]) -> Array | None:
    """The number of each name, if all are numbers."""
    only_digits = all(names) and not without("".join(names), b"0123456789")
    if only_digits and max(map(len, names), default=0) <= INT64_DIGITS:
        return np.fromiter(map(int, names), np.int64, len(names))
    numbers = list(takewhile(lambda number: number is not None, map(node_number, names)))
    return np.array(numbers, object) if len(numbers) == len(names) else None


def build_graph(names: Array | list[str], ends: Array | slice) -> "networkx.Graph[Any]":
    """The graph with these nodes, which may repeat, and the edges listed in `names[ends]`.

    Numbers, which come as an array, are put in ascending order, and text keeps its order.
    """
    import networkx

    nodes, positions = _distinct(names)
    positions = positions[ends]
    if not len(positions):
        raise InputError("There is no graph here. It needs edges: one a row, such as 1,2.")
    sources, targets = positions[::2], positions[1::2]
    if len(loops := sources[sources == targets]):
        raise InputError(
            f"A player cannot be its own neighbour, but node {nodes[loops[0]]!r} has a loop. "
            "Remove it; the file must list edges, not an adjacency matrix."
        )
    graph: networkx.Graph[Any] = networkx.Graph()
    graph.add_nodes_from(nodes.tolist())
    # The graph's own dicts: `add_edges_from` would take longer than all the rest of the reading.
    neighbours = np.array([own for _, own in graph.adjacency()], object)
    for source, target, of_source, of_target in zip(
        nodes[sources], nodes[targets], neighbours[sources], neighbours[targets], strict=True
    ):
        of_source[target] = of_target[source] = {}
    return graph


def _distinct(names: Array | list[str]) -> tuple[Array, Array]:
    """The nodes, and the position of each name among them."""
    if isinstance(names, np.ndarray):
        numbers, positions = np.unique(names, return_inverse=True)
        return numbers.astype(object), positions
    seen: defaultdict[str, int] = defaultdict(count().__next__)
    positions = np.fromiter(map(seen.__getitem__, names), np.intp, len(names))
    return np.array(list(seen), object), positions

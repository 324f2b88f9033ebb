"""A frozen copy of a NetworkX graph, as arrays."""

from collections.abc import Hashable
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from gamenoise.errors import InputError
from gamenoise.table import Array, Integers

if TYPE_CHECKING:
    import networkx
    import scipy.sparse


@dataclass(frozen=True, eq=False, repr=False)
class Neighbours:
    """Player i is `nodes[i]`, and its neighbours are `indices[starts[i]:starts[i + 1]]`."""

    nodes: tuple[Hashable, ...]
    starts: Integers
    indices: Integers

    @classmethod
    def of(cls, graph: "networkx.Graph[Any]") -> "Neighbours":
        """Players follow the order of `graph.nodes`. Edge weights play no part."""
        if isinstance(graph, type) or not hasattr(graph, "adjacency") or len(graph) == 0:
            raise InputError(f"A network game needs a NetworkX graph with nodes, not {graph}.")
        if graph.is_directed():
            raise InputError("The graph must be undirected. Pass graph.to_undirected().")
        rows = dict(graph.adjacency())
        position = {node: index for index, node in enumerate(graph)}
        if looped := [node for node in position if node in rows[node]]:
            raise InputError(
                f"A player cannot be its own neighbour, but node {looped[0]!r} has a loop. "
                "Use graph.remove_edges_from(list(networkx.selfloop_edges(graph)))."
            )
        starts = np.cumsum([0, *(len(rows[node]) for node in position)], dtype=np.int64)
        if graph.is_multigraph() and 2 * graph.number_of_edges() != starts[-1]:
            raise InputError("Two nodes may share one edge only. Pass networkx.Graph(graph).")
        listed = chain.from_iterable(rows[node] for node in position)
        indices = np.fromiter(map(position.__getitem__, listed), np.int64, starts[-1])
        # Sorted, so that a seed gives the same runs in whatever order the edges were added.
        owner = np.repeat(np.arange(len(position)), np.diff(starts))
        indices = np.sort(owner * len(position) + indices) % len(position)
        return cls(tuple(position), starts, indices)

    @property
    def degrees(self) -> Integers:
        return np.diff(self.starts)

    @property
    def edges(self) -> Integers:
        """One row (i, j) for each edge, with i < j."""
        pairs = np.column_stack((np.repeat(np.arange(len(self.nodes)), self.degrees), self.indices))
        once: Integers = pairs[pairs[:, 0] < pairs[:, 1]]
        return once

    def adjacency(self) -> "scipy.sparse.csr_array":
        """A new sparse matrix with 1 for each pair of neighbours."""
        import scipy.sparse

        entries = np.ones(len(self.indices)), self.indices, self.starts
        return scipy.sparse.csr_array(entries, shape=(len(self.nodes),) * 2)

    def reduce(self, operation: np.ufunc, values: Array) -> Array:
        """The sum or product, over each node's neighbours, of the last axis of `values`."""
        result = np.full(values.shape, operation.identity, values.dtype)
        linked = self.degrees > 0
        if linked.any():
            seen = values[..., self.indices]
            result[..., linked] = operation.reduceat(seen, self.starts[:-1][linked], axis=-1)
        return result

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Neighbours)
            and self.nodes == other.nodes
            and np.array_equal(self.starts, other.starts)
            and np.array_equal(self.indices, other.indices)
        )

    def __hash__(self) -> int:
        return hash((len(self.nodes), self.indices.tobytes()))

    def __repr__(self) -> str:
        return f"<graph of {len(self.nodes)} nodes and {len(self.indices) // 2} edges>"

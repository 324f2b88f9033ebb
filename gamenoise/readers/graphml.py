"""Graphs from GraphML."""

from itertools import chain
from typing import TYPE_CHECKING, Any
from xml.parsers import expat

from gamenoise.errors import InputError
from gamenoise.readers.networks import build_graph, node_numbers

if TYPE_CHECKING:
    import networkx


def parse(content: bytes) -> "networkx.Graph[Any]":
    """The nodes and edges alone, so that attributes which a game does not need cannot fail."""
    found = _elements(content)
    if len(found["graph"]) != 1 or found["hyperedge"]:
        raise InputError(
            f"A GraphML file must hold one graph without hyperedges, not {len(found['graph'])} "
            f"with {len(found['hyperedge'])}. Export the graph again, without groups."
        )
    try:
        nodes = [node["id"] for node in found["node"]]
        edges = [(edge["source"], edge["target"]) for edge in found["edge"]]
    except KeyError as error:
        raise InputError(f"A node or edge lacks its attribute {error}. Export it again.") from None
    default = "true" if found["graph"][0].get("edgedefault") == "directed" else "false"
    arrows = {
        ends
        for ends, edge in zip(edges, found["edge"], strict=True)
        if edge.get("directed", default) == "true"
    }
    if one_way := [ends for ends in arrows if ends[::-1] not in arrows]:
        source, target = min(one_way)
        raise InputError(
            f"The graph must be undirected, but the edge from {source} to {target} has no reverse. "
            'Export it as undirected (edgedefault="undirected").'
        )
    ends = list(chain.from_iterable(edges))
    if nodes and (strangers := set(ends).difference(nodes)):
        raise InputError(
            f"An edge must join nodes that the file lists, and {min(strangers)!r} is not one. "
            "Correct the name, or add the node."
        )
    names = nodes + ends
    numbers = node_numbers(names)
    return build_graph(names if numbers is None else numbers, slice(len(nodes), None))


def _elements(content: bytes) -> dict[str, list[dict[str, str]]]:
    found: dict[str, list[dict[str, str]]] = {n: [] for n in ("graph", "node", "edge", "hyperedge")}

    def collect(name: str, attributes: dict[str, str]) -> None:
        if name in found:
            found[name].append(attributes)

    def refuse_entity(name: str, *_: object) -> None:
        raise InputError(f"GraphML needs no entities, and this file defines {name}. Remove it.")

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EntityDeclHandler = collect, refuse_entity
    try:
        parser.Parse(content, True)
    except (expat.ExpatError, LookupError, ValueError) as error:
        raise InputError(f"This is not well-formed GraphML: {error}") from None
    return found

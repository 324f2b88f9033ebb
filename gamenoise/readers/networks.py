"""Graphs from edge lists and GraphML."""

import re
import reprlib
from itertools import chain
from typing import TYPE_CHECKING, Any
from xml.parsers import expat

from gamenoise.errors import InputError
from gamenoise.readers.cells import MISSING
from gamenoise.readers.entries import NUMBER
from gamenoise.readers.sheets import Row, find_separator, split_text

if TYPE_CHECKING:
    import networkx

_INTEGER = re.compile(r"-?[0-9]{1,30}")
_FLOAT = re.compile(r"-?[0-9]{1,15}(?:\.[0-9]{0,30})?(?:[eE]\+?0?[0-9])?")
_COMMENT = re.compile(
    r"^[ \t]*(?:#(?!N/A|[A-Z/0]+[!?])|%|```|sep=).*|[ \t]#\s.*| \{[^{}\n]*\}[ \t]*$", re.MULTILINE
)
_SOURCE = re.compile(r"(source|src|from|start|head|ego)\w*|(node|vertex|id|v)[ _]?[1ai]|[ui]", re.I)
_TARGET = re.compile(
    r"(target|dst|dest|end|tail|alter)\w*|to|(node|vertex|id|v)[ _]?[2bj]|[vj]", re.I
)


def from_edge_list(text: str, header: bool | None) -> "networkx.Graph[Any]":
    """One edge a row, perhaps with a weight. A name on its own is a node without edges."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if any(mark in text for mark in "#%`={"):
        text = _COMMENT.sub("", text)
    ends = _bare_numbers(text) if not header else None
    if ends is not None:
        return _graph(ends, ends)
    rows = _without_title(split_text(text).rows)
    if rows and (_is_header(rows) if header is None else header):
        rows = _named_columns(rows[0], rows[1:])
    else:
        _require_edges(rows)
    ends = [name for row in rows if len(row.cells) > 1 for name in row.cells[:2]]
    if "" in ends:
        number = next(row.number for row in rows if "" in row.cells[:2])
        raise InputError(f"An edge needs two nodes, and row {number} lacks one. Fill it in.")
    return _graph([name for row in rows for name in row.cells[:2]], ends)


def from_graphml(content: bytes) -> "networkx.Graph[Any]":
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
    for source, target in sorted(ends for ends in arrows if ends[::-1] not in arrows)[:1]:
        raise InputError(
            f"The graph must be undirected, but the edge from {source} to {target} has no reverse. "
            'Export it as undirected (edgedefault="undirected").'
        )
    ends = list(chain.from_iterable(edges))
    return _graph(nodes + ends, ends)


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


def _graph(names: list[str], ends: list[str]) -> "networkx.Graph[Any]":
    """The graph of these nodes, which may repeat, and of the edges ends[0]-ends[1], and so on."""
    import networkx

    if not ends:
        raise InputError("There is no graph here. It needs edges: one a row, such as 1,2.")
    distinct = list(dict.fromkeys(names))
    numbers = _node_numbers(distinct)
    nodes = map(numbers.__getitem__, ends) if numbers else iter(ends)
    graph: networkx.Graph[Any] = networkx.Graph()
    graph.add_nodes_from(sorted(numbers.values()) or distinct)
    graph.add_edges_from(zip(nodes, nodes, strict=True))
    for node in networkx.nodes_with_selfloops(graph):
        raise InputError(
            f"A player cannot be its own neighbour, but node {node!r} has a loop. Remove it; "
            "the file must list edges, not an adjacency matrix."
        )
    return graph


def _node_numbers(names: list[str]) -> dict[str, int]:
    """The number of each node if all are numbered, also as 2.0 or 2e+00; otherwise nothing."""
    if all(map(_INTEGER.fullmatch, names)):
        return dict(zip(names, map(int, names), strict=True))
    words = [name for name in names if not (_FLOAT.fullmatch(name) and float(name).is_integer())]
    if not words:
        return {name: int(float(name)) for name in names}
    if len(words) < len(names) and all(re.fullmatch(MISSING, word, re.I) for word in words):
        raise InputError(f"The nodes are numbers, but one is {words[0]!r}. Fill in its number.")
    return {}


def _bare_numbers(text: str) -> list[str] | None:
    """The ends of the edges if every line is two whole numbers, as in most large files."""
    separator = find_separator(text)
    if not re.search(rf"\n(?![0-9]+{separator}[0-9]+\n|\n|\Z)", f"\n{text}\n"):
        return text.replace(separator, " ").split()
    return None


def _without_title(rows: list[Row]) -> list[Row]:
    """A name on its own, above the edges, is a title if it cannot be a node."""
    start = next((index for index, row in enumerate(rows) if len(row.cells) > 1), 0)
    for row in rows[:start]:
        if _INTEGER.fullmatch(row.cells[0]):
            raise InputError(
                f"Row {row.number}, {row.cells[0]}, may be a node or a count of nodes. Remove a "
                "count, and list nodes without edges last."
            )
    edges = rows[start:]
    if start and edges[0].number == rows[start - 1].number + 1 and not _is_header(edges):
        numbered = all(_INTEGER.fullmatch(row.cells[0]) for row in edges)
        return [row for row in rows[:start] if not numbered and " " not in row.cells[0]] + edges
    return edges


def _is_header(rows: list[Row]) -> bool:
    first = rows[0].cells
    others = {name for row in rows[1:] for name in row.cells[:2]}
    if len(first) < 2 or any(map(NUMBER.fullmatch, first)) or not others.isdisjoint(first[:2]):
        return False
    if _end_columns(first) or (others and all(map(NUMBER.fullmatch, others))):
        return True
    if others:
        raise InputError(
            f"Row {rows[0].number}, {reprlib.repr(first)}, may be a header or an edge apart from "
            "the rest. Name the columns source and target, or pass header=True or header=False."
        )
    return False


def _end_columns(header: list[str]) -> list[int] | None:
    found = [
        [index for index, name in enumerate(header) if pattern.fullmatch(name)]
        for pattern in (_SOURCE, _TARGET)
    ]
    return [indices[0] for indices in found] if all(found) else None


def _named_columns(header: Row, rows: list[Row]) -> list[Row]:
    """The two columns that hold the ends of the edges."""
    columns = _end_columns(header.cells)
    if columns is None and len(header.cells) > 2:
        raise InputError(
            f"The header {reprlib.repr(header.cells)} does not say which columns hold the edges. "
            "Call them source and target."
        )
    for row in (row for row in rows if len(row.cells) > len(header.cells)):
        raise InputError(f"Row {row.number} has more cells than the header. Name every column.")
    picked = ([row.cells[i] for i in columns or (0, 1) if i < len(row.cells)] for row in rows)
    return [Row(row.number, cells) for row, cells in zip(rows, picked, strict=True)]


def _require_edges(rows: list[Row]) -> None:
    """Refuse adjacency lists and matrices, of which the first two columns would pass for edges."""
    weighted = all(len(row.cells) != 2 for row in rows)
    for number, cells in (row for row in rows if len(row.cells) > 2):
        if not (
            weighted and len(cells) == 3 and NUMBER.fullmatch(cells[2]) and cells[2].strip("0.")
        ):
            raise InputError(
                f"Each row must be two nodes, or each two nodes and a weight other than 0, and row "
                f"{number} is {reprlib.repr(cells)}. With more columns, add a header that names "
                "source and target; start a title with #."
            )

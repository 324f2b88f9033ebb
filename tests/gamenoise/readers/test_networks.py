import gc
import re

import networkx
import pytest

from gamenoise import GameNoiseError, read_graph


@pytest.mark.parametrize(
    "text",
    [
        "1 2\n2 3\n10 3\n",
        "1.0e+00 2.0\n2 3\n1.0e+01 3",
        "source,target\n1,2\n2,3\n3,10",
        "\ufeffMy graph\r\n\r\na;b\r\n2;1\r\n1;2\r\n2;3\r\n3;10\r\n",
        "# comment\n% another\n1\t2\t0.5\n2\t3\t1\n3\t10\t2 # heavy",
        "1 2 {}\n2  3 {'weight': 4, 'colour': 'red'}\n3 10 {}",
        "Id,Type,Target,Source\n0,Undirected,2,1\n1,Undirected,3,2\n2,Undirected,10,3",
        ',source,target\n0,"1","2"\n1,2,3\n2,3,10',
    ],
)
def test_edge_lists_give_the_same_path(saved, text):
    graph = read_graph(saved(text))
    assert list(graph) == [1, 2, 3, 10]
    assert sorted(map(sorted, graph.edges)) == [[1, 2], [2, 3], [3, 10]]


def test_names_and_isolated_nodes(saved):
    graph = read_graph(saved("from,to\nZoë,NA\nNA,Ann Lee\n007,7\nAlone"))
    assert list(graph) == ["Zoë", "NA", "Ann Lee", "007", "7", "Alone"]
    assert graph.number_of_edges() == 3


def test_a_column_of_names_may_meet_a_column_of_numbers(saved):
    assert list(read_graph(saved("hub,1\nhub,2\nspoke,2"))) == ["hub", "1", "2", "spoke"]


@pytest.mark.parametrize("row", ["{} {}", "{},{},0.5", "-{};-{}", "{}00000000000000000000\t-{}"])
def test_the_graph_is_the_one_that_networkx_builds(saved, row):
    edges = networkx.gnm_random_graph(30, 80, seed=0).edges
    rows = [row.format(i + 1, j + 1) for i, j in edges] * 2
    expected = networkx.Graph([tuple(map(int, re.split("[ ,;\t]", r)[:2])) for r in rows])
    graph = read_graph(saved("\n".join(rows)))
    assert networkx.utils.graphs_equal(graph, expected)
    assert list(graph) == sorted(expected)
    (first, second), other = list(graph.edges)[:2]
    graph[first][second]["weight"] = 2
    assert (graph[second][first], graph.edges[other]) == ({"weight": 2}, {})
    assert gc.isenabled()


def test_a_first_row_that_may_be_a_header_needs_the_option(saved):
    path = saved("person,friend\nAnn,Bob\nBob,Cy")
    with pytest.raises(GameNoiseError, match="header=True"):
        read_graph(path)
    assert [len(read_graph(path, header=header)) for header in (True, False)] == [3, 5]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("source,target\n", "no graph"),
        ("0 1 1 0\n1 0 0 1\n1 0 0 1\n0 1 1 0", "two nodes"),
        ("0,1,1\n1,0,1\n1,1,0", "two nodes"),
        ("1 2 3\n2 4", "row 1"),
        ("3\n0 1\n1 2", "count of nodes"),
        ("1,2\n,3", "row 2 lacks"),
        ("1,2\n2,2", "loop"),
        ("1,2\n#N/A,3", "Fill in its number"),
        ("1,2\n\n2,3\nabout 1,3", "row 4 has 'about 1'"),
        ("1 2\n2 3\nabout 1", "row 3 has 'about'"),
        ("source,target\n1,2\n2,3.5", "row 3 has '3.5'"),
        ("1,2\n2,3\n\nSource: a survey", "row 4"),
        ("1,2,1\n2,3,0e0", "weight other than 0"),
    ],
)
def test_what_is_not_an_edge_list_is_refused(saved, text, message):
    with pytest.raises(GameNoiseError, match=message):
        read_graph(saved(text))


def test_graphml(tmp_path):
    path, graph = tmp_path / "g.graphml", networkx.karate_club_graph()
    graph.add_node(34)
    for written in (graph, graph.to_directed()):
        networkx.write_graphml(written, path)
        assert networkx.to_dict_of_lists(read_graph(path)).keys() == set(graph)
        assert networkx.utils.edges_equal(read_graph(path).edges, graph.edges)
    networkx.write_graphml(networkx.DiGraph([(0, 1)]), path)
    with pytest.raises(GameNoiseError, match="no reverse"):
        read_graph(path)


def test_a_graphml_edge_needs_listed_nodes(saved):
    text = '<graph><node id="1"/><node id="2"/><edge source="1" target="about 2"/></graph>'
    with pytest.raises(GameNoiseError, match="'about 2' is not one"):
        read_graph(saved(text, ".graphml"))


def test_graphml_entities_are_not_expanded(saved):
    with pytest.raises(GameNoiseError, match="entities"):
        read_graph(saved('<!DOCTYPE g [<!ENTITY a "x">]><graphml>&a;</graphml>', ".graphml"))


def test_a_weight_is_zero_by_its_digits_and_not_as_a_float(saved):
    assert list(read_graph(saved("1 2 1e-400\n2 3 -.05")).edges) == [(1, 2), (2, 3)]
    with pytest.raises(GameNoiseError, match="other than 0"):
        read_graph(saved("1 2 1\n2 3 0.0e+01"))

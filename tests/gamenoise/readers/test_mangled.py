"""Whatever happens to a file, the result is a game, a graph or a refusal."""

import io

import networkx
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gamenoise import Game, GameNoiseError, read_game, read_graph


def workbook():
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in ([3, 0], [5, 1]):
        book.active.append(row)
    book.save(content)
    return content.getvalue()


SAMPLES = {
    "a.nfg": b'NFG 1 R "t" { "A" "B" } { 2 1 } 1 1/2 2.5 -3',
    "b.nfg": b'NFG 1 R "t" {"A" "B"} {{"u" "d"} {"l"}} "" {{"" 1, 2} {"x" 3, 4}} 2 0',
    "a.csv": b'Title\n,C,D\nC,"3,3","0,5"\nD,(5,a),"1,1"\n',
    "b.csv": b";C;D\nC;0,5;b-c\nD;1/2;1\n",
    "c.csv": b"1,2\n3,4",
    "a.xlsx": workbook(),
    "a.edges": b"source,target,weight\n1,2,1\n2,3,1\n4\n",
    "b.edges": b"a b\nb c {}\n",
    "a.graphml": "".join(networkx.generate_graphml(networkx.path_graph(3))).encode(),
}
PIECES = st.sampled_from([bytes([byte]) for byte in b'\n\t ,;"(){}[]\\/-e09#\0\xff'] + [b""] * 6)


@pytest.mark.parametrize("name", SAMPLES)
@settings(max_examples=100)
@given(edits=st.lists(st.tuples(st.floats(0, 1), st.integers(0, 6), PIECES), max_size=5))
def test_mangled_files(saved, name, edits):
    content = bytearray(SAMPLES[name])
    for where, length, piece in edits:
        start = int(where * len(content))
        content[start : start + length] = piece
    is_graph = name.endswith(("edges", "graphml"))
    path = saved(bytes(content), name[1:])
    try:
        result = (read_graph if is_graph else read_game)(path)
    except GameNoiseError:
        assert content != SAMPLES[name]
    else:
        assert isinstance(result, networkx.Graph if is_graph else Game)

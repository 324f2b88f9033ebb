import datetime
import io
import pickle
import re
import zipfile
from fractions import Fraction

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gamenoise import Game, GameNoiseError, read_game
from gamenoise.readers import files

DILEMMA = Game.symmetric([[3, 0], [5, 1]], ["C", "D"])
PAIRS = ',C,D\nC,"3,3","0,5"\nD,"5,0","1,1"\n'


def workbook(**sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        page = book.create_sheet(name)
        for row in rows:
            page.append(row)
    book.save(content)
    return content.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        PAIRS,
        ",C,D\nC,3,0\nD,5,1",
        "\ufeff;C;D\r\nC;3;0\r\n\r\nD;5,0;1\r\n;;\r\n",
        "\tC\tD\rC\t3,3\t0,5\rD\t5,0\t1,1\r",
        "Dilemma, Axelrod 1984\nYear,1984\n\n,Column player,\n,C,D\nC,3,0\nD,5,1\n\nSource: a book",
        "sep=;\nRow\\Column;C;D\nC;(3, 3);(0, 5)\nD;(5, 0);(1, 1)",
        "A title\nstrategy,C,D\nC,(3,3),(0,5)\nD,(5,0),(1,1)",
        ",C,D\nC,3;3,0;5\nD,5;0,1;1",
        '"C" "D"\n"C" 3 0\n"D"   5 1\n',
        "C,D\n3,0\n5,1",
        "PD,C,D\nC,3,0\nD,5,1",
        ",,Bob,\n,,C,D\nAnn,C,3,0\n,D,5,1",
        "C,3,0\nD,5,1",
        ",,,\n,,d,c,\n,C,0,6/2,\n,D,1e0,5,\n",
        "```csv\n, C , D\nC, 3, 0\nD, 5, 1\n```",
    ],
)
def test_untidy_tables_give_the_same_game(saved, text):
    assert read_game(saved(text)) == DILEMMA


@pytest.mark.parametrize(
    ("text", "payoffs", "labels"),
    [
        ("Table 1, payoffs\n\n1,2\n3,4", [[1, 2], [3, 4]], None),
        ("R,S,R\nT,P,P\nR-c,0,R", [list("RSR"), list("TPP"), ["R-c", 0, "R"]], None),
        ("R,S\nT,P", [["R", "S"], ["T", "P"]], None),
        ("a,b,c\nd,e,f\ng,h,i", [list("abc"), list("def"), list("ghi")], None),
        ("0,-l,w\nw,0,-l\n-l,w,0", [[0, "-l", "w"], ["w", 0, "-l"], ["-l", "w", 0]], None),
        (",C,D\nC,(b-c)/2,max(a,b)\nD,0,C", [["(b-c)/2", "max(a,b)"], [0, "C"]], ["C", "D"]),
        ("-0,5;1\n0;0,5", [["-1/2", 1], [0, "1/2"]], None),
        (",NA,De\u0301fi\nNA,1,2\nDéfi,3,\u22124", [[1, 2], [3, -4]], ["NA", "Défi"]),
        (",0,1\n0,3,0\n1,5,1", [[3, 0], [5, 1]], [0, 1]),
        ("# saved by NumPy\n1.5e+00 2.0e+00\n3.0e+00 4.0e+00", [[1.5, 2], [3, 4]], None),
    ],
)
def test_symbols_fractions_and_labels(saved, text, payoffs, labels):
    assert read_game(saved(text)) == Game.symmetric(payoffs, labels)


def test_asymmetric_games(saved):
    game = read_game(saved(',L,M,R\nU,"1,2","3,4","a,-b"\nD,"5,6","7,8","1/2,0"'))
    first, second = [[1, 3, "a"], [5, 7, "1/2"]], [[2, 4, "-b"], [6, 8, 0]]
    assert game == Game.bimatrix(first, second, [["U", "D"], ["L", "M", "R"]])
    assert read_game(saved("1,2,3\n4,5,6"), kind="zero-sum") == Game.zero_sum(
        [[1, 2, 3], [4, 5, 6]]
    )


def test_a_comma_between_semicolons_needs_the_option(saved):
    path = saved(";C;D\nC;3,3;0,5\nD;5,0;1,1")
    with pytest.raises(GameNoiseError, match=r"pair \(3, 3\).*decimal 3\.3.*comma='pair'"):
        read_game(path)
    assert read_game(path, comma="pair") == DILEMMA
    assert read_game(path, comma="decimal") == Game.symmetric([[3.3, 0.5], [5, 1.1]], ["C", "D"])


def test_symbols_that_may_be_labels_need_the_option(saved):
    path = saved("a,b,c\nb,d,e\nc,e,f")
    with pytest.raises(GameNoiseError, match="labels='both' or labels='none'"):
        read_game(path)
    assert read_game(path, labels="none").shape == (3, 3)
    assert read_game(path, labels="both").strategies[0] == ("b", "c")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no table"),
        ("1,2,3\n4,5,6", "square"),
        ("1,2\n3,4,5\n6,7,8", "labels or payoffs"),
        ("1,2,3\n4,5\n6,7,8", "row 2"),
        (",C,D\nC,3,3,0,5\nD,5,0,1,1", "pairs in quotes"),
        (',C,D\nC,"3,3","0,5"\nD', "row 3"),
        ("1,,3\n4,5,6\n7,8,9", "row 1, column 2, '', is missing"),
        ("1,2\nNaN,4", "row 2, column 1"),
        ("1,2\n3,n/a", "missing"),
        ("1,2\n3,true", "missing"),
        ("1,2\n3,null", "missing"),
        ("1;2,-5\n3;4", "not a pair"),
        ("1,2\n3,[4]", "arithmetic"),
        ("1,2\n3,4\0", "null character"),
        ("1,2-Jan\n3,4", "is a date"),
        ("1,about -2\n3,4", "a word"),
        ("D,C,\n7,3,C\n1,5,D", "labels or payoffs"),
        ("Me,L,R\nU,b-c,b\nD,0,c", "labels or payoffs"),
        ("1,(2)\n3,4", "negative"),
        ("1\t2,500\n3\t4", "thousands"),
        ("1.000;2,5\n3;4", "one decimal mark"),
        ('"3,3","0,5"\n"5,-1",1', "not a pair"),
        ("1,2\n3,__import__('os')", "arithmetic"),
        (",A,B,Total\nA,1,2,3\nB,3,4,7\nTotal,4,6,10", "totals"),
        (",B,X\nA,1,2\nB,3,4", "same strategies"),
        (",é,b\né,1,2\nb,3,4".encode("latin-1"), "UTF-8"),
    ],
)
def test_nothing_is_misread_silently(saved, content, message):
    with pytest.raises(GameNoiseError, match=message):
        read_game(saved(content))


def test_paths_and_limits(saved, tmp_path, monkeypatch):
    with pytest.raises(GameNoiseError, match=r"absent\.csv: The file cannot be read"):
        read_game(tmp_path / "absent.csv")
    with pytest.raises(GameNoiseError, match=r"Did you mean '\.xlsx'"):
        read_game(tmp_path / "old.xls")
    monkeypatch.setattr(files, "MAX_BYTES", 10)
    with pytest.raises(GameNoiseError, match="A file may have"):
        read_game(saved(PAIRS))


@pytest.mark.parametrize("text", ["3  0\n5 1", " 3  0\n 5 1", "3 0\n5    1", " 3 0\n 5 1"])
def test_extra_spaces_are_found_wherever_they_stand(saved, text):
    assert read_game(saved(text)) == Game.symmetric([[3, 0], [5, 1]])


def test_workbooks(saved):
    numbers = [["Title"], [], [None, None, "C", "D"], [None, "C", 3, 0], [None, "D", 5.0, "1"]]
    pairs = [[None, "C", "D"], ["C", "3,3", "0,5"], ["D", "5,0", "1,1"]]
    assert read_game(saved(workbook(notes=[["Read me"]], game=numbers), ".XLSX")) == DILEMMA
    both = saved(workbook(first=numbers, second=pairs), ".xlsx")
    assert read_game(both, sheet="second") == DILEMMA
    with pytest.raises(GameNoiseError, match="Several sheets"):
        read_game(both)


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        (datetime.date(2020, 1, 2), "date"),
        ("=1+1", "calculated"),
        ("#DIV/0!", "#DIV"),
        (True, "True"),
    ],
)
def test_cells_that_a_spreadsheet_has_changed(saved, cell, message):
    with pytest.raises(GameNoiseError, match=message):
        read_game(saved(workbook(game=[[1, 2], [cell, 4]]), ".xlsx"))


def test_a_formula_that_was_stored_as_zero_is_not_a_payoff(saved):
    content = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(workbook(game=[[1, 2], ["=1+1", 4]]))) as source,
        zipfile.ZipFile(content, "w") as target,
    ):
        for name in source.namelist():
            target.writestr(name, re.sub(rb"<v ?/>|<v></v>", b"<v>0</v>", source.read(name)))
    with pytest.raises(GameNoiseError, match="A2 has not been calculated"):
        read_game(saved(content.getvalue(), ".xlsx"))


def test_numbers_in_a_workbook_as_labels_and_payoffs(saved):
    rows = [[None, 0, 1], [0, 0.1, 1e-7], [1, 100, 1e22]]
    expected = Game.symmetric([["1/10", "1e-7"], [100, 10**22]], [0, 1])
    assert read_game(saved(workbook(game=rows), ".xlsx")) == expected


@pytest.mark.parametrize(
    ("number", "as_float"),
    [
        *((text, True) for text in ("0.1", "+.5", "-0.0", "1.2345678901234568e-05", "1e300")),
        *((text, False) for text in ("0.10000000000000001", "9007199254740993", "4.9e-324")),
        *((text, False) for text in ("1e-400", "1e400", "1" * 30, "1.000000000000000056e-01")),
    ],
)
@pytest.mark.parametrize("filler", ["1", "0.30000000000000004"])
def test_one_number_among_many_is_exact(saved, number, as_float, filler):
    cells = np.full((120, 120), filler, object)
    cells[100, 7] = number
    table = read_game(saved("\n".join(map(",".join, cells)))).table
    assert (table.template.dtype == float) == as_float
    assert table.exact[0, 100, 6:9].tolist() == list(map(Fraction, (filler, number, filler)))


@pytest.mark.parametrize(("separator", "point"), [(" ", "."), (";", ",")])
def test_long_decimals_give_the_nearest_floats_and_stay_exact(saved, separator, point):
    numbers = np.random.default_rng(0).normal(size=(3, 3))
    cells = np.char.mod("%.18e", numbers)
    text = "\n".join(map(separator.join, cells)).replace(".", point)
    game = read_game(saved(text), kind="zero-sum", comma="decimal")
    assert game.table.floats.tolist() == [numbers.tolist(), (-numbers).tolist()]
    assert pickle.loads(pickle.dumps(game)) == game == Game.zero_sum(cells.tolist())


@pytest.mark.parametrize(("separator", "mark"), [(",", "."), ("\t", "."), (" ", "."), (";", ",")])
def test_long_rows(saved, separator, mark):
    payoffs = np.random.default_rng(0).normal(size=(3, 400)).round(4)
    rows = [["", *range(400)], *([f'"é {i}"', *row] for i, row in enumerate(payoffs.tolist()))]
    text = "\r\n".join(separator.join(map(str, row)) for row in rows).replace(".", mark)
    game = read_game(saved(text), kind="zero-sum", comma="decimal")
    assert np.array_equal(game.table.floats[0], payoffs)
    assert game.strategies[0] == ("é 0", "é 1", "é 2")


@given(st.data(), st.integers(2, 4), st.sampled_from(",;\t"), st.booleans(), st.booleans())
def test_round_trip(saved, data, size, separator, paired, labelled):
    entry = st.fractions() | st.floats(-1e9, 1e9) | st.integers()
    matrix = st.lists(st.lists(entry, min_size=size, max_size=size), min_size=size, max_size=size)
    first, second = data.draw(matrix), data.draw(matrix)
    labels = [f"s {n}" for n in range(size)] if labelled else None
    rows = [
        [f'"{a}, {b}"' if paired else str(a) for a, b in zip(*both, strict=True)]
        for both in zip(first, second, strict=True)
    ]
    if labels:
        rows = [["", *labels], *([label, *row] for label, row in zip(labels, rows, strict=True))]
    game = Game.bimatrix(first, second, labels) if paired else Game.symmetric(first, labels)
    assert read_game(saved("\n".join(map(separator.join, rows)))) == game


@pytest.mark.parametrize(
    ("text", "cause"),
    [("[3,0]\n[5,1]\n", "rows of a matrix"), ("3 -3,1 -1\n5 -5,2 -2\n", "two payoffs")],
)
def test_pairs_in_another_guise_are_not_misread(tmp_path, text, cause):
    (tmp_path / "game.csv").write_text(text)
    with pytest.raises(GameNoiseError, match=cause):
        read_game(tmp_path / "game.csv")

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gamenoise import Game, GameNoiseError, games, read_game, write_game

HEAD = 'NFG 1 R "t" { "A" "B" }'
NAMES = '{ { "u" "d" } { "l" "m" "r" } }'
FLAT = "1 -1 4 -4 2 -2 0 0 1/2 7 6 0.25"
OUTCOMES = '{ { "" 6, .25 } { "x}" 1 -1 } { "" 2,-2 } { "" 4, -4 } {"" 1/2, 7e0} } 2 4 3 0 5 1'


@pytest.mark.parametrize(
    "text",
    [
        f"{HEAD} {{ 2 3 }} {FLAT}",
        f'{HEAD.replace(" R ", " D ")}\r\n{{2 3}} "a {{ comment }}\nin two lines"\r\n{FLAT}\r\n',
        f"\ufeff{HEAD} {NAMES} {FLAT}",
        f'{HEAD} {NAMES} "" {OUTCOMES}',
        f"{HEAD} {NAMES} {OUTCOMES}",
        f"{HEAD} {{ 2 3 }} {OUTCOMES}",
    ],
)
def test_every_dialect_has_the_first_player_varying_fastest(saved, text):
    expected = Game.bimatrix([[1, 2, "1/2"], [4, 0, 6]], [[-1, -2, 7], [-4, 0, "1/4"]])
    assert read_game(saved(text, ".nfg")).table == expected.table


def test_three_players(saved):
    numbers = " ".join(map(str, range(12)))
    game = read_game(saved(f'NFG 1 R "" {{ "" "" "" }} {{ 2 1 2 }} {numbers}', ".nfg"))
    assert game.payoffs[1].tolist() == [[[1, 7]], [[4, 10]]]
    assert game.players == ("1", "2", "3")


def test_repeated_and_empty_labels_are_numbered(saved):
    game = read_game(saved(f'{HEAD} {{ {{ "x" "x" }} {{ "" }} }} 1 2 3 4', ".nfg"))
    assert game.strategies == (("x_1", "x_2"), ("1",))


@pytest.mark.parametrize("number", ["9007199254740993", "1e-400", "0.1000000000000000055", "1e22"])
def test_numbers_are_exact_where_floats_are_not(saved, number):
    game = read_game(saved(f"{HEAD} {{ 1 1 }} {number} 0", ".nfg"))
    assert game.payoffs[0][0, 0] == Fraction(number)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{HEAD} {{ 2 1 }} 1 1 2", "4 payoffs expected, 3 found"),
        (f"{HEAD} {{ 1 1 }} 1 1 2", "2 payoffs expected, 3 found"),
        (f"{HEAD} {{ 1 1 }} 1 nan", "Payoff 2 must be a decimal"),
        (f"{HEAD} {{ 1 1 }} 1 1/0", "finite"),
        (f"{HEAD} {{ 1 1 }} 1 1e999999999", "digits"),
        (f'{HEAD} {{ 1 1 }} {{ {{ "" 1 2 }} }} 2', "from 0 to 1"),
        (f'{HEAD} {{ 1 1 }} {{ {{ "" 1 }} }} 1', "Outcome 1: 2 payoffs expected"),
        (f"{HEAD} {{ 99999 99999 }} 1", "20,000,000 payoffs"),
        (f"{HEAD}\n{{ {{ {{", "line 2"),
        ('EFG 2 R "tree"', "NFG 1 R"),
    ],
)
def test_faults_are_named(saved, text, message):
    with pytest.raises(GameNoiseError, match=message):
        read_game(saved(text, ".nfg"))


@st.composite
def labelled_games(draw):
    shape = draw(st.lists(st.integers(1, 3), min_size=2, max_size=3))
    numbers = draw(st.sampled_from([st.fractions(), st.floats(-1e300, 1e300), st.integers()]))
    size = len(shape) * int(np.prod(shape))
    entries = np.array(draw(st.lists(numbers, min_size=size, max_size=size)), object)

    def labels(count):
        return draw(st.lists(st.text(min_size=1), min_size=count, max_size=count, unique=True))

    return Game.from_arrays(
        *entries.reshape(len(shape), *shape),
        strategies=[labels(count) for count in shape],
        players=labels(len(shape)),
        title=draw(st.text('ab"\\{} \n')),
    )


@given(game=labelled_games())
def test_round_trip(tmp_path_factory, game):
    assert read_game(write_game(game, tmp_path_factory.mktemp("nfg") / "game.nfg")) == game


def test_a_group_game_is_written_out_in_full(tmp_path):
    game = games.public_goods(3)
    assert np.array_equal(read_game(write_game(game, tmp_path / "g.nfg")).payoffs, game.payoffs)


def test_symbols_and_other_peoples_files_are_refused(tmp_path):
    with pytest.raises(GameNoiseError, match="rational numbers only"):
        write_game(games.hawk_dove(b="b"), tmp_path / "g.nfg")
    (tmp_path / "g.nfg").write_text("mine")
    with pytest.raises(GameNoiseError, match="did not write it"):
        write_game(games.hawk_dove(), tmp_path / "g.nfg")

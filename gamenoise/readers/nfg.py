"""Gambit's format for games in normal form.

    NFG 1 R "title" { "player" ... } STRATEGIES "optional comment" PAYOFFS

STRATEGIES is `{ 2 3 }` or `{ { "label" ... } ... }`. PAYOFFS lists every player's payoff for each
profile, or else outcomes `{ { "name" 1, 2 } ... }` and then the outcome of each profile, where 0
pays nothing. The first player's strategy varies fastest.
"""

import math
import re
import reprlib
from collections import Counter
from collections.abc import Iterable

import numpy as np

from gamenoise.errors import InputError, LimitError, abridged
from gamenoise.forms import NormalForm
from gamenoise.game import Game
from gamenoise.readers.entries import NUMBER, read_entries
from gamenoise.table import MAX_AXES, MAX_ENTRIES, Table

_STRING = r'"([^"\\]*+(?:\\.[^"\\]*+)*)"'
_OUTCOME = rf'\{{\s*+{_STRING}([^{{}}"]*+)\}}'
_WORDS_A_LINE = 1000


class _Reader:
    """A position in the text."""

    def __init__(self, text: str) -> None:
        self.text, self.position = text, 0

    def take(self, pattern: str) -> re.Match[str] | None:
        found = re.compile(rf"\s*+{pattern}", re.DOTALL).match(self.text, self.position)
        if found:
            self.position = found.end()
        return found

    def expect(self, pattern: str, what: str) -> re.Match[str]:
        if found := self.take(pattern):
            return found
        rest = self.text[self.position :].lstrip()
        line = self.text.count("\n", 0, len(self.text) - len(rest)) + 1
        seen = repr(rest[:20]) if rest else "the end of the file"
        raise InputError(f"Gambit's format needs {what} on line {line}, not {seen}.")

    def strings(self, what: str) -> list[str]:
        found = self.expect(rf"\{{(?:\s*+{_STRING})+\s*\}}", f'{what}, as in {{ "A" "B" }},')
        return [_unescaped(text) for text in re.findall(_STRING, found[0], re.DOTALL)]


def parse(text: str) -> Game:
    """The game in the text of an .nfg file."""
    reader = _Reader(text)
    reader.expect(r"NFG\s+1\s+[RD]\b", 'the words "NFG 1 R"')
    title = _unescaped(reader.expect(_STRING, "a title in quotes")[1])
    players = reader.strings("the players")
    shape, strategies = _strategies(reader)
    _check_shape(shape, len(players))
    reader.take(_STRING)
    profiles = math.prod(shape)
    if reader.take(r"\{"):
        payoffs = _outcome_payoffs(reader, len(players), profiles)
    else:
        payoffs = _payoffs(_rest(reader, profiles * len(players), "payoffs"))
    table = payoffs.rearranged(lambda a: a.reshape(*shape[::-1], len(players)).T.copy())
    return Game.of(NormalForm(shape), table, strategies, _distinct(players), title)


def format_game(game: Game) -> str:
    """The text of an .nfg file."""
    plain = isinstance(game.form, NormalForm) and game.table.template.dtype != object
    payoffs = game.table.template if plain else np.stack(game.payoffs)
    entries = payoffs.T.ravel().tolist()
    if not plain and (inexact := [entry for entry in entries if not entry.is_Rational]):
        raise InputError(
            f"Gambit's format holds rational numbers only, not {inexact[0]}. "
            "Give every symbol a value with game.subs, and write irrational numbers as decimals."
        )
    words = (str(entry).removesuffix(".0").replace("e+", "e") for entry in entries)
    profiles = zip(*[words] * len(game.shape), strict=True)
    lines = [
        f"NFG 1 R {_quoted(game.title)} {_braced(map(_quoted, game.players))}",
        _braced(_braced(map(_quoted, own)) for own in game.strategies),
        '""',
        *map(" ".join, profiles),
    ]
    return "\n".join(lines) + "\n"


def _strategies(reader: _Reader) -> tuple[tuple[int, ...], list[list[str]] | None]:
    reader.expect(r"\{", "the strategies, as in { 2 2 },")
    if counts := reader.take(r"((?:[0-9]{1,18}+\b\s*+)+)\}"):
        return tuple(map(int, counts[1].split())), None
    labels = []
    while not reader.take(r"\}"):
        labels.append(_distinct(reader.strings("a player's strategies")))
    return tuple(map(len, labels)), labels


def _check_shape(shape: tuple[int, ...], players: int) -> None:
    if players < 2 or len(shape) != players or 0 in shape:
        raise InputError(
            f"A game needs two players or more, each with some strategies, not {players} "
            f"with {abridged(shape)} strategies."
        )
    if players > MAX_AXES or players * math.prod(shape) > MAX_ENTRIES:
        raise LimitError(
            f"A game may have {MAX_AXES} players and {MAX_ENTRIES:,} payoffs, not {players} with "
            f"{abridged(shape)} strategies. For many equal players use Game.group."
        )


def _outcome_payoffs(reader: _Reader, players: int, profiles: int) -> Table:
    listed = reader.expect(rf"(?:{_OUTCOME}\s*+)*", "outcomes")[0]
    reader.expect(r"\}", 'an outcome, as in { "name" 1, 2 },')
    outcomes = [_words(payoffs) for _, payoffs in re.findall(_OUTCOME, listed, re.DOTALL)]
    for number, outcome in enumerate(outcomes, start=1):
        if len(outcome) != players:
            raise InputError(f"Outcome {number}: {players} payoffs expected, {len(outcome)} found.")
    numbers = {str(number): number for number in range(len(outcomes) + 1)}
    try:
        chosen = [numbers[word] for word in _rest(reader, profiles, "outcome numbers")]
    except KeyError as error:
        raise InputError(
            f"An outcome number must be from 0 to {len(outcomes)}, not {reprlib.repr(*error.args)}."
        ) from None
    # The outcome that pays nothing goes last, so that messages count payoffs as the file does.
    payoffs = _payoffs([word for outcome in outcomes for word in outcome] + ["0"] * players)
    return payoffs.rearranged(lambda a: a.reshape(-1, players)[np.array(chosen) - 1])


def _rest(reader: _Reader, count: int, what: str) -> list[str]:
    words = _words(reader.text[reader.position :])
    if len(words) != count:
        raise InputError(
            f"{count} {what} expected, {len(words)} found. Check the numbers of strategies, and "
            "that the file is complete."
        )
    return words


def _words(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _payoffs(words: list[str]) -> Table:
    lines = [",".join(words[i : i + _WORDS_A_LINE]) for i in range(0, len(words), _WORDS_A_LINE)]
    return read_entries(lines, ",", len(words), lambda i: f"Payoff {i + 1}", _require_number)


def _require_number(word: str, place: str) -> None:
    if not NUMBER.fullmatch(word):
        raise InputError(f"{place} must be a decimal or a fraction, not {reprlib.repr(word)}.")


def _distinct(labels: list[str]) -> list[str]:
    """Gambit lets labels be empty or repeated; those get their position."""
    uses = Counter(labels)
    named = [
        f"{label}_{number}" if label and uses[label] > 1 else label or str(number)
        for number, label in enumerate(labels, start=1)
    ]
    if len(set(named)) == len(named):
        return named
    return [f"{label}_{number}" for number, label in enumerate(labels, start=1)]


def _unescaped(text: str) -> str:
    return re.sub(r'\\(["\\])', r"\1", text)


def _quoted(text: str) -> str:
    return '"' + re.sub(r'(["\\])', r"\\\1", text) + '"'


def _braced(items: Iterable[str]) -> str:
    return "{ " + " ".join(items) + " }"

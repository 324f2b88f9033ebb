"""The letters of one text. No letter has two meanings, and the user's symbols come first."""

import re
from collections.abc import Hashable, Iterable
from functools import lru_cache
from itertools import chain, count
from typing import Any

import sympy

from gamenoise.symbolic.typesetting.boxes import (
    STAR,
    Box,
    Scripts,
    digits,
    label,
    marked,
    name,
    subscripted,
    word,
)
from gamenoise.symbolic.typesetting.escaping import printable
from gamenoise.symbolic.typesetting.glyphs import GREEK, GREEK_NAMES

_SUBSCRIPTED = re.compile(
    r"(?P<stem>[^\W\d_]+)(?:_(?P<index>[^\W_]+(?:_[^\W_]+)*)|(?P<digits>[0-9]+))"
)
_STARRED = re.compile(r"(.+?)(?:_star|\*|\^\*)")


class Names:
    """`aliases` holds the letters that stand for symbols whose names are words."""

    def __init__(self) -> None:
        self.aliases: dict[str, str] = {}
        self._taken: set[Box] = set()
        self._letters: dict[tuple[str, ...], sympy.Symbol] = {}
        self._namesakes: dict[Box, list[Hashable]] = {}

    def reserve(self, names: Iterable[Any]) -> None:
        """Keep these names or symbols, and their look-alikes, from being given another meaning."""
        for item in names:
            box = _appearance(item if isinstance(item, str) else item.name)
            self._taken.add(box)
            # Our letters get subscripts, so U_1 rules out U.
            if isinstance(box, Scripts):
                self._taken.add(box.base)

    def is_taken(self, text: str) -> bool:
        return _appearance(text) in self._taken

    def letter(self, *choices: str) -> sympy.Symbol:
        """The first of these names that is free, and always the same one."""
        if choices not in self._letters:
            self._letters[choices] = self._first_free(chain(choices, _numbered(choices[0])))
        return self._letters[choices]

    def numbered(self, stem: str) -> sympy.Symbol:
        """A new one of stem_1, stem_2, ..."""
        return self._first_free(_numbered(stem))

    def box(self, symbol: sympy.Symbol) -> Box:
        """Of symbols that would look alike, such as a1 and a_1, all but the first are quoted."""
        text = self.aliases.get(symbol.name, symbol.name)
        namesakes = self._namesakes.setdefault(_appearance(text), [])
        identity = text, symbol.is_Dummy
        if identity not in namesakes:
            namesakes.append(identity)
        rank = namesakes.index(identity)
        return label("\u201c" * rank + text + "\u201d" * rank) if rank else _as_box(text)

    def _first_free(self, candidates: Iterable[str]) -> sympy.Symbol:
        text = next(text for text in candidates if not self.is_taken(text))
        self._taken.add(_appearance(text))
        return sympy.Symbol(text)


def _numbered(stem: str) -> Iterable[str]:
    return (f"{stem}_{number}" for number in count(1))


@lru_cache(maxsize=4096)
def _appearance(text: str) -> Box:
    """What a reader of the LaTeX sees, in which some characters are transliterated."""
    return _as_box(printable(text))


@lru_cache(maxsize=4096)
def _as_box(text: str) -> Box:
    """A name as typed, but `lambda` is the Greek letter, and `x_R` and `a12` get subscripts."""
    if starred := _STARRED.fullmatch(text):
        return marked(_as_box(starred[1]), STAR)
    parts = _SUBSCRIPTED.fullmatch(text)
    if parts and (len(parts["stem"]) == 1 or parts["stem"] in GREEK):
        indices = (parts["index"] or parts["digits"]).split("_")
        return subscripted(_as_box(parts["stem"]), *map(_index, indices))
    return name(GREEK_NAMES.get(text, text))


def _index(text: str) -> Box:
    if text.isascii() and text.isdigit():
        return digits(text)
    return _as_box(text) if len(text) == 1 or text in GREEK else word(text)

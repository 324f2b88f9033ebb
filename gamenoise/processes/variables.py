"""Names for the probabilities of a state that no parameter has taken."""

from collections.abc import Collection
from itertools import chain, count

import sympy

_ALPHABETS = (("x", "y", "z"), ("p", "q", "s"), ("xi", "eta", "zeta"))
_LONGEST_SUBSCRIPT = 8


def state_variables(
    strategies: tuple[tuple[str, ...], ...], taken: Collection[str]
) -> tuple[tuple[sympy.Symbol, ...], ...]:
    """x and y for a 2x2 game; x_R, x_P, y_R, y_P with labels; x_1, x_2, ... for many players."""
    spare = ((f"x{n}", f"y{n}", f"z{n}") for n in count())
    candidates = (
        [_names(letters, player, strategies) for player in range(len(strategies))]
        for letters in chain(_ALPHABETS, spare)
    )
    names = next(c for c in candidates if set(taken).isdisjoint(chain.from_iterable(c)))
    return tuple(tuple(map(sympy.Symbol, own)) for own in names)


def _names(
    letters: tuple[str, ...], player: int, strategies: tuple[tuple[str, ...], ...]
) -> list[str]:
    stem = letters[player] if len(strategies) <= len(letters) else f"{letters[0]}_{player + 1}"
    labels = strategies[player]
    if len(labels) == 2:
        return [stem]
    if not all(s.isascii() and s.isalnum() and len(s) <= _LONGEST_SUBSCRIPT for s in labels):
        labels = tuple(str(number + 1) for number in range(len(labels)))
    return [f"{stem}_{label}" for label in labels[:-1]]

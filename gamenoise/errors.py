"""Refusals. Each message gives the rule, the value and the way out."""

import difflib
from collections.abc import Collection, Iterable


class GameNoiseError(Exception):
    """The base of every refusal."""


class InputError(GameNoiseError, ValueError):
    """A game, parameter, state or file that does not say what is needed."""


class LimitError(GameNoiseError):
    """A job past a stated limit on size or memory."""


class UndefinedError(GameNoiseError, ValueError):
    """A quantity that this model does not have, such as a variance at an unstable point."""


def unknown_name(what: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that is not among the known ones, with the nearest match."""
    choices = list(known)
    nearest = difflib.get_close_matches(str(name), choices, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return InputError(f"No {what} is called {name!r}.{hint} Choose from: {abridged(choices)}.")


def require_known(what: str, names: Iterable[object], known: Collection[str]) -> None:
    """Refuse the first of the names that is not among the known ones."""
    for name in names:
        if name not in known:
            raise unknown_name(what, name, known)


def abridged(items: Iterable[object], most: int = 24) -> str:
    """A comma-separated list that is short enough for a message."""
    words = [str(item) for item in items]
    return ", ".join(words[:most] + ["..."] * (len(words) > most)) or "(none)"

"""Nested lists typed on the command line. The entries stay text; nothing is executed."""

import re
import reprlib
from itertools import accumulate
from typing import Any

from gamenoise.errors import InputError


def nested_list(text: str, what: str) -> list[Any]:
    """`[[a, max(b, 1)], [0, 1/2]]` as lists of the entries' text."""
    open_lists: list[list[Any]] = [[]]
    previous = "["
    for token in _tokens(text):
        # An entry or a list follows an opening bracket or a comma, and nothing else does.
        is_item = token not in (",", "]")
        is_outside = len(open_lists) == 1 and (token != "[" or bool(open_lists[0]))
        if is_item != (previous in ("[", ",")) or is_outside:
            raise _malformed(text, what, f"{reprlib.repr(token)} is out of place")
        if token == "[":
            open_lists.append([])
        elif token == "]":
            open_lists[-2].append(open_lists.pop())
        elif is_item:
            open_lists[-1].append(token.strip("'\""))
        previous = token
    if len(open_lists) > 1 or not open_lists[0]:
        raise _malformed(text, what, "a bracket is missing")
    outermost: list[Any] = open_lists[0][0]
    return outermost


def value(text: str, what: str) -> str | list[Any]:
    """A list if the text is in square brackets, and otherwise the text."""
    return nested_list(text, what) if text.lstrip().startswith("[") else text


def bare_list(text: str, what: str) -> list[Any]:
    """A list whose outer brackets may be left out."""
    return nested_list(text if text.lstrip().startswith("[") else f"[{text}]", what)


def pair(entry: Any) -> list[Any] | None:
    """The two parts of an entry such as `(a, max(b, 1))`, or None if it is no such pair."""
    if not (isinstance(entry, str) and entry.startswith("(") and entry.endswith(")")):
        return None
    inner = entry[1:-1]
    # In (a) + max(1, b) the first bracket closes before the end.
    if min(accumulate(map(_depth_change, inner), initial=0)) < 0:
        return None
    match _tokens(inner):
        case [first, ",", second]:
            return [first, second]
    return None


def assignment(text: str, option: str) -> tuple[str, str]:
    """The two sides of NAME=VALUE."""
    name, _, rest = (part.strip() for part in text.partition("="))
    if not name or not rest:
        raise InputError(f"{option} takes NAME=VALUE, not {reprlib.repr(text)}.")
    return name, rest


def _tokens(text: str) -> list[str]:
    """Square brackets, commas outside round brackets, and the text between them."""
    tokens, start, depth = [], 0, 0
    for mark in re.finditer(r"[][(),]", text):
        depth += _depth_change(mark[0])
        if mark[0] in "[]" or (mark[0] == "," and depth <= 0):
            tokens += [text[start : mark.start()], mark[0]]
            start, depth = mark.end(), 0
    return [token.strip() for token in (*tokens, text[start:]) if token.strip()]


def _depth_change(character: str) -> int:
    return {"(": 1, ")": -1}.get(character, 0)


def _malformed(text: str, what: str, fault: str) -> InputError:
    return InputError(
        f"{what} must be a list in square brackets, with commas between the entries, but in "
        f'{reprlib.repr(text)} {fault}. Put it in quotes, as in "[1,0]" or "[[3,0],[5,1]]".'
    )

"""What the commands print."""

import json
import math
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from typing import Any

import click
import numpy as np
from rich.console import Console
from rich.text import Text
from sympy.logic.boolalg import BooleanAtom

from gamenoise.symbolic.typesetting import plain
from gamenoise.symbolic.typesetting.blocks import Block, Heading

_NARROWEST = 60
_VERDICT_STYLES = {
    "agree": "green",
    "asymptotic": "yellow",
    "inconclusive": "yellow",
    "disagree": "red",
}


def show(blocks: Iterable[Block]) -> None:
    console = Console()
    width = max(min(console.width, plain.WIDTH), _NARROWEST) if console.is_terminal else plain.WIDTH
    paragraphs = []
    for block in blocks:
        text = Text(plain.page([block], width), style="bold" * isinstance(block, Heading))
        for verdict, style in _VERDICT_STYLES.items():
            text.highlight_regex(rf"\b{verdict}\b", style)
        paragraphs.append(text)
    with console.capture() as captured:
        console.print(Text("\n\n").join(filter(None, paragraphs)), soft_wrap=True)
    # Written by click, since rich would end the program with status 1 on a closed pipe.
    text_out = captured.get().encode(console.encoding, "backslashreplace").decode(console.encoding)
    click.echo(text_out, nl=False)


def working(task: str) -> AbstractContextManager[object]:
    """A spinner on stderr, if that is a terminal."""
    return Console(stderr=True).status(task)


def as_json(data: Any) -> str:
    """Strict JSON. Formulas, and numbers beyond the range of a float, become text."""
    return json.dumps(_plain(data), allow_nan=False)


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        is_finite = value.dtype.kind in "biuf" and np.isfinite(value).all()
        return value.tolist() if is_finite else _plain(value.tolist())
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, BooleanAtom):
        return bool(value)
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    return value if value is None or isinstance(value, int | str) else str(value)

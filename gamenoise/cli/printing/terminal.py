"""What the commands print."""

import json
import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import click

from gamenoise.json_data import json_data
from gamenoise.symbolic.typesetting.blocks import Block, Heading
from gamenoise.symbolic.typesetting.formats import plain
from gamenoise.symbolic.typesetting.writer import Writer

_NARROWEST = 60
_COLOURS = {"agree": "green", "asymptotic": "yellow", "inconclusive": "yellow", "disagree": "red"}
_VERDICT = re.compile(rf"\b({'|'.join(_COLOURS)})\b")


@contextmanager
def writing() -> Iterator[Writer]:
    """A writer whose text is shown at the end of the block."""
    out = Writer()
    yield out
    show(out.blocks)


def show(blocks: Iterable[Block]) -> None:
    width = plain.WIDTH
    if sys.stdout.isatty():
        width = max(min(shutil.get_terminal_size().columns, width), _NARROWEST)
    text = "\n\n".join(filter(None, (_styled(block, width) for block in blocks)))
    encoding = sys.stdout.encoding
    # click drops the colours unless it writes to a terminal.
    click.echo(
        text.encode(encoding, "backslashreplace").decode(encoding),
        color=False if os.environ.get("NO_COLOR") else None,
    )


def working(task: str) -> AbstractContextManager[object]:
    """A spinner on stderr, if that is a terminal."""
    if not sys.stderr.isatty():
        return nullcontext()
    from rich.console import Console

    return Console(stderr=True).status(task)


def as_json(data: Any) -> str:
    return json.dumps(json_data(data), allow_nan=False)


def show_json(data: Any) -> None:
    click.echo(as_json(data))


def _styled(block: Block, width: int) -> str:
    text = plain.page([block], width)
    if isinstance(block, Heading):
        return click.style(text, bold=True)
    return _VERDICT.sub(lambda verdict: click.style(verdict[0], fg=_COLOURS[verdict[0]]), text)

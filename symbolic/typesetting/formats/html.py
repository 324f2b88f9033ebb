"""Blocks as HTML that needs no script, style sheet or picture from elsewhere."""

import base64
from collections.abc import Iterable
from functools import cache

import jinja2
from markupsafe import Markup

from gamenoise.symbolic.typesetting import blocks
from gamenoise.symbolic.typesetting.boxes import Atom, Box
from gamenoise.symbolic.typesetting.fitting.breaking import Room
from gamenoise.symbolic.typesetting.fitting.displays import aligned
from gamenoise.symbolic.typesetting.fitting.widths import points
from gamenoise.symbolic.typesetting.formats import mathml

_ROOM = Room(450, points)


def document(text: blocks.Document) -> str:
    """A whole page."""
    return _templates().get_template("page.html").render(title=text.title, blocks=text.blocks)


def fragment(parts: Iterable[blocks.Block]) -> str:
    """One element, for a notebook."""
    return _templates().get_template("fragment.html").render(blocks=parts)


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "kind": lambda block: type(block).__name__,
        "aligned": lambda block: aligned(block, _ROOM),
        "math": lambda box: Markup(mathml.formula(box)),
        "inline": _inline,
        "base64": lambda data: base64.b64encode(data).decode(),
    }
    return environment


def _inline(part: str | Box) -> str:
    """Words are left for the template to escape."""
    if isinstance(part, Atom) and part.kind == "text":
        return part.text
    return part if isinstance(part, str) else Markup(f"<math>{mathml.formula(part)}</math>")

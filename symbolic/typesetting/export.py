"""Any result as LaTeX or HTML."""

from numbers import Real
from typing import Any

import sympy

from gamenoise.errors import InputError
from gamenoise.game import Game
from gamenoise.processes.process import Process
from gamenoise.symbolic.typesetting.blocks import Block, Display, Document, Equation
from gamenoise.symbolic.typesetting.boxes import EMPTY
from gamenoise.symbolic.typesetting.descriptions.models import title
from gamenoise.symbolic.typesetting.descriptions.results import describe
from gamenoise.symbolic.typesetting.formats import tex
from gamenoise.symbolic.typesetting.layout.expressions import Layout
from gamenoise.symbolic.typesetting.writer import Writer

_NARROWEST = 200


def latex(result: Any, *, document: bool = False, width: float | None = None) -> str:
    """LaTeX for a formula, matrix, game, model, result of `symbolic` or check, or a list of them.

    The snippet needs only amsmath, and goes where a paragraph would; `document=True` gives a file
    for pdflatex. `width` is the longest line in points at a type size of 10. The default, 330,
    fits the article class at any type size; one of a journal's two columns takes about 240.
    """
    if width is not None and not (isinstance(width, Real) and width >= _NARROWEST):
        raise InputError(f"width must be a number of points from {_NARROWEST} up, not {width!r}.")
    if not document:
        return tex.snippet(_blocks(result), width or tex.SNIPPET_WIDTH)
    return tex.document(_document(result), width or tex.PAGE_WIDTH)


def html(result: Any) -> str:
    """One HTML element, with the formulas in MathML."""
    from gamenoise.symbolic.typesetting.formats.html import fragment  # Jinja2 loads slowly

    return fragment(_blocks(result))


def _blocks(result: Any) -> tuple[Block, ...]:
    if _is_one_term(result):
        # It has nothing to abbreviate or to explain, which would take longer than its layout.
        return (Display((Equation(EMPTY, Layout()(result)),)),)
    out = Writer()
    describe(out, result)
    return tuple(out.blocks)


def _is_one_term(result: Any) -> bool:
    """Whether it is a product of numbers and symbols."""
    if not isinstance(result, sympy.Expr):
        return False
    return result.is_Atom or (result.is_Mul and all(factor.is_Atom for factor in result.args))


def _document(result: Any) -> Document:
    """The result after the model that it belongs to."""
    out, model = Writer(), getattr(result, "model", None)
    if isinstance(model, Process):
        with out.section("The model"):
            describe(out, model)
        with out.section("Results"):
            describe(out, result)
    else:
        describe(out, result)
    subject = model or result
    heading = title(subject) if isinstance(subject, Game | Process) else ""
    return Document(heading, tuple(out.blocks))

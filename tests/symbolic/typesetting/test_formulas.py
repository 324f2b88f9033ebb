"""Layout and line breaks never change what a formula says."""

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from gamenoise import GameNoiseError, symbolic
from gamenoise.expressions import exact
from gamenoise.symbolic.typesetting.fitting.breaking import Room, lines
from gamenoise.symbolic.typesetting.fitting.widths import points
from gamenoise.symbolic.typesetting.formats import mathml, plain_math, tex_math
from gamenoise.symbolic.typesetting.layout.expressions import Layout
from gamenoise.symbolic.typesetting.names import Names
from gamenoise.symbolic.typesetting.rewriting.abbreviations import Abbreviations
from gamenoise.symbolic.typesetting.rewriting.grouping import common_factor, grouped
from tests.formulas import VALUES, expressions
from tests.reading_back import from_mathml, from_tex


def value(expression):
    return complex(expression.evalf(30, subs=VALUES))


@settings(max_examples=150)
@given(expressions, st.sampled_from([110, 200, 10_000]))
def test_the_lines_fit_and_read_back_as_the_formula(expression, width):
    broken = lines(Layout(probabilities={"x", "alpha"})(expression), Room(width, points))
    assert max(map(points, broken)) <= width
    text = "".join(map(plain_math.formula, broken))
    latex = " ".join(map(tex_math.formula, broken))
    markup = "".join(map(mathml.formula, broken))
    for read in {exact(text), from_tex(latex), from_mathml(markup)}:
        assert value(read) == pytest.approx(value(expression), rel=1e-12)


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("-x*(x - 1)", "x (1 - x)"),
        ("x*(x - 1)*(b - a)", "x (1 - x) (a - b)"),
        ("x/(N - 1)", r"\frac{x}{N - 1}"),
        ("sqrt(3)*beta/3", r"\frac{\beta}{\sqrt{3}}"),
        ("lambda*E*I", r"\lambda E I"),
        ("selection*all_c", r"\text{\itshape all\_c} \, \mathit{selection}"),
        ("x_R^2 + a12", r"a_{12} + x_{R}^{2}"),
    ],
)
def test_notation(typed, shown):
    assert tex_math.formula(Layout(probabilities={"x"})(exact(typed))) == shown


def test_different_symbols_never_look_alike():
    layout = Layout()
    names = ["a1", "a_1", "alpha", "\N{GREEK SMALL LETTER ALPHA}", "他", "她", "它"]
    assert len({tex_math.formula(layout(sympy.Symbol(name))) for name in names}) == len(names)


@given(st.lists(expressions, min_size=2, max_size=3), expressions)
def test_a_common_factor_multiplies_back(rests, shared):
    entries = [shared * rest for rest in rests]
    factor, reduced = common_factor(entries)
    for entry, rest in zip(entries, reduced, strict=True):
        assert value(factor * rest) == pytest.approx(value(entry), rel=1e-12)


@given(expressions)
def test_grouping_keeps_the_value(expression):
    expanded = sympy.expand_mul(expression)
    assert value(grouped(expanded)) == pytest.approx(value(expression), rel=1e-12)


def test_a_repeated_sum_gets_a_name():
    originals = [exact(f"(R - S - T + P)^{k}/(alpha - (S + T - R - P))") for k in range(1, 6)]
    short, named = Abbreviations(Names()).shortened(originals)
    assert not any(expression.has(sympy.Symbol("R")) for expression in short)
    for original, brief in zip(originals, short, strict=True):
        for _ in named:
            brief = brief.subs(named)
        assert sympy.cancel(brief - original) == 0


@pytest.mark.parametrize(("result", "options"), [(object(), {}), (1, {"width": 10})])
def test_refusals(result, options):
    with pytest.raises(GameNoiseError):
        symbolic.latex(result, **options)

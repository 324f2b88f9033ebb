"""Every kind of result compiles with amsmath alone and fits the page."""

import re
from xml.etree import ElementTree

import networkx
import numpy as np
import pytest
import sympy
from hypothesis import given, settings

from gamenoise import Evolution, Game, Learning, SlowestMode, WrightFisher, games, symbolic
from gamenoise.symbolic.typesetting import export
from gamenoise.symbolic.typesetting.fitting.widths import points
from gamenoise.symbolic.typesetting.formats import tex_math
from gamenoise.symbolic.typesetting.layout.expressions import Layout
from tests.formulas import AWKWARD_LABELS, complaints, expressions, needs_tex, pasted


@pytest.fixture(scope="module")
def results():
    a, b, x = sympy.symbols("alpha selection x")
    long = sympy.expand((1 + a - b + x) ** 5)
    cycle = Game.symmetric([[0, "-l", "w"], ["w", 0, "-l"], ["-l", "w", 0]])
    centre = symbolic.derive(Learning(cycle)).at([["1/3"] * 3] * 2)
    general = symbolic.derive(Learning(Game.symmetric([["lambda", "all_c"], ["é", "合作"]])))
    evolution = Evolution(games.hawk_dove("b", "c"), "fermi")
    twice = Game.symmetric([[0, -1, 1, 1], [1, 0, -1, -1], [-1, 1, 0, 0], [-1, 1, 0, 0]])
    labelled = Game.symmetric(np.arange(64).reshape(8, 8) / 7, AWKWARD_LABELS, title="$ & _")
    return [
        *(long / (long + x**9), sympy.sqrt(long), x**long, sympy.Rational(7**400, 3**300)),
        *(sympy.Piecewise((long, x > 0), (x, True)), sympy.Symbol("W" * 90), sympy.Float("7e-661")),
        sympy.Matrix(2, 2, lambda i, j: long + i * x**7 + j),
        np.random.default_rng(0).normal(size=(30, 12)) * 1e-7,
        *(labelled, Evolution(labelled, N=10), WrightFisher(games.optional_public_goods(9))),
        Game.from_arrays(*np.arange(24).reshape(3, 2, 2, 2), players=AWKWARD_LABELS[:3]),
        Evolution.from_rates(["H", "D"], {("D", "H"): "H*D*k", ("H", "D"): "H*D"}),
        *(centre, centre.state, centre.critical("alpha"), centre.escape_time(SlowestMode("R"))),
        *(general, general.fixed_points(), general.at(), general.at().critical("alpha")),
        symbolic.derive(Evolution(twice, selection="1/2")).fixed_points(),
        *(symbolic.derive(evolution).master_equation, symbolic.derive(evolution).fokker_planck),
        *(symbolic.fixation_time(evolution, 0, 1, True), symbolic.weak_selection(evolution, 0, 1)),
        symbolic.homogeneous(Learning(games.best_shot(networkx.petersen_graph(), "a", "b")), "K"),
        *(symbolic.escape_integral("k", "s", "R"), symbolic.escape_asymptotes("k", "s", "R")),
    ]


@needs_tex
@pytest.mark.parametrize(("options", "width"), [("12pt", None), ("twocolumn", 225)])
def test_snippets_fit_a_paper(results, tmp_path, options, width):
    snippets = [symbolic.latex(result, width=width) for result in results]
    assert complaints(pasted(snippets, options), tmp_path) == []


@needs_tex
def test_a_document_compiles(results, tmp_path):
    assert complaints(symbolic.latex(results, document=True), tmp_path) == []


@needs_tex
def test_an_overfull_line_would_be_noticed(results, tmp_path):
    assert complaints(pasted([symbolic.latex(results[0], width=600)]), tmp_path)


@needs_tex
def test_widths_bound_those_that_tex_measures(tmp_path):
    boxes = []

    @settings(max_examples=100)
    @given(expressions)
    def collect(expression):
        boxes.append(Layout()(expression))

    collect()
    measure = r"\sbox0{$\displaystyle %s$}\typeout{WIDTH \the\wd0}"
    complaints(pasted(measure % tex_math.formula(box) for box in boxes), tmp_path)
    measured = re.findall(r"WIDTH ([\d.]+)pt", (tmp_path / "test.log").read_text())
    for box, width in zip(boxes, map(float, measured), strict=True):
        assert width <= points(box) <= 2 * width + 10


def test_html_is_well_formed_and_shows_labels_as_typed(results):
    page = ElementTree.fromstring(export.html(results))
    assert set(AWKWARD_LABELS) <= {cell.text for cell in page.iter("td")}
    assert not list(page.iter("b"))


def test_labels_stay_text_in_latex():
    latex = symbolic.latex(Game.symmetric(np.eye(5), AWKWARD_LABELS[:5]))
    for shown in (r"R\&D 50\%", r"all\_c", r"\textbackslash{}input\{x\}", r"D\'{e}fection"):
        assert shown in latex


def test_a_point_states_its_conditions_conventions_and_abbreviations():
    point = symbolic.derive(Learning(Game.symmetric([["R", "S"], ["T", "P"]]))).at()
    latex = symbolic.latex(point)
    for part in ("is stable where", r"\sqrt{N}", "P + R - S - T", "x (1 - x)", "0 < x < 1"):
        assert part in latex
    assert point._repr_latex_() == latex
    assert "<mfrac>" in point._repr_html_()


def test_the_users_letters_are_not_given_a_second_meaning():
    game = Game.symmetric([["lambda", 0], [0, "lambda"]])
    latex = symbolic.latex(symbolic.derive(Learning(game)).at([0.5, 0.5]))
    assert r"\Lambda_{1}" in latex
    assert r"\lambda_{1}" not in latex


@pytest.mark.parametrize(("payoff", "letter"), [("a", "w"), ("w", "s")])
def test_selection_gets_a_letter_that_no_payoff_has(payoff, letter):
    theory = symbolic.derive(Evolution(Game.symmetric([[payoff, 0], [0, 1]]), mutation="mutation"))
    text = symbolic.latex(theory)
    assert f"${letter}$ is the intensity of selection." in text
    assert r"$\mu$ is the mutation probability." in text
    assert "mathit" not in text

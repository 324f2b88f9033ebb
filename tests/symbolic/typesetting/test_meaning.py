"""What is printed, read back with its abbreviations, is what was derived."""

import re
from itertools import pairwise

import numpy as np
import pytest
import sympy

from gamenoise import Evolution, Game, Learning, games, symbolic
from gamenoise.expressions import exact
from gamenoise.symbolic.typesetting import blocks
from gamenoise.symbolic.typesetting.descriptions.results import describe
from gamenoise.symbolic.typesetting.formats import plain, tex_math
from gamenoise.symbolic.typesetting.writer import Writer
from tests.reading_back import from_tex

CYCLE = Game.symmetric([[0, "-l", "w"], ["w", 0, "-l"], ["-l", "w", 0]])
MATRICES = {"J": "jacobian", "D": "noise", "C": "covariance", "m": "mean_shift"}


def written(result):
    out = Writer()
    describe(out, result)
    return out.blocks


def as_text(result):
    return plain.page(written(result), width=400)


def read(box):
    return from_tex(tex_math.formula(box).removeprefix("="))


def assert_matrices_read_back(point):
    parts = written(point)
    meanings = {
        read(equation.left): read(equation.right)
        for before, block in pairwise(parts)
        if before == blocks.Paragraph(("where",))
        for equation in block.equations
        if "omega" not in tex_math.formula(equation.right)
    }
    names = sorted(point.jacobian.free_symbols | point.noise.free_symbols, key=str)
    values = {name: sympy.Rational(k + 2, 11 + k * k) for k, name in enumerate(names)}
    matrices = [block for block in parts if isinstance(block, blocks.MatrixDisplay)]
    for block in matrices:
        printed = sympy.Matrix([[read(cell) for cell in line] for line in block.cells])
        printed *= read(block.factor) if block.factor else 1
        for _ in meanings:
            printed = printed.xreplace(meanings)
        derived = getattr(point, MATRICES[block.name.text])
        assert (printed - derived).xreplace(values).evalf(30).norm() < 1e-20
    return len(matrices)


@pytest.mark.parametrize(
    ("model", "state", "count"),
    [
        (Learning(Game.symmetric([["R", "S"], ["T", "P"]])), None, 4),
        (Learning(CYCLE), [["1/3"] * 3] * 2, 3),
    ],
)
def test_the_matrices_of_a_point(model, state, count):
    assert assert_matrices_read_back(symbolic.derive(model).at(state)) == count


@pytest.mark.parametrize("kind", [np.array, sympy.Matrix])
def test_the_blocks_of_a_large_matrix_make_up_the_whole(kind):
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(27, 7)) * 10.0 ** rng.integers(-9, 9, (27, 7))
    found = np.full_like(matrix, np.nan)
    pattern = r"M\}_\{([\d:]+),([\d:]+)\} &= \\begin\{pmatrix\}(.*?)\\end"
    for *spans, body in re.findall(pattern, symbolic.latex(kind(matrix)), re.DOTALL):
        place = tuple(slice(int(s.split(":")[0]) - 1, int(s.split(":")[-1])) for s in spans)
        lines = body.replace(r" \times 10^{", "e").replace("}", "").split(r"\\")
        found[place] = [list(map(float, line.split("&"))) for line in lines]
    np.testing.assert_allclose(found, matrix, rtol=5e-6 if kind is np.array else 1e-14)


@pytest.mark.parametrize(
    ("number", "shown"),
    [
        (sympy.Rational(-1, 3), "-1/3"),
        (sympy.Rational(-12345678901234567891, 1000), "-12345678901234567.891"),
        (sympy.Rational(1, 10**9), r"1 \times 10^{-9}"),
        (sympy.Float("-7e-661"), r"-7 \times 10^{-661}"),
        (sympy.Integer(10) ** 5000, "0" * 20),
    ],
    ids=["fraction", "long decimal", "small decimal", "beyond a float", "huge"],
)
def test_numbers_in_a_matrix_keep_their_digits(number, shown):
    assert shown in symbolic.latex(sympy.Matrix([[number, 0]]))


def test_a_long_matrix_of_zeros_keeps_its_shape():
    assert as_text(np.zeros((40, 2))).strip() == "M[1:40,1:2] = 0"


def test_a_starred_name_does_not_become_a_power():
    formula = exact("x_star*y")
    assert exact(as_text(formula)) == formula


def test_constants_give_way_to_the_users_symbols():
    i, pi = sympy.symbols("i pi")
    assert as_text(sympy.I * i).strip() == "sqrt(-1)*i"
    assert as_text(sympy.pi * pi).strip() == "arccos(-1)*pi"


def test_payoffs_and_labels_keep_clear_of_the_indexed_letters():
    game = Game.symmetric([["U_1", 0, 0], [0, 1, 0], [0, 0, 2]], strategies=["1", "k", "s"])
    text = as_text(symbolic.derive(Learning(game)))
    assert "F_1 = U_1*y_1" in text
    assert not re.search(r"sum_[ks]\b", text)


def test_an_abbreviation_avoids_the_symbols_of_a_later_result():
    repeated = sum(exact(f"(R - S - T + P + Q)^{k}") for k in range(2, 6))
    text = as_text([repeated, sympy.Matrix([exact("u_1")])])
    assert "u_2 = " in text
    assert "u_1 = " not in text


def test_only_imitation_claims_all_fixed_points_on_the_boundary():
    forgetful = Learning(games.prisoners_dilemma(), alpha=0.5, beta=0.1)
    imitating = Evolution(games.prisoners_dilemma(), selection=0.1)
    assert "no other interior fixed" in as_text(symbolic.derive(forgetful).fixed_points())
    assert "no other fixed" in as_text(symbolic.derive(imitating).fixed_points())

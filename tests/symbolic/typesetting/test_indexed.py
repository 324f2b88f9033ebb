"""The equations with an index are written by hand, so they are read back against the derived."""

import re

import pytest
import sympy

from gamenoise import ExperienceWeighted, Game, symbolic
from gamenoise.expressions import exact
from gamenoise.symbolic.typesetting.descriptions.results import describe
from gamenoise.symbolic.typesetting.formats import plain
from gamenoise.symbolic.typesetting.writer import Writer


def written_out(formula, strategy, count):
    """The text for one strategy, with each sum, which ends at a closing bracket, spelt out."""

    def total(match):
        return "(" + "+".join(match[1].replace("_k", f"_{k + 1}") for k in range(count)) + ")"

    formula = re.sub(r"sum_k ((?:[^()]|\([^()]*\))*)", total, formula)
    return exact(formula.replace("_s", f"_{strategy}").replace("[", "(").replace("]", ")"))


@pytest.mark.parametrize("time", ["discrete", "continuous"])
def test_the_printed_dynamics_are_the_derived_ones(time):
    game = Game.bimatrix([[1, -2, 3], [0, 5, 1]], [[2, 0, -1], [4, 1, 3]])
    theory = symbolic.derive(ExperienceWeighted(game, [0.1, 0.3], [0.7, 0.2], delta=0.4), time)
    out = Writer()
    describe(out, theory)
    text = plain.page(out.blocks, width=400)
    at = dict(zip(theory.variables, map(sympy.Rational, ("0.3", "0.2", "0.7")), strict=True))
    meanings = {exact(n): exact(v) for n, v in re.findall(r"\b([UVxy]_\d) = ([^,\n]+)", text)}
    first, second = re.findall(r"_s(?:'|/dt) = (.*)", text)
    printed = [written_out(first, 1, 2), written_out(second, 1, 3), written_out(second, 2, 3)]
    for formula, equation in zip(printed, theory.equations, strict=True):
        value = formula.xreplace(meanings).xreplace(meanings).xreplace(at)
        assert float(value) == pytest.approx(float(equation.rhs.xreplace(at)), rel=1e-12)

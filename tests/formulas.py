"""Random formulas that are real at `VALUES`, and pdflatex, for the tests of all that is typeset."""

import re
import shutil
import subprocess

import pytest
import sympy
from hypothesis import strategies as st

VALUES = {
    sympy.Symbol(name): sympy.Rational(k + 2, 11 + k * k)
    for k, name in enumerate(["x", "alpha", "W", "x_R", "selection", "lambda"])
}
AWKWARD_LABELS = [
    "R&D 50%",
    "all_c",
    "<b>",
    r"\input{x}",
    "Défection",
    "[#$^~|\"'`*--",
    "Сотрудничество 合作 😀",
    "W" * 70,
]


def _grown(parts):
    lists = st.lists(parts, min_size=2, max_size=5)
    return st.one_of(
        lists.map(lambda terms: sympy.Add(*terms)),
        lists.map(lambda factors: sympy.Mul(*factors)),
        st.tuples(parts, parts).map(lambda pair: pair[0] / (1 + pair[1] ** 2)),
        st.tuples(parts, st.integers(2, 3)).map(lambda pair: (pair[0] - 1) ** pair[1]),
        parts.map(lambda part: sympy.sqrt(3 + part**2)),
        parts.map(lambda part: sympy.log(2 + part**2)),
        parts.map(lambda part: sympy.Symbol("W") ** sympy.tanh(part)),
    )


expressions = st.recursive(
    st.sampled_from(list(VALUES)) | st.fractions(-9, 9, max_denominator=9).map(sympy.Rational),
    _grown,
    max_leaves=30,
)

needs_tex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")


def complaints(source, folder):
    """The errors, overfull boxes and missing characters that pdflatex finds in a document."""
    (folder / "test.tex").write_text(source, encoding="utf-8")
    command = ["pdflatex", "-no-shell-escape", "-interaction=nonstopmode", "-draftmode", "test"]
    subprocess.run(command, cwd=folder, capture_output=True, check=False)
    log = (folder / "test.log").read_text(errors="replace")
    return re.findall(r"^(?:!|Overfull|Missing character).*", log, re.MULTILINE)


def pasted(snippets, options=""):
    """A paper of the article class that loads nothing but amsmath."""
    opening = rf"\documentclass[{options}]{{article}}\usepackage{{amsmath}}\begin{{document}}"
    return "\n\n".join([opening, *snippets, r"\end{document}"])

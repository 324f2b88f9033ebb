import json
import re
import shlex
import shutil

import networkx
import numpy as np
import pytest
from click.testing import CliRunner

from gamenoise import Evolution, Game, Learning, WrightFisher, games, reports, symbolic, verify
from gamenoise.cli import main
from tests.formulas import AWKWARD_LABELS, complaints, needs_tex

MAIN_JOB = (
    'report "[[0,-l,w],[w,0,-l],[-l,w,0]]" --set w=2 --set l=1 --alpha 0.05 --beta 0.1 -N 100'
)


def write(model, folder, **options):
    study = reports.Study.of(model, seed=0, **options)
    return reports.write_report(reports.Derivation.behind(model), study, folder)


def test_the_main_job(tmp_path):
    arguments = [*shlex.split(MAIN_JOB), "--seed", "0", "--json", "--out", str(tmp_path)]
    result = CliRunner().invoke(main, arguments)
    assert (result.exit_code, json.loads(result.stdout)["verdict"]) == (0, "agree")
    source, page = ((tmp_path / f"report.{end}").read_text() for end in ("tex", "html"))
    assert r"\alpha_{c}" in source
    assert "U_{1} &= w y_{3} - l y_{2}" in source
    assert page.count('src="data:image/png') == source.count(r"\includegraphics") == 2
    assert not re.search(r"<script|<link|https?:|url\(", page)
    if shutil.which("pdflatex"):
        assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")
        assert complaints(source, tmp_path) == []


@needs_tex
@pytest.mark.parametrize(
    ("model", "phrase"),
    [
        (Learning(games.hawk_dove(), alpha=0, beta=0.1, N=100), "report-escape.pdf"),
        (Learning(Game.symmetric([["R", "S"], ["T", "P"]], AWKWARD_LABELS[2:4])), "no value for"),
        (Learning(games.best_shot(networkx.petersen_graph()), r=2, beta=0.1), "eigenvalue $- 2$"),
        (Learning(Game.symmetric(np.eye(40)), alpha=0.9, beta=0.1), "up to 12 coordinates"),
        (Evolution(games.stag_hunt(), "moran", selection=0.3), "takes over"),
        (WrightFisher(games.battle_of_the_sexes(), selection=0.1, populations=2), "generation"),
    ],
    ids=["no stable point", "no values", "graph", "large", "fixation", "two populations"],
)
def test_other_models(tmp_path, model, phrase):
    written = write(model, tmp_path)
    source = (tmp_path / "report.tex").read_text()
    assert phrase in source
    assert written.notes == ()
    assert complaints(source, tmp_path) == []


def test_without_tex_there_is_a_note_and_no_stale_pdf(tmp_path, monkeypatch):
    model = Learning(games.hawk_dove())
    write(model, tmp_path)
    monkeypatch.setenv("PATH", "")
    written = write(model, tmp_path)
    assert "pdflatex is not installed" in written.notes[0]
    assert {path.name for path in tmp_path.glob("report*")} == {"report.tex", "report.html"}


def test_formulas_have_symbols_for_what_was_set_but_keep_a_zero():
    model = Learning(games.hawk_dove(), alpha=0, beta=0.1, N=10)
    assert set(reports.Derivation.behind(model, ["c"]).model.symbols) == {"beta", "N", "c"}


def test_the_report_of_a_check_is_typeset():
    report = verify.check(Learning(games.hawk_dove(), alpha=0.2, beta=0.1, N=100), seed=0)
    assert r"\begin{tabular}" in symbolic.latex(report)
    assert f"Verdict: {report.verdict}" in symbolic.latex(report, document=True)
    assert "<table" in report._repr_html_()

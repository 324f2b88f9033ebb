"""A report as a document, and as files."""

from pathlib import Path
from typing import NamedTuple

from gamenoise import outputs
from gamenoise.reports import figures, pdf
from gamenoise.reports.derivation import Derivation
from gamenoise.reports.study import Study
from gamenoise.reports.values import describe_values
from gamenoise.symbolic.typesetting.blocks import Document, Figure
from gamenoise.symbolic.typesetting.descriptions.models import title
from gamenoise.symbolic.typesetting.formats import html, tex
from gamenoise.symbolic.typesetting.writer import Writer
from gamenoise.verify.reporting.report import library_versions
from gamenoise.verify.reporting.typeset import (
    describe_check,
    describe_check_conventions,
    verdict_sentence,
)

_TEX, _HTML, _PDF = "report.tex", "report.html", "report.pdf"


class Written(NamedTuple):
    paths: tuple[Path, ...]
    notes: tuple[str, ...]


def require_room(folder: outputs.Location) -> None:
    """Refuse, before the work is done, if the report would replace a file of the user's."""
    names = (_TEX, _HTML, _PDF, *map(_figure_file, figures.NAMES))
    outputs.require_writable(*(Path(folder, name) for name in names))


def write_report(derivation: Derivation, study: Study, folder: outputs.Location) -> Written:
    """Write report.tex with its figures, report.html, and report.pdf if TeX is installed."""
    require_room(folder)
    pictures = list(figures.pictures(study))
    document = _document(derivation, study, pictures)
    source = tex.document(document)
    included = {_figure_file(picture.name): picture.pdf for picture in pictures}
    files: dict[str, str | bytes] = {_TEX: source, _HTML: html.document(document), **included}
    notes = []
    try:
        files[_PDF] = pdf.compiled(source, included)
    except pdf.NoPdfError as reason:
        notes.append(str(reason))
    # Our files from an earlier run would be taken for part of this one.
    for name in {_PDF, *map(_figure_file, figures.NAMES)} - files.keys():
        outputs.remove(Path(folder, name))
    paths = (outputs.write(Path(folder, name), content) for name, content in files.items())
    return Written(tuple(paths), tuple(notes))


def _document(derivation: Derivation, study: Study, pictures: list[figures.Picture]) -> Document:
    out, check = Writer(), study.check
    out.say(" ".join([verdict_sentence(check), *study.notes] if check else study.notes))
    derivation.describe(out)
    if study.points:
        with out.section("The theory in numbers"):
            describe_values(out, study.points, derivation.parameters)
    if check:
        with out.section("Theory beside simulation"):
            describe_check(out, check)
            describe_check_conventions(out, check)
            out.blocks += [Figure(_figure_file(p.name), p.png, p.caption) for p in pictures]
    with out.section("Record"):
        versions = ", ".join(f"{name} {number}" for name, number in library_versions().items())
        if check:
            out.say(f"Made with {versions}, and the seed {check.seed}.")
            out.command(check.command)
        else:
            out.say(f"Made with {versions}.")
    return Document(title(study.model), tuple(out.blocks))


def _figure_file(name: str) -> str:
    return f"report-{name}.pdf"

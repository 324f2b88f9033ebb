"""Theory beside simulation: the table of a check, and what its verdicts mean."""

import re
from typing import Any

import mpmath
import sympy

from gamenoise.symbolic.typesetting.boxes import EMPTY, Atom, Box, Scripts, label, name, row
from gamenoise.symbolic.typesetting.descriptions.notation import (
    SCALED_DEVIATION,
    SIZE,
    frequency_measure,
)
from gamenoise.symbolic.typesetting.formats import plain
from gamenoise.symbolic.typesetting.writer import Writer
from gamenoise.verify.quantities import Spectrum
from gamenoise.verify.reporting.report import Report, Row, describe_state

_DIGITS = 5
# An interval whose two sides differ by less than this is given by the longer one.
_EVEN = 0.2
_VALID_FROM = Scripts(SIZE, label("5%"))
_FORMULAS: dict[str, Any] = {
    "sqrt(N) (z - z*)": SCALED_DEVIATION,
    "d omega / 2 pi": frequency_measure(name("omega")),
    "omega": name("omega"),
    "+-": Atom("sign", "±"),
    "N": SIZE,
}
_MEANINGS = {
    "agree": "every prediction was shown to be within its tolerance of the measured value",
    "asymptotic": "the theory is right as N grows, but some prediction is off at this N",
    "disagree": "some prediction is outside its tolerance, and a larger N does not mend it",
    "inconclusive": "the data do not decide every comparison",
}


def verdict_sentence(report: Report) -> str:
    meaning = _MEANINGS[report.verdict] if report.rows else "nothing could be compared"
    return f"Verdict: {report.verdict}. That is, {meaning}."


def describe_check(out: Writer, report: Report) -> None:
    for state in dict.fromkeys(entry.state for entry in report.rows):
        rows = [entry for entry in report.rows if entry.state == state]
        if state:
            out.say(f"At {describe_state(state)}:")
        out.table(
            ["Quantity", "Theory", "Measured", "Interval", "Verdict", _VALID_FROM],
            (_cells(out, report, entry) for entry in rows),
        )
        # Rows that are right in the end tell one story, so the worst stands for them all.
        noted = [entry for entry in rows if entry.needs_note]
        right = [entry for entry in noted if entry.verdict in ("agree", "asymptotic")]
        worst = max(right, key=lambda entry: abs(entry.deviation), default=None)
        for entry in noted:
            if entry is worst or entry.verdict in ("disagree", "inconclusive"):
                out.say(*_typeset(report, f"For the {entry.label}: {entry.note.rstrip('.')}."))
    if report.rows:
        out.say(_VALID_FROM, " is the ", SIZE, " from which the theory is good to 5%.")
    if any(isinstance(entry.quantity, Spectrum) for entry in report.rows):
        out.say("A spectrum is compared in several bands, and its row shows the one furthest off.")
    for note in report.notes:
        out.say(note)
    out.say(verdict_sentence(report))


def plain_text(report: Report) -> str:
    out = Writer()
    describe_check(out, report)
    out.command(report.command)
    return plain.page(out.blocks)


def describe_check_conventions(out: Writer, report: Report) -> None:
    tolerances = sorted({entry.tolerance for entry in report.rows})
    allowed = " or ".join(f"{100 * tolerance:g}%" for tolerance in tolerances)
    out.say(
        *_typeset(report, " ".join(report.conventions)),
        f" The tolerance here is {allowed}." if tolerances else "",
    )


def _cells(out: Writer, report: Report, entry: Row) -> list[Any]:
    has_band = isinstance(entry.quantity, Spectrum) and entry.part
    text = f"{entry.label}, {entry.part}" if has_band else entry.label
    quantity = row(*map(out.box, _typeset(report, text)))
    numbers = (_number(out, number, _DIGITS) for number in (entry.prediction, entry.estimate))
    return [quantity, *numbers, _interval(out, entry), entry.verdict, str(entry.valid_from or "")]


def _typeset(report: Report, text: str) -> list[Any]:
    """The check's plain text, with formulas for the names and signs in it."""
    variables = {x.name: x for x in report.model.flat_variables}
    known = _FORMULAS | variables
    pieces = re.split(rf"(?<!\S)({'|'.join(map(re.escape, _FORMULAS))}|[^\W\d]\w*)(?!\w)", text)
    return [known.get(piece, piece) for piece in pieces if piece]


def _interval(out: Writer, entry: Row) -> Box:
    low, high = entry.interval
    below, above = entry.estimate - low, high - entry.estimate
    if mpmath.isnan(low):
        return EMPTY
    if low == high:
        return label(entry.method)
    if abs(above - below) <= _EVEN * min(above, below):
        return row(Atom("sign", "±"), _number(out, max(above, below), 2))
    return row(_number(out, low, _DIGITS), label(" to "), row(_number(out, high, _DIGITS)))


def _number(out: Writer, number: Any, digits: int) -> Box:
    return EMPTY if mpmath.isnan(number) else out.layout(sympy.Float(number, digits))

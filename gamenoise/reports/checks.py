"""Theory beside simulation: the table of a check, and what its verdicts mean."""

from typing import Any

import mpmath
import sympy

from gamenoise.symbolic.typesetting.boxes import label, row
from gamenoise.symbolic.typesetting.writer import Writer
from gamenoise.verify.report import Report, Row, describe_state

_DIGITS = 4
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
            ["Quantity", "Theory", "Measured", "Interval", "Verdict", "5% from N"],
            (_cells(out, entry) for entry in rows),
        )
        for entry in rows:
            if entry.note and entry.verdict != "agree":
                out.say(f"For the {entry.label}: {entry.note.rstrip('.')}.")
    for note in report.notes:
        out.say(note)
    out.say(verdict_sentence(report))


def describe_check_conventions(out: Writer, report: Report) -> None:
    tolerances = sorted({entry.tolerance for entry in report.rows})
    allowed = " or ".join(f"{100 * tolerance:g}%" for tolerance in tolerances)
    out.say(
        " ".join(report.conventions),
        f" Here they are {allowed}." * bool(tolerances),
        " The last column gives the N from which the theory is good to 5%." * bool(report.rows),
    )


def _cells(out: Writer, entry: Row) -> list[Any]:
    prediction, estimate, low, high = (
        out.box(sympy.Float(number, _DIGITS)) if mpmath.isfinite(number) else label(str(number))
        for number in (entry.prediction, entry.estimate, *entry.interval)
    )
    interval = (
        entry.method if entry.interval[0] == entry.interval[1] else row(low, label(" to "), high)
    )
    return [entry.label, prediction, estimate, interval, entry.verdict, str(entry.valid_from or "")]

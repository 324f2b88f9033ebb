"""For test suites."""

from gamenoise.verify.reporting.report import Report


def assert_agrees(report: Report, *, asymptotic: bool = False) -> None:
    """Fail with the whole report unless it says "agree", or "asymptotic" if that is allowed."""
    __tracebackhide__ = True
    allowed = ("agree", "asymptotic") if asymptotic else ("agree",)
    if report.verdict not in allowed:
        failed = [row.label for row in report.rows if row.verdict not in allowed]
        raise AssertionError(
            f"Expected {' or '.join(allowed)}, but {len(failed)} of {len(report.rows)} rows do "
            f"not: {', '.join(failed) or 'nothing was checked'}.\n{report}"
        )

"""gamenoise report"""

from dataclasses import replace
from pathlib import Path

import click

from gamenoise.cli import options
from gamenoise.cli.statuses import finish, repeating_command


@click.command(epilog=options.GAME_HELP)
@options.model
@options.start
@options.escape
@options.critical
@options.budget
@options.seed
@options.workers
@options.as_json
@options.out("report.tex, report.pdf, report.html and the figures", default="out")
def report(
    request: options.Request,
    start: str | None,
    escape: str | None,
    critical: tuple[str, ...],
    budget: float | None,
    seed: int | None,
    workers: int | None,
    as_json: bool,
    out: Path,
) -> None:
    """Derive with the symbols, check at the values, and write it all up."""
    from gamenoise import reports
    from gamenoise.cli.printing import terminal
    from gamenoise.cli.reading import models, places

    model, region = models.read_model(request), places.read_region(escape)
    derivation = reports.Derivation.behind(model, models.read_settings(request), critical, region)
    reports.require_room(out)
    at = places.read_start(start)
    study = reports.Study.of(model, seed, at=at, escape=region, budget=budget, workers=workers)
    if study.check:
        command = repeating_command(study.check.seed)
        study = replace(study, check=replace(study.check, command=command))
    with terminal.working("Deriving and writing"):
        written = reports.write_report(derivation, study, out)
    notes = (*study.notes, *written.notes)
    if as_json:
        check = study.check.to_dict() if study.check else {"verdict": None, "notes": []}
        terminal.show_json(check | {"notes": [*check["notes"], *notes], "files": written.paths})
    else:
        with terminal.writing() as text:
            if study.check:
                study.check.describe(text)
            for note in (*notes, f"Wrote {', '.join(map(str, written.paths))}."):
                text.say(note)
    finish(study.verdict)

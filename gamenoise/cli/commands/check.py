"""gamenoise check"""

from dataclasses import replace
from pathlib import Path

import click

from gamenoise.cli import options
from gamenoise.cli.statuses import finish, repeating_command

FILE = "check.json"


@click.command(epilog=options.GAME_HELP)
@options.model
@options.start
@options.escape
@options.budget
@options.seed
@options.workers
@options.as_json
@options.out(FILE)
def check(
    request: options.Request,
    start: str | None,
    escape: str | None,
    budget: float | None,
    seed: int | None,
    workers: int | None,
    as_json: bool,
    out: Path | None,
) -> None:
    """Hold the theory against an independent simulation, and give a verdict.

    It checks all that applies, or with --escape the time to leave that region.
    """
    from gamenoise import outputs, verify
    from gamenoise.cli.printing import terminal
    from gamenoise.cli.reading import models, places

    model, region = models.read_model(request), places.read_region(escape)
    model.require_values()
    if out:
        outputs.require_writable(out / FILE)
    quantities = region and [verify.EscapeTime(region)]
    chosen = options.given(at=places.read_start(start), quantities=quantities, budget=budget)
    report = verify.check(model, seed, workers=workers, **chosen)
    report = replace(report, command=repeating_command(report.seed))
    data = terminal.as_json(report.to_dict())
    if out:
        outputs.write(out / FILE, data + "\n")
    if as_json:
        click.echo(data)
    else:
        with terminal.writing() as text:
            report.describe(text)
            text.command(report.command)
    finish(report.verdict)

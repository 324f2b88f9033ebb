"""gamenoise reproduce"""

from pathlib import Path

import click

from gamenoise.cli import options
from gamenoise.cli.statuses import finish


@click.command()
@click.argument("names", nargs=-1)
@options.seed
@options.as_json
@options.out("the figures and verdicts.md", default="figures")
def reproduce(names: tuple[str, ...], seed: int | None, as_json: bool, out: Path) -> None:
    """Redraw the figures of the two papers, with verdicts.

    NAMES are any of fixation-1 to fixation-9 (Realpe-Gomez et al.) and noise-1 to noise-4 (Galla);
    by default all are drawn.
    """
    from gamenoise import figures
    from gamenoise.cli.printing import terminal

    result = figures.reproduce(out, names or None, seed)
    if as_json:
        reports = {name: [r.to_dict() for r in own] for name, own in result.reports.items()}
        terminal.show_json({"verdict": result.verdict, "figures": reports, "files": result.paths})
    else:
        click.echo(f"{result}\n\nVerdict: {result.verdict}. The figures are in {out}.")
    finish(result.verdict)

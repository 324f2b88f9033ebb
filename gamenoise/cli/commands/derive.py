"""gamenoise derive"""

from pathlib import Path
from typing import Any

import click

from gamenoise.cli import options
from gamenoise.errors import InputError

FILES = ("derivation.tex", "derivation.html")


@click.command(epilog=options.GAME_HELP)
@options.model
@click.option(
    "--time",
    type=click.Choice(["discrete", "continuous"]),
    help="continuous takes the flow of a process that is a map.",
)
@options.start
@options.escape
@options.critical
@click.option("--latex", is_flag=True, help="Print LaTeX to paste into a paper.")
@click.option("--seed", expose_value=False, metavar="INTEGER", help="Changes no formula.")
@options.as_json
@options.out(" and ".join(FILES))
def derive(
    request: options.Request,
    time: Any,
    start: str | None,
    escape: str | None,
    critical: tuple[str, ...],
    latex: bool,
    as_json: bool,
    out: Path | None,
) -> None:
    """Give the equations, fixed points, thresholds and noise as formulas.

    What has no value stays a symbol.
    """
    from gamenoise import outputs, reports
    from gamenoise.cli.printing import terminal
    from gamenoise.cli.printing.derivations import derivation_data
    from gamenoise.cli.reading import models, places
    from gamenoise.json_data import json_data
    from gamenoise.regions import Radial
    from gamenoise.symbolic.typesetting.formats import tex

    if latex and as_json:
        options.refuse(["latex"], "output in JSON")
    model, region = models.read_model(request), places.read_region(escape)
    if region is not None and not isinstance(region, Radial):
        raise InputError(
            f"Formulas are for the escape from a ball, a slab or the slowest mode, not {escape}. "
            "Time that with gamenoise simulate or gamenoise check."
        )
    derivation = reports.Derivation(model, time, places.read_start(start), critical, region)
    if out:
        outputs.require_writable(*(out / name for name in FILES))
        from gamenoise.symbolic.typesetting.formats import html  # Jinja2 loads slowly

        for name, form in zip(FILES, (tex, html), strict=True):
            outputs.write(out / name, form.document(derivation.document))
    if as_json:
        terminal.show_json(json_data(derivation_data(derivation), model.symbols))
    elif latex:
        click.echo(tex.snippet(derivation.document.blocks))
    else:
        terminal.show(derivation.document.blocks)

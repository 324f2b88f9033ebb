"""The options that several commands share."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, fields
from functools import wraps
from pathlib import Path
from typing import Any, TypeAlias

import click

from gamenoise.errors import InputError

Command: TypeAlias = Callable[..., None]


@dataclass(frozen=True)
class Request:
    """The game and the process, as typed."""

    game: str
    settings: tuple[str, ...]
    alpha: str | None
    r: str | None
    beta: str | None
    delta: str | None
    size: str | None
    rule: str | None
    selection: str | None
    mutation: str | None
    populations: int | None
    no_self_interaction: bool
    graph: Path | None
    graph_header: bool | None
    strategies: str | None
    kind: Any
    comma: Any
    labels: Any
    sheet: str | None


GAME_HELP = """GAME is a name from `gamenoise games`, a symmetric matrix such as "[[R,S],[T,P]]", a
matrix of pairs such as "[[(3,2),(0,0)],[(0,0),(2,3)]]", or a .nfg, .csv, .tsv or .xlsx file. The
process is learning unless --rule is given. A value may be a formula, and for learning a list such
as [0.1,0.2] with one entry for each player."""


def _value(*names: str, help: str) -> Callable[[Command], Command]:
    return click.option(*names, metavar="VALUE", help=help)


_MODEL = (
    click.argument("game"),
    click.option(
        "--set",
        "settings",
        multiple=True,
        metavar="NAME=VALUE",
        help="A symbol's value. Repeatable.",
    ),
    _value("--alpha", help="Memory loss, from 0 to 1."),
    _value("--r", help="alpha / beta, in place of --alpha."),
    _value("--beta", help="Intensity of choice."),
    _value("--delta", help="Weight on forgone payoffs, for experience-weighted learning."),
    _value("-N", "size", help="Batch or population size."),
    click.option(
        "--rule",
        type=click.Choice(["local", "fermi", "moran", "wright-fisher"], case_sensitive=False),
        help="Evolution in populations, by this rule.",
    ),
    _value("--selection", help="Intensity of selection."),
    _value("--mutation", help="Mutation probability.  [default: 0]"),
    click.option("--populations", type=int, help="1, the default if symmetric, or one per player."),
    click.option("--no-self-interaction", is_flag=True, help="Nobody plays against itself."),
    click.option(
        "--graph",
        type=click.Path(path_type=Path),
        metavar="FILE",
        help="Play on the graph in an edge list or GraphML file.",
    ),
    click.option(
        "--graph-header/--no-graph-header",
        default=None,
        help="Whether the edge list's first row names its columns.",
    ),
    click.option("--strategies", metavar="A,B,...", help="Labels for an inline matrix."),
    click.option(
        "--kind",
        type=click.Choice(["symmetric", "zero-sum"]),
        help="The game that a single matrix stands for.",
    ),
    click.option("--comma", type=click.Choice(["pair", "decimal"]), help="What 3,3 is in a table."),
    click.option(
        "--labels",
        type=click.Choice(["both", "rows", "columns", "none"]),
        help="Which sides of a table have labels.",
    ),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
)

seed = click.option("--seed", type=click.IntRange(min=0), metavar="INTEGER", help="Repeats a run.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON and nothing else.")
workers = click.option("--workers", type=int, help="The number of cores.  [default: all]")
start = click.option(
    "--start",
    "--at",
    "start",
    metavar="STATE",
    help="Probabilities such as [0.5,0.5], or one such list for each player.",
)
escape = click.option(
    "--escape",
    metavar="REGION",
    help="Time the escape from ball:R, slowest-mode:R or slab:R:DIRECTION, or the way to "
    "fixation or extinction.",
)
critical = click.option(
    "--critical",
    multiple=True,
    metavar="NAME",
    help="Find the thresholds in this parameter. Repeatable.  [default: alpha, r or mutation]",
)
method = click.option(
    "--method",
    type=click.Choice(["simulate", "exact", "splitting"]),
    help="How --escape finds the mean time.",
)
runs = click.option("--runs", type=float, metavar="COUNT", help="The number of runs.")
duration = click.option(
    "--duration", metavar="TIME", help="In updates or generations; with --escape, the time limit."
)
budget = click.option(
    "--budget",
    type=click.FloatRange(min=0, min_open=True),
    metavar="SECONDS",
    help="How long the check may sample.",
)


def out(what: str, default: str | None = None) -> Callable[[Command], Command]:
    return click.option(
        "--out",
        type=click.Path(file_okay=False, path_type=Path),
        default=default,
        show_default=True,
        metavar="DIR",
        help=f"The folder for {what}.",
    )


def model(command: Command) -> Command:
    """Add GAME and the options of a process, which reach the command as one `Request`."""

    @wraps(command)
    def with_request(**given: Any) -> None:
        request = Request(**{field.name: given.pop(field.name) for field in fields(Request)})
        command(request, **given)

    decorated: Command = with_request
    for option in reversed(_MODEL):
        decorated = option(decorated)
    return decorated


def given(**options: Any) -> dict[str, Any]:
    """The options that were typed, so that the library's defaults hold for the rest."""
    return {name: value for name, value in options.items() if value is not None}


def refuse(options: Collection[str], situation: str) -> None:
    """An option that would be ignored is a misunderstanding."""
    if options:
        option = min(options).replace("_", "-")
        raise InputError(f"--{option} does not apply to {situation}. Leave it out.")

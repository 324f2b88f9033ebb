"""gamenoise sweep"""

import importlib
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import click

from gamenoise.cli import options
from gamenoise.cli.statuses import finish, repeating_command
from gamenoise.errors import InputError

QUANTITIES = ("point", "check", "passage-time", "fixation-probability", "stationary", "lyapunov")
CHECKPOINT = "sweep.checkpoint"
_CONNECTION_SECONDS = 10


@click.command(epilog=options.GAME_HELP)
@options.model
@click.option(
    "--vary",
    multiple=True,
    required=True,
    metavar="NAME=VALUES",
    help="LOW:HIGH:COUNT, LOW:HIGH:COUNT:log or a list A,B,C. Repeat it for a grid.",
)
@click.option(
    "--quantity",
    type=click.Choice(QUANTITIES),
    help="What to work out at each point.  [default: point, or passage-time with --escape]",
)
@options.start
@options.escape
@options.method
@options.runs
@options.duration
@click.option("--scheduler", metavar="ADDRESS", help="Work on this Dask cluster.")
@click.option(
    "--format",
    "suffix",
    type=click.Choice(["csv", "nc"]),
    default="csv",
    show_default=True,
    help="CSV or NetCDF.",
)
@options.seed
@options.workers
@options.as_json
@options.out("the results, and the checkpoint from which a sweep resumes")
def sweep(
    request: options.Request,
    vary: tuple[str, ...],
    quantity: str | None,
    scheduler: str | None,
    suffix: str,
    seed: int | None,
    workers: int | None,
    as_json: bool,
    out: Path | None,
    **details: Any,
) -> None:
    """Work out a quantity on a grid of parameters, on the local cores or a cluster."""
    from gamenoise import numeric, outputs
    from gamenoise.cli import measures
    from gamenoise.cli.printing import sweeps, terminal
    from gamenoise.cli.reading import grids, models

    model, grid = models.read_model(request), grids.read_grid(vary)
    function = measures.measure(quantity, **details)
    measures.require_values(function, model, grid)
    file = out and out / f"sweep.{suffix}"
    if file:
        outputs.require_writable(file)
    checkpoint = out and out / CHECKPOINT
    with _cluster(scheduler) as client:
        dataset = numeric.sweep(
            function, model, grid, client, seed, workers=workers, checkpoint=checkpoint
        )
    if file:
        numeric.write_sweep(dataset, file)
    if checkpoint and not dataset.attrs["failed"]:
        # With nothing left to resume, it would only bar the next sweep from this folder.
        checkpoint.unlink()
    command = repeating_command(int(dataset.attrs["seed"]))
    if as_json:
        terminal.show_json(dataset.to_dict(data="array") | {"command": command})
    else:
        with terminal.writing() as text:
            sweeps.describe_sweep(text, dataset)
            text.say(f"Wrote {file}." if file else "Give --out DIR to save all of the results.")
            text.command(command)
    if "verdict" in dataset:
        from gamenoise.verify.reporting.report import worst

        # A point that failed has no verdict, and so is no evidence for the theory.
        finish(worst(verdict or "inconclusive" for verdict in dataset["verdict"].values.flat))


def _cluster(address: str | None) -> AbstractContextManager[Any]:
    if address is None:
        return nullcontext()
    try:
        distributed = importlib.import_module("distributed")
    except ImportError:
        raise InputError(
            '--scheduler needs Dask. Install it with pip install "dask[distributed]".'
        ) from None
    try:
        client: AbstractContextManager[Any] = distributed.Client(
            address, timeout=_CONNECTION_SECONDS
        )
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address}: {error}. Give its address as tcp://HOST:PORT."
        ) from None
    return client

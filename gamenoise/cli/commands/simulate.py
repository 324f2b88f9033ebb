"""gamenoise simulate"""

from pathlib import Path

import click

from gamenoise.cli import options
from gamenoise.cli.statuses import repeating_command

_DURATION = 1000


@click.command(epilog=options.GAME_HELP)
@options.model
@options.start
@options.duration
@click.option("--every", metavar="TIME", help="The time between kept states.  [default: 1]")
@options.runs
@options.escape
@options.method
@options.seed
@options.workers
@options.as_json
@options.out("simulation.csv")
def simulate(
    request: options.Request,
    start: str | None,
    duration: str | None,
    every: str | None,
    runs: float | None,
    escape: str | None,
    method: str | None,
    seed: int | None,
    workers: int | None,
    as_json: bool,
    out: Path | None,
) -> None:
    """Play the exact stochastic process, from uniform play unless --start is given.

    By default it plays one run of 1000 updates or generations, or with --escape 1000 runs that
    each go on until they leave the region.
    """
    from gamenoise import numeric, outputs
    from gamenoise.cli.printing import terminal
    from gamenoise.cli.printing.runs import FILE, Passage, Trajectories, write_csv
    from gamenoise.cli.reading import models, places
    from gamenoise.errors import InputError
    from gamenoise.numeric.defaults import whole_seed

    model, region = models.read_model(request), places.read_region(escape)
    state = places.or_uniform(places.read_start(start), model)
    if (method and not region) or (every and region):
        raise InputError("--method goes with --escape, and --every without. Leave one out.")
    if out:
        outputs.require_writable(out / FILE)
    seed = whole_seed(seed)
    shared = options.given(runs=runs, seed=seed, workers=workers)
    result: Trajectories | Passage
    if region is None:
        timing = options.given(duration=_DURATION if duration is None else duration, every=every)
        result = Trajectories(numeric.simulate(model, state, **timing, **shared))
    else:
        limits = options.given(method=method, limit=duration)
        result = Passage(numeric.passage_time(model, region, state, **limits, **shared))
    command = repeating_command(seed)
    if out:
        write_csv(out / FILE, result)
    if as_json:
        terminal.show_json(result.data() | {"seed": seed, "command": command})
    else:
        with terminal.writing() as text:
            result.describe(text)
            text.command(command)

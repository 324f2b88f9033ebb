"""How the program ends. Python and click both use 1 for failures, which here means "disagree"."""

import atexit
import gc
import json
import shlex
import traceback
from typing import Any, NoReturn

import click

from gamenoise.errors import GameNoiseError

_BY_VERDICT = {None: 0, "agree": 0, "asymptotic": 0, "disagree": 1, "inconclusive": 3}
_BAD_INPUT = 2
_INTERNAL_ERROR = 70
_INTERRUPTED = 130
_CLOSED_PIPE = 141

_OBJECTS_PER_COLLECTION = 100_000


class Program(click.Group):
    """Turns every refusal into a message and a status."""

    def __call__(self, *args: Any, **options: Any) -> Any:
        """Run as the whole process."""
        # Importing makes a few hundred thousand objects and no garbage. Searching them again and
        # again, and once more at exit, would take a third of a short command's time.
        gc.set_threshold(_OBJECTS_PER_COLLECTION)
        atexit.register(gc.freeze)
        return super().__call__(*args, **options)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta["arguments"] = tuple(args)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.exceptions.Exit:
            raise
        except click.UsageError as error:
            _report_in_json(ctx, error.format_message())
            raise
        except GameNoiseError as error:
            _fail(ctx, str(error), _BAD_INPUT)
        except KeyboardInterrupt:
            _fail(ctx, "Interrupted.", _INTERRUPTED)
        except BrokenPipeError:
            ctx.exit(_CLOSED_PIPE)
        except Exception as error:
            traceback.print_exc()
            _fail(ctx, f"This is a fault in gamenoise: {error!r}", _INTERNAL_ERROR)


def finish(verdict: str | None) -> NoReturn:
    """End with the status of a verdict."""
    click.get_current_context().exit(_BY_VERDICT[verdict])


def repeating_command(seed: int) -> str:
    """The command as it was typed, with the seed that it used."""
    context = click.get_current_context()
    added = ["--seed", str(seed)] if context.params["seed"] is None else []
    return shlex.join(["gamenoise", *context.meta["arguments"], *added])


def _fail(context: click.Context, message: str, status: int) -> NoReturn:
    _report_in_json(context, message)
    click.echo(f"Error: {message}", err=True)
    context.exit(status)


def _report_in_json(context: click.Context, message: str) -> None:
    if "--json" in context.meta["arguments"]:
        click.echo(json.dumps({"error": message}))

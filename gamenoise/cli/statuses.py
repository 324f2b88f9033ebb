"""How the program ends. Python and click both use 1 for failures, which here means "disagree"."""

import json
import shlex
import traceback
from typing import Any, NoReturn

import click

from gamenoise.errors import GameNoiseError

BY_VERDICT = {None: 0, "agree": 0, "asymptotic": 0, "disagree": 1, "inconclusive": 3}
BAD_INPUT = 2
INTERNAL_ERROR = 70
INTERRUPTED = 130
CLOSED_PIPE = 141


class Program(click.Group):
    """Turns every refusal into a message and a status."""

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
            _fail(ctx, str(error), BAD_INPUT)
        except KeyboardInterrupt:
            _fail(ctx, "Interrupted.", INTERRUPTED)
        except BrokenPipeError:
            ctx.exit(CLOSED_PIPE)
        except Exception as error:
            traceback.print_exc()
            _fail(ctx, f"This is a fault in gamenoise: {error!r}", INTERNAL_ERROR)


def finish(verdict: str | None) -> NoReturn:
    """End with the status of a verdict."""
    click.get_current_context().exit(BY_VERDICT[verdict])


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

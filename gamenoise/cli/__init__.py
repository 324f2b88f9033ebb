"""The command line."""

import click

import gamenoise
from gamenoise.cli.commands import check, derive, games, report, reproduce, simulate, sweep
from gamenoise.cli.statuses import Program


@click.group(
    cls=Program,
    commands=[
        report.report,
        derive.derive,
        reproduce.reproduce,
        simulate.simulate,
        check.check,
        sweep.sweep,
        games.games,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(gamenoise.__version__)
def main() -> None:
    """Formulas for noisy game dynamics, derived from a payoff matrix and checked by simulation.

    \b
    Example:
      gamenoise report "[[0,-l,w],[w,0,-l],[-l,w,0]]" --set w=2 --set l=1 \\
          --alpha 0.05 --beta 0.1 -N 100 --out out

    Exit status: 0 fine, 1 theory and simulation disagree, 2 bad input, 3 inconclusive.
    """

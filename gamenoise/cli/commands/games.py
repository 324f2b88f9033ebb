"""gamenoise games"""

import click

from gamenoise.cli import options


@click.command()
@click.argument("name", required=False)
@options.as_json
def games(name: str | None, as_json: bool) -> None:
    """List the catalogue of games, or show one of them."""
    from gamenoise.cli.printing import terminal
    from gamenoise.games import catalogue, lookup
    from gamenoise.symbolic.typesetting.descriptions.games import describe_game

    entries = catalogue() if name is None else [lookup(name)]
    if as_json:
        fields = ("name", "summary", "parameters", "needs_graph")
        terminal.show_json([{f: getattr(e, f) for f in fields} for e in entries])
        return
    with terminal.writing() as out:
        out.table(
            ["Name", "Parameters", "Game"],
            (
                [e.name, " ".join(f"{n}={v}" for n, v in e.parameters.items()), e.summary]
                for e in entries
            ),
        )
        if name is not None and not entries[0].needs_graph:
            game = entries[0]()
            describe_game(out, game.subs({symbol: symbol for symbol in game.table.names}))
        out.say(
            "Change a parameter with --set NAME=VALUE, or keep it a symbol with --set NAME=NAME."
        )

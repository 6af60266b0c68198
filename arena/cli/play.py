"""`rps play`."""

from contextlib import suppress
from pathlib import Path

import click

from arena.cli.options import OutputFile, Whole, rules_options


@click.command("play")
@click.argument("policy", required=False)
@rules_options
@click.option("--seed", type=Whole(min=0), metavar="N", help="Fix the agent's random draws.")
@click.option("--save", type=OutputFile(), help="Write the moves as a CSV, for rps explain.")
@click.option("--web", is_flag=True, help="Play in a browser on this computer.")
@click.option(
    "--port", type=Whole(0, 65535), metavar="N", help="The page's port; by default any free one."
)
def command(
    policy: str | None,
    rounds: int,
    signs: int,
    seed: int | None,
    save: Path | None,
    web: bool,
    port: int | None,
) -> None:
    """Play against POLICY, or any bot, yourself: r, p and s are the moves, and q stops.

    \b
    rps play greenberg --save game.csv
    rps play my_bot.py --web
    """
    from arena.play import Game, play_in_terminal, serve
    from arena.running.limits import make_rules
    from meta.presets import DEFAULT

    if web and save:
        raise click.UsageError("the page has its own Save button; leave out --save")
    if port is not None and not web:
        raise click.UsageError("--port is for the page; add --web")
    name, rules = policy or DEFAULT, make_rules(signs, rounds)
    if web:
        with suppress(KeyboardInterrupt):
            serve(name, rules, seed=seed, port=port or 0)
    else:
        if save and save.suffix == ".py":
            raise click.UsageError(f"--save would write moves over {save}; name a .csv file")
        play_in_terminal(Game(name, rules, seed=seed), save=save)

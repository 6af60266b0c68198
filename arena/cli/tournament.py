"""`rps tournament`."""

from typing import Any

import click

from arena.cli.options import count_option, run_arguments, run_options
from arena.cli.output import deliver


@click.command("tournament")
@click.argument("players", nargs=-1, required=True, metavar="PLAYER...")
@count_option("--games", 10, "Matches for each pair.")
@click.option("--ladder", is_flag=True, help="Also simulate a Kaggle-style ladder.")
@run_options
def command(players: tuple[str, ...], ladder: bool, **options: Any) -> None:
    """Play a round robin among players, fields and folders of bots.

    \b
    rps tournament my_bot.py rivals/ greenberg --ladder
    """
    from arena.measuring.tournament import tournament

    result = tournament(players, **run_arguments(options))
    deliver(result, options, **({"ladder": result.ladder()} if ladder else {}))

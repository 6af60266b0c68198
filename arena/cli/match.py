"""`rps match`."""

from typing import Any

import click

from arena.cli.options import count_option, run_arguments, run_options
from arena.cli.output import deliver


@click.command("match")
@click.argument("a")
@click.argument("b")
@count_option("--games", 1, "Matches to play.")
@run_options
def command(a: str, b: str, **options: Any) -> None:
    """Play A against B. The figures are A's.

    \b
    rps match my_bot.py statistical --games 20
    """
    from arena.measuring.evaluation import evaluate
    from arena.players import load_player

    deliver(evaluate(load_player(a), [load_player(b)], **run_arguments(options)), options)

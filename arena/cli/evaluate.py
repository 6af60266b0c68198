"""`rps evaluate`."""

from typing import Any

import click

from arena.cli.options import PoolCommand, against_option, count_option, run_arguments, run_options
from arena.cli.output import deliver


@click.command("evaluate", cls=PoolCommand)
@click.argument("player")
@against_option()
@count_option("--games", 10, "Matches against each opponent.")
@run_options
def command(player: str, against: tuple[str, ...], **options: Any) -> None:
    """Measure PLAYER against a field of opponents.

    \b
    rps evaluate my_bot.py --against kaggle rivals/ --games 50
    """
    from arena.measuring.evaluation import evaluate

    deliver(evaluate(player, against, **run_arguments(options)), options)

"""`rps rank`."""

from typing import Any

import click

from arena.cli.judging import TEST_OPTIONS, test_options
from arena.cli.options import PoolCommand, against_option, count_option, run_arguments, run_options
from arena.cli.output import deliver
from arena.cli.plotting import plot_option, save_plot


@click.command("rank", cls=PoolCommand)
@click.argument("candidates", nargs=-1, required=True)
@against_option("league-validation")
@test_options
@count_option("--games", None, "The most matches against each opponent; by default 1,000 in all.")
@run_options
@plot_option
def command(candidates: tuple[str, ...], against: tuple[str, ...], **options: Any) -> None:
    """Find the best of many candidates, dropping those that are clearly behind.

    All meet the same opponents on the same seeds. A candidate is a player, a folder of
    them such as `rps screen -o` writes, or FILE.py:NAME for a list or dict of them.

    \b
    rps rank finalists champion --store rank.db
    rps rank a.py b.py c.py --against roshambo-train --metric margin
    """
    from arena.measuring.ranking.rank import rank

    test = {name: options[name] for name in TEST_OPTIONS}
    ranking = rank(candidates, against, **test, **run_arguments(options))
    try:
        deliver(ranking, options)
    finally:
        save_plot("ranking", ranking, options["plot"])

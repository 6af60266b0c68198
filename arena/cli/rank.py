"""`rps rank`."""

from typing import Any

import click

from arena.cli.options import (
    Number,
    PoolCommand,
    against_option,
    count_option,
    html_option,
    metric_option,
    run_arguments,
    run_options,
)
from arena.cli.output import deliver, refuse_overwriting
from arena.cli.plotting import plot_option, save_plot


@click.command("rank", cls=PoolCommand)
@click.argument("candidates", nargs=-1, required=True)
@against_option("league-validation")
@metric_option
@click.option(
    "--within",
    type=Number(min=0),
    help="Stop once none can be this much better than the leader; by default 0.05 of score, "
    "or 10 of margin.",
)
@click.option(
    "--alpha",
    type=Number(min=0),
    default=0.05,
    show_default=True,
    help="The greatest chance that any drop or verdict is false.",
)
@count_option("--games", None, "The most matches against each opponent; by default 1,000 in all.")
@run_options
@plot_option
@html_option
def command(candidates: tuple[str, ...], against: tuple[str, ...], **options: Any) -> None:
    """Find the best of many candidates, dropping those that are clearly behind.

    All meet the same opponents on the same seeds. A candidate is a player, a folder of
    them such as `rps screen -o` writes, or FILE.py:NAME for a list or dict of them.

    \b
    rps rank finalists champion --store rank.db
    rps rank a.py b.py c.py --against roshambo-train --metric margin
    """
    from arena.measuring.ranking.rank import rank

    refuse_overwriting(options, [*candidates, *against])
    test = {name: options[name] for name in ("metric", "within", "alpha")}
    ranking = rank(candidates, against, **test, **run_arguments(options))
    try:
        deliver(ranking, options)
    finally:
        save_plot("ranking", ranking, options["plot"])

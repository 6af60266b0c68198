"""`rps counters`."""

from typing import Any

import click

from arena.cli.options import (
    count_option,
    html_option,
    jobs_option,
    json_option,
    rules_options,
    seed_option,
    store_option,
)
from arena.cli.output import deliver


@click.command("counters")
@click.argument("bots", nargs=-1, required=True, metavar="BOT_OR_FOLDER...")
@count_option("--games", 10, "Matches against each bot.")
@seed_option
@rules_options
@jobs_option
@store_option
@json_option
@html_option
def command(bots: tuple[str, ...], **options: Any) -> None:
    """Measure what a counter earns against each bot, beside the champion alone.

    \b
    rps counters public_bots/ --store counters.db
    """
    from arena.measuring.counters.measuring import measure_counters

    names = "games", "seed", "rounds", "signs", "jobs", "store"
    deliver(measure_counters(bots, **{name: options[name] for name in names}), options)

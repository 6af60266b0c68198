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
)
from arena.cli.output import deliver, refuse_overwriting


@click.command("counters")
@click.argument("bots", nargs=-1, required=True, metavar="BOT_OR_FOLDER...")
@count_option("--games", 10, "Matches against each bot.")
@seed_option
@rules_options
@jobs_option
@json_option
@html_option
def command(bots: tuple[str, ...], **options: Any) -> None:
    """Measure what a counter earns against each bot, and say why one fails.

    \b
    rps counters public_bots/ --games 3
    """
    from arena.measuring.counters.measuring import measure_counters

    refuse_overwriting(options, bots)
    arguments = {name: options[name] for name in ("games", "seed", "rounds", "signs", "jobs")}
    deliver(measure_counters(bots, **arguments), options)

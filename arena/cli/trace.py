"""`rps trace`."""

from pathlib import Path
from typing import Any

import click

from arena.cli.options import (
    Number,
    OutputFile,
    Whole,
    count_option,
    html_option,
    json_option,
    scheduler_option,
    seed_option,
)
from arena.cli.output import deliver
from arena.cli.plotting import plot_option, save_plot

ARGUMENTS = ("match", "seat", "decay", "seed", "rounds", "signs", "scheduler")


@click.command("trace")
@click.argument("policy")
@click.argument("against", metavar="OPPONENT_OR_FILE")
@click.option("--match", type=Whole(min=0), metavar="ID", help="Which match of a store or a CSV.")
@click.option("--seat", type=Whole(0, 1), default=0, metavar="0|1", help="The policy's seat.")
@click.option(
    "--decay", type=Number(0, 1), default=0.95, show_default=True, help="For the rows' scores."
)
@seed_option
@count_option("--rounds", 999, "Rounds in a new match.")
@click.option("--signs", type=Whole(3, 5), metavar="N", help="3, 4 or 5 (with Spock and lizard).")
@scheduler_option
@json_option
@click.option("--csv", type=OutputFile(), help="Write a line a round, without the rows.")
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Write every table here as a CSV.",
)
@plot_option
@html_option
def command(policy: str, against: str, **options: Any) -> None:
    """Write out what an ensemble did in each round of a match.

    That is every row's play and score, every selector's weight, the forecast, the
    fallback's state and your own layers' columns. The match is a new one against an
    opponent, or one from a store, a replay or a CSV.

    \b
    rps trace champion dllu1 --plot trace.png -o tables
    rps trace mine.py:policy results.db --match 12 --csv rounds.csv
    """
    from arena.studying.lab.tracing import trace

    traced = trace(policy, against, **{name: options[name] for name in ARGUMENTS})
    try:
        deliver(traced, options)
    finally:
        if options["output"]:
            traced.save(options["output"])
        save_plot("trace", traced, options["plot"])

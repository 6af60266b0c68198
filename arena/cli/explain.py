"""`rps explain`."""

from typing import Any

import click

from arena.cli.options import OutputFile, Whole, html_option, jobs_option, json_option
from arena.cli.output import deliver
from arena.cli.reading import columns_option, moves_option
from arena.errors import ArenaError


@click.command("explain")
@click.argument("file", nargs=-1, required=True, metavar="FILE_OR_FOLDER...")
@click.option("--match", type=Whole(min=0), metavar="ID", help="Which match of a store or a CSV.")
@click.option("--signs", type=Whole(3, 5), metavar="N", help="Signs, if a file does not show them.")
@click.option(
    "--played-by",
    type=(Whole(0, 1), str),
    multiple=True,
    metavar="SEAT POLICY",
    help="The policy in seat 0 or 1, to see what led it.",
)
@json_option
@html_option
@click.option("--csv", type=OutputFile(), help="Of many matches, write a row for each.")
@click.option("--team", metavar="NAME", help="Whose side to take; by default the name that recurs.")
@click.option(
    "--suspects", multiple=True, metavar="FOLDER", help="Bots that may have played. Repeatable."
)
@columns_option
@moves_option
@jobs_option
def command(
    file: tuple[str, ...],
    played_by: tuple[tuple[int, str], ...],
    suspects: tuple[str, ...],
    **options: Any,
) -> None:
    """Study a Kaggle replay, a CSV of moves, a store, or a folder of them.

    Of one match it says whether the result was luck, where the match turned, and what would
    have predicted each player. Of many it says who beats you, which bots they resemble, and
    which rows to add.

    \b
    rps explain episode.json --suspects public_bots/
    rps explain episodes/ --html episodes.html
    rps explain results.db --match 12
    """
    from arena.studying.explaining import Explanation, explain

    found = explain(
        file[0] if len(file) == 1 else list(file),
        played_by=dict(played_by),
        suspects=suspects or None,
        **{name: options[name] for name in ("match", "signs", "team", "columns", "moves", "jobs")},
    )
    if options["csv"] and isinstance(found, Explanation):
        raise ArenaError("--csv writes a row a match, for a folder; for one match use --json")
    deliver(found, options)

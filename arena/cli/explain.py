"""`rps explain`."""

from typing import Any

import click

from arena.cli.options import Whole, html_option, json_option
from arena.cli.output import deliver, refuse_overwriting


@click.command("explain")
@click.argument("file")
@click.option("--match", type=Whole(min=1), metavar="ID", help="Which match of a store.")
@click.option("--signs", type=Whole(3, 5), metavar="N", help="Signs, if a CSV does not show them.")
@click.option(
    "--played-by",
    type=(Whole(0, 1), str),
    multiple=True,
    metavar="SEAT POLICY",
    help="The policy in seat 0 or 1, to see what led it.",
)
@json_option
@html_option
def command(
    file: str,
    match: int | None,
    signs: int | None,
    played_by: tuple[tuple[int, str], ...],
    **options: Any,
) -> None:
    """Study a Kaggle replay, a CSV of moves or a stored match.

    Shows where the match turned, which policies would have predicted each player, and
    which known bot each resembles.

    \b
    rps explain episode.json --html episode.html
    rps explain results.db --match 12
    """
    from arena.explaining import explain

    refuse_overwriting(options, [file, *(policy for _, policy in played_by)])
    explanation = explain(file, match=match, signs=signs, played_by=dict(played_by))
    deliver(explanation, options)

"""`rps check`."""

import click

from arena.cli.options import Number, json_option, rules_options
from arena.cli.output import deliver


@click.command("check")
@click.argument("file", default="submission.py")
@rules_options
@click.option(
    "--overage-seconds",
    type=Number(min=0),
    default=60,
    show_default=True,
    help="The bank for moves that take over a second. A hang takes this long to show.",
)
@json_option
def command(file: str, rounds: int, signs: int, overage_seconds: float, as_json: bool) -> None:
    """Say whether Kaggle would accept FILE, by default submission.py. Exits with 1 if not.

    An export that falls back to random play, or loses a member, does not pass either.
    """
    from arena.check import check_submission

    check = check_submission(file, rounds=rounds, signs=signs, overage_seconds=overage_seconds)
    deliver(check, {"as_json": as_json})
    raise SystemExit(0 if check.accepted else 1)

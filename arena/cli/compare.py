"""`rps compare`."""

from typing import Any

import click

from arena.cli.options import (
    Number,
    PoolCommand,
    against_option,
    count_option,
    run_arguments,
    run_options,
)
from arena.cli.output import deliver, refuse_overwriting


@click.command("compare", cls=PoolCommand)
@click.argument("a")
@click.argument("b")
@against_option()
@click.option(
    "--metric",
    type=click.Choice(["score", "margin"]),
    default="score",
    show_default=True,
    help="What to test. Kaggle ranks by score.",
)
@click.option(
    "--within",
    type=Number(min=0, min_open=True),
    help="A smaller difference counts as none; by default 0.05 of score, or 10 of margin.",
)
@click.option(
    "--alpha",
    type=Number(),
    default=0.05,
    show_default=True,
    help="The greatest chance of a false answer.",
)
@count_option("--games", None, "The most matches against each opponent; by default 3,000 in all.")
@run_options
def command(a: str, b: str, against: tuple[str, ...], **options: Any) -> None:
    """Test whether A does better than B against the same opponents, on the same seeds."""
    from arena.compare import compare

    refuse_overwriting(options, [a, b, *against])
    test = {name: options[name] for name in ("metric", "within", "alpha")}
    deliver(compare(a, b, against, **test, **run_arguments(options)), options)

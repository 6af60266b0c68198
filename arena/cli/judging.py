"""The options of the commands that judge one player against another."""

import click

from arena.cli.options import Number, stacked

TEST_OPTIONS = ("metric", "within", "alpha", "adjusted")

metric_option = click.option(
    "--metric",
    type=click.Choice(["score", "margin"]),
    default="score",
    show_default=True,
    help="What to measure. Kaggle ranks by score; use the margin when nearly every match is won.",
)
adjusted_option = click.option(
    "--adjusted/--plain",
    default=True,
    help="Judge results less the luck of the draws (the default), or as they were played.",
)
test_options = stacked(
    metric_option,
    click.option(
        "--within",
        type=Number(min=0),
        help="A smaller difference counts as none; by default 0.05 of score, or 10 of margin.",
    ),
    click.option(
        "--alpha",
        type=Number(min=0),
        default=0.05,
        show_default=True,
        help="The greatest chance of a false answer.",
    ),
    adjusted_option,
)

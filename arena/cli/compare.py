"""`rps compare`."""

from typing import Any

import click
from click.core import ParameterSource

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

TEST_OPTIONS = ("metric", "within", "alpha")


@click.command("compare", cls=PoolCommand)
@click.argument("a")
@click.argument("b", required=False)
@against_option()
@click.option("--ablate", is_flag=True, help="In place of B, try A without each of its parts.")
@metric_option
@click.option(
    "--within",
    type=Number(min=0),
    help="A smaller difference counts as none; by default 0.05 of score, or 10 of margin.",
)
@click.option(
    "--alpha",
    type=Number(min=0),
    default=0.05,
    show_default=True,
    help="The greatest chance of a false answer.",
)
@count_option(
    "--games",
    None,
    "The most matches against each opponent; by default 3,000 in all, or 10 each with --ablate.",
)
@run_options
@html_option
def command(a: str, b: str | None, against: tuple[str, ...], ablate: bool, **options: Any) -> None:
    """Test whether A does better than B against the same opponents, on the same seeds.

    It stops as soon as it knows, and answers better, worse, or no difference beyond a size.

    \b
    rps compare new.py old.py --against roshambo-train
    rps compare classic --ablate
    """
    if ablate == (b is not None):
        raise click.UsageError("name two players and then --against, or one and --ablate")
    refuse_overwriting(options, [a, b or a, *against])
    if b is None:
        _ablate(a, against, options)
        return
    from arena.measuring.comparison import compare

    test = {name: options[name] for name in TEST_OPTIONS}
    deliver(compare(a, b, against, **test, **run_arguments(options)), options)


def _ablate(policy: str, against: tuple[str, ...], options: dict[str, Any]) -> None:
    from arena.measuring.tuning.ablation import ablate

    for name in (*TEST_OPTIONS, "csv"):
        if click.get_current_context().get_parameter_source(name) is ParameterSource.COMMANDLINE:
            raise click.UsageError(f"--{name} is for two players; drop it, or --ablate")
    given = {name: value for name, value in run_arguments(options).items() if value is not None}
    deliver(ablate(policy, against, **given), options)

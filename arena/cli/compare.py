"""`rps compare`."""

from typing import Any

import click
from click.core import ParameterSource

from arena.cli.judging import TEST_OPTIONS, test_options
from arena.cli.options import PoolCommand, against_option, count_option, run_arguments, run_options
from arena.cli.output import deliver


@click.command("compare", cls=PoolCommand)
@click.argument("a")
@click.argument("b", required=False)
@against_option()
@click.option("--ablate", is_flag=True, help="In place of B, try A without each of its parts.")
@test_options
@count_option(
    "--games",
    None,
    "The most matches against each opponent; by default 3,000 in all, or 10 each with --ablate.",
)
@run_options
def command(a: str, b: str | None, against: tuple[str, ...], ablate: bool, **options: Any) -> None:
    """Test whether A does better than B against the same opponents, on the same seeds.

    It stops as soon as it knows, and answers better, worse, or no difference beyond a size.

    \b
    rps compare new.py old.py --against roshambo-train
    rps compare classic --ablate
    """
    if ablate == (b is not None):
        raise click.UsageError("name two players and then --against, or one and --ablate")
    if b is None:
        _ablate(a, against, options)
        return
    from arena.measuring.comparison import compare

    test = {name: options[name] for name in TEST_OPTIONS}
    deliver(compare(a, b, against, **test, **run_arguments(options)), options)


def _ablate(policy: str, against: tuple[str, ...], options: dict[str, Any]) -> None:
    from arena.measuring.tuning.ablation import ablate

    for name in ("metric", "within", "alpha", "csv"):
        if click.get_current_context().get_parameter_source(name) is ParameterSource.COMMANDLINE:
            raise click.UsageError(f"--{name} is for two players; drop it, or --ablate")
    given = {name: value for name, value in run_arguments(options).items() if value is not None}
    deliver(ablate(policy, against, adjusted=options["adjusted"], **given), options)

"""`rps tune`."""

from pathlib import Path
from typing import Any

import click

from arena.cli.exporting import exporting
from arena.cli.options import (
    OutputFile,
    PoolCommand,
    against_option,
    count_option,
    jobs_option,
    json_option,
    rules_options,
    seed_option,
)
from arena.cli.output import print_json

Ranges = dict[str, tuple[float, float] | None]


def _ranges(ctx: click.Context, param: click.Parameter, texts: tuple[str, ...]) -> Ranges:
    ranges: Ranges = {}
    for text in texts:
        name, equals, ends = text.partition("=")
        low, _, high = ends.partition(":")
        try:
            ranges[name] = (float(low), float(high)) if equals else None
        except ValueError:
            raise click.BadParameter(f"write {text!r} like decay or decay=0.8:0.99") from None
    return ranges


@click.command("tune", cls=PoolCommand)
@click.argument("policy", required=False)
@against_option("league-train")
@click.option(
    "--validation",
    multiple=True,
    metavar="POOL_OR_BOT",
    help="Opponents for the finalists; by default a third of --against is held out. Repeatable.",
)
@click.option(
    "--param",
    "parameters",
    multiple=True,
    callback=_ranges,
    metavar="NAME[=LOW:HIGH]",
    help="What to search; by default the layers' numbers. Repeatable.",
)
@click.option("--list", "listing", is_flag=True, help="Show the parameters and ranges, and stop.")
@count_option("--trials", 40, "Settings to try.")
@click.option(
    "--sampler",
    type=click.Choice(["tpe", "evolution", "random"]),
    default="tpe",
    show_default=True,
    help="How Optuna proposes settings.",
)
@click.option(
    "--metric",
    type=click.Choice(["score", "margin"]),
    default="score",
    show_default=True,
    help="What to maximise. Kaggle ranks by score; the margin is less noisy.",
)
@count_option("--games", 1, "A trial's matches against each opponent.")
@count_option("--finalists", 3, "Trials to re-measure.")
@count_option("--validation-games", 5, "A finalist's matches against each opponent.")
@seed_option
@rules_options
@jobs_option
@click.option("--scheduler", metavar="ADDRESS", help="Play on this Dask cluster.")
@click.option(
    "--store",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Keep every match here, so that the same command resumes.",
)
@click.option(
    "-o", "--output", type=OutputFile(), default="tuned.py", show_default=True, help="The winner."
)
@json_option
def command(policy: str | None, listing: bool, output: Path, as_json: bool, **options: Any) -> None:
    """Search the parameters of POLICY, by default the default preset, and write the winner."""
    from arena import tune
    from arena.display import Table, draw, note
    from arena.errors import ArenaError
    from arena.players import load_policy
    from arena.text import printable
    from arena.tuning.parameters import find_parameters
    from meta.presets import DEFAULT

    spec = DEFAULT if policy is None else policy
    if listing:
        found = find_parameters(load_policy(spec), options["parameters"])
        fields = ("name", "value", "low", "high")
        rows = [{field: getattr(parameter, field) for field in fields} for parameter in found]
        if as_json:
            print_json({"parameters": rows})
        else:
            draw([Table(fields, [list(map(str, row.values())) for row in rows])])
        return
    if options["store"] and options["store"].resolve() == output.resolve():
        raise ArenaError(f"-o would overwrite the store {output}; rename it")
    with exporting(output, [spec, *options["against"], *options["validation"]]):
        from agent.submission import policy_source

        original = load_policy(spec)
        policy_source(original)  # A refusal must not wait for the end of the search.
        tuning = tune(
            original, report=lambda line: click.echo(printable(line), err=True), **options
        )
        if as_json:
            print_json(tuning.to_dict() | {"file": str(output)})
        else:
            draw(tuning.sections())
        tuning.save(output)
    if not as_json:
        draw([note(f"Wrote {output}. Export it with: rps build {output}:policy")])

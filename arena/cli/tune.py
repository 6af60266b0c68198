"""`rps tune`."""

from pathlib import Path
from typing import Any

import click

import arena
from arena.cli.options import (
    PoolCommand,
    against_option,
    count_option,
    jobs_option,
    json_option,
    judging_options,
    opponents_option,
    output_option,
    rules_options,
    scheduler_option,
    seed_option,
    store_option,
)
from arena.cli.output import deliver, exporting, print_json
from arena.showing.text import printable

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
@click.argument("policy", default="champion")
@against_option("league-train")
@opponents_option(
    "--validation",
    "Opponents for the finalists; by default a third of --against is held out. Repeatable.",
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
    help="How Optuna proposes settings.",
)
@judging_options
@count_option("--games", 1, "A trial's matches against each opponent.")
@count_option("--finalists", 3, "Trials to re-measure.")
@count_option(
    "--validation-games",
    None,
    "A finalist's matches against each opponent; by default 5, or 200 in all.",
)
@seed_option
@rules_options
@jobs_option
@scheduler_option
@store_option
@output_option("tuned.py")
@json_option
def command(policy: str, listing: bool, output: Path, as_json: bool, **options: Any) -> None:
    """Search the parameters of POLICY, by default the champion, and write the winner."""
    from arena.showing.display import Table, draw, note

    if listing:
        original = arena.load_policy(policy)
        found = arena.find_parameters(original, options["parameters"], options["signs"])
        fields = ("name", "value", "low", "high")
        rows = [{field: getattr(parameter, field) for field in fields} for parameter in found]
        if as_json:
            print_json({"parameters": rows})
        else:
            draw([Table(fields, [list(map(str, row.values())) for row in rows])])
        return
    with exporting():
        from agent.submission import policy_source

        original = arena.load_policy(policy)
        policy_source(original)  # A refusal must not wait for the end of the search.
        tuning = arena.tune(
            original, report=lambda line: click.echo(printable(line), err=True), **options
        )
        deliver(tuning, {"as_json": as_json}, file=str(output))
        tuning.save(output)
    if not as_json:
        draw([note(f"Wrote {output}. Export it with: rps build {output}:policy")])

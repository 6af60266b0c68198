"""`rps train`."""

import shlex
from pathlib import Path
from typing import Any

import click

import arena
from arena.cli.options import (
    Number,
    PoolCommand,
    Whole,
    count_option,
    jobs_option,
    json_option,
    opponents_option,
    output_option,
    seed_option,
)
from arena.cli.output import deliver
from arena.cli.plotting import plot_option, save_plot
from arena.cli.reading import columns_option, moves_option
from arena.files import write_whole
from arena.showing.text import printable


@click.command("train", cls=PoolCommand)
@click.argument("policy", required=False)
@output_option("weights.json")
@opponents_option(
    "--against",
    "Fields, players and folders of bots, each with an equal share of the games. "
    "By default the training fields.",
)
@click.option(
    "--recorded",
    multiple=True,
    metavar="PATH...",
    help="Stores, replays, CSVs and folders of them. Without --against, nothing is played.",
)
@click.option("--team", metavar="NAME", help="You, in those: learn only your opponents' moves.")
@columns_option
@moves_option
@click.option(
    "--cache",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Keep the recorded matches' rows here, as `rps screen` does.",
)
@click.option(
    "--weights", metavar="FILE", help="Start from these, or from `shipped`, not from nothing."
)
@opponents_option(
    "--validation", "Opponents to validate on; by default --against, on other seeds. Repeatable."
)
@count_option("--games", 1000, "Training matches to play.")
@count_option("--steps", None, "Gradient steps; by default 40 a game, or 10 with --weights.")
@count_option("--validation-games", None, "Validation matches; by default a tenth of --games.")
@click.option(
    "--comparison-games",
    type=Whole(min=0),
    metavar="N",
    help="Closing matches for the old and the new weights; by default as many again.",
)
@click.option(
    "--explore",
    type=Number(0, 1),
    default=0.5,
    metavar="SHARE",
    help="Games played by the selector alone, at a random sharpness. POLICY plays the others.",
)
@click.option(
    "--learning-rate", type=Number(0, 1), help="By default 0.0035, or 0.0005 with --weights."
)
@count_option("--rounds", 999, "Rounds in a match.")
@click.option(
    "--checkpoint",
    type=click.Path(file_okay=False, path_type=Path),
    help="Keep the games and the fit in this folder. By default OUTPUT.checkpoint, until the end.",
)
@seed_option
@jobs_option
@json_option
@plot_option
def command(policy: str | None, output: Path, checkpoint: Path | None, **options: Any) -> None:
    """Train the selector's network on POLICY's pool, and write the best weights.

    POLICY is a preset or FILE.py:NAME; by default, the champion. To resume a run that was
    stopped, give the same command again.
    """
    from arena.training.checkpoint import TrainingFolder

    as_json, plot = options.pop("as_json"), options.pop("plot")
    named, folder = [] if policy is None else [policy], checkpoint or f"{output}.checkpoint"
    given = {name: value for name, value in options.items() if value != ()}
    result = arena.train(*named, **given, checkpoint=folder, full_result=True)
    write_whole(output, result.weights)
    if checkpoint is None:
        TrainingFolder(folder).remove()
    try:
        deliver(result, {"as_json": as_json}, file=str(output))
    finally:
        save_plot("loss_curves", result, plot)
    if not as_json:
        build = shlex.join(["rps", "build", *named, "--weights", str(output)])
        click.echo("\n" + printable(f"Wrote {output}. Export them with: {build}"))

"""`rps train`."""

from pathlib import Path
from typing import Any

import click

from arena.cli.options import OutputFile, count_option, jobs_option, seed_option
from arena.training.schedule import GAMES, STEPS


@click.command("train")
@click.option(
    "-o", "--output", type=OutputFile(), default="weights.json", show_default=True, help="The file."
)
@count_option("--games", GAMES, "Training matches to play.")
@count_option("--steps", STEPS, "Gradient steps.")
@seed_option
@jobs_option
def command(output: Path, **options: Any) -> None:
    """Train the champion's selector from nothing, and write its weights."""
    from arena.text import printable
    from arena.training import train

    output.write_text(train(**options), encoding="utf-8")
    click.echo(printable(f"Wrote {output}. In Python, play with them as:"))
    click.echo(printable(f"meta.champion(weights=Path({str(output)!r}).read_text())"))

"""`rps train`."""

from pathlib import Path
from typing import Any

import click

from arena.cli.options import count_option, jobs_option, output_option, seed_option
from arena.files import write_text
from arena.text import printable
from arena.training.schedule import GAMES, STEPS, train


@click.command("train")
@output_option("weights.json")
@count_option("--games", GAMES, "Training matches to play.")
@count_option("--steps", STEPS, "Gradient steps.")
@seed_option
@jobs_option
def command(output: Path, **options: Any) -> None:
    """Train the champion's selector from nothing, and write its weights."""
    write_text(output, train(**options))
    click.echo(printable(f"Wrote {output}. In Python, play with them as:"))
    click.echo(printable(f"meta.champion(weights=Path({str(output)!r}).read_text())"))

"""`rps screen`."""

from pathlib import Path
from typing import Any

import click

from arena.cli.options import (
    OutputFile,
    PoolCommand,
    Whole,
    count_option,
    html_option,
    jobs_option,
    json_option,
    seed_option,
)
from arena.cli.output import deliver, exporting
from arena.cli.plotting import plot_option, save_plot
from arena.cli.reading import columns_option, moves_option

ARGUMENTS = ("pool", "seat", "team", "signs", "columns", "moves", "seed", "jobs", "cache")
FOLDER = click.Path(file_okay=False, path_type=Path)


class SelectorsCommand(PoolCommand):
    """A command whose `--selectors` takes every word up to the next option."""

    listed = "--selectors"


@click.command("screen", cls=SelectorsCommand)
@click.argument("recorded", nargs=-1, required=True)
@click.option(
    "--selectors",
    multiple=True,
    metavar="SELECTOR...",
    help="As 'TopRows(decay=0.9)', a preset for its own, FILE.py:NAME for one or a list or dict "
    "of them, or FILE.py for its `selectors`. By default, seven built-in ones.",
)
@click.option(
    "--pool",
    default="champion",
    show_default=True,
    metavar="POLICY",
    help="Whose pool gives the rows: a policy, or FILE.py:NAME for a list of sources.",
)
@click.option("--seat", type=Whole(0, 1), metavar="0|1", help="The seat that the selectors take.")
@click.option("--team", metavar="NAME", help="Take this player's seat, in its matches alone.")
@click.option("--signs", type=Whole(3, 5), metavar="N", help="Signs, if a CSV does not show them.")
@columns_option
@moves_option
@click.option("--cache", type=FOLDER, metavar="FOLDER", help="Keep the rows here for next time.")
@click.option(
    "-o",
    "--output",
    type=FOLDER,
    metavar="FOLDER",
    help="Write the finalists here, for `rps rank`.",
)
@count_option("--finalists", 4, "How many finalists to write.")
@seed_option
@jobs_option
@json_option
@click.option("--csv", type=OutputFile(), help="Write a line for each selector.")
@plot_option
@html_option
def command(recorded: tuple[str, ...], selectors: tuple[str, ...], **options: Any) -> None:
    """Try many selectors on recorded matches: stores, replays, CSVs, or folders of them.

    The pool's rows are computed once. Recorded opponents cannot react, so rank the
    finalists in live play.

    \b
    rps screen results.db --selectors ideas.py Mixer 'TopRows(decay=0.9)' -o finalists
    rps rank finalists
    """
    with exporting():
        from arena.showing.text import printable
        from arena.studying.lab.entries import STANDARD_SELECTORS
        from arena.studying.lab.screening import screen

        arguments = {name: options[name] for name in ARGUMENTS}
        screening = screen(recorded, selectors or STANDARD_SELECTORS, **arguments)
        try:
            deliver(screening, options)
        finally:
            save_plot("screening", screening, options["plot"])
            if options["output"]:
                written = screening.save_finalists(options["output"], options["finalists"])
                if others := sorted({*written[0].parent.glob("*.py")} - {*written}):
                    kept = ", ".join(path.name for path in others)
                    click.echo(printable(f"Kept beside the finalists, as yours: {kept}"), err=True)

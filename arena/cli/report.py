"""`rps report`."""

from pathlib import Path

import click

from arena.cli.options import OutputFile, count_option


@click.command("report")
@click.argument("store")
@count_option("--run", None, "Which run of the store; by default the latest.")
@click.option(
    "--html",
    "-o",
    type=OutputFile(),
    help="The page to write; by default the store's name with .html.",
)
@click.option("--ladder", is_flag=True, help="For a tournament, add a Kaggle-style ladder.")
def command(store: str, run: int | None, html: Path | None, ladder: bool) -> None:
    """Write the results kept in STORE as one HTML page.

    \b
    rps report results.db --html results.html
    """
    from arena.measuring.stored import load_result
    from arena.measuring.tournament import Tournament
    from arena.showing.page import write_report
    from arena.showing.text import printable

    result = load_result(store, run)
    html = html or Path(store).with_suffix(".html")
    if ladder and not isinstance(result, Tournament):
        raise click.UsageError("that run is no tournament; drop --ladder, or choose another --run")
    rungs = result.ladder() if ladder and isinstance(result, Tournament) else None
    write_report(result, html, ladder=rungs)
    click.echo(printable(f"Wrote {html}"))

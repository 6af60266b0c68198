"""`python -m bench [TABLE]...`, from the project's folder."""

import json
from collections.abc import Callable
from pathlib import Path

import click

from arena import ArenaError
from bench import strength
from bench.counters import counters
from bench.endurance import endurance
from bench.figure import Figure
from bench.layers import layers
from bench.publish import markdown_table, plot_tables, rewrite_table
from bench.referee import arena_speed
from bench.speed import agent_speed
from bench.verdict import verdict

TABLES: dict[str, Callable[..., list[Figure]]] = {
    measure.__name__: measure
    for measure in (
        *(strength.real, strength.roshambo, strength.generated, strength.modelled),
        *(strength.adversaries, strength.other_rules, layers, counters),
        *(agent_speed, verdict, arena_speed, endurance),
    )
}
RESULTS = Path("docs/benchmarks.json")
RESULTS_VERSION = 1
# The README repeats these: a table, a row of it, and a name that stands alone.
HEADLINES = (
    ("real", "`medal_winners`", "Score against two real medal winners of Kaggle's competition"),
    ("real", "`hard_scripts`", "Score against 97 real RPSContest bots, chosen as hard"),
    ("roshambo", "ratio of those two", "Margin on 21 unseen RoShamBo bots, over Greenberg's"),
    ("generated", "`league`", "Score against 100 unseen opponents of our own making"),
)


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(TABLES)), metavar="[TABLE]...")
@click.option("--scale", default=1.0, help="Play this share of the matches.")
@click.option(
    "--real",
    "folder",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder of folders of real bots. Without it, their table is skipped.",
)
def main(names: tuple[str, ...], scale: float, folder: Path | None) -> None:
    """Measure some or all of the tables in docs/benchmarks.md, and rewrite them."""
    if not RESULTS.is_file():
        raise click.ClickException(f"there is no {RESULTS}; run this from the project's folder")
    for name in names or TABLES:
        if name == "real" and not folder:
            click.echo(f"real: skipped without --real FOLDER; see {RESULTS.with_suffix('.md')}")
            continue
        try:
            figures = (
                strength.real(scale, folder) if folder and name == "real" else TABLES[name](scale)
            )
        except ArenaError as error:
            raise click.ClickException(str(error)) from error
        click.echo(f"{name}\n\n{markdown_table(figures)}")
        publish(name, figures)


def publish(name: str, figures: list[Figure]) -> None:
    """Keep a table beside the others, and redraw all that shows it."""
    stored = json.loads(RESULTS.read_text())["tables"] | {name: [f._asdict() for f in figures]}
    RESULTS.write_text(json.dumps({"version": RESULTS_VERSION, "tables": stored}, indent=1) + "\n")
    rewrite_table(RESULTS.with_suffix(".md"), name, figures)
    tables = {key: [Figure(**row) for row in stored.get(key, [])] for key in TABLES}
    headlines = [
        figure._replace(measure=measure, at_least=None)
        for key, row, measure in HEADLINES
        for figure in tables[key]
        if figure.measure == row
    ]
    rewrite_table(Path("README.md"), "headlines", headlines)
    panels = {
        "Score against real bots": tables["real"],
        "Score against generated opponents": tables["generated"],
        "Score against bots that it models": tables["modelled"],
        "Score against attackers who have its source": tables["adversaries"],
    }
    plot_tables(RESULTS.with_suffix(".png"), {t: rows for t, rows in panels.items() if rows})


if __name__ == "__main__":
    main()

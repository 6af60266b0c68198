"""`python -m bench [TABLE]...`, from the project's folder."""

import json
from pathlib import Path

import click

from bench.endurance import endurance
from bench.figure import Figure
from bench.layers import layers
from bench.publish import markdown_table, plot_tables, rewrite_table
from bench.speed import agent_speed, arena_speed
from bench.strength import adversaries, league, other_rules, rivals, roshambo

TABLES = {
    measure.__name__: measure
    for measure in (
        *(roshambo, league, rivals, adversaries, other_rules),
        *(layers, agent_speed, arena_speed, endurance),
    )
}
RESULTS = Path("docs/benchmarks.json")
RESULTS_VERSION = 1
# The README repeats these: a table, a row of it, and a name that stands alone.
HEADLINES = (
    ("roshambo", 0, "Mean margin on the 43 RoShamBo bots: `champion_margin`"),
    ("roshambo", 2, "the same for Greenberg, the best of them"),
    ("league", 0, "Match score on 100 unseen league opponents: `champion`"),
    ("league", 1, "the same for `classic`"),
    ("league", 2, "the same for `greenberg`"),
    ("rivals", 0, "Match score on eight famous contest bots: `champion`"),
)


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(TABLES)), metavar="[TABLE]...")
@click.option("--scale", default=1.0, help="Play this share of the matches.")
def main(names: tuple[str, ...], scale: float) -> None:
    """Measure some or all of the tables in docs/benchmarks.md, and rewrite them."""
    if not RESULTS.is_file():
        raise click.ClickException(f"there is no {RESULTS}; run this from the project's folder")
    for name in names or TABLES:
        figures = TABLES[name](scale)
        click.echo(f"{name}\n\n{markdown_table(figures)}")
        publish(name, figures)


def publish(name: str, figures: list[Figure]) -> None:
    """Keep a table beside the others, and redraw all that shows it."""
    stored = json.loads(RESULTS.read_text())["tables"] | {name: [f._asdict() for f in figures]}
    RESULTS.write_text(json.dumps({"version": RESULTS_VERSION, "tables": stored}, indent=1) + "\n")
    rewrite_table(RESULTS.with_suffix(".md"), name, figures)
    tables = {key: [Figure(**row) for row in stored.get(key, [])] for key in TABLES}
    headlines = [
        tables[key][row]._replace(measure=measure, at_least=None)
        for key, row, measure in HEADLINES
        if tables[key]
    ]
    rewrite_table(Path("README.md"), "headlines", headlines)
    panels = {
        "Mean margin, RoShamBo": tables["roshambo"][:7],
        "Match score, league": tables["league"][:3],
        "Match score, rivals and adversaries": tables["rivals"] + tables["adversaries"],
        "Margin that each part adds": tables["layers"],
        "Time over Kaggle's runner": tables["agent_speed"][:2],
    }
    plot_tables(RESULTS.with_suffix(".png"), {t: rows for t, rows in panels.items() if rows})


if __name__ == "__main__":
    main()

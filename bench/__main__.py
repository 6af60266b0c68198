"""`python -m bench [TABLE]...`, from the project's folder."""

import json
from pathlib import Path

import click

from bench import strength
from bench.counters import counters
from bench.endurance import endurance
from bench.figure import Figure
from bench.layers import layers
from bench.publish import markdown_table, plot_tables, rewrite_table
from bench.speed import agent_speed, arena_speed

TABLES = {
    measure.__name__: measure
    for measure in (
        *(strength.roshambo, strength.league, strength.learners, strength.yardsticks),
        *(strength.modelled, strength.ensembles, strength.adversaries, strength.other_rules),
        *(layers, counters, agent_speed, arena_speed, endurance),
    )
}
RESULTS = Path("docs/benchmarks.json")
RESULTS_VERSION = 1
# The README repeats these: a table, a row of it, and a name that stands alone.
HEADLINES = (
    ("roshambo", 0, "Margin on 21 unseen RoShamBo bots: `champion_margin`"),
    ("roshambo", 1, "the same for Greenberg"),
    ("league", 0, "Score on 100 unseen league opponents: `champion`"),
    ("yardsticks", 3, "the same for `classic`"),
    ("learners", 0, "Score on 100 unseen learners, most of kinds that it models: `champion`"),
    ("learners", 2, "the same on the 27 of kinds that it does not model"),
    ("roshambo", 3, "Margin on all 43 RoShamBo bots, 22 of them trained on: `champion_margin`"),
    ("modelled", 5, "Score on eight contest bots that it holds copies of: `champion`"),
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
        "Mean margin, unseen RoShamBo bots": tables["roshambo"][:2],
        "Match score, unseen opponents": tables["league"] + tables["learners"][::2],
        "Match score, bots that it models": tables["modelled"],
        "Match score, ensembles and adversaries": tables["ensembles"] + tables["adversaries"],
        "Margin that each part adds": tables["layers"][:-1],
    }
    plot_tables(RESULTS.with_suffix(".png"), {t: rows for t, rows in panels.items() if rows})


if __name__ == "__main__":
    main()

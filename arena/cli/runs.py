"""The commands that play a run, and `rps report`, which shows a stored one."""

from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

import arena
from arena.cli.options import (
    Number,
    OutputFile,
    PoolCommand,
    against_option,
    count_option,
    html_option,
    jobs_option,
    json_option,
    judging_options,
    rules_options,
    scheduler_option,
    seed_option,
    stacked,
    store_option,
)
from arena.cli.output import deliver
from arena.cli.plotting import plot_option, save_plot
from arena.showing.text import printable

OUTPUTS = ("as_json", "csv", "html", "plot")
LIMITS = ("move_seconds", "overage_seconds", "memory_mb")

RUNS = click.Group()
run_options = stacked(
    seed_option,
    rules_options,
    jobs_option,
    scheduler_option,
    store_option,
    click.option("--move-seconds", type=Number(min=0), help="Time for a move; by default 1."),
    click.option(
        "--overage-seconds", type=Number(min=0), help="The bank for slow moves; by default 60."
    ),
    count_option("--memory-mb", None, "Memory for a bot; by default 2048."),
    json_option,
    click.option("--csv", type=OutputFile(), help="Write a row for each match."),
    html_option,
)
test_options = stacked(
    judging_options,
    click.option(
        "--within",
        type=Number(min=0),
        help="A smaller difference counts as none; by default 0.05 of score, or 10 of margin.",
    ),
    click.option(
        "--alpha", type=Number(min=0), default=0.05, help="The greatest chance of a false answer."
    ),
)


def _arguments(options: dict[str, Any]) -> dict[str, Any]:
    """The options that were given, as the keyword arguments of `evaluate` and its like."""
    given = {k: value for k, value in options.items() if value is not None and k not in OUTPUTS}
    limits = {name: given.pop(name) for name in LIMITS if name in given}
    return given | {"limits": arena.Limits(**limits) if limits else None}


@RUNS.command()
@click.argument("a")
@click.argument("b")
@count_option("--games", 1, "Matches to play.")
@run_options
def match(a: str, b: str, **options: Any) -> None:
    """Play A against B. The figures are A's.

    \b
    rps match my_bot.py statistical --games 20
    """
    player, opponent = arena.load_player(a), arena.load_player(b)
    deliver(arena.evaluate(player, [opponent], **_arguments(options)), options)


@RUNS.command(cls=PoolCommand)
@click.argument("player")
@against_option()
@count_option("--games", 10, "Matches against each opponent.")
@run_options
def evaluate(**options: Any) -> None:
    """Measure PLAYER against a field of opponents.

    \b
    rps evaluate my_bot.py --against kaggle rivals/ --games 50
    """
    deliver(arena.evaluate(**_arguments(options)), options)


@RUNS.command(cls=PoolCommand)
@click.argument("a")
@click.argument("b", required=False)
@against_option()
@click.option("--ablate", is_flag=True, help="In place of B, try A without each of its parts.")
@test_options
@count_option(
    "--games",
    None,
    "The most matches against each opponent; by default 3,000 in all, or 10 each with --ablate.",
)
@run_options
def compare(a: str, b: str | None, ablate: bool, **options: Any) -> None:
    """Test whether A does better than B against the same opponents, on the same seeds.

    It stops as soon as it knows, and answers better, worse, or no difference beyond a size.

    \b
    rps compare new.py old.py --against roshambo-train
    rps compare classic --ablate
    """
    if ablate == (b is not None):
        raise click.UsageError("name two players and then --against, or one and --ablate")
    if b is not None:
        deliver(arena.compare(a, b, **_arguments(options)), options)
        return
    for name in ("metric", "within", "alpha", "csv"):
        if click.get_current_context().get_parameter_source(name) is ParameterSource.COMMANDLINE:
            raise click.UsageError(f"--{name} is for two players; drop it, or --ablate")
        del options[name]
    deliver(arena.ablate(a, **_arguments(options)), options)


@RUNS.command()
@click.argument("players", nargs=-1, required=True, metavar="PLAYER...")
@count_option("--games", 10, "Matches for each pair.")
@click.option("--ladder", is_flag=True, help="Also simulate a Kaggle-style ladder.")
@run_options
def tournament(ladder: bool, **options: Any) -> None:
    """Play a round robin among players, fields and folders of bots.

    \b
    rps tournament my_bot.py rivals/ greenberg --ladder
    """
    result = arena.tournament(**_arguments(options))
    deliver(result, options, ladder=result.ladder() if ladder else None)


@RUNS.command(cls=PoolCommand)
@click.argument("candidates", nargs=-1, required=True)
@against_option("league-validation")
@test_options
@count_option("--games", None, "The most matches against each opponent; by default 1,000 in all.")
@run_options
@plot_option
def rank(**options: Any) -> None:
    """Find the best of many candidates, dropping those that are clearly behind.

    All meet the same opponents on the same seeds. A candidate is a player, a folder of
    them such as `rps screen -o` writes, or FILE.py:NAME for a list or dict of them.

    \b
    rps rank finalists champion --store rank.db
    rps rank a.py b.py c.py --against roshambo-train --metric margin
    """
    ranking = arena.rank(**_arguments(options))
    try:
        deliver(ranking, options)
    finally:
        save_plot("ranking", ranking, options["plot"])


@RUNS.command()
@click.argument("bots", nargs=-1, required=True, metavar="BOT_OR_FOLDER...")
@count_option("--games", 10, "Matches against each bot.")
@seed_option
@rules_options
@jobs_option
@store_option
@json_option
@html_option
def counters(**options: Any) -> None:
    """Measure what a counter earns against each bot, beside the champion alone.

    \b
    rps counters public_bots/ --store counters.db
    """
    deliver(arena.measure_counters(**_arguments(options)), options)


@RUNS.command()
@click.argument("store")
@count_option("--run", None, "Which run of the store; by default the latest.")
@click.option(
    "--html",
    "-o",
    type=OutputFile(),
    help="The page to write; by default the store's name with .html.",
)
@click.option("--ladder", is_flag=True, help="For a tournament, add a Kaggle-style ladder.")
def report(store: str, run: int | None, html: Path | None, ladder: bool) -> None:
    """Write the results kept in STORE as one HTML page.

    \b
    rps report results.db --html results.html
    """
    result = arena.load_result(store, run)
    html = html or Path(store).with_suffix(".html")
    if ladder and not isinstance(result, arena.Tournament):
        raise click.UsageError("that run is no tournament; drop --ladder, or choose another --run")
    rungs = result.ladder() if ladder and isinstance(result, arena.Tournament) else None
    arena.write_report(result, html, ladder=rungs)
    click.echo(printable(f"Wrote {html}"))

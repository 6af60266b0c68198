"""Plots of evaluations, comparisons and tournaments."""

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from arena.errors import ArenaError
from arena.measuring.evaluation import Evaluation
from arena.measuring.pictures import appearances, mean_curves
from arena.measuring.result import Result
from arena.measuring.stats.record import Record
from arena.measuring.tournament import Tournament
from arena.plots.style import BAD, FAINT, GOOD, LINE, label, name_rows, new_plot

MAX_LINES = 60
MAX_PANELS = 12
MAX_NUMBERED = 16


def standings(result: Result) -> Figure:
    """Scores with their 95% intervals: each player's, or one player's against each opponent.

    Args:
        result: An evaluation, a comparison or a tournament.
    """
    records = _records(result)
    shown = dict(list(records.items())[:MAX_LINES])
    figure, (axes,) = new_plot(1.2 + 0.27 * len(shown))
    axes.axvline(0.5, color=LINE)
    for row, record in enumerate(shown.values()):
        low, high = record.score_interval
        colour = GOOD if low > 0.5 else BAD if high < 0.5 else FAINT
        axes.plot([low, high], [row, row], color=colour, alpha=0.4, linewidth=4)
        axes.plot(record.score, row, "o", color=colour)
    name_rows(axes, shown)
    axes.set(xlim=(-0.02, 1.02), xlabel="score, with its 95% interval (a draw counts half)")
    axes.set_title(_title("Score", result, len(shown), len(records)), loc="left")
    return figure


def margin_curves(result: Result) -> Figure:
    """The mean margin over time, above a few single matches: a panel a player or opponent.

    Args:
        result: An evaluation, a comparison or a tournament.
    """
    records = _records(result)
    lines = appearances(result.plan, result.matches, records)
    found = mean_curves(result.matches, lines, MAX_PANELS, points=200)
    columns = len(found) if len(found) < 4 else 2 if len(found) == 4 else 3
    rows = -(-len(found) // columns)
    figure, panels = new_plot(0.8 + 1.8 * max(rows, 1.3), rows, columns)
    for axes, (name, curve) in zip(panels, found.items(), strict=False):
        curve.plot(axes)
        axes.set_title(label(name, 26), loc="left", fontsize=10)
    for axes in panels[len(found) :]:
        axes.remove()
    figure.suptitle(_title("Mean margin", result, len(found), len(records)), x=0.01, ha="left")
    figure.supxlabel("round", fontsize=10)
    return figure


def cross_table(tournament: Tournament) -> Figure:
    """A heat map of each row's score against each column.

    Args:
        tournament: What `tournament` gave.
    """
    if not isinstance(tournament, Tournament):
        raise ArenaError("only a tournament has a cross table; use standings for other results")
    table = tournament.cross_table
    names = list(table)[:MAX_LINES]
    scores = np.array([[table[a][b].score if a != b else np.nan for b in names] for a in names])
    figure, (axes,) = new_plot(min(7.5, 1.6 + 0.5 * len(names)))
    colours = LinearSegmentedColormap.from_list("score", [BAD, "#f1f2f5", GOOD])
    image = axes.imshow(scores, cmap=colours, vmin=0, vmax=1, aspect="auto")
    figure.colorbar(image, ticks=[0, 0.5, 1], aspect=30).outline.set_visible(False)
    for (row, column), score in np.ndenumerate(scores):
        if row != column and len(names) <= MAX_NUMBERED:
            ink = "white" if abs(score - 0.5) > 0.35 else "black"
            axes.text(column, row, f"{score:.2f}", ha="center", va="center", color=ink, size=8)
    name_rows(axes, (f"{name}  {number}" for number, name in enumerate(names, 1)))
    axes.set_xticks(range(len(names)), map(str, range(1, len(names) + 1)))
    axes.tick_params(length=0, labelsize=9 if len(names) <= 24 else 6)
    axes.spines[:].set_visible(False)
    title = _title("Each row's score against each column", tournament, len(names), len(table))
    axes.set_title(title, loc="left")
    return figure


def _records(result: Result) -> dict[str, Record]:
    if not isinstance(result, Result):
        raise ArenaError(f"a {type(result).__name__} has no standings; give a run's result")
    return result.records


def _title(what: str, result: Result, shown: int, total: int) -> str:
    if isinstance(result, Evaluation):
        whom = "each opponent" if shown == total else f"the hardest {shown} of {total} opponents"
        return f"{what} of {label(result.player, 24)} against {whom}"
    return what if shown == total else f"{what}: the best {shown} of {total}"

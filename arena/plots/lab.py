"""Plots of screenings, rankings, traces and training runs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from arena.errors import ArenaError
from arena.measuring.ranking import Ranking
from arena.measuring.stats.intervals import Estimate, Interval
from arena.plots.style import BAD, FAINT, GOOD, LINE, label, name_rows, new_plot
from arena.studying.lab.screened import Screening
from arena.studying.lab.tracing import Trace
from arena.training.result import Training

MAX_LINES = 60
MAX_CURVES = 6

Gap = tuple[float, Interval | None, Interval | None]
"""A mean, the bar to draw around it, and the interval that says whether it is clear."""


def screening(result: Screening) -> Figure:
    """Each selector's gap to the best in expected margin, and in log loss if it forecasts.

    Args:
        result: What `arena.screen` gave.
    """
    _require(result, Screening, "screen()")
    lines = result.lines[:MAX_LINES]
    forecasts = any(line.log_loss for line in lines)
    figure, panels = new_plot(1.3 + 0.27 * len(lines), columns=1 + forecasts)
    _gaps(panels[0], [_with_error(line.margin_gap) for line in lines])
    name_rows(panels[0], (line.name for line in lines))
    panels[0].set_xlabel("expected margin, less the best")
    if forecasts:
        _gaps(panels[1], [_with_error(line.log_loss_gap) for line in lines])
        name_rows(panels[1], [""] * len(lines))
        panels[1].set_xlabel("log loss, less the best")
        panels[1].invert_xaxis()
    figure.suptitle(
        "Screened selectors, with paired standard errors (orange: clearly behind)",
        x=0.01,
        ha="left",
    )
    return figure


def ranking(result: Ranking) -> Figure:
    """Each candidate's gap to the leader, and how many matches it played before it was dropped.

    Args:
        result: What `arena.rank` gave.
    """
    _require(result, Ranking, "rank()")
    lines = result.lines[:MAX_LINES]
    figure, (gaps, matches) = new_plot(1.3 + 0.27 * len(lines), columns=2)
    _gaps(gaps, [(line.gap, line.gap_interval, line.gap_interval) for line in lines])
    name_rows(gaps, (line.name for line in lines))
    gaps.set_xlabel(f"{result.race.metric}, less the leader's")
    colours = [BAD if line.dropped_by else GOOD for line in lines]
    matches.barh(range(len(lines)), [line.matches for line in lines], 0.5, color=colours)
    name_rows(matches, [""] * len(lines))
    matches.set_xlabel("matches played (orange: dropped)")
    together = f"intervals that hold together at {100 * (1 - result.race.alpha):g}%"
    figure.suptitle(f"Ranked candidates, with {together}", x=0.01, ha="left")
    return figure


def trace(result: Trace, columns: Sequence[str] = ()) -> Figure:
    """A traced match: the margin, the best rows' scores and the selectors' weights.

    Args:
        result: What `arena.trace` gave.
        columns: Columns of `result.rounds` for one more panel, such as a layer's own.
    """
    _require(result, Trace, "trace()")
    rounds = result.rounds
    if unknown := [name for name in columns if name not in rounds]:
        known = ", ".join(rounds.columns)
        raise ArenaError(f"the trace has no column {unknown[0]!r}; it has: {known}")
    best = result.earnings.sum().nlargest(MAX_CURVES).index
    varied = result.weights.loc[:, result.weights.nunique() > 1]
    tables = {
        "score of the best rows": result.scores[best],
        "selectors' weight": varied[varied.mean().nlargest(MAX_CURVES).index],
        "": rounds[list(columns)].astype(float),
    }
    tables = {title: table for title, table in tables.items() if len(table.columns)}
    figure, (top, *panels) = new_plot(2.3 + 1.8 * len(tables), rows=1 + len(tables))
    top.plot(rounds["margin"], color=GOOD)
    top.set(ylabel="margin", xlim=(0, len(rounds) + 1))
    for number, reason in enumerate(sorted(set(rounds["fallback"]) - {""})):
        shade: dict[str, Any] = {"color": f"C{number + 1}", "alpha": 0.2, "linewidth": 0}
        active = np.repeat((rounds["fallback"] == reason).to_numpy(), 2)
        edges = (rounds.index.to_numpy()[:, None] + [-0.5, 0.5]).ravel()
        across = top.get_xaxis_transform()
        top.fill_between(
            edges, 0, 1, active.tolist(), transform=across, label=label(reason), **shade
        )
    if top.collections:
        _legend(top, top.collections, [str(each.get_label()) for each in top.collections])
    for axes, (title, table) in zip(panels, tables.items(), strict=True):
        curves = axes.plot(table.index, table.to_numpy(), linewidth=1)
        _legend(axes, curves, [label(name) for name in table.columns])
        axes.set_ylabel(title, fontsize=9)
        axes.sharex(top)
    [top, *panels][-1].set_xlabel("round")
    opponent = result.match.players[1 - result.seat]
    figure.suptitle(f"{label(result.policy)} against {label(opponent)}", x=0.01, ha="left")
    return figure


def loss_curves(result: Training) -> Figure:
    """Training and validation loss by step, with the step whose weights were kept.

    Args:
        result: What `train(..., full_result=True)` gave.
    """
    _require(result, Training, "train(..., full_result=True)")
    figure, (axes,) = new_plot(3)
    losses = result.losses
    axes.plot(losses.training_loss, ".-", color=BAD, label="training")
    axes.plot(losses.validation_loss, ".-", color=GOOD, label="validation")
    axes.axvline(result.best_step, color=FAINT, linestyle=":", label="kept")
    axes.set(xlabel="step", ylabel="log loss")
    axes.legend(frameon=False)
    return figure


def _legend(axes: Axes, artists: Any, names: list[str]) -> None:
    axes.legend(artists, names, fontsize=8, frameon=False, loc="upper left", bbox_to_anchor=(1, 1))


def _with_error(gap: Estimate | None) -> Gap | None:
    if gap is None:
        return None
    reach = gap.error or 0
    return gap.mean, Interval(gap.mean - reach, gap.mean + reach), gap.interval


def _gaps(axes: Axes, gaps: Sequence[Gap | None]) -> None:
    axes.axvline(0, color=LINE)
    for row, gap in enumerate(gaps):
        if gap is None:
            continue
        mean, bar, interval = gap
        colour = BAD if interval and interval.sign else FAINT if mean else GOOD
        if bar:
            axes.plot(bar, [row, row], color=colour, alpha=0.4, linewidth=4)
        axes.plot(mean, row, "o", color=colour)


def _require(result: object, kind: type, call: str) -> None:
    if not isinstance(result, kind):
        raise ArenaError(f"this plots what {call} gives, not a {type(result).__name__}")

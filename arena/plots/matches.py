"""Plots of one match."""

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from arena.errors import ArenaError
from arena.measuring.course import playback
from arena.plots.style import FAINT, GOOD, LINE, label, name_rows, new_plot
from arena.running.match import Match
from arena.studying.explaining import Explanation

PREDICTORS_SHOWN = 8
LEADS_SHOWN = 6


def margin_curve(source: Match | Explanation) -> Figure:
    """Seat 0's margin over time, with the band that ends in a draw and the turning points.

    Args:
        source: A match, or its explanation.
    """
    match = source.match if isinstance(source, Explanation) else source
    figure, (axes,) = new_plot(3.2)
    playback(match, points=match.rounds + 1).curve.plot(axes)
    if axes.get_legend_handles_labels()[0]:
        axes.legend(frameon=False, fontsize=9, loc="lower right", bbox_to_anchor=(1, 0.97), ncols=2)
    axes.set(xlabel="round", ylabel="margin")
    axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    first, second = (label(name, 22) for name in match.players)
    axes.set_title(f"{first} against {second}: {match.margin:+}", loc="left")
    return figure


def predictors(explanation: Explanation) -> Figure:
    """How often the best predictors foresaw each player. Grey bars are within luck.

    Args:
        explanation: What `explain` gave for one match.
    """
    figure, panels = new_plot(5.2, rows=2)
    for axes, player in zip(panels, explanation.players, strict=True):
        best = player.predictability.predictors[:PREDICTORS_SHOWN]
        colours = [GOOD if predictor.significant else LINE for predictor in best]
        bars = axes.barh(range(len(best)), [p.hit_rate for p in best], 0.7, color=colours)
        axes.bar_label(bars, fmt="{:.0%}", padding=3, fontsize=9)
        axes.axvline(player.predictability.chance, color="black", linestyle=":", linewidth=1)
        name_rows(axes, (predictor.row for predictor in best))
        axes.set_xlim(0, 1.08)
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.set_title(f"Predicting {label(player.name)}", loc="left")
    panels[-1].set_xlabel("moves foreseen (dotted: chance; grey: within luck)")
    return figure


def leaders(explanation: Explanation, seat: int = 0) -> Figure:
    """When each of the main rows and selectors led an ensemble, and when its fallback played.

    Args:
        explanation: What `explain` gave for one match, with `played_by` unless a preset played.
        seat: The ensemble's seat, 0 or 1.
    """
    found = explanation.players[seat].leaders
    layers = [name for name in ("row", "selector", "fallback") if found and found.totals(name)]
    if not (found and layers):
        raise ArenaError(f"no ensemble is known for seat {seat}; give explain its played_by")
    names = {layer: [lead.name for lead in found.totals(layer)[:LEADS_SHOWN]] for layer in layers}
    heights = [len(shown) for shown in names.values()]
    figure, panels = new_plot(0.8 + 0.5 * len(layers) + 0.25 * sum(heights), rows=len(layers))
    panels[0].get_gridspec().set_height_ratios(heights)  # type: ignore[union-attr]
    for axes, (layer, shown) in zip(panels, names.items(), strict=True):
        spans = found.spans(layer)
        for row, name in enumerate(shown):
            bars = [(first - 1, last - first + 1) for lead, first, last in spans if lead == name]
            colour = FAINT if layer == "fallback" else GOOD
            axes.broken_barh(bars, (row - 0.35, 0.7), color=colour, linewidth=0.3)
        name_rows(axes, shown)
        axes.set_xlim(0, explanation.rounds)
        title = "Random fallback" if layer == "fallback" else f"Leading {layer}s"
        axes.set_title(title, loc="left", fontsize=10)
    panels[-1].set_xlabel("round")
    caveat = "" if found.exact else " (approximate)"
    figure.suptitle(f"Inside {label(found.policy)}{caveat}", x=0.01, ha="left")
    return figure

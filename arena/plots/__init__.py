"""Plots of results and of single matches. Each returns a matplotlib figure."""

from arena.plots.lab import loss_curves, ranking, screening, trace
from arena.plots.matches import leaders, margin_curve, predictors
from arena.plots.results import cross_table, margin_curves, standings

__all__ = [
    "cross_table",
    "leaders",
    "loss_curves",
    "margin_curve",
    "margin_curves",
    "predictors",
    "ranking",
    "screening",
    "standings",
    "trace",
]

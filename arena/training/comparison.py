"""How well weights forecast and play, and the change from the old to the new."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from arena.measuring.stats.intervals import Estimate, Interval, Sample
from arena.measuring.stats.paired import METRICS, Difference, judged, paired
from arena.running.match import Match
from arena.studying.lab.rows import RowFile
from arena.training.samples import samples
from meta.forecaster import softmax_rows
from meta.network import network_logits
from meta.weights import weights_from_text


class Change(NamedTuple):
    """A mean over the same `games` with old and new weights.

    The `interval` and the standard `error` are those of new less old.
    """

    old: float
    new: float
    interval: Interval | None
    games: int
    error: float | None

    @classmethod
    def of(cls, old: Sample, new: Sample, gain: Estimate) -> Self:
        """From each game's figure."""
        return cls(float(old.mean()), float(new.mean()), gain.interval, len(new), gain.error)


def forecast_scores(
    weights: str, logs: Sequence[RowFile], rounds: int | None = None
) -> NDArray[np.float64]:
    """A line for each game, with its mean log loss and its hit rate.

    With `rounds`, only about that many are scored in all: the same ones at every call.
    """
    arrays = weights_from_text(weights)
    rng = np.random.default_rng(0)
    lines = []
    for log in logs:
        count = log.rounds if rounds is None else math.ceil(rounds / len(logs))
        scores = []
        for *inputs, theirs in samples(log, count, rng):
            forecast = softmax_rows(network_logits(arrays, *inputs).astype(float))
            likeliest = forecast == forecast.max()
            scores.append((-np.log(forecast[theirs]), likeliest[theirs] / likeliest.sum()))
        lines.append(np.mean(scores, axis=0))
    return np.array(lines)


def compare_forecasts(old: str, new: str, logs: Sequence[RowFile]) -> dict[str, Change]:
    """Log loss and hit rate over every round of those games."""
    scores = (forecast_scores(weights, logs).T for weights in (old, new))
    return {
        metric: Change.of(before, after, Estimate.of(after - before, None))
        for metric, before, after in zip(("log_loss", "hit_rate"), *scores, strict=True)
    }


def compare_play(old: Sequence[Match], new: Sequence[Match]) -> dict[str, Change]:
    """Match score and margin with the luck taken out, on the same opponents and seeds."""
    before, after = judged(old), judged(new)
    gain = Difference.of(paired(after, before))
    return {each: Change.of(before[each], after[each], gain.estimate(each)) for each in METRICS}

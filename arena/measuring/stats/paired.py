"""The paired comparison: two players' results on the same opponents and seeds, match by match."""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import NamedTuple, Self

import numpy as np

from arena.errors import ArenaError
from arena.measuring.stats.intervals import (
    CONFIDENCE,
    Estimate,
    Interval,
    margin_interval,
    standard_error,
)
from arena.measuring.stats.record import Outcomes, outcomes, without_gifts, without_luck
from arena.running.match import Match

MOST_ADVISED = 100_000
"""The most pairs of matches that anybody is told to play."""


class Metric(NamedTuple):
    """A measure of a match.

    Attributes:
        within: The difference that counts as none by default.
        spread: A typical standard deviation of one pair's difference, for planning a run.
        form: The number format of a difference.
    """

    within: float
    spread: float
    form: str


METRICS = {"score": Metric(0.05, 0.4, "+z.3f"), "margin": Metric(10.0, 40.0, "+z.1f")}


def metric_named(name: str) -> Metric:
    """The metric, or a refusal."""
    if name not in METRICS:
        raise ArenaError(f"metric must be 'score' or 'margin', not {name!r}")
    return METRICS[name]


def judged(matches: Sequence[Match], columns: int = 1, adjusted: bool = True) -> Outcomes:
    """Seat 0's results as a comparison takes them, a row for each game."""
    table = outcomes(matches).reshape(-1, columns)
    return without_luck(table) if adjusted else table


def paired(first: Outcomes, second: Outcomes) -> Outcomes:
    """The first's results less the second's, over the games that both played."""
    pairs, second = first[: len(second)].copy(), second[: len(first)]
    pairs["score"] -= second["score"]
    pairs["margin"] -= second["margin"]
    pairs["gifted"] |= second["gifted"]
    return pairs


def upset(metric: str, rounds: int) -> int:
    """The size of the one difference, not yet seen, that every interval allows for."""
    return 1 if metric == "score" else rounds


def lead_interval(pairs: Outcomes, metric: str, confidence: float = CONFIDENCE) -> Interval:
    """Where the true mean difference lies.

    An opponent's forfeit says nothing of either player, and must neither make a lead nor hide one.
    So the interval holds both the lead over all pairs and the lead over those that were played.
    """
    most = upset(metric, int(pairs["rounds"].max()))
    ends = [*margin_interval(pairs[metric], most, confidence)]
    if pairs["gifted"].any():
        played = without_gifts(pairs)[metric]
        ends += margin_interval(played, most, confidence) if played.size else (-most, most)
    return Interval(float(min(ends)), float(max(ends)))


def games_needed(pairs: Outcomes, settles: Callable[[Outcomes, int], bool]) -> int | None:
    """About how many games would do, if they went as these did. None if it takes too many.

    `settles` is given the pairs of such a run, and its number of games.
    """
    games, opponents = pairs.shape
    seen = pairs if games > 1 else pairs.reshape(-1, 1)
    # A short sample lies nearer to its own mean than to the truth.
    widening = math.sqrt(len(seen) / max(len(seen) - 1, 1))

    def would_settle(games: int) -> bool:
        longer = seen[np.arange(games * opponents // seen.shape[1]) % len(seen)]
        for metric in METRICS:
            noise = longer[metric] - longer[metric].mean(axis=0)
            longer[metric] = seen[metric].mean(axis=0) + widening * noise
        return settles(longer, games)

    sizes = []
    while (games := math.ceil(1.15 * games)) * opponents <= MOST_ADVISED:
        sizes.append(games)
    first = len(sizes) if pairs["gifted"].all() else bisect_left(sizes, True, key=would_settle)
    return next(iter(sizes[first:]), None)


class Difference(NamedTuple):
    """One player's mean score and margin less another's, with intervals and standard errors."""

    score: float
    score_interval: Interval
    margin: float
    margin_interval: Interval | None
    score_error: float | None
    margin_error: float | None

    @classmethod
    def of(cls, pairs: Outcomes, confidence: float = CONFIDENCE) -> Self:
        """From what `paired` gives."""
        return cls(
            float(pairs["score"].mean()),
            lead_interval(pairs, "score", confidence),
            float(pairs["margin"].mean()),
            lead_interval(pairs, "margin", confidence) if pairs.size > 1 else None,
            standard_error(pairs["score"]),
            standard_error(pairs["margin"]),
        )

    def estimate(self, metric: str) -> Estimate:
        """The difference in one metric."""
        return Estimate(*(getattr(self, metric + end) for end in ("", "_error", "_interval")))

    def sign(self, metric: str) -> int:
        """1 if the interval in that metric lies above zero, -1 if below, else 0."""
        interval = self.estimate(metric).interval
        return interval.sign if interval else 0

    def cells(self, metric: str) -> list[str]:
        """A table's cells for one metric: the difference, its standard error and its interval."""
        (mean, error, interval), form = self.estimate(metric), METRICS[metric].form
        spread = "" if error is None else format(error, form.removeprefix("+"))
        return [format(mean, form), spread, interval.text(form) if interval else ""]

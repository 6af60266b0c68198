"""A player's wins, draws and losses, with the intervals around them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from arena.measuring.stats.intervals import Estimate, Interval, bounded_interval, standard_error
from arena.measuring.tabular import as_json
from arena.running.luck import Luck
from arena.running.match import Match

Outcomes = NDArray[np.void]
"""One seat's results in some matches, with the fields of `OUTCOME`."""

OUTCOME = np.dtype(
    [
        ("score", float),
        ("margin", float),
        ("score_luck", float),
        ("margin_luck", float),
        ("forfeit", bool),
        ("gifted", bool),
        ("rounds", int),
    ]
)
"""`gifted` means that the opponent forfeited. `rounds` is the match's full length."""

TALLY_HEADER = ("won", "drawn", "lost", "score")


def outcomes(matches: Sequence[Match], seat: int = 0) -> Outcomes:
    """The matches from that seat. When both seats forfeit, both lose."""

    def outcome(match: Match) -> tuple[float, ...]:
        forfeit, gifted = (any(f.seat == s for f in match.forfeits) for s in (seat, 1 - seat))
        luck, rest = match.luck or Luck(), (forfeit, gifted, match.rules.rounds)
        if seat == 0:
            return match.score, match.margin, luck.score, luck.margin, *rest
        return 0.0 if forfeit else 1 - match.score, -match.margin, -luck.score, -luck.margin, *rest

    return np.fromiter(map(outcome, matches), OUTCOME, len(matches))


def without_luck(table: Outcomes) -> Outcomes:
    """The table with adjusted scores and margins, which have the same means and vary less."""
    adjusted = table.copy()
    for metric in ("score", "margin"):
        adjusted[metric] -= table[f"{metric}_luck"]
        adjusted[f"{metric}_luck"] = 0
    return adjusted


def without_gifts(table: Outcomes) -> Outcomes:
    """The table without the matches that an opponent forfeited. It may be empty.

    If that leaves columns of unequal length, they become one, whose intervals are wider.
    """
    table = table[:, ~table["gifted"].all(axis=0)]
    return table[~table["gifted"]][:, None] if table["gifted"].any() else table


@dataclass(frozen=True)
class Record:
    """Results against some opponents. Intervals are at 95%.

    `forfeits` are among the losses. `opponent_forfeits` count as wins, as on Kaggle, so the score
    is also given without those matches; it is None if no match is left. The adjusted figures
    are less the luck of the draws. `margin_error` is the mean margin's standard error.
    """

    wins: int
    draws: int
    losses: int
    score: float
    score_interval: Interval
    mean_margin: float
    margin_interval: Interval | None
    forfeits: int
    opponent_forfeits: int
    score_without_opponent_forfeits: float | None
    score_interval_without_opponent_forfeits: Interval | None
    margin_error: float | None
    margin_range: tuple[int, int]
    adjusted_score: float
    adjusted_score_interval: Interval
    adjusted_margin: float
    adjusted_margin_error: float | None

    @classmethod
    def of(cls, table: Outcomes) -> Self:
        """From outcomes with a row for each game and a column for each opponent."""
        scores, margins = table["score"], table["margin"]
        rounds, played = int(table["rounds"].max()), without_gifts(table)["score"]
        adjusted, margin = without_luck(table), Estimate.of(margins, rounds)
        interval = bounded_interval(scores)
        lucky = table["score_luck"].any()
        played_interval: Interval | None = interval
        if played.size < scores.size:
            played_interval = bounded_interval(played) if played.size else None
        return cls(
            wins=int((scores == 1).sum()),
            draws=int((scores == 0.5).sum()),
            losses=int((scores == 0).sum()),
            score=float(scores.mean()),
            score_interval=interval,
            mean_margin=margin.mean,
            margin_interval=margin.interval,
            forfeits=int(table["forfeit"].sum()),
            opponent_forfeits=int(table["gifted"].sum()),
            score_without_opponent_forfeits=float(played.mean()) if played.size else None,
            score_interval_without_opponent_forfeits=played_interval,
            margin_error=margin.error,
            margin_range=(int(margins.min()), int(margins.max())),
            adjusted_score=float(adjusted["score"].mean()),
            adjusted_score_interval=bounded_interval(adjusted["score"]) if lucky else interval,
            adjusted_margin=float(adjusted["margin"].mean()),
            adjusted_margin_error=standard_error(adjusted["margin"]),
        )

    @property
    def matches(self) -> int:
        """The number of matches."""
        return self.wins + self.draws + self.losses

    def to_dict(self) -> dict[str, Any]:
        """The fields, as JSON holds them."""
        return as_json(self)

    def tally(self) -> list[str]:
        """A table's cells under `TALLY_HEADER`."""
        return [f"{self.wins:,}", f"{self.draws:,}", f"{self.losses:,}", f"{self.score:.3f}"]

    def played_score(self) -> str:
        """The score without opponents' forfeits, as a table's cell."""
        score = self.score_without_opponent_forfeits
        return "none" if score is None else f"{score:.3f}"

"""A player's wins, draws and losses, with the intervals around them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from arena.matches.match import Match
from arena.stats.intervals import Interval, bounded_interval, student_interval

Outcomes = NDArray[np.void]
"""One seat's results in some matches, with the fields of `OUTCOME`."""

OUTCOME = np.dtype([("score", float), ("margin", float), ("forfeit", bool), ("gifted", bool)])
TALLY_HEADER = ("won", "drawn", "lost", "score")


def outcomes(matches: Sequence[Match], seat: int = 0) -> Outcomes:
    """The matches from that seat. When both seats forfeit, both lose."""

    def outcome(match: Match) -> tuple[float, int, bool, bool]:
        forfeit, gifted = (any(f.seat == s for f in match.forfeits) for s in (seat, 1 - seat))
        if seat == 0:
            return match.score, match.margin, forfeit, gifted
        return 0.0 if forfeit else 1 - match.score, -match.margin, forfeit, gifted

    return np.fromiter(map(outcome, matches), OUTCOME, len(matches))


@dataclass(frozen=True)
class Record:
    """Results against some opponents. Forfeits are among the losses, and counted again apart."""

    wins: int
    draws: int
    losses: int
    score: float
    score_interval: Interval
    mean_margin: float
    margin_interval: Interval | None
    forfeits: int
    opponent_forfeits: int

    @classmethod
    def of(cls, table: Outcomes) -> Self:
        """From outcomes with a row for each game and a column for each opponent."""
        scores, margins = table["score"], table["margin"]
        return cls(
            wins=int((scores == 1).sum()),
            draws=int((scores == 0.5).sum()),
            losses=int((scores == 0).sum()),
            score=float(scores.mean()),
            score_interval=bounded_interval(scores),
            mean_margin=float(margins.mean()),
            margin_interval=student_interval(margins),
            forfeits=int(table["forfeit"].sum()),
            opponent_forfeits=int(table["gifted"].sum()),
        )

    def to_dict(self) -> dict[str, Any]:
        """The fields, as JSON holds them."""
        return {k: list(v) if isinstance(v, Interval) else v for k, v in asdict(self).items()}

    def tally(self) -> list[str]:
        """A table's cells under `TALLY_HEADER`."""
        return [f"{self.wins:,}", f"{self.draws:,}", f"{self.losses:,}", f"{self.score:.3f}"]

    def cells(self) -> list[str]:
        """The tally, the score's interval and the mean margin."""
        return [*self.tally(), self.score_interval.text(".3f"), f"{self.mean_margin:+z.1f}"]

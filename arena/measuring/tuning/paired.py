"""The difference between two evaluations on the same opponents and seeds."""

from typing import Any, NamedTuple, Self

from arena.measuring.evaluation import Evaluation
from arena.measuring.stats.intervals import CONFIDENCE, Interval, bounded_interval, student_interval
from arena.measuring.stats.record import outcomes

DIFFERENCE_HEADER = ("score", "interval", "margin", "interval")


class Difference(NamedTuple):
    """One player's mean score and margin less another's."""

    score: float
    score_interval: Interval
    margin: float
    margin_interval: Interval | None

    @classmethod
    def between(cls, first: Evaluation, second: Evaluation, confidence: float = CONFIDENCE) -> Self:
        """The first's results less the second's, match by match."""
        ours, theirs = (outcomes(e.matches, 0).reshape(e.games, -1) for e in (first, second))
        scores, margins = (ours[metric] - theirs[metric] for metric in ("score", "margin"))
        return cls(
            float(scores.mean()),
            bounded_interval(scores, (-1, 1), confidence),
            float(margins.mean()),
            student_interval(margins, confidence),
        )

    def cells(self) -> list[str]:
        """A table's cells under `DIFFERENCE_HEADER`."""
        return [
            f"{self.score:+z.3f}",
            self.score_interval.text("+z.2f"),
            f"{self.margin:+z.1f}",
            self.margin_interval.text("+z.0f") if self.margin_interval else "",
        ]

    def to_dict(self) -> dict[str, Any]:
        """The figures, for JSON."""
        return {k: list(v) if isinstance(v, Interval) else v for k, v in self._asdict().items()}

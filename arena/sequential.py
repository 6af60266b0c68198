"""A test that looks at paired differences a few times, and stops as soon as it knows."""

import math
from dataclasses import dataclass
from typing import Literal

from arena.errors import ArenaError
from arena.intervals import Interval, Sample, bounded_interval, student_interval

Verdict = Literal["better", "worse", "equivalent", "inconclusive"]

GROWTH = 1.5
FEWEST_PAIRS = {"score": 12, "margin": 40}
"""Sooner, scores can hardly decide, and the mean of skewed margins is far from normal."""


@dataclass(frozen=True)
class SequentialTest:
    """Repeated confidence intervals (Jennison and Turnbull), with `alpha` shared among the looks.

    All the intervals hold the true difference together with probability `1 - alpha`, and a
    verdict only restates an interval. So it is false with probability at most `alpha`.
    """

    metric: str
    within: float
    alpha: float
    opponents: int
    most_games: int

    def __post_init__(self) -> None:
        if self.metric not in FEWEST_PAIRS:
            raise ArenaError(f"metric must be 'score' or 'margin', not {self.metric!r}")
        if not 0 < self.within < (1 if self.metric == "score" else math.inf):
            raise ArenaError(f"within must be above 0, and under 1 for scores, not {self.within}")
        if not 1e-6 <= self.alpha <= 0.5:
            raise ArenaError(f"alpha must be from 0.000001 to 0.5, not {self.alpha}")

    @property
    def looks(self) -> list[int]:
        """The numbers of games after which the test may stop."""
        fewest = max(2, FEWEST_PAIRS[self.metric] / self.opponents)
        looks = [self.most_games]
        while (earlier := int(looks[-1] / GROWTH)) >= fewest:
            looks.append(earlier)
        return looks[::-1]

    def interval(self, differences: Sample) -> Interval | None:
        """Where the true mean difference lies, allowing for every look."""
        confidence = 1 - self.alpha / len(self.looks)
        if self.metric == "score":
            return bounded_interval(differences, (-1, 1), confidence)
        if differences.size < FEWEST_PAIRS["margin"]:
            return None
        return student_interval(differences, confidence)

    def verdict(self, differences: Sample) -> Verdict:
        """What those differences show. It stays "inconclusive" between looks."""
        interval = self.interval(differences)
        if interval is None or len(differences) not in self.looks:
            return "inconclusive"
        if interval.low > 0:
            return "better"
        if interval.high < 0:
            return "worse"
        if -self.within < interval.low and interval.high < self.within:
            return "equivalent"
        return "inconclusive"

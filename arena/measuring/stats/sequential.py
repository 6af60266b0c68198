"""A test that looks at paired differences a few times, and stops as soon as it knows."""

import math
from dataclasses import dataclass
from typing import Literal

from arena.errors import ArenaError
from arena.measuring.stats.intervals import Interval, Sample, bounded_interval, margin_interval

Verdict = Literal["better", "worse", "equivalent", "inconclusive"]

GROWTH = 1.5
LEAST_ALPHA = 1e-6
FEWEST_PAIRS = 12
WITHIN = {"score": 0.05, "margin": 10.0}
"""The metrics, and the difference in each that counts as none by default."""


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
    rounds: int

    def __post_init__(self) -> None:
        if self.metric not in WITHIN:
            raise ArenaError(f"metric must be 'score' or 'margin', not {self.metric!r}")
        if not 0 < self.within < (1 if self.metric == "score" else math.inf):
            raise ArenaError(f"within must be above 0, and under 1 for scores, not {self.within}")
        if not LEAST_ALPHA <= self.alpha <= 0.5:
            raise ArenaError(f"alpha must be from 0.000001 to 0.5, not {self.alpha}")

    @property
    def looks(self) -> list[int]:
        """The numbers of games after which the test may stop."""
        fewest = max(2, FEWEST_PAIRS / self.opponents)
        looks = [self.most_games]
        while (earlier := int(looks[-1] / GROWTH)) >= fewest:
            looks.append(earlier)
        return looks[::-1]

    def interval(self, differences: Sample) -> Interval:
        """Where the true mean difference lies, allowing for every look and one unseen upset."""
        confidence = 1 - self.alpha / len(self.looks)
        if self.metric == "score":
            return bounded_interval(differences, (-1, 1), confidence)
        return margin_interval(differences, self.rounds, confidence)

    def verdict(self, differences: Sample) -> Verdict:
        """What those differences show. It stays "inconclusive" between looks."""
        if len(differences) not in self.looks:
            return "inconclusive"
        interval = self.interval(differences)
        if interval.low > 0:
            return "better"
        if interval.high < 0:
            return "worse"
        if -self.within < interval.low and interval.high < self.within:
            return "equivalent"
        return "inconclusive"

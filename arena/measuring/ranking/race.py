"""A race: all candidates play the same games, and those clearly behind drop out on the way."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from arena.errors import ArenaError
from arena.measuring.stats.intervals import Interval, Sample, bounded_interval, margin_interval
from arena.measuring.stats.sequential import LEAST_ALPHA, WITHIN

GROWTH = 1.3
FEWEST_MATCHES = 16

Outcome = Literal["best", "equivalent", "inconclusive"]
Play = Callable[[Sequence[int], range], Sequence[Sample]]
"""Gives those candidates' results in those games: a line a game, and a column an opponent."""


class Finish(NamedTuple):
    """How a race ended. `order` is best first, and `dropped_by` gives whom each fell behind."""

    outcome: Outcome
    order: list[int]
    dropped_by: dict[int, int]
    results: list[Sample]


@dataclass(frozen=True)
class Race:
    """Successive elimination (Maron and Moore's racing), on paired differences.

    `alpha` is shared among all pairs of candidates and all looks, so all their intervals hold
    together with probability `1 - alpha`. Every drop and verdict only restates one of them.
    """

    candidates: int
    opponents: int
    most_games: int
    rounds: int
    metric: str
    within: float
    alpha: float

    def __post_init__(self) -> None:
        if self.metric not in WITHIN:
            raise ArenaError(f"metric must be 'score' or 'margin', not {self.metric!r}")
        if not 0 <= self.within < (1 if self.metric == "score" else math.inf):
            raise ArenaError(f"within must be 0 or more, and under 1 for scores, not {self.within}")
        if not LEAST_ALPHA <= self.alpha <= 0.5:
            raise ArenaError(f"alpha must be from 0.000001 to 0.5, not {self.alpha}")

    @cached_property
    def looks(self) -> list[int]:
        """The numbers of games after which candidates may be dropped."""
        looks = [self.most_games]
        while (earlier := int(looks[-1] / GROWTH)) * self.opponents >= FEWEST_MATCHES:
            looks.append(earlier)
        return looks[::-1]

    def interval(self, first: Sample, second: Sample) -> Interval:
        """Where the first's true lead lies, from the games that both played up to a look.

        As in `compare`, it allows for one upset not yet seen, such as a rare rout.
        """
        games = min(len(first), len(second))
        leads = first[:games] - second[:games]
        confidence = 1 - self.alpha / (math.comb(self.candidates, 2) * len(self.looks))
        if self.metric == "score":
            return bounded_interval(leads, (-1, 1), confidence)
        return margin_interval(leads, self.rounds, confidence)

    def run(self, play: Play) -> Finish:
        """Play look by look, until one is left, none can be `within` better, or the games end."""
        results = [np.empty((0, self.opponents))] * self.candidates
        alive, out = list(range(self.candidates)), list[int]()
        dropped_by: dict[int, int] = {}
        outcome: Outcome = "inconclusive"
        for played, look in zip([0, *self.looks], self.looks, strict=False):
            for index, new in zip(alive, play(alive, range(played, look)), strict=True):
                results[index] = np.concatenate([results[index], new])
            leader, *rivals = sorted(alive, key=lambda index: (-results[index].mean(), index))
            reach = {each: self.interval(results[each], results[leader]).high for each in rivals}
            behind = [each for each in rivals if reach[each] < 0]
            dropped_by |= dict.fromkeys(behind, leader)
            out = behind + out
            alive = [leader, *(each for each in rivals if reach[each] >= 0)]
            if len(alive) == 1 or max(reach.values()) < self.within:
                outcome = "best" if len(alive) == 1 else "equivalent"
                break
        return Finish(outcome, alive + out, dropped_by, results)

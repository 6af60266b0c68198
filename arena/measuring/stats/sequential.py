"""A test that looks at paired differences a few times, and stops as soon as it knows."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple, Self

import numpy as np

from arena.errors import ArenaError
from arena.measuring.stats.intervals import Interval
from arena.measuring.stats.paired import games_needed, lead_interval, metric_named, paired
from arena.measuring.stats.record import Outcomes
from arena.running.plan import Plan

Verdict = Literal["better", "worse", "equivalent", "inconclusive"]
RaceVerdict = Literal["best", "equivalent", "inconclusive"]
Play = Callable[[Sequence[int], range], Sequence[Outcomes]]
"""Gives those candidates' results in those games: a row a game, and a column an opponent."""

SETTINGS = ("metric", "within", "alpha")
GROWTH = 1.5
LEAST_ALPHA = 1e-6
FEWEST_PAIRS = 12


class Finish(NamedTuple):
    """How a race ended. `order` is best first, and `dropped_by` gives whom each fell behind."""

    verdict: RaceVerdict
    order: list[int]
    dropped_by: dict[int, int]
    results: list[Outcomes]


@dataclass(frozen=True)
class SequentialTest:
    """Repeated confidence intervals (Jennison and Turnbull), for two candidates or more.

    The intervals of all looks and all pairs of candidates hold together with probability
    `1 - alpha`. A verdict or a drop only restates one, so it is false at most that often.
    A comparison that a store of `version` 1 holds keeps the looks and intervals that ended it.
    """

    metric: str
    within: float
    alpha: float
    opponents: int
    most_games: int
    rounds: int
    candidates: int = 2
    version: int = 2

    def __post_init__(self) -> None:
        metric_named(self.metric)
        if not 0 <= self.within < (1 if self.metric == "score" else math.inf):
            raise ArenaError(f"within must be 0 or more, and under 1 for scores, not {self.within}")
        if not LEAST_ALPHA <= self.alpha <= 0.5:
            raise ArenaError(f"alpha must be from 0.000001 to 0.5, not {self.alpha}")

    @classmethod
    def of(cls, plan: Plan) -> Self:
        """The test among a plan's players, whose options hold the `SETTINGS`."""
        sizes = len(plan.opponents), plan.games, plan.rules.rounds, len(plan.players)
        metric, within, alpha = (plan.options[name] for name in SETTINGS)
        return cls(metric, within, alpha, *sizes, version=2 if "adjusted" in plan.options else 1)

    @cached_property
    def looks(self) -> list[int]:
        """The numbers of games after which the test may stop."""
        fewest = max(2 if self.version == 1 else 1, FEWEST_PAIRS / self.opponents)
        looks = [self.most_games]
        while (earlier := int(looks[-1] / GROWTH)) >= fewest:
            looks.append(earlier)
        return looks[::-1]

    @cached_property
    def confidence(self) -> float:
        """That of one interval.

        Looks share most of their matches, so they tend to err together. Each is charged only for
        the errors that the one before it did not make (Hunter's bound).
        """
        from scipy.special import ndtri, owens_t

        risk, looks = self.alpha / math.comb(self.candidates, 2), np.array(self.looks)
        tail = risk / len(looks) / 2
        overlap = np.sqrt(looks[:-1] / looks[1:])
        fresh = 2 * owens_t(ndtri(tail), np.sqrt((1 - overlap) / (1 + overlap))) / tail
        return 1 - risk / (len(looks) if self.version == 1 else 1 + float(fresh.sum()))

    def interval(self, pairs: Outcomes) -> Interval:
        """Where the true mean difference lies, allowing for every look."""
        return lead_interval(pairs, self.metric, self.confidence)

    def verdict(self, pairs: Outcomes) -> Verdict:
        """What those differences show. It stays "inconclusive" between looks."""
        return self._read(self.interval(pairs)) if len(pairs) in self.looks else "inconclusive"

    def is_over(self, pairs: Outcomes) -> bool:
        """Whether there is a verdict, or opponents' forfeits leave none to wait for."""
        return bool(pairs["gifted"].all()) or self.verdict(pairs) != "inconclusive"

    def race(self, play: Play) -> Finish:
        """Drop candidates look by look (Maron and Moore's racing).

        It ends when one is left, none can be `within` better than the leader, or the games end.
        """
        results: dict[int, Outcomes] = {}
        alive, out = list(range(self.candidates)), list[int]()
        dropped_by: dict[int, int] = {}
        verdict: RaceVerdict = "inconclusive"
        for played, look in zip([0, *self.looks], self.looks, strict=False):
            for index, new in zip(alive, play(alive, range(played, look)), strict=True):
                results[index] = np.concatenate([results[index], new]) if played else new
            leader, *rivals = sorted(alive, key=lambda i: (-results[i][self.metric].mean(), i))
            pairs = {each: paired(results[each], results[leader]) for each in rivals}
            reach = {each: self.interval(pairs[each]).high for each in rivals}
            behind = [each for each in rivals if reach[each] < 0]
            dropped_by |= dict.fromkeys(behind, leader)
            out = behind + out
            alive = [leader, *(each for each in rivals if reach[each] >= 0)]
            if len(alive) == 1 or max(reach.values()) < self.within:
                verdict = "best" if len(alive) == 1 else "equivalent"
                break
            if all(pairs[each]["gifted"].all() for each in alive[1:]):
                break
        return Finish(verdict, alive + out, dropped_by, list(results.values()))

    def games_needed(self, pairs: Outcomes, *, in_race: bool = False) -> int | None:
        """About how many games would give a verdict, or in a race dispose of that rival."""

        def settles(longer: Outcomes, games: int) -> bool:
            interval = replace(self, most_games=games).interval(longer)
            return (
                interval.high < self.within if in_race else self._read(interval) != "inconclusive"
            )

        return games_needed(pairs, settles)

    def _read(self, interval: Interval) -> Verdict:
        if interval.sign:
            return "better" if interval.sign > 0 else "worse"
        is_small = -self.within < interval.low and interval.high < self.within
        return "equivalent" if is_small else "inconclusive"

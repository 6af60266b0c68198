"""A rough model of Kaggle's leaderboard, replayed over a tournament's results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.errors import ArenaError
from arena.measuring.stats.intervals import Sample
from arena.measuring.tabular import Figures, fields
from arena.showing.display import Section, Table, conclusion, note

START, START_SPREAD, SKILL_WIDTH, DRIFT = 600.0, 200.0, 100.0, 2.0
"""Kaggle's ratings start at 600. The rest keep TrueSkill's usual ratios to that."""


@dataclass(frozen=True)
class Rung:
    """How one player fares on the ladder, submitted once and submitted several times."""

    name: str
    mean_rank: float
    rank_range: tuple[int, int]
    first_place: float
    resubmitted_mean_rank: float
    resubmitted_first_place: float


@dataclass(frozen=True, repr=False)
class Ladder(Figures):
    """Simulated seasons. `rank_range` holds the middle 90% of a player's final ranks."""

    rungs: Sequence[Rung]
    seasons: int
    episodes: int
    submissions: int

    def _figures(self) -> dict[str, Any]:
        sizes = fields(self, "seasons", "episodes", "submissions")
        return {"approximation": True, **sizes, "players": self.rungs}

    def sections(self) -> list[Section]:
        best = f"best of {self.submissions}"
        header = ["player", "mean rank", "90% of ranks", "first", f"{best}: rank", "first"]
        rows = [
            [
                rung.name,
                f"{rung.mean_rank:.1f}",
                "{} to {}".format(*rung.rank_range),
                f"{rung.first_place:.0%}",
                f"{rung.resubmitted_mean_rank:.1f}",
                f"{rung.resubmitted_first_place:.0%}",
            ]
            for rung in self.rungs
        ]
        top = max(self.rungs, key=lambda rung: rung.first_place)
        return [
            *conclusion(
                f"On a simulated ladder, {top.name} finishes first "
                f"{top.first_place:.0%} of the time.",
                "This is an approximation, not Kaggle's own rating system.",
            ),
            Table(header, rows),
            note(
                f"{self.seasons} seasons of {self.episodes} episodes a submission, drawn from the "
                "tournament's results as if those were exact. The spread is the ladder's luck "
                "alone; with few games, trust the ratings' intervals instead. "
                f'"{best.capitalize()}" is for a player who alone submits that many times.'
            ),
        ]


def simulate_ladder(
    scores: Mapping[str, Mapping[str, Sample]],
    *,
    seasons: int,
    episodes: int,
    submissions: int,
    seed: int,
) -> Ladder:
    """Rate `submissions` copies of each player; `scores[a][b]` are a's match scores against b."""
    if min(seasons, episodes, submissions) < 1:
        raise ArenaError("a ladder needs at least 1 season, 1 episode and 1 submission")
    names, rng = sorted(scores), np.random.default_rng(abs(seed))
    # ratings[season, copy, player]. Each copy is ranked among the others' copies of its number.
    ratings = np.array(
        [_season(names * submissions, scores, episodes, rng) for _ in range(seasons)]
    ).reshape(seasons, submissions, -1)
    rungs = []
    for index, name in enumerate(names):
        own, others = ratings[:, :, [index]], np.delete(ratings, index, axis=2)
        once, best = _ranks(own, others), _ranks(own.max(axis=1, keepdims=True), others)
        low, high = np.quantile(once, [0.05, 0.95], method="inverted_cdf").tolist()
        rungs.append(
            Rung(
                name,
                mean_rank=float(once.mean()),
                rank_range=(low, high),
                first_place=float((once == 1).mean()),
                resubmitted_mean_rank=float(best.mean()),
                resubmitted_first_place=float((best == 1).mean()),
            )
        )
    return Ladder(sorted(rungs, key=lambda rung: rung.mean_rank), seasons, episodes, submissions)


def _ranks(own: Sample, others: Sample) -> NDArray[np.int64]:
    return 1 + (others > own).sum(axis=2)


def _season(
    owners: list[str],
    scores: Mapping[str, Mapping[str, Sample]],
    episodes: int,
    rng: np.random.Generator,
) -> list[float]:
    """Each submission's final rating, after meeting other players' of about its own rating."""
    from openskill.models import BradleyTerryFull

    model = BradleyTerryFull(mu=START, sigma=START_SPREAD, beta=SKILL_WIDTH, tau=DRIFT)
    # The jitter settles ties between players who draw every match.
    ratings = [model.rating(mu=START + jitter) for jitter in rng.normal(0, 1e-6, len(owners))]
    for _ in range(episodes):
        apparent = rng.normal([rating.mu for rating in ratings], SKILL_WIDTH)
        waiting = np.argsort(apparent).tolist()
        while waiting:
            a = waiting.pop()
            b = next((b for b in reversed(waiting) if owners[b] != owners[a]), None)
            if b is None:
                break
            waiting.remove(b)
            # Both players' scores in one match, since both can lose it by forfeit.
            mine, theirs = scores[owners[a]][owners[b]], scores[owners[b]][owners[a]]
            game = int(rng.random() * len(mine))
            result = [float(mine[game]), float(theirs[game])]
            [ratings[a]], [ratings[b]] = model.rate([[ratings[a]], [ratings[b]]], scores=result)
    return [rating.mu for rating in ratings]

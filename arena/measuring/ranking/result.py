"""A ranking: who is left of many candidates, and how far behind the others fell."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from arena.measuring.cost import more_games
from arena.measuring.evaluation import Evaluation
from arena.measuring.forfeits import reasons, who_forfeited, with_played_scores
from arena.measuring.stats.intervals import Interval
from arena.measuring.stats.paired import METRICS, paired
from arena.measuring.stats.record import Outcomes
from arena.measuring.stats.sequential import Finish, RaceVerdict, SequentialTest
from arena.measuring.tabular import Tabular, fields
from arena.players import Player
from arena.running.plan import Plan
from arena.showing.display import Section, Table, conclusion, note
from arena.showing.text import counted

LINES_SHOWN = 60


class Ranked(NamedTuple):
    """One candidate's line. `gap` is its metric less the leader's, in the games of both."""

    name: str
    matches: int
    score: float
    mean_margin: float
    gap: float
    gap_interval: Interval | None
    dropped_by: str | None
    forfeits: int


@dataclass(frozen=True, repr=False, eq=False)
class Ranking(Tabular):
    """What `rank` gives.

    Attributes:
        players: The candidates, in the order given.
        evaluations: Each one's matches, by name. Their own intervals do not allow for the race.
        race: The settings of the test.
        finish: How it ended.
        adjusted: Whether the gaps are less the luck of the players' draws.
    """

    players: Sequence[Player]
    evaluations: dict[str, Evaluation]
    race: SequentialTest
    finish: Finish
    adjusted: bool

    @property
    def verdict(self) -> RaceVerdict:
        """The leader is "best", or "equivalent" to the best, or the games ran out."""
        return self.finish.verdict

    @property
    def leader(self) -> Player:
        """The candidate in first place. Its `policy` is ready to trace or to export."""
        return self.players[self.finish.order[0]]

    @property
    def survivors(self) -> list[str]:
        """The candidates that were never dropped, the leader first."""
        return [line.name for line in self.lines if line.dropped_by is None]

    @cached_property
    def lines(self) -> list[Ranked]:
        """The survivors by their results, then the others, the last to be dropped first."""

        def line(index: int) -> Ranked:
            evaluation, pairs = self.evaluations[self.players[index].name], self._pairs(index)
            rival = self.finish.dropped_by.get(index)
            return Ranked(
                evaluation.player,
                pairs.size,
                evaluation.score,
                evaluation.mean_margin,
                float(pairs[self.race.metric].mean()),
                None if index == self.finish.order[0] else self.race.interval(pairs),
                None if rival is None else self.players[rival].name,
                evaluation.record.forfeits,
            )

        return [line(index) for index in self.finish.order]

    @cached_property
    def games_needed(self) -> int | None:
        """About how many `games` would settle an inconclusive ranking, if any would."""
        if self.verdict != "inconclusive" or self._only_forfeits:
            return None
        most = 0
        for rival in self.finish.order[1 : len(self.survivors)]:
            if (games := self.race.games_needed(self._pairs(rival), in_race=True)) is None:
                return None
            most = max(most, games)
        return most

    def _pairs(self, index: int) -> Outcomes:
        """A candidate's results less the leader's."""
        return paired(self.finish.results[index], self.finish.results[self.finish.order[0]])

    @property
    def _games(self) -> int:
        return len(self.finish.results[self.finish.order[0]])

    @property
    def _only_forfeits(self) -> bool:
        return all(self._pairs(index)["gifted"].all() for index in self.finish.order[1:])

    def _rows(self) -> list[dict[str, Any]]:
        """A line for each candidate, the leader first."""
        rows = []
        for line in self.lines:
            *before, _, dropped_by, forfeits = fields(line).items()
            low, high = line.gap_interval or (math.nan, math.nan)
            rows.append(dict([*before, ("gap_low", low), ("gap_high", high), dropped_by, forfeits]))
        return rows

    def _figures(self) -> dict[str, Any]:
        plan = self._plan
        return {
            "verdict": self.verdict,
            "leader": self.leader.name,
            "candidates": self.lines,
            **{option: getattr(self.race, option) for option in ("metric", "within", "alpha")},
            "matches": sum(line.matches for line in self.lines),
            "games": self._games,
            "adjusted": self.adjusted,
            "games_needed": self.games_needed,
            "seed": plan.seed,
            "rounds": plan.rules.rounds,
            "signs": plan.rules.signs,
        }

    def sections(self) -> list[Section]:
        race, form = self.race, METRICS[self.race.metric].form
        rows = [
            [
                line.name,
                "dropped" if line.dropped_by else "",
                f"{line.matches:,}",
                f"{line.score:.3f}",
                f"{line.mean_margin:+z.1f}",
                format(line.gap, form) if line.gap_interval else "",
                line.gap_interval.text(form) if line.gap_interval else "",
            ]
            for line in self.lines[:LINES_SHOWN]
        ]
        header = ["candidate", "", "matches", "score", "margin", "gap", "interval"]
        matches = [match for each in self.evaluations.values() for match in each.matches]
        forfeited = who_forfeited(matches)
        records = (self.evaluations[line.name].record for line in self.lines[:LINES_SHOWN])
        equal = race.candidates * race.most_games * race.opponents
        luck = ", less the luck of the draws" * self.adjusted
        cut = f" The table shows the first {LINES_SHOWN}." * (len(self.lines) > LINES_SHOWN)
        return [
            *conclusion(*self._answer(), self._luck_text(), forfeited and f"But {forfeited}."),
            *with_played_scores(Table(header, rows, labels=2), records),
            *reasons(matches),
            note(
                f"{counted(len(matches), 'match')} of at most {equal:,}, against "
                f"{counted(race.opponents, 'opponent')}, seed {self._plan.seed}. A gap is in "
                f"{race.metric}, to the leader, on the same seeds{luck}. The chance that any "
                f"drop, interval or verdict here is false is at most {100 * race.alpha:g}%.{cut}"
            ),
        ]

    @property
    def _plan(self) -> Plan:
        return self.evaluations[self.leader.name].plan

    def _luck_text(self) -> str:
        """Why the leader may not have the best figure in the table."""
        figure = "score" if self.race.metric == "score" else "mean_margin"
        first, *rivals = (getattr(line, figure) for line in self.lines[: len(self.survivors)])
        return "The order is with the luck of the draws taken out." * any(r > first for r in rivals)

    def _answer(self) -> tuple[str, str]:
        leader, others = self.leader.name, len(self.survivors) - 1
        field, dropped = len(self.players), len(self.finish.dropped_by)
        if self.verdict == "best":
            return f"{leader} is the best of {field}.", "Every other one fell clearly behind."
        if self._only_forfeits:
            return "Inconclusive: the candidates need opponents that play.", ""
        drops = f"{dropped or 'None'} fell clearly behind."
        if self.verdict == "equivalent":
            bound = f"{self.race.within:g} of {self.race.metric}"
            return f"{leader} leads, and none of the {field} is better by {bound}.", drops
        return (
            f"Inconclusive: {leader} leads, but {counted(others, 'other')} may be as good.",
            f"{drops} {more_games(self._games, self.games_needed)}",
        )

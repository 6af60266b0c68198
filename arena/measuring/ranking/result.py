"""A ranking: who is left of many candidates, and how far behind the others fell."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from arena.measuring.evaluation import Evaluation
from arena.measuring.forfeits import reasons, who_forfeited, with_played_scores
from arena.measuring.ranking.race import Finish, Outcome, Race
from arena.measuring.spreadsheet import write_csv
from arena.measuring.stats.intervals import Interval
from arena.players import Player
from arena.running.plan import Plan
from arena.showing.display import Section, Shown, Table, conclusion, note
from arena.showing.text import counted

if TYPE_CHECKING:
    import pandas as pd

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
class Ranking(Shown):
    """What `rank` gives.

    Attributes:
        players: The candidates, in the order given.
        evaluations: Each one's matches, by name. Their own intervals do not allow for the race.
        race: The settings of the test.
        finish: How it ended.
    """

    players: Sequence[Player]
    evaluations: dict[str, Evaluation]
    race: Race
    finish: Finish

    @property
    def verdict(self) -> Outcome:
        """The leader is "best", or "equivalent" to the best, or the games ran out."""
        return self.finish.outcome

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
        results, first = self.finish.results, self.finish.order[0]

        def line(index: int) -> Ranked:
            evaluation, own = self.evaluations[self.players[index].name], results[index]
            rival = self.finish.dropped_by.get(index)
            return Ranked(
                evaluation.player,
                own.size,
                evaluation.score,
                evaluation.mean_margin,
                float((own - results[first][: len(own)]).mean()),
                None if index == first else self.race.interval(own, results[first]),
                None if rival is None else self.players[rival].name,
                evaluation.record.forfeits,
            )

        return [line(index) for index in self.finish.order]

    def to_frame(self) -> "pd.DataFrame":
        """A line for each candidate, the leader first."""
        import pandas as pd

        frame = pd.DataFrame(self.lines, columns=list(Ranked._fields))
        ends = [interval or (float("nan"),) * 2 for interval in frame.pop("gap_interval")]
        frame.insert(5, "gap_low", [low for low, _ in ends])
        frame.insert(6, "gap_high", [high for _, high in ends])
        return frame

    def to_csv(self, path: str | os.PathLike[str]) -> None:
        """Write `to_frame()` for a spreadsheet."""
        write_csv(self.to_frame(), path)

    def to_dict(self) -> dict[str, Any]:
        """The figures, as `--json` prints them."""
        plan = self._plan
        return {
            "verdict": self.verdict,
            "leader": self.leader.name,
            "candidates": [
                line._asdict() | {"gap_interval": line.gap_interval and list(line.gap_interval)}
                for line in self.lines
            ],
            **{option: getattr(self.race, option) for option in ("metric", "within", "alpha")},
            "matches": sum(line.matches for line in self.lines),
            "games": len(self.finish.results[self.finish.order[0]]),
            "seed": plan.seed,
            "rounds": plan.rules.rounds,
            "signs": plan.rules.signs,
        }

    def sections(self) -> list[Section]:
        race, form = self.race, "+z.3f" if self.race.metric == "score" else "+z.1f"
        rows = [
            [
                line.name,
                "dropped" if line.dropped_by else "",
                f"{line.matches:,}",
                f"{line.score:.3f}",
                f"{line.mean_margin:+z.1f}",
                format(line.gap, form) if line.gap_interval else "",
                line.gap_interval.text("+z.2f" if race.metric == "score" else "+z.0f")
                if line.gap_interval
                else "",
            ]
            for line in self.lines[:LINES_SHOWN]
        ]
        header = ["candidate", "", "matches", "score", "margin", "gap", "interval"]
        matches = [match for each in self.evaluations.values() for match in each.matches]
        forfeited = who_forfeited(matches)
        records = (self.evaluations[line.name].record for line in self.lines[:LINES_SHOWN])
        equal = race.candidates * race.most_games * race.opponents
        cut = f" The table shows the first {LINES_SHOWN}." * (len(self.lines) > LINES_SHOWN)
        return [
            *conclusion(*self._answer(), forfeited and f"But {forfeited}."),
            *with_played_scores(Table(header, rows, labels=2), records),
            *reasons(matches),
            note(
                f"{counted(len(matches), 'match')} of at most {equal:,}, against "
                f"{counted(race.opponents, 'opponent')}, seed {self._plan.seed}. A gap is in "
                f"{race.metric}, to the leader, on the same seeds. The chance that any drop, "
                f"interval or verdict here is false is at most {100 * race.alpha:g}%.{cut}"
            ),
        ]

    @property
    def _plan(self) -> Plan:
        return self.evaluations[self.leader.name].plan

    def _answer(self) -> tuple[str, str]:
        leader, others = self.leader.name, len(self.survivors) - 1
        field, dropped = len(self.players), len(self.finish.dropped_by)
        if self.verdict == "best":
            return f"{leader} is the best of {field}.", "Every other one fell clearly behind."
        drops = f"{dropped or 'None'} fell clearly behind."
        if self.verdict == "equivalent":
            bound = f"{self.race.within:g} of {self.race.metric}"
            return f"{leader} leads, and none of the {field} is better by {bound}.", drops
        return (
            f"Inconclusive: {leader} leads, but {counted(others, 'other')} may be as good.",
            f"{drops} More games would tell the rest apart.",
        )

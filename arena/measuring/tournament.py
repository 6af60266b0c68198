"""A round robin, with a cross table and ratings."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Unpack

import numpy as np

from arena.measuring.cost import precision
from arena.measuring.forfeits import who_forfeited, with_played_scores
from arena.measuring.result import Result
from arena.measuring.stats.intervals import Interval, bounded_interval
from arena.measuring.stats.ladder import Ladder, simulate_ladder
from arena.measuring.stats.record import TALLY_HEADER, Outcomes, Record
from arena.measuring.tabular import fields
from arena.players import PlayerSpec
from arena.players.pools import load_opponents
from arena.running.options import RunOptions, takes_run_options
from arena.running.run import Run
from arena.showing.display import CrossTable, Section, Table, conclusion, note
from arena.showing.text import counted, listed


@dataclass(frozen=True)
class Standing:
    """A player's place in a tournament. Equal scores share a rank."""

    rank: int
    name: str
    rating: float
    rating_interval: Interval
    record: Record


class Tournament(Result):
    """Everyone's results against everyone else, from `tournament`. Intervals are for this field."""

    @cached_property
    def standings(self) -> list[Standing]:
        """The players by score, then by mean margin."""
        records = {
            name: Record.of(np.column_stack(list(row.values()))) for name, row in self._met.items()
        }
        ranked = sorted(records.items(), key=lambda p: (-p[1].score, -p[1].mean_margin, p[0]))
        return [
            Standing(
                rank=1 + sum(other.score > record.score for other in records.values()),
                name=name,
                rating=self._rating(record.score),
                rating_interval=Interval(*map(self._rating, record.score_interval)),
                record=record,
            )
            for name, record in ranked
        ]

    @property
    def records(self) -> dict[str, Record]:
        return {standing.name: standing.record for standing in self.standings}

    @cached_property
    def cross_table(self) -> dict[str, dict[str, Record]]:
        """`cross_table[a][b]` is a's record against b, in the order of the standings."""
        names = self.records
        return {a: {b: Record.of(self._met[a][b][:, None]) for b in names if b != a} for a in names}

    @cached_property
    def level_with_first(self) -> list[str]:
        """The players whom the first does not lead by more than luck. Empty if it is really ahead.

        A match that the first won by forfeit is no evidence of its lead.
        """
        first, *others = self.records
        return [other for other in others if self._lead(first, other).low <= 0]

    def _lead(self, a: str, b: str) -> Interval:
        """The interval for a's score less b's, against each other and each third player."""
        ours = np.column_stack(list(self._met[a].values()))
        theirs = np.column_stack([self._met[b][a if c == b else c] for c in self._met[a]])
        gaps = ours["score"] - theirs["score"]
        return bounded_interval(np.where(ours["gifted"], gaps.clip(max=0), gaps), (-1, 1))

    def ladder(self, *, seasons: int = 30, episodes: int = 60, submissions: int = 5) -> Ladder:
        """Replay these results on a Kaggle-style ladder, to see how much of a rank is luck.

        In each of `seasons`, every player enters `submissions` copies, which play up to `episodes`
        matches each.
        """
        scores = {a: {b: met["score"] for b, met in row.items()} for a, row in self._met.items()}
        return simulate_ladder(
            scores, seasons=seasons, episodes=episodes, submissions=submissions, seed=self.plan.seed
        )

    @cached_property
    def _met(self) -> dict[str, dict[str, Outcomes]]:
        met: dict[str, dict[str, Outcomes]] = {name: {} for name, _ in sorted(self.plan.players)}
        for seat in (0, 1):
            for pairing, column in zip(self.plan.pairings, self._outcomes(seat).T, strict=True):
                met[pairing[seat].name][pairing[1 - seat].name] = column
        return met

    def _rating(self, score: float) -> float:
        """The Elo difference that would give this score against the field.

        The field includes the player, at an even score, which keeps a clean sweep finite.
        """
        size = len(self.plan.players)
        share = (score * (size - 1) + 0.5) / size
        return 400 * math.log10(share / (1 - share))

    def _findings(self) -> dict[str, Any]:
        standings = [fields(standing) for standing in self.standings]
        for line in standings:
            line |= fields(line.pop("record"))
        return {"standings": standings, **fields(self, "level_with_first", "cross_table")}

    def sections(self) -> list[Section]:
        header = ["", "player", *TALLY_HEADER, "rating", "95% interval", "margin"]
        rows = []
        for standing in self.standings:
            tally, margin = standing.record.tally(), f"{standing.record.mean_margin:+z.1f}"
            rating = f"{standing.rating:+z.0f}", standing.rating_interval.text("+z.0f")
            rows.append([str(standing.rank), standing.name, *tally, *rating, margin])
        advice = (
            "A rating is the score in Elo points above the field. Intervals are for this field on "
            "fresh seeds; another field can reverse the order."
        )
        return [
            *conclusion(*self._sentences()),
            *self._caveats(),
            *with_played_scores(Table(header, rows, labels=2), self.records.values()),
            CrossTable(self.cross_table),
            note(self._footnote(" a pair", advice)),
        ]

    def _sentences(self) -> list[str]:
        best = self.standings[0]
        top = [standing.name for standing in self.standings if standing.rank == 1]
        place = "is first" if len(top) == 1 else "share first place in a field"
        title = (
            f"{listed(top)} {place} of {counted(len(self.standings), 'player')}, "
            f"with a score of {best.record.score:.3f}"
        )
        if len(top) > 1:
            lead = "Nobody is really ahead."
        elif level := self.level_with_first:
            lead = f"It is not clearly ahead: its lead over {listed(level)} could be luck."
        else:
            lead = "It is really ahead: its lead over every other player is more than luck."
        if not (forfeited := who_forfeited(self.matches)):
            return [f"{title}.", lead]
        scores = {name: r.score_without_opponent_forfeits for name, r in self.records.items()}
        played = {name: score for name, score in scores.items() if score is not None}
        if best.name not in played:
            return [f"{title}, but only by forfeits.", f"{forfeited}, so this ranks nobody's play."]
        fair = f"without wins by forfeit {best.name} scores {played[best.name]:.3f}"
        if played[leader := max(played, key=played.__getitem__)] > played[best.name]:
            fair += f", behind {leader} at {played[leader]:.3f}"
        if self.level_with_first and best.record.opponent_forfeits:
            lead = lead.replace("could be luck", "could be luck or forfeits")
        return [f"{title}.", f"{forfeited}; {fair}.", lead]


@takes_run_options
def tournament(
    players: Iterable[PlayerSpec], *, games: int = 10, **options: Unpack[RunOptions]
) -> Tournament:
    """Play every two of some players against each other.

    Args:
        players: Policies, names and paths, which may include fields and folders of bots.
        games: The matches between each two.

    >>> len(tournament(["rock", "paper", "scissors"], games=2, rounds=30).matches)
    6
    """
    field = load_opponents(players, options["signs"])
    run = Run("tournament", field, [], games, options)
    run.expect(precision(run.plan.games * (len(field) - 1)))
    run.play(run.plan.games)
    return Tournament(run.plan, run.matches, run.match_ids)

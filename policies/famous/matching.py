"""The history-matching machine, of which many RPSContest bots are settings."""

from collections.abc import Sequence

import numpy as np

from policies.famous.guessers import Guesser
from policies.famous.suffixes import StreamHistory
from policies.famous.tables import (
    MetaScores,
    RecentResults,
    RecentScores,
    ScoreTable,
    TableScores,
    with_shifts,
)
from policies.rules import Distribution, Rules, read_only
from policies.settings import require_setting
from policies.simple import Prepared


class HistoryMatcher(Prepared):
    """Guesses their next move in many ways, and answers the guess with the best record.

    Args:
        guessers: The ways to guess, such as `Matches()`.
        tables: Ways to score the guesses. Each picks its best guess.
        meta: The table that chooses among the picks or, without `tables`, among the guesses.
        shifts: The guesses are taken as they are, then plus each of these.
        meta_shifts: The picks are taken as they are, then plus each of these.
        unsure_below: If the chosen score is under this, it turns to `when_unsure`.
        when_unsure: "random" play, or "frequency": a guess of a random past move of theirs.
        tie_chance: The probability of playing its guess rather than what beats it.
        opening: `(low, high)`. It plays at random whenever a random integer in that range,
            ends included, exceeds the number of rounds so far.
    """

    three_signs_only = True

    def __init__(
        self,
        guessers: Sequence[Guesser],
        tables: Sequence[ScoreTable],
        meta: ScoreTable | RecentResults,
        shifts: Sequence[int] = (2, 1),
        meta_shifts: Sequence[int] = (),
        unsure_below: float | None = None,
        when_unsure: str = "random",
        tie_chance: float = 0,
        opening: tuple[int, int] = (0, 0),
    ) -> None:
        require_setting(
            len(guessers) > 0 and all(isinstance(guesser, Guesser) for guesser in guessers),
            self,
            "give at least one guesser, such as Matches()",
        )
        require_setting(
            all(isinstance(table, ScoreTable) for table in tables)
            and isinstance(meta, ScoreTable | RecentResults),
            self,
            "give each table as a ScoreTable, and meta as a ScoreTable or RecentResults",
        )
        require_setting(
            isinstance(meta, RecentResults) or not (meta.own or meta.reset == "other miss"),
            self,
            "give a meta table that is not `own` and has no 'other miss' reset",
        )
        require_setting({*shifts, *meta_shifts} <= {1, 2}, self, "give shifts of 1 or 2")
        require_setting(
            when_unsure in ("random", "frequency"), self, "set when_unsure to random or frequency"
        )
        require_setting(0 <= tie_chance <= 1, self, "give a tie_chance from 0 to 1")
        require_setting(opening[0] <= opening[1], self, "give the opening as (low, high)")
        self.guessers = guessers
        self.tables = tables
        self.meta = meta
        self.shifts = shifts
        self.meta_shifts = meta_shifts
        self.unsure_below = unsure_below
        self.when_unsure = when_unsure
        self.tie_chance = tie_chance
        self.opening = opening

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        self._history = StreamHistory(max(guesser.reach for guesser in self.guessers))
        guess, pick = rng.integers(3, size=2).tolist()
        width = sum(guesser.width for guesser in self.guessers) * (1 + len(self.shifts))
        self._guesses = self._picks = bytes([guess]) * width
        self._table_scores = TableScores(self.tables, width) if self.tables else None
        if self.tables:
            self._picks = bytes([pick]) * len(self.tables) * (1 + len(self.meta_shifts))
        self._meta_scores = (
            MetaScores(self.meta, len(self._picks))
            if isinstance(self.meta, ScoreTable)
            else RecentScores(self.meta, len(self._picks))
        )
        tie = self.tie_chance
        self._answers = read_only((1 - tie) * rules.replies + tie * rules.pure)

    def update(self, mine: int, theirs: int) -> None:
        self._history.append(mine, theirs)
        self._meta_scores.update(self._picks, theirs)
        old = self._guesses
        guesses: list[int] = []
        for guesser in self.guessers:
            guesses += guesser.guess(self._history, old[len(guesses) :], self.rng)
        self._guesses = self._picks = with_shifts(bytes(guesses), self.shifts)
        if self._table_scores:
            self._table_scores.update(old, mine, theirs)
            self._picks = with_shifts(self._table_scores.picks(self._guesses), self.meta_shifts)
        self.ready = self._last_step(*self._meta_scores.best(self._picks))

    def _last_step(self, guess: int, score: float) -> Distribution:
        rounds = len(self._history.mine)
        if self.unsure_below is None or score >= self.unsure_below:
            answer = self._answers[guess]
        elif self.when_unsure == "frequency":
            answer = np.dot([count / rounds for count in self._history.their_counts], self._answers)
        else:
            return self.rules.equilibrium
        low, high = self.opening
        if rounds >= high:
            return answer
        chance = min(1, (high - rounds) / (high - low + 1))
        return chance * self.rules.equilibrium + (1 - chance) * answer

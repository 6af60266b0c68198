"""The history-matching machine, of which many RPSContest bots are settings."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np

from policies.famous.guessers import Guesser
from policies.famous.sharing import SharingPolicy
from policies.famous.tables import GUESS_SPAN, RecentResults, ScoreBoard, ScoreTable
from policies.ranges import NOT_EMPTY, AnyNumber, CountFromZero, OneOf, Range, Share
from policies.rules import Distribution, Rules, read_only
from policies.settings import require_setting


class HistoryMatcher(SharingPolicy):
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

    def __init__(
        self,
        guessers: Annotated[Sequence[Guesser], NOT_EMPTY],
        tables: Sequence[ScoreTable],
        meta: ScoreTable | RecentResults,
        shifts: Sequence[Annotated[int, Range(1, 2)]] = (2, 1),
        meta_shifts: Sequence[Annotated[int, Range(1, 2)]] = (),
        unsure_below: AnyNumber | None = None,
        when_unsure: Annotated[str, OneOf(["random", "frequency"])] = "random",
        tie_chance: Share = 0,
        opening: tuple[CountFromZero, CountFromZero] = (0, 0),
    ) -> None:
        require_setting(not meta.own, self, "give a meta table that is not `own`")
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
        self.work.match_up_to(max(guesser.reach for guesser in self.guessers))
        self._board = board = self.work.machine(ScoreBoard)
        guess, pick = rng.integers(3, size=2).tolist()
        width = sum(guesser.width for guesser in self.guessers)
        self._slot, self._first = len(board.guesses), GUESS_SPAN * sum(map(len, board.guesses))
        board.guesses.append(bytes([guess]) * width)
        sources = [
            self._first + GUESS_SPAN * place + shift
            for shift in (0, *self.shifts)
            for place in range(width)
        ]
        tables = [board.add_table(table, self.seat, sources, self._first) for table in self.tables]
        if tables:
            shifts = (0, *self.meta_shifts)
            opening = self._first + (pick - guess) % 3
            self._meta = board.add_table(self.meta, self.seat, tables * len(shifts), opening)
            board.follow(self._meta, tables, shifts)
        else:
            self._meta = board.add_table(self.meta, self.seat, sources, self._first)
        tie = self.tie_chance
        self._answers = read_only((1 - tie) * rules.replies + tie * rules.pure)
        self._answer_to = list(self._answers) * GUESS_SPAN

    def decide(self) -> None:
        board, history, rng, guesses = self._board, self.history, self.rng, b""
        old = board.guesses[self._slot]
        for guesser in self.guessers:
            guesses += guesser.guess(history, old[len(guesses) :], rng)
        board.guesses[self._slot] = guesses
        cell = board.best[self._meta]
        self.ready = self._answer(cell, board.scores.item(cell))

    def predict_before_draws(self) -> Distribution:
        if not self.rounds:
            return self.ready
        cell = self._board.best[self._meta]
        place, shift = divmod(self._board.sources.item(cell) - self._first, GUESS_SPAN)
        for guesser in self.guessers:
            if 0 <= place < guesser.width and (drawn := guesser.drawn_from(self.history, place)):
                answer = sum(self._answer_to[guess + shift] for guess in drawn) / len(drawn)
                return self._last_step(answer, self._board.scores.item(cell))
            place -= guesser.width
        return self.ready

    def _answer(self, cell: int, score: float) -> Distribution:
        """The play that follows from a cell of the meta table being the best, with this score."""
        place, shift = divmod(self._board.sources.item(cell) - self._first, GUESS_SPAN)
        return self._last_step(
            self._answer_to[self._board.guesses[self._slot][place] + shift], score
        )

    def _last_step(self, answer: Any, score: float) -> Distribution:
        if self.unsure_below is not None and score < self.unsure_below:
            if self.when_unsure == "random":
                return self.rules.equilibrium
            shares = [count / self.rounds for count in self.history.their_counts]
            answer = np.dot(shares, self._answers)
        low, high = self.opening
        if self.rounds >= high:
            return answer
        chance = min(1, (high - self.rounds) / (high - low + 1))
        return chance * self.rules.equilibrium + (1 - chance) * answer

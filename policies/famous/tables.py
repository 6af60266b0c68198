"""The history-matching machine's score tables, which pick among guesses."""

from collections.abc import Sequence
from itertools import cycle, product
from typing import Annotated

import numpy as np

from policies.famous.sharing import SharedWork
from policies.part import Part
from policies.ranges import AnyNumber, OneOf, Range, Share

# Each guess is laid out with its shifts, far enough for a shift of a shift.
GUESS_SPAN = 5
_GUESS_SHIFTS = (np.arange(3)[:, None] + np.arange(GUESS_SPAN)) % 3


class ScoreTable(Part):
    """A rule for scoring guesses: multiply by `decay`, then add `hit`, `tie` or `anti`.

    Those are for a move equal to the guess, to the guess plus 1, and to the guess plus 2.
    `reset` sets a score to 0 instead: on "anti", on any "miss", or on every "other miss".
    Scores begin at `start`, a number or a list that is repeated over the guesses.
    An `own` table scores against my move, not theirs, and picks its best guess plus 1.
    """

    wanted_as = "a ScoreTable"

    def __init__(
        self,
        decay: Share = 0.9,
        hit: AnyNumber = 1,
        tie: AnyNumber = 0,
        anti: AnyNumber = -1,
        reset: Annotated[str, OneOf(["anti", "miss", "other miss"])] | None = None,
        start: AnyNumber | Sequence[AnyNumber] = 0,
        own: bool = False,
    ) -> None:
        self.decay = decay
        self.gains = (hit, tie, anti)
        self.reset = reset
        self.start = start
        self.own = own

    def effect(self, outcome: int, spared: bool) -> tuple[float, float]:
        """The factor and the gain for a hit (0), tie (1) or anti (2). `spared` skips a reset."""
        resets = outcome == 2 if self.reset == "anti" else outcome > 0 and self.reset is not None
        return (0, 0) if resets and not spared else (self.decay, self.gains[outcome])

    def transitions(self) -> list[list[tuple[float, float, int]]]:
        """The factor, the gain and the next state, for each state of a guess and each outcome."""
        states = range(2 if self.reset == "other miss" else 1)
        return [
            [(*self.effect(k, state > 0), (state + (k > 0)) % len(states)) for k in range(3)]
            for state in states
        ]


class RecentResults(Part):
    """A table of each guess's last `length` results: 1 for a hit, -1 for a miss.

    They weigh 1, 4, 9 and so on, from the oldest.
    """

    wanted_as = "RecentResults"
    start = 0
    own = False

    def __init__(self, length: Annotated[int, Range(1, 10)] = 5) -> None:
        self.length = length

    def transitions(self) -> list[list[tuple[float, float, int]]]:
        """As for a `ScoreTable`. A state is a list of results, the oldest first."""
        records = [r for n in range(self.length + 1) for r in product((1, -1), repeat=n)]
        effects = {
            record: (0.0, sum(age * age * result for age, result in enumerate(record, 1)), state)
            for state, record in enumerate(records)
        }
        return [[effects[(*r, result)[-self.length :]] for result in (1, -1, -1)] for r in records]


class ScoreBoard:
    """The running scores of all the tables of all the bots that share their work.

    Each bot leaves its guesses in its slot of `guesses`. A table is a line of cells, each of
    which scores one `source`: `GUESS_SPAN * guess + shift`, with the guesses numbered across the
    slots. A cell of a meta table takes its source from the best cell of another table.
    After a round, `best[table]` is that table's first best cell.
    """

    def __init__(self, work: SharedWork) -> None:
        self.guesses: list[bytes] = []
        self._lines: list[range] = []
        self._cells: list[tuple[int, int, int, float]] = []
        self._links: list[tuple[int, int, int]] = []
        self._effects = np.zeros((9, 3, 0))
        self._work = work

    def add_table(
        self,
        table: ScoreTable | RecentResults,
        seat: int,
        sources: Sequence[int],
        opening: int,
    ) -> int:
        """Add a table, and return its number. In the first round, every cell scores `opening`."""
        first, state = len(self._cells), self._effects.shape[2]
        self._lines.append(range(first, first + len(sources)))
        # An own table holds its guesses plus 1, which is what it picks.
        for source, start in zip(sources, cycle(np.ravel(table.start).tolist())):
            guess, shift = divmod(source, GUESS_SPAN)
            held = GUESS_SPAN * guess + (shift + table.own) % 3
            self._cells.append((held, opening + table.own, state, start))
        moves = np.divmod(np.arange(9), 3)[int(seat == table.own)]
        outcomes = (moves[:, None] + table.own - np.arange(3)) % 3
        effects = np.array(table.transitions(), float)[:, outcomes].transpose(1, 3, 0, 2)
        effects[:, 2] = state + 3 * effects[:, 2]
        self._effects = np.concatenate([self._effects, effects.reshape(9, 3, -1)], axis=2)
        return len(self._lines) - 1

    def follow(self, meta: int, tables: Sequence[int], shifts: Sequence[int]) -> None:
        """Have a table score the picks of these others, plus each shift in turn."""
        picks = product(shifts, tables)
        self._links += [(cell, t, s) for cell, (s, t) in zip(self._lines[meta], picks, strict=True)]

    def line(self, table: int) -> slice:
        """Where a table's cells are in `scores` and `sources`."""
        return slice(self._lines[table].start, self._lines[table].stop)

    def _lay_out(self) -> np.ndarray:
        sources, opening, states, starts = map(np.array, zip(*self._cells, strict=True))
        self.sources: np.ndarray = sources
        self.scores: np.ndarray = starts.astype(float)
        self._states = states
        self._has_states = self._effects.shape[2] > 3 * len(self._lines)
        self._by_round = [(f, g, s.astype(np.intp)) for f, g, s in self._effects]
        self._linked, self._followed, self._shifts = (
            np.array(self._links, np.intp).reshape(-1, 3).T.copy()
        )
        # A short line is filled up by repeating itself, which cannot change its first best.
        widest = max(map(len, self._lines))
        self._grid = np.array([np.resize(line, widest) for line in self._lines])
        self._firsts = self._grid[:, 0].copy()
        return opening

    def advance(self, mine: int, theirs: int) -> None:
        """Score the guesses that were made for this round."""
        scored = self._lay_out() if self._work.rounds == 1 else self.sources
        factors, gains, states = self._by_round[3 * mine + theirs]
        shifted = _GUESS_SHIFTS.take(np.frombuffer(b"".join(self.guesses), np.uint8), 0)
        places = shifted.take(scored)
        places += self._states
        self.scores *= factors.take(places)
        self.scores += gains.take(places)
        if self._has_states:
            self._states = states.take(places)
        best = self.scores.take(self._grid).argmax(1)
        best += self._firsts
        self.sources[self._linked] = self.sources.take(best.take(self._followed)) + self._shifts
        self.best: list[int] = best.tolist()

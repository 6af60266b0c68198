"""The history-matching machine's score tables, which pick among guesses."""

from collections.abc import Sequence

import numpy as np

from policies.part import Part
from policies.settings import require_setting

_PLUS_SHIFT = [bytes((move + shift) % 3 for move in range(256)) for shift in range(3)]


def with_shifts(moves: bytes, shifts: Sequence[int]) -> bytes:
    """The moves, followed by all of them plus each shift in turn."""
    joined = moves
    for shift in shifts:
        joined += moves.translate(_PLUS_SHIFT[shift])
    return joined


class ScoreTable(Part):
    """A rule for scoring guesses: multiply by `decay`, then add `hit`, `tie` or `anti`.

    Those are for a move equal to the guess, to the guess plus 1, and to the guess plus 2.
    `reset` sets a score to 0 instead: on "anti", on any "miss", or on every "other miss".
    Scores begin at `start`, a number or a list that is repeated over the guesses.
    An `own` table scores against my move, not theirs, and picks its best guess plus 1.
    """

    def __init__(
        self,
        decay: float = 0.9,
        hit: float = 1,
        tie: float = 0,
        anti: float = -1,
        reset: str | None = None,
        start: float | Sequence[float] = 0,
        own: bool = False,
    ) -> None:
        require_setting(0 <= decay <= 1, self, "give a decay from 0 to 1")
        require_setting(
            reset in (None, "anti", "miss", "other miss"),
            self,
            "set reset to None, 'anti', 'miss' or 'other miss'",
        )
        self.decay = decay
        self.gains = (hit, tie, anti)
        self.reset = reset
        self.start = start
        self.own = own

    def effect(self, outcome: int, spared: bool) -> tuple[float, float]:
        """The factor and the gain for a hit (0), tie (1) or anti (2). `spared` skips a reset."""
        resets = outcome == 2 if self.reset == "anti" else outcome > 0 and self.reset is not None
        return (0, 0) if resets and not spared else (self.decay, self.gains[outcome])


def _outcomes_in(tables: Sequence[ScoreTable]) -> np.ndarray:
    """Hit (0), tie (1) or anti (2), by joint round, table and guess."""
    mine, theirs = np.divmod(np.arange(9), 3)
    moves = np.array([mine if table.own else theirs for table in tables]).T
    return (moves[:, :, None] - np.arange(3)) % 3


def _table_effects(tables: Sequence[ScoreTable], spared: bool) -> list[np.ndarray]:
    """For each joint round: the factors, then the gains, each by table and guess."""
    effects = np.array([[table.effect(k, spared) for k in range(3)] for table in tables], float)
    chosen = effects[np.arange(len(tables))[:, None], _outcomes_in(tables)]
    return list(chosen.transpose(0, 3, 1, 2).copy())


class TableScores:
    """The running scores of `size` guesses in several tables, updated as one array."""

    def __init__(self, tables: Sequence[ScoreTable], size: int) -> None:
        self.scores = np.array([np.resize(table.start, size) for table in tables], dtype=float)
        self._own = [int(table.own) for table in tables]
        self._effects = _table_effects(tables, spared=False)
        self._odd_misses = None
        alternating = np.array([[table.reset == "other miss"] for table in tables])
        if alternating.any():
            self._odd_misses = np.zeros(self.scores.shape, bool)
            self._spared = _table_effects(tables, spared=True)
            self._flips = list((_outcomes_in(tables) > 0) & alternating)

    def update(self, guesses: bytes, mine: int, theirs: int) -> None:
        """Score the guesses that were made for this round."""
        joint = 3 * mine + theirs
        moves = np.frombuffer(guesses, np.uint8)
        effects = self._effects[joint].take(moves, 2)
        if self._odd_misses is not None:
            np.copyto(effects, self._spared[joint].take(moves, 2), where=self._odd_misses)
            self._odd_misses ^= self._flips[joint].take(moves, 1)
        self.scores *= effects[0]
        self.scores += effects[1]

    def picks(self, guesses: bytes) -> bytes:
        """Each table's pick. The first best guess wins a tie."""
        best = self.scores.argmax(1).tolist()
        return bytes([(guesses[best[table]] + own) % 3 for table, own in enumerate(self._own)])


class MetaScores:
    """The running scores of a few picks in one table. For so few, lists beat arrays."""

    def __init__(self, table: ScoreTable, size: int) -> None:
        self._scores = np.resize(table.start, size).tolist()
        effects = [[table.effect((move - g) % 3, False) for g in range(3)] for move in range(3)]
        self._factors = [[factor for factor, _ in by_guess] for by_guess in effects]
        self._gains = [[gain for _, gain in by_guess] for by_guess in effects]

    def update(self, guesses: bytes, theirs: int) -> None:
        """Score the guesses that were made for this round."""
        scores, factors, gains = self._scores, self._factors[theirs], self._gains[theirs]
        for index, guess in enumerate(guesses):
            scores[index] = scores[index] * factors[guess] + gains[guess]

    def best(self, guesses: bytes) -> tuple[int, float]:
        """The first best guess, and its score."""
        score = max(self._scores)
        return guesses[self._scores.index(score)], score


class RecentResults(Part):
    """A table of each guess's last `length` results: 1 for a hit, -1 for a miss.

    They weigh 1, 4, 9 and so on, from the oldest.
    """

    def __init__(self, length: int = 5) -> None:
        require_setting(length in range(1, 11), self, "give a length from 1 to 10")
        self.length = length


class RecentScores:
    """The running scores of `size` guesses in a `RecentResults` table."""

    def __init__(self, table: RecentResults, size: int) -> None:
        # A record is a 1 followed by a bit for each result, the oldest first.
        full = 1 << table.length
        self._records = np.ones(size, np.intp)
        self._aged = np.array([2 * r if r < full else 2 * r % full + full for r in range(2 * full)])
        self._worth = np.array([self._score(record) for record in range(2 * full)])
        self._hits = list(np.eye(3, dtype=np.intp))

    @staticmethod
    def _score(record: int) -> int:
        return sum(age * age * (2 * int(hit) - 1) for age, hit in enumerate(f"{record:b}"[1:], 1))

    def update(self, guesses: bytes, theirs: int) -> None:
        """Score the guesses that were made for this round."""
        self._records = self._aged.take(self._records)
        self._records += self._hits[theirs].take(np.frombuffer(guesses, np.uint8))

    def best(self, guesses: bytes) -> tuple[int, float]:
        """The first best guess, and its score."""
        scores = self._worth.take(self._records)
        best = int(scores.argmax())
        return guesses[best], scores.item(best)

"""Greenberg, the winner of the second RoShamBo programming competition."""

import itertools
from functools import lru_cache
from operator import add

import numpy as np

from policies.famous.horizons import POINTS_AGAINST, HorizonScores
from policies.famous.sharing import SharedWork, SharingPolicy
from policies.rules import Distribution, Rules

_GREENBERG_HORIZONS = (10, 20, 30, 40, 49, None)
_GREENBERG_PLACES = np.array([27, 9, 3, 1])


def _follower_tables() -> tuple[np.ndarray, np.ndarray]:
    """Two tables over the lists of up to three latest followers, the empty list first.

    One gives the list after a new follower. The other gives three moves as a number in base 3:
    those that beat its latest, beat its commonest and lose only to its rarest. It is indexed by
    the old number too, because a list that is too short leaves a move as it was.
    """
    lists = [moves for length in range(4) for moves in itertools.product(range(3), repeat=length)]
    successors = [[lists.index((*moves, move)[-3:]) for move in (2, 1, 0)] for moves in lists]
    recent = np.tile(np.indices((3, 3, 3)).reshape(3, 27).T, (len(lists), 1, 1))
    for number, moves in enumerate(lists[1:], 1):
        recent[number, :, 0] = (moves[-1] + 1) % 3
        if len(moves) == 3:
            recent[number, :, 1] = (max((2, 1, 0), key=moves.count) + 1) % 3
            recent[number, :, 2] = (min((2, 1, 0), key=moves.count) + 2) % 3
    # A list is known by where its line of both tables begins.
    return 27 * np.tile(successors, 9), recent @ (9, 3, 1)


def _context_candidates() -> np.ndarray:
    """A context's six candidates, from the three above and its commonest, rarest and error."""
    latest, recent, recent_rare, commonest, rarest, error = np.indices((3,) * 6)
    six = [latest, recent, -commonest, recent + 2 - error, recent_rare, 1 - rarest]
    return (np.stack(six, -1) % 3).astype(np.uint8).reshape(-1, 6)


_FOLLOWER_SUCCESSORS, _RECENT_CANDIDATES = _follower_tables()
_CONTEXT_CANDIDATES = _context_candidates()


class _GreenbergContexts:
    """Each seat's 24 contexts, updated as arrays. `candidates` has six moves for each.

    Each context owns a block of rows in one table, a row for each value of its last few symbols.
    It also has a twin, with a row for each value of its last error. Moves count down from
    scissors there, because the highest sign wins a tie. At first, every stream reads as zeros.
    """

    def __init__(self, work: SharedWork) -> None:
        self._histories = work.histories
        contexts = list(itertools.product(range(2), range(3), range(2), range(1, 5)))
        seat, stream, whose, length = np.array(contexts).T
        self._count = count = len(contexts)
        self._bases = np.where(stream == 2, 9, 3)
        self._sizes = self._bases**length
        self._blocks = self._sizes.cumsum() - self._sizes
        self._twins = self._sizes.sum() + 3 * np.arange(count) + 2
        # By joint round: each context's new symbol, the move that it records, and its errors.
        self._inputs = []
        for moves in itertools.product(range(3), repeat=2):
            mine, theirs = np.take(moves, seat), np.take(moves, 1 - seat)
            symbols = np.choose(stream, (mine, theirs, 3 * mine + theirs))
            errors = 2 - (theirs[:, None] + np.arange(3)) % 3
            self._inputs.append((symbols, 2 - np.choose(whose, (mine, theirs)), errors))
        self._threes = 3 * np.arange(count)
        # The first round follows nothing, so it is recorded in a spare row.
        spare = self._twins[-1] + 1
        self._rows = np.full(2 * count, spare)
        self._counts = np.zeros((spare + 1, 3), np.intp)
        self._lists = np.zeros(spare + 1, np.intp)
        self._suffixes, self._listed, self._recent, self._commonest = np.zeros((4, count), np.intp)
        self._offer(_CONTEXT_CANDIDATES.take(self._recent, 0).tobytes())

    def advance(self, mine: int, theirs: int) -> None:
        """Record a round."""
        count, (symbols, followers, errors) = self._count, self._inputs[3 * mine + theirs]
        errors = errors.take(self._threes + self._commonest)
        self._counts.ravel()[self._rows * 3 + np.concatenate((followers, errors))] += 1
        self._lists[self._rows[:count]] = _FOLLOWER_SUCCESSORS.take(self._listed + followers)
        self._suffixes = (self._suffixes * self._bases + symbols) % self._sizes
        rows = self._suffixes + self._blocks
        self._rows = np.concatenate((rows, self._twins - errors))
        self._listed = self._lists.take(rows)
        self._recent = _RECENT_CANDIDATES.take(self._listed + self._recent)
        counts = self._counts.take(self._rows, 0)
        commonest = counts.argmax(1)
        self._commonest = commonest[:count]
        digits = self._recent, self._commonest, counts[:count].argmin(1), commonest[count:]
        self._offer(_CONTEXT_CANDIDATES.take(_GREENBERG_PLACES.dot(digits), 0).tobytes())

    def _offer(self, moves: bytes) -> None:
        # Only the differences matter, and those recur.
        (a, b, c), (x, y, z) = self._histories[0].their_counts, self._histories[1].their_counts
        theirs, mine = (
            _frequency_candidates(a - c, b - c, 0),
            _frequency_candidates(x - z, y - z, 0),
        )
        half = len(moves) // 2
        self.candidates = moves[:half] + mine + theirs, moves[half:] + theirs + mine


@lru_cache(maxsize=4096)
def _frequency_candidates(rock: int, paper: int, scissors: int) -> bytes:
    """Moves that beat the commonest sign and its best reply, or lose only to their opposites."""
    often, worth = (scissors, paper, rock), (paper - rock, rock - scissors, scissors - paper)
    beating = -often.index(max(often)) % 3, -worth.index(max(worth)) % 3
    return bytes((*beating, (1 - often.index(min(often))) % 3, (1 - worth.index(min(worth))) % 3))


class Greenberg(SharingPolicy):
    """Andrzej Nagorko's Greenberg.

    It extends Iocaine Powder with the commonest and the rarest followers of short contexts,
    and with forecasts of its own errors. Orders and ties are those that match the moves of
    OpenSpiel's build of the original.

    Args:
        guessing: Whether to keep its one random candidate. A counter is better without it.
    """

    def __init__(self, guessing: bool = True) -> None:
        self.guessing = guessing

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        self._contexts = self.work.machine(_GreenbergContexts)
        self._scores = self.work.machine(HorizonScores, 24 * 6 + 2 * 4, _GREENBERG_HORIZONS)
        self._slot = self._scores.add_slot(self.seat)
        self._earned = [0] * len(_GREENBERG_HORIZONS)
        self._luck = 0
        self._choose()

    def decide(self) -> None:
        points = POINTS_AGAINST[self.history.theirs[-1]]
        self._earned = [*map(add, self._earned, self._choices.translate(points))]
        self._luck += points[self._guess] - 1
        self._choose()

    def predict_before_draws(self) -> Distribution:
        return self.rules.equilibrium if self._guesses[self._horizon] else self.ready

    def _choose(self) -> None:
        moves = self._scores.choose(self._slot, self._contexts.candidates[self.seat])
        self._guess = int(3 * self.rng.random())
        self._guesses = [False] * len(moves)
        if self.guessing:
            # Every horizon holds the guess to its score over the whole match.
            self._guesses = [score <= self._luck for score in self._scores.highest(self._slot)]
            moves = bytes([self._guess if g else moves[h] for h, g in enumerate(self._guesses)])
        self._choices = moves
        self._horizon = -1 - self._earned[::-1].index(max(self._earned))
        self.ready = self.rules.pure[moves[self._horizon]]

"""Greenberg, the winner of the second RoShamBo programming competition."""

import itertools

import numpy as np

from policies.famous.horizons import HorizonContest
from policies.rules import Rules
from policies.simple import Prepared

_GREENBERG_HORIZONS = (10, 20, 30, 40, 49, None)


def _follower_tables() -> tuple[np.ndarray, np.ndarray]:
    """Two tables over the lists of up to three latest followers, the empty list first.

    One gives the list after a new follower. The other gives a context's six candidates from
    its list, its commonest and rarest follower overall, and its likeliest error.
    """
    lists = [moves for length in range(4) for moves in itertools.product(range(3), repeat=length)]
    successors = [[lists.index((*moves, move)[-3:]) for move in range(3)] for moves in lists]
    index, commonest, rarest, error = np.indices((len(lists), 3, 3, 3))
    beat_latest = np.array([moves[-1] + 1 if moves else 0 for moves in lists])[index]
    recent = np.array([[moves.count(move) for move in range(3)] for moves in lists])[index]
    beat_recent = recent.argmax(-1) + 1
    # A move plus 2 loses only to that move.
    candidates = [
        beat_latest,
        beat_recent,
        commonest + 1,
        beat_recent + error,
        recent.argmin(-1) + 2,
        rarest + 2,
    ]
    return np.array(successors), (np.stack(candidates, -1) % 3).astype(np.uint8)


_FOLLOWER_SUCCESSORS, _FOLLOWER_CANDIDATES = _follower_tables()


class _GreenbergContexts:
    """The 24 contexts, each with its six candidates, updated as arrays.

    Every context has a twin whose stream is its own errors, so 48 counters advance together.
    Each owns a block of rows in one table, a row for each value of its last few symbols.
    Before the first round, every stream reads as zeros.
    """

    def __init__(self) -> None:
        contexts = list(itertools.product(range(3), range(1, 5), range(2)))
        self._count = count = len(contexts)
        bases = [9 if stream == 2 else 3 for stream, _, _ in contexts]
        sizes = [base**length for base, (_, length, _) in zip(bases, contexts, strict=True)]
        self._bases = np.array(bases + [3] * count)
        self._sizes = np.array(sizes + [9] * count)
        self._blocks = self._sizes.cumsum() - self._sizes
        # By joint round: each context's new symbol, and the move that it records.
        self._inputs = [
            np.array([[(t, m, 3 * m + t)[s], (t, m)[whose]] for s, _, whose in contexts]).T.copy()
            for m, t in itertools.product(range(3), repeat=2)
        ]
        # By their move and a context's commonest follower: the error of the move that beats it.
        self._errors = [(theirs - np.arange(3) - 1) % 3 for theirs in range(3)]
        self._input = np.zeros((2, 2 * count), np.intp)
        self._suffixes = np.zeros(2 * count, np.intp)
        self._rows = self._blocks
        self._counts = np.zeros((self._sizes.sum(), 3), np.intp)
        self._lists = np.zeros(self._sizes.sum(), np.intp)
        self._commonest = np.zeros(count, np.intp)

    def advance(self, mine: int, theirs: int) -> bytes:
        """Record a round, and return every context's candidates."""
        count, rows = self._count, self._rows
        symbols, followers = self._input[0], self._input[1]
        self._input[:, :count] = self._inputs[3 * mine + theirs]
        self._input[:, count:] = self._errors[theirs][self._commonest]
        self._counts.ravel()[rows * 3 + followers] += 1
        self._lists[rows] = _FOLLOWER_SUCCESSORS[self._lists[rows], followers]
        self._suffixes = (self._suffixes * self._bases + symbols) % self._sizes
        self._rows = rows = self._suffixes + self._blocks

        counts = self._counts.take(rows, 0)
        commonest, rarest = counts.argmax(1), counts[:count].argmin(1)
        self._commonest, errors = commonest[:count], commonest[count:]
        lists = self._lists[rows[:count]]
        return _FOLLOWER_CANDIDATES[lists, self._commonest, rarest, errors].tobytes()


def _frequency_candidates(counts: list[int]) -> list[int]:
    """Moves that beat the commonest sign and its best reply, or lose only to their opposites."""
    rock, paper, scissors = counts
    payoffs = [scissors - paper, rock - scissors, paper - rock]
    return [
        (counts.index(max(counts)) + 1) % 3,
        (payoffs.index(max(payoffs)) + 1) % 3,
        (counts.index(min(counts)) + 2) % 3,
        (payoffs.index(min(payoffs)) + 2) % 3,
    ]


class Greenberg(Prepared):
    """Andrzej Nagorko's Greenberg.

    It extends Iocaine Powder with the commonest and the rarest followers of short contexts,
    and with forecasts of its own errors.
    """

    three_signs_only = True

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        self._contexts = _GreenbergContexts()
        self._my_counts, self._their_counts = [0, 0, 0], [0, 0, 0]
        self._contest = HorizonContest(1 + 2 * 4 + 24 * 6, _GREENBERG_HORIZONS, meta_shifts=())

    def update(self, mine: int, theirs: int) -> None:
        self._my_counts[mine] += 1
        self._their_counts[theirs] += 1
        overall = [
            int(3 * self.rng.random()),
            *_frequency_candidates(self._their_counts),
            *_frequency_candidates(self._my_counts),
        ]
        candidates = bytes(overall) + self._contexts.advance(mine, theirs)
        self.ready = self.rules.pure[self._contest.choose(theirs, candidates)]

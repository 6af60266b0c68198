"""Greenberg, the winner of the second RoShamBo programming competition."""

import itertools

import numpy as np

from policies.famous.horizons import PAYOFF_AGAINST, HorizonScores
from policies.rules import Rules
from policies.simple import Prepared

_GREENBERG_HORIZONS = (10, 20, 30, 40, 49, None)
_KEEP = 3


def _follower_tables() -> tuple[np.ndarray, np.ndarray]:
    """Two tables over the lists of up to three latest followers, the empty list first.

    One gives the list after a new follower. The other gives the candidates that beat its
    latest, beat its commonest and lose only to its rarest; or `_KEEP` if it is too short.
    """
    lists = [moves for length in range(4) for moves in itertools.product(range(3), repeat=length)]
    successors = [[lists.index((*moves, move)[-3:]) for move in range(3)] for moves in lists]
    candidates = [
        [
            (moves[-1] + 1) % 3 if moves else _KEEP,
            (max((2, 1, 0), key=moves.count) + 1) % 3 if len(moves) == 3 else _KEEP,
            (min((2, 1, 0), key=moves.count) + 2) % 3 if len(moves) == 3 else _KEEP,
        ]
        for moves in lists
    ]
    return np.array(successors), np.array(candidates)


_FOLLOWER_SUCCESSORS, _RECENT_CANDIDATES = _follower_tables()


def _context_candidates() -> np.ndarray:
    """A context's six candidates, from the three above and its commonest, rarest and error.

    The last three count down from scissors, because the highest sign wins a tie.
    """
    latest, recent, recent_rare, commonest, rarest, error = np.indices((3,) * 6)
    six = [latest, recent, -commonest, recent + 2 - error, recent_rare, 1 - rarest]
    return (np.stack(six, -1) % 3).astype(np.uint8)


_CONTEXT_CANDIDATES = _context_candidates()


class _GreenbergContexts:
    """The 24 contexts, each with its six `candidates`, updated as arrays.

    Every context has a twin whose stream is its own last error, so 48 counters advance
    together. Each owns a block of rows in one table, a row for each value of its last few
    symbols. Before the first round, every stream reads as zeros.
    """

    def __init__(self) -> None:
        contexts = list(itertools.product(range(3), range(2), range(1, 5)))
        self._count = count = len(contexts)
        bases = [9 if stream == 2 else 3 for stream, _, _ in contexts]
        sizes = [base**length for base, (_, _, length) in zip(bases, contexts, strict=True)]
        self._bases = np.array(bases + [3] * count)
        self._sizes = np.array(sizes + [3] * count)
        self._blocks = self._sizes.cumsum() - self._sizes
        # By joint round: each context's new symbol, and the move that it records.
        self._inputs = [
            np.array([[(m, t, 3 * m + t)[s], (m, t)[whose]] for s, whose, _ in contexts]).T.copy()
            for m, t in itertools.product(range(3), repeat=2)
        ]
        self._errors = [(theirs - np.arange(3)) % 3 for theirs in range(3)]
        self._input = np.zeros((2, 2 * count), np.intp)
        self._suffixes = np.zeros(2 * count, np.intp)
        # The first round follows nothing, so it is recorded in a spare row.
        self._rows = np.full(2 * count, self._sizes.sum())
        self._counts = np.zeros((self._sizes.sum() + 1, 3), np.intp)
        self._lists = np.zeros(self._sizes.sum() + 1, np.intp)
        self._recent = np.zeros((count, 3), np.intp)
        self.candidates = np.tile(_CONTEXT_CANDIDATES[0, 0, 0, 0, 0, 0], (count, 1))

    def advance(self, mine: int, theirs: int) -> None:
        """Record a round."""
        count, rows = self._count, self._rows
        symbols, followers = self._input[0], self._input[1]
        self._input[:, :count] = self._inputs[3 * mine + theirs]
        self._input[:, count:] = self._errors[theirs][self.candidates[:, 2]]
        self._counts.ravel()[rows * 3 + 2 - followers] += 1
        self._lists[rows] = _FOLLOWER_SUCCESSORS[self._lists[rows], followers]
        self._suffixes = (self._suffixes * self._bases + symbols) % self._sizes
        self._rows = rows = self._suffixes + self._blocks

        recent = _RECENT_CANDIDATES.take(self._lists[rows[:count]], 0)
        np.copyto(self._recent, recent, where=recent != _KEEP)
        counts = self._counts.take(rows, 0)
        commonest, rarest = counts.argmax(1), counts[:count].argmin(1)
        overall = commonest[:count], rarest, commonest[count:]
        self.candidates = _CONTEXT_CANDIDATES[(*self._recent.T, *overall)]


def _frequency_candidates(counts: list[int]) -> list[int]:
    """Moves that beat the commonest sign and its best reply, or lose only to their opposites."""
    rock, paper, scissors = counts
    worths = (scissors, paper, rock), (paper - rock, rock - scissors, scissors - paper)
    beating = [-worth.index(max(worth)) % 3 for worth in worths]
    return beating + [(1 - worth.index(min(worth))) % 3 for worth in worths]


class Greenberg(Prepared):
    """Andrzej Nagorko's Greenberg.

    It extends Iocaine Powder with the commonest and the rarest followers of short contexts,
    and with forecasts of its own errors. Orders and ties are those that match the moves of
    OpenSpiel's build of the original.

    Args:
        guessing: Whether to keep its one random candidate. A counter is better without it.
    """

    three_signs_only = True

    def __init__(self, guessing: bool = True) -> None:
        self.guessing = guessing

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        self._contexts = _GreenbergContexts()
        self._my_counts, self._their_counts = [0, 0, 0], [0, 0, 0]
        self._scores = HorizonScores(24 * 6 + 2 * 4, _GREENBERG_HORIZONS)
        self._earned = [0] * len(_GREENBERG_HORIZONS)
        self._luck = 0
        self._choose()

    def update(self, mine: int, theirs: int) -> None:
        self._my_counts[mine] += 1
        self._their_counts[theirs] += 1
        self._contexts.advance(mine, theirs)
        self._scores.update(theirs)
        payoff = PAYOFF_AGAINST[theirs]
        self._earned = [t + payoff[m] for t, m in zip(self._earned, self._choices, strict=True)]
        self._luck += payoff[self._guess]
        self._choose()

    def _choose(self) -> None:
        overall = _frequency_candidates(self._my_counts) + _frequency_candidates(self._their_counts)
        moves, scores = self._scores.best(self._contexts.candidates.tobytes() + bytes(overall))
        self._guess = int(3 * self.rng.random())
        if self.guessing:
            # Every horizon holds the guess to its score over the whole match.
            pairs = zip(moves, scores, strict=True)
            moves = [move if score > self._luck else self._guess for move, score in pairs]
        self._choices = moves
        last_best = max(reversed(range(len(moves))), key=self._earned.__getitem__)
        self.ready = self.rules.pure[moves[last_best]]

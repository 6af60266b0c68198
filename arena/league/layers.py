"""The layers of a meta-predictor, each of which scores guesses and passes on the best."""

import random
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from arena.league.past import Past, Reader
from policies.famous.tables import ScoreTable

ROTATIONS = (np.arange(3)[:, None] + np.arange(3)) % 3


class Layer(Reader):
    """Scores the three rotations of each guess in several ways, and makes a pick for each way.

    With `power` 0 the pick is the best guess. Otherwise the guesses vote with their positive
    scores to that power. `scores` has a line for each way and a column for each rotation.
    """

    power: float
    shifts: NDArray[np.int64]
    scores: NDArray[np.float64]

    def start(self, past: Past, dice: random.Random) -> None:
        super().start(past, dice)
        self._rotated: NDArray[np.int64] | None = None

    def picks(self, guesses: Sequence[int] | NDArray[np.int64]) -> NDArray[np.int64]:
        """Score the last round's guesses, and choose among these."""
        if self._rotated is None:
            self.scores = np.zeros((len(self.shifts), 3 * len(guesses)))
        else:
            self.score(self._rotated, self.past.mine[-1], self.past.theirs[-1])
        rotated = self._rotated = ROTATIONS.take(guesses, axis=0).ravel()
        if self.power:
            votes = (np.maximum(self.scores, 0) ** self.power).dot(rotated[:, None] == ROTATIONS[0])
            return (votes.argmax(axis=1) + self.shifts) % 3
        self.best = self.scores.argmax(axis=1)
        return (rotated.take(self.best) + self.shifts) % 3

    def score(self, guesses: NDArray[np.int64], mine: int, theirs: int) -> None:
        """Bring `scores` up to date."""
        raise NotImplementedError


class Tables(Layer):
    """Decayed and drop-switch scores. With `clip`, none goes negative."""

    def __init__(self, tables: Sequence[ScoreTable], power: float = 0, clip: bool = False) -> None:
        self.tables = tables
        self.power = power
        self.clip = clip

    def start(self, past: Past, dice: random.Random) -> None:
        super().start(past, dice)
        self.shifts = np.array([int(table.own) for table in self.tables])
        self._effects = [self._effect(mine, theirs) for mine in range(3) for theirs in range(3)]

    def _effect(self, mine: int, theirs: int) -> NDArray[np.float64]:
        """What a round does to a score, by [keep or gain, table, guess]."""
        effects = [
            [t.effect(((mine if t.own else theirs) - guess) % 3, False) for t in self.tables]
            for guess in range(3)
        ]
        return np.array(effects, float).T.copy()

    def score(self, guesses: NDArray[np.int64], mine: int, theirs: int) -> None:
        effects = self._effects[3 * mine + theirs].take(guesses, axis=2)
        self.scores *= effects[0]
        self.scores += effects[1]
        if self.clip:
            np.maximum(self.scores, 0, out=self.scores)


class Windows(Layer):
    """Payoffs over the last so many rounds, as in Iocaine Powder and Greenberg."""

    def __init__(self, windows: Sequence[int], power: float = 0) -> None:
        self.windows = windows
        self.power = power

    def start(self, past: Past, dice: random.Random) -> None:
        super().start(past, dice)
        self.shifts = np.zeros(len(self.windows), np.int64)
        self._payoffs = np.array([[1.0, -1, 0], [0, 1, -1], [-1, 0, 1]])
        self._totals: list[NDArray[np.float64]] = []

    def score(self, guesses: NDArray[np.int64], mine: int, theirs: int) -> None:
        totals = self._totals
        if not totals:
            totals.append(np.zeros(len(guesses)))
        totals.append(totals[-1] + self._payoffs[theirs].take(guesses))
        self.scores = totals[-1] - [totals[-min(w + 1, len(totals))] for w in self.windows]

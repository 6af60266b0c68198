"""Second-guessing over several horizons, as Iocaine Powder introduced it."""

from collections.abc import Sequence

import numpy as np

from policies.famous.tables import with_shifts

# PAYOFF_AGAINST[theirs] is my payoff for each move, and _PAYOFF_BYTES translates moves to it.
PAYOFF_AGAINST = ((0, 1, -1), (-1, 0, 1), (1, -1, 0))
_PAYOFF_BYTES = [bytes(row[move % 3] % 256 for move in range(256)) for row in PAYOFF_AGAINST]


class HorizonScores:
    """What `size` candidate moves, each taken as it is, plus 1 and plus 2, have earned.

    A horizon is a number of rounds, or `None` for the whole match.
    """

    def __init__(self, size: int, horizons: Sequence[int | None]):
        # A ring of running totals, and one more row that stays 0 for the whole match.
        self._span = span = max(horizon or 0 for horizon in horizons) + 1
        self._totals = np.zeros((span + 1, 3 * size), np.int32)
        slots = np.arange(span)
        starts = [(slots - h) % span if h else np.full(span, span) for h in horizons]
        self._starts = np.stack(starts, axis=1)
        self._slot = 0
        self._latest = self._totals[0]
        self._candidates = b""

    def update(self, theirs: int) -> None:
        """Score the candidates that `best` was last given."""
        self._slot = (self._slot + 1) % self._span
        gains = np.frombuffer(self._candidates.translate(_PAYOFF_BYTES[theirs]), np.int8)
        self._latest = np.add(self._latest, gains, self._totals[self._slot])

    def best(self, candidates: bytes) -> tuple[list[int], list[int]]:
        """For each horizon, the move of the first best candidate, and what it earned."""
        self._candidates = moves = with_shifts(candidates, (1, 2))
        earned = self._latest - self._totals.take(self._starts[self._slot], 0)
        best = earned.argmax(1).tolist()
        return [moves[i] for i in best], [earned.item(pair) for pair in enumerate(best)]


class HorizonContest:
    """Chooses among the horizons' best candidates, also plus each of `meta_shifts`.

    Those are scored over the whole match. The first best wins a tie.
    """

    def __init__(self, size: int, horizons: Sequence[int | None], meta_shifts: Sequence[int]):
        self._scores = HorizonScores(size, horizons)
        self._meta_shifts = meta_shifts
        self._earned = [0] * len(horizons) * (1 + len(meta_shifts))
        self._choices = b""

    def choose(self, theirs: int, candidates: bytes) -> int:
        """Score the last candidates against their move, and choose among the new ones."""
        if self._choices:
            self._scores.update(theirs)
            payoff = PAYOFF_AGAINST[theirs]
            self._earned = [
                total + payoff[move]
                for total, move in zip(self._earned, self._choices, strict=True)
            ]
        self._choices = with_shifts(bytes(self._scores.best(candidates)[0]), self._meta_shifts)
        return self._choices[self._earned.index(max(self._earned))]

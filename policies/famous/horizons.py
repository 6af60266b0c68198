"""Second-guessing over several horizons, as Iocaine Powder introduced it."""

from collections.abc import Sequence

import numpy as np

from policies.famous.sharing import SharedWork

# For each move of theirs, a translation of my moves to points: 0 for a loss, 2 for a win.
POINTS_AGAINST = [bytes.maketrans(b"\0\1\2", row) for row in (b"\1\2\0", b"\0\1\2", b"\2\0\1")]
_PLUS_ONE, _PLUS_TWO = (bytes.maketrans(b"\0\1\2", moves) for moves in (b"\1\2\0", b"\2\0\1"))


def with_shifts(moves: bytes) -> bytes:
    """The moves, then all of them plus 1, then all of them plus 2."""
    return moves + moves.translate(_PLUS_ONE) + moves.translate(_PLUS_TWO)


class HorizonScores:
    """What each bot's `size` candidate moves, as they are, plus 1 and plus 2, have earned.

    A horizon is a number of rounds, or `None` for the whole match. `best[slot]` has the first
    best candidate for each horizon.
    """

    def __init__(self, work: SharedWork, size: int, horizons: Sequence[int | None]) -> None:
        self._work, self._size, self._horizons = work, 3 * size, horizons
        self._span = span = max(horizon or 0 for horizon in horizons) + 1
        places = np.arange(span)
        starts = [(places - h) % span if h else np.full(span, span) for h in horizons]
        self._starts = np.stack(starts, axis=1)
        self._seats: list[int] = []
        self._candidates: list[bytes] = []

    def add_slot(self, seat: int) -> int:
        """Make room for a bot in this seat, before the match."""
        self._seats.append(seat)
        self._candidates.append(b"\3" * self._size)  # No moves yet, which all earn the same.
        # A ring of running totals, and one more row that stays 0 for the whole match.
        self._totals = np.zeros((self._span + 1, len(self._seats) * self._size), np.int32)
        self._latest = self._totals[0]
        self._rank(0)
        return len(self._seats) - 1

    def advance(self, mine: int, theirs: int) -> None:
        """Score the candidates that `choose` was last given."""
        gains = b""
        for slot, seat in enumerate(self._seats):
            gains += self._candidates[slot].translate(POINTS_AGAINST[mine if seat else theirs])
        now = self._work.rounds % self._span
        self._latest = np.add(
            self._latest, np.frombuffer(gains, np.int8).astype(np.int32), self._totals[now]
        )
        self._rank(now)

    def choose(self, slot: int, candidates: bytes) -> bytes:
        """Take a bot's candidates for the next round, and give each horizon's best of them."""
        self._candidates[slot] = moves = with_shifts(candidates)
        return bytes([moves[place] for place in self.best[slot]])

    def highest(self, slot: int) -> list[int]:
        """What each horizon's best candidate has earned, in wins less losses."""
        rounds, best = self._work.rounds, enumerate(self.best[slot])
        return [
            self._earned.item(h, slot, place) - min(self._horizons[h] or rounds, rounds)
            for h, place in best
        ]

    def _rank(self, now: int) -> None:
        earned = self._latest - self._totals.take(self._starts[now], 0)
        self._earned = earned.reshape(len(earned), -1, self._size)
        self.best: list[list[int]] = self._earned.argmax(2).T.tolist()

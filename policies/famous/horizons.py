"""Second-guessing over several horizons, as Iocaine Powder introduced it."""

from collections.abc import Sequence

import numpy as np

from policies.famous.sharing import SharedWork

# PAYOFF_AGAINST[theirs] is my payoff for each move, and _PAYOFF_BYTES translates moves to it.
PAYOFF_AGAINST = ((0, 1, -1), (-1, 0, 1), (1, -1, 0))
_PAYOFF_BYTES = [bytes(payoff % 256 for payoff in row).ljust(256, b"\0") for row in PAYOFF_AGAINST]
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
        self._work, self._size = work, 3 * size
        self._span = span = max(horizon or 0 for horizon in horizons) + 1
        places = np.arange(span)
        starts = [(places - h) % span if h else np.full(span, span) for h in horizons]
        self._starts = np.stack(starts, axis=1)
        self._seats: list[int] = []
        self._candidates: list[bytes] = []

    def add_slot(self, seat: int) -> int:
        """Make room for a bot in this seat, before the match."""
        self._seats.append(seat)
        self._candidates.append(b"\3" * self._size)  # No move, which earns nothing.
        # A ring of running totals, and one more row that stays 0 for the whole match.
        self._totals = np.zeros((self._span + 1, len(self._seats) * self._size), np.int32)
        self._latest = self._totals[0]
        self._rank(0)
        return len(self._seats) - 1

    def advance(self, mine: int, theirs: int) -> None:
        """Score the candidates that `choose` was last given."""
        payoffs, gains = (_PAYOFF_BYTES[theirs], _PAYOFF_BYTES[mine]), b""
        for seat, moves in zip(self._seats, self._candidates, strict=True):
            gains += moves.translate(payoffs[seat])
        now = self._work.rounds % self._span
        self._latest = np.add(self._latest, np.frombuffer(gains, np.int8), self._totals[now])
        self._rank(now)

    def choose(self, slot: int, candidates: bytes) -> list[int]:
        """Take a bot's candidates for the next round, and give each horizon's best of them."""
        self._candidates[slot] = moves = with_shifts(candidates)
        return [moves[place] for place in self.best[slot]]

    def highest(self, slot: int) -> list[int]:
        """What each horizon's best candidate has earned."""
        return [self._earned.item(h, slot, place) for h, place in enumerate(self.best[slot])]

    def _rank(self, now: int) -> None:
        earned = self._latest - self._totals.take(self._starts[now], 0)
        self._earned = earned.reshape(len(earned), -1, self._size)
        self.best: list[list[int]] = self._earned.argmax(2).T.tolist()

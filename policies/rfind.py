"""Policies that look for the recent past in the earlier history."""

import numpy as np

from policies.counting import answer_counts, stream_symbol
from policies.ranges import Count, CountFromZero, StreamName
from policies.rules import Rules
from policies.simple import Prepared


class LastMatch(Prepared):
    """Answers what followed the latest earlier occurrence of their last `length` moves.

    Args:
        length: How many of their latest moves it looks for.
        opening: How many rounds it plays at random first.
    """

    def __init__(self, length: Count = 2, opening: CountFromZero = 10) -> None:
        self.length = length
        self.opening = opening

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        self._context: tuple[int, ...] = ()
        self._follower: dict[tuple[int, ...], int] = {}
        self._round = 0

    def update(self, mine: int, theirs: int) -> None:
        self._follower[self._context] = theirs
        self._context = (*self._context, theirs)[-self.length :]
        self._round += 1
        guess = self._follower.get(self._context)
        if guess is None or self._round < self.opening:
            self.ready = self.rules.equilibrium
        else:
            self.ready = self.rules.replies[guess]


class RFind(Prepared):
    """Answers the distribution of what followed the longest context seen before.

    Args:
        stream: What it reads of a round: "theirs" (their move), "mine", or "joint" (both).
        limit: The most rounds that a context may span.

    >>> from policies.policy import started
    >>> policy = started(RFind("theirs"), Rules(), np.random.default_rng(0))
    >>> for theirs in [0, 1, 2, 2, 1, 0, 1]:
    ...     policy.update(0, theirs)
    >>> policy.predict().tolist()  # Scissors followed rock and paper, so it plays rock.
    [1.0, 0.0, 0.0]
    """

    def __init__(self, stream: StreamName = "joint", limit: Count = 15) -> None:
        self.stream = stream
        self.limit = limit

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        self._symbols = bytearray()
        self._theirs = bytearray()
        self._length = 0
        self._followers: dict[bytes, tuple[list[int], int]] = {}

    def update(self, mine: int, theirs: int) -> None:
        symbols = self._symbols
        symbols.append(stream_symbol(self.stream, mine, theirs, self.rules.signs))
        self._theirs.append(theirs)
        # The longest match grows by at most one symbol a round.
        length = min(self._length + 1, self.limit)
        while length and symbols.rfind(symbols[-length:], 0, -1) < 0:
            length -= 1
        self._length = length
        counts = self._count(bytes(symbols[-length:])) if length else None
        self.ready = answer_counts(counts, self.rules)

    def _count(self, context: bytes) -> list[int]:
        """Count a context's followers, resuming where the last count of it stopped."""
        counts, begin = self._followers.get(context) or ([0] * self.rules.signs, 0)
        while (found := self._symbols.find(context, begin, -1)) >= 0:
            counts[self._theirs[found + len(context)]] += 1
            begin = found + 1
        self._followers[context] = counts, begin
        return counts

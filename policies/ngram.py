"""Policies that count what followed a context of fixed length."""

import numpy as np

from policies.counting import answer_counts, stream_symbol
from policies.ranges import Count, Share, StreamName
from policies.rules import Rules
from policies.simple import Prepared


class NGram(Prepared):
    """Answers the distribution of what followed the last `order` symbols of a stream.

    Args:
        order: How many of the latest rounds make a context.
        stream: What it reads of a round: "theirs" (their move), "mine", or "joint" (both).
        decay: What a context's counts are multiplied by each time it recurs. 1 never forgets.

    >>> from policies.policy import started
    >>> policy = started(NGram(order=2), Rules(), np.random.default_rng(0))
    >>> for theirs in [0, 0, 2, 0, 0]:
    ...     policy.update(0, theirs)
    >>> policy.predict().tolist()  # Scissors followed two rocks, so it plays rock.
    [1.0, 0.0, 0.0]
    """

    def __init__(self, order: Count = 3, stream: StreamName = "theirs", decay: Share = 1.0) -> None:
        self.order = order
        self.stream = stream
        self.decay = decay

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        self._context: tuple[int, ...] = ()
        self._followers: dict[tuple[int, ...], list[float]] = {}

    def update(self, mine: int, theirs: int) -> None:
        signs = self.rules.signs
        counts = self._followers.setdefault(self._context, [0.0] * signs)
        if self.decay < 1:
            counts[:] = [count * self.decay for count in counts]
        counts[theirs] += 1
        symbol = stream_symbol(self.stream, mine, theirs, signs)
        self._context = (*self._context, symbol)[-self.order :]
        self.ready = answer_counts(self._followers.get(self._context), self.rules)


class TransitionMatrix(NGram):
    """Answers the distribution of what followed their last move.

    Args:
        decay: What a context's counts are multiplied by each time it recurs. 1 never forgets.
    """

    def __init__(self, decay: Share = 1.0) -> None:
        super().__init__(1, "theirs", decay)


class TransitionTensor(NGram):
    """Answers the distribution of what followed the last joint round.

    Args:
        decay: What a context's counts are multiplied by each time it recurs. 1 never forgets.
    """

    def __init__(self, decay: Share = 1.0) -> None:
        super().__init__(1, "joint", decay)

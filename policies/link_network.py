"""Benjamin Auder's learner: links from the opponent's recent moves to one's own."""

from collections import deque

import numpy as np

from policies.ranges import Count
from policies.rules import Rules
from policies.simple import Prepared


class LinkNetwork(Prepared):
    """Plays the move with the strongest links to their last `memory` moves.

    Each round's result is added to the active links of the move that was played.
    Equal moves share the weight.

    Args:
        memory: How many of their latest moves have links.
        draws_lose: Whether a draw counts as a loss.
    """

    def __init__(self, memory: Count = 5, draws_lose: bool = False) -> None:
        self.memory = memory
        self.draws_lose = draws_lose

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        signs = range(rules.signs)
        self._links = [[[0 for _ in signs] for _ in signs] for _ in range(self.memory)]
        self._recent: deque[int] = deque(maxlen=self.memory)
        self._active: list[list[int]] = []
        self._results = rules.payoff.astype(int).tolist()

    def update(self, mine: int, theirs: int) -> None:
        result = self._results[mine][theirs] or -int(self.draws_lose)
        for links in self._active:
            links[mine] += result
        self._recent.appendleft(theirs)
        self._active = [slot[sign] for slot, sign in zip(self._links, self._recent, strict=False)]
        sums = [sum(links) for links in zip(*self._active, strict=True)]
        best = max(sums)
        ties = sums.count(best)
        if ties == self.rules.signs:
            self.ready = self.rules.equilibrium
        else:
            self.ready = np.array([(total == best) / ties for total in sums])

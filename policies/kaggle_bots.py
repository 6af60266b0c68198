"""The built-in bots of Kaggle's environment that react to the opponent.

They answer a move with the next sign up, which is what the originals do also at four
signs, where it can lose.
"""

import numpy as np

from policies.rules import Rules
from policies.simple import Prepared


class CopyOpponent(Prepared):
    """Opens with any sign, then repeats the opponent's last move."""

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        self.ready = np.full(rules.signs, 1 / rules.signs)

    def update(self, mine: int, theirs: int) -> None:
        self.ready = self.rules.pure[self.answer(mine, theirs) % self.rules.signs]

    def answer(self, mine: int, theirs: int) -> int:
        """The next move, before it wraps around."""
        return theirs


class Reactionary(CopyOpponent):
    """Plays one above the opponent's last move."""

    def answer(self, mine: int, theirs: int) -> int:
        return theirs + 1


class CounterReactionary(CopyOpponent):
    """After a win, plays two above its own last move; otherwise one above the opponent's."""

    def answer(self, mine: int, theirs: int) -> int:
        return mine + 2 if self.rules.payoff[mine, theirs] > 0 else theirs + 1


class Statistical(CopyOpponent):
    """Opens with rock, then plays one above the opponent's commonest move."""

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        self.ready = rules.pure[0]
        self._counts: dict[int, int] = {}

    def answer(self, mine: int, theirs: int) -> int:
        self._counts[theirs] = self._counts.get(theirs, 0) + 1
        # A tie goes to the move seen first, which is the dict's order.
        return max(self._counts, key=self._counts.__getitem__) + 1

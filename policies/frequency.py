"""Policies that count the opponent's moves."""

import numpy as np

from policies.counting import answer_counts
from policies.rules import Rules
from policies.simple import Prepared


class Frequency(Prepared):
    """Answers a random past move of theirs.

    >>> from policies.policy import started
    >>> policy = started(Frequency(), Rules(), np.random.default_rng(0))
    >>> for theirs in [0, 0, 0, 1]:
    ...     policy.update(0, theirs)
    >>> policy.predict().tolist()  # Paper for the three rocks, scissors for the paper.
    [0.0, 0.75, 0.25]
    """

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        self._counts = [0] * rules.signs

    def update(self, mine: int, theirs: int) -> None:
        self._counts[theirs] += 1
        self.ready = answer_counts(self._counts, self.rules)


class WeightedFrequency(Prepared):
    """Answers their commonest move, round `i` weighing `i`."""

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        self._weights = [0] * rules.signs
        self._round = 0

    def update(self, mine: int, theirs: int) -> None:
        self._weights[theirs] += self._round
        self._round += 1
        most = max(self._weights)
        self.ready = answer_counts([0 < weight == most for weight in self._weights], self.rules)

"""Decayed performance: how well each row has been doing."""

import numpy as np

from policies.part import Part
from policies.ranges import CountFromZero, Share
from policies.rules import Distribution, Rules


class DecayedScores(Part):
    """Each row's `totals`: the payoffs that it would have earned, older ones counting less.

    Args:
        count: The number of rows.
        rules: The match's settings.
        rng: The match's generator, which only `drop` draws from.
        decay: What the totals are multiplied by each round.
        drop: The probability of resetting a positive total when its row loses.
        clip: Whether totals are kept from going negative. Like `drop`, it helps another
            row to take over.

    >>> scores = DecayedScores(3, Rules(), np.random.default_rng(0), decay=0.5)
    >>> for theirs in (0, 0):
    ...     scores.update(np.eye(3), theirs)
    >>> scores.totals.tolist()
    [0.0, 1.5, -1.5]
    """

    def __init__(
        self,
        count: CountFromZero,
        rules: Rules,
        rng: np.random.Generator,
        decay: Share,
        drop: Share = 0.0,
        clip: bool = False,
    ) -> None:
        self.totals = np.zeros(count)
        self.decay = decay
        self.drop = drop
        self.clip = clip
        self._against = rules.payoff.T.copy()
        self._rng = rng

    def update(self, rows: Distribution, theirs: int) -> None:
        """Score the rows against the move that the opponent played."""
        earned = rows.dot(self._against[theirs])
        self.totals *= self.decay
        self.totals += earned
        # One draw serves all rows, so that duplicate rows keep equal totals.
        if self.drop and self._rng.random() < self.drop:
            self.totals[(earned < -1e-9) & (self.totals > 0)] = 0
        if self.clip:
            np.maximum(self.totals, 0, out=self.totals)

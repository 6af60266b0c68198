"""Policy selectors that go by decayed scores."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np

from meta.pool import RowLabel
from meta.scoring import DecayedScores
from meta.selector import Selector
from policies.ranges import NOT_EMPTY, NonNegative, Share
from policies.rules import Distribution, Rules
from policies.settings import require_setting
from policies.transforms import strict_rows


class TopRows(Selector):
    """Mixes the rows with the best decayed scores, by fixed weights (Lucas Schnack).

    Rows with equal scores count once, or duplicates would fill every place.

    Args:
        decay: What the scores are multiplied by each round. 0.93 remembers about 15 rounds.
        drop: The probability of resetting a positive score when its row loses.
        clip: Whether scores are kept from going negative.
        weights: The shares of the best row, the second best, and so on.

    >>> selector, rows = TopRows(weights=(0.75, 0.25)), np.eye(3)
    >>> selector.start(Rules(), np.random.default_rng(0), [RowLabel(name) for name in "rps"])
    >>> selector.update(rows, mine=0, theirs=0)
    >>> selector.select(rows).tolist()
    [0.25, 0.75, 0.0]
    """

    def __init__(
        self,
        decay: Share = 0.93,
        drop: Share = 0.0,
        clip: bool = False,
        weights: Annotated[Sequence[NonNegative], NOT_EMPTY] = (0.7, 0.2, 0.1),
    ) -> None:
        require_setting(weights[0] > 0, self, "give the best row a weight above 0")
        self.decay = decay
        self.drop = drop
        self.clip = clip
        self.weights = weights

    def start(self, rules: Rules, rng: np.random.Generator, labels: Sequence[RowLabel]) -> None:
        super().start(rules, rng, labels)
        self._scores = DecayedScores(len(labels), rules, rng, self.decay, self.drop, self.clip)
        self._shares = [
            np.array(self.weights[:places]) / sum(self.weights[:places])
            for places in range(1, len(self.weights) + 1)
        ]

    def select(self, rows: Distribution) -> Distribution:
        totals = self._scores.totals.copy()
        top = [totals.argmax()]
        while len(top) < len(self.weights):
            totals[totals == totals[top[-1]]] = -np.inf
            best = totals.argmax()
            if totals[best] == -np.inf:
                break
            top.append(best)
        self.leader = int(top[0])
        return self._shares[len(top) - 1].dot(rows.take(top, axis=0))

    def update(self, rows: Distribution, mine: int, theirs: int) -> None:
        self._scores.update(rows, theirs)

    def row_scores(self) -> Distribution:
        return self._scores.totals


class WeightedVote(Selector):
    """Lets every row with a positive decayed score vote, and plays the move with most votes.

    Args:
        decay: What the scores are multiplied by each round.
        power: A row's vote is its score to this power. The higher, the more the best rows count.
    """

    def __init__(self, decay: Share = 0.93, power: NonNegative = 2.0) -> None:
        self.decay = decay
        self.power = power

    def start(self, rules: Rules, rng: np.random.Generator, labels: Sequence[RowLabel]) -> None:
        super().start(rules, rng, labels)
        self._scores = DecayedScores(len(labels), rules, rng, self.decay)

    def select(self, rows: Distribution) -> Distribution:
        weights = np.maximum(self._scores.totals, 0) ** self.power
        if not weights.any():
            self.leader = None
            return self.rules.equilibrium
        self.leader = int(weights.argmax())
        return strict_rows(weights @ rows)

    def update(self, rows: Distribution, mine: int, theirs: int) -> None:
        self._scores.update(rows, theirs)

    def row_scores(self) -> Distribution:
        return self._scores.totals

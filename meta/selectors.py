"""Policy selectors that go by decayed scores."""

from collections.abc import Sequence

import numpy as np

from meta.pool import RowLabel
from meta.scoring import DecayedScores
from meta.selector import Selector
from policies.rules import Distribution, Rules
from policies.transforms import strict_rows


class TopRows(Selector):
    """Mixes the best rows with fixed weights (Lucas Schnack).

    Rows with equal scores count once, or duplicates would fill every place.
    See `DecayedScores` for `decay`, `drop` and `clip`.
    """

    def __init__(
        self,
        decay: float = 0.93,
        drop: float = 0.0,
        clip: bool = False,
        weights: Sequence[float] = (0.7, 0.2, 0.1),
    ) -> None:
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


class WeightedVote(Selector):
    """Every row with a positive score votes with that score to the `power`."""

    def __init__(self, decay: float = 0.93, power: float = 2.0) -> None:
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

"""The online logistic mixer."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np

from meta.forecaster import Forecaster, softmax_rows
from meta.pool import RowLabel, shifted_rows
from policies.ranges import NOT_EMPTY, NonNegative, Share
from policies.rules import Distribution, Rules


class Mixer(Forecaster):
    """Logistic regression from every row and shift to their move, learned as it plays.

    Args:
        rates: The learning rates. One model runs at each, and the models are averaged by their
            likelihood. A rate of 0 is random play, so the mixer holds back until it has learned.
        shrink: Each round a model's weights shrink by this times its rate.
        decay: What the models' log likelihoods are multiplied by each round.
        sharpness: The higher, the closer its play is to the best reply. See `Forecaster`.
    """

    def __init__(
        self,
        rates: Annotated[Sequence[NonNegative], NOT_EMPTY] = (0.0, 0.0003, 0.001, 0.004, 0.015),
        shrink: NonNegative = 1.0,
        decay: Share = 0.99,
        sharpness: NonNegative = 150.0,
    ) -> None:
        self.rates = rates
        self.shrink = shrink
        self.decay = decay
        self.sharpness = sharpness

    def start(self, rules: Rules, rng: np.random.Generator, labels: Sequence[RowLabel]) -> None:
        super().start(rules, rng, labels)
        # Rates are stated for 300 rows: a step moves the logits in proportion to their number.
        rates = np.array(self.rates, np.float32)[:, None]
        self._steps = rates * np.float32(300 / max(len(labels), 10))
        self._weights = np.zeros((len(self.rates), len(labels) * rules.signs), np.float32)
        self._keep = np.ones_like(self._weights) - np.float32(self.shrink) * rates
        self._evidence = np.zeros(len(self.rates))
        self._payoff = rules.payoff.astype(np.float32)
        self._pure = rules.pure.astype(np.float32)

    def forecast(self, rows: Distribution) -> Distribution:
        # What a row would earn against each move is its vote for that move.
        self._votes = shifted_rows(rows.astype(np.float32).dot(self._payoff))
        self._forecasts = softmax_rows(self._weights.dot(self._votes))
        return softmax_rows(self._evidence).dot(self._forecasts)

    def update(self, rows: Distribution, mine: int, theirs: int) -> None:
        self._evidence = self.decay * self._evidence + np.log(self._forecasts[:, theirs] + 1e-6)
        self._weights *= self._keep
        self._weights += (self._steps * (self._pure[theirs] - self._forecasts)).dot(self._votes.T)

    def explain(self) -> dict[str, str]:
        weights = self._weights[self._evidence.argmax()]
        self.leader = int(weights.argmax()) // self.rules.signs if weights.any() else None
        return super().explain()

    def row_scores(self) -> Distribution:
        """Each row's weight less the mean of its shifts' weights, averaged over the models."""
        weights = softmax_rows(self._evidence).dot(self._weights).reshape(-1, self.rules.signs)
        return weights[:, 0] - weights.mean(axis=1)

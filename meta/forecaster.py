"""Selectors that forecast the opponent's move, and answer the forecast."""

import math

import numpy as np

from meta.selector import Selector
from policies.rules import Distribution, Rules


def softmax_rows(logits: Distribution) -> Distribution:
    """Probabilities from logits, along the last axis."""
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


def beaten_moves(rules: Rules) -> Distribution:
    """`play @ beaten_moves(rules)` is the forecast that a play is the reply to."""
    return rules.replies.T / rules.replies.T.sum(axis=1, keepdims=True)


class Forecaster(Selector):
    """A selector that forecasts the opponent's move, and plays a softened best reply.

    A subclass writes `forecast`, which is called once a round, and may set `sharpness`: a move
    that is expected to earn 0.01 more is `exp(sharpness / 100)` times as likely. A weak
    forecast so stays close to random play, and gives the opponent little to learn from.

    >>> from policies import Rules
    >>> class ExpectsRock(Forecaster):
    ...     def forecast(self, rows):
    ...         return np.array([0.5, 0.25, 0.25])
    >>> selector = ExpectsRock()
    >>> selector.start(Rules(), np.random.default_rng(0), labels=[])
    >>> selector.select(rows=None).round(3).tolist()
    [0.0, 1.0, 0.0]
    """

    wanted_as = "a forecaster, such as Mixer()"
    sharpness = 150.0

    def forecast(self, rows: Distribution) -> Distribution:
        """The probability of each sign being their next move."""
        raise NotImplementedError(f"{self.label()} needs a forecast method")

    def select(self, rows: Distribution) -> Distribution:
        return self.reply(noted_forecast(self, rows))

    def reply(self, forecast: Distribution) -> Distribution:
        """The softened best reply to a forecast."""
        worths = self.rules.payoff.dot(forecast).tolist()
        best = max(worths)
        # The small term lets rock in at four signs, when it is clearly the best reply.
        weights = [
            math.exp(self.sharpness * (worth - best)) * (share + 1e-3)
            for worth, share in zip(worths, self.rules.equilibrium.tolist(), strict=True)
        ]
        return np.array(weights) / sum(weights)


def noted_forecast(forecaster: Forecaster, rows: Distribution) -> Distribution:
    """Ask for this round's forecast, and leave it where traces and screening look for it."""
    forecaster.last_forecast = forecast = forecaster.forecast(rows)
    return forecast

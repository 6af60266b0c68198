"""The selector that finds out whether the opponent is a learner, and leads it astray."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np

from meta.evidence import Beliefs
from meta.forecaster import Forecaster, noted_forecast, softmax_rows
from meta.pool import RowLabel
from meta.selector import Selector, started_selector
from meta.steering.counting import CommonLearners
from meta.steering.flattening import FlatteningLearners
from meta.steering.models import LearnerModel
from meta.steering.trees import TreeLearners
from policies.policy import PolicyError
from policies.rules import Distribution, Rules

# A learner plays by its model always, or half of the time, or as the best reply to three samples.
HABIT_PRIORS = (0.6, 0.2, 0.2)
# How much of the plan holds for each habit. A best reply leaves no lag to lead it by.
HABIT_LESSONS = (1.0, 0.5, 0.0)
# Probing fades out when no learner is this likely.
LEAST_WORTH_PROBING = 0.01


def _best_replies_to_three() -> Distribution:
    """For each three moves that a learner samples, the best reply to the guesses behind them."""
    guesses = product((2, 0, 1), repeat=3)
    worths = np.array([Rules().payoff[:, three].sum(axis=1) for three in guesses])
    best = worths == worths.max(axis=1, keepdims=True)
    return best / best.sum(axis=1, keepdims=True)


_BEST_OF_THREE = _best_replies_to_three()


def _plays_by_habit(plays: Distribution) -> list[Distribution]:
    pairs = (plays[:, :, None] * plays[:, None]).reshape(-1, 9, 1)
    return [plays, plays / 2 + 1 / 6, (pairs * plays[:, None]).reshape(-1, 27).dot(_BEST_OF_THREE)]


class SteerLearners(Selector):
    """Follows a forecaster, unless the opponent samples from what it has learned of our moves.

    Such a learner is only as predictable as we are, and a best reply pushes it back to random
    play. This layer weighs about 150 kinds of learner against the forecaster and random play, by
    likelihood, and plays what earns most over the rest of the match: it teaches a learner a bias,
    and stays a step ahead of it. It also probes, by playing the likeliest learners' plans before
    it is sure of them. That makes their moves differ most from random play, and so tests them.

    With 4 or 5 signs it follows the forecaster.

    Args:
        forecaster: What forecasts all other opponents.
        models: Your own `LearnerModel`s, to hold beside the built-in ones.
        suspicion: The probability, beforehand, that the opponent is one of the learners.
        switch: The probability, each round, that the opponent changes its ways.
        probe: The weight of the probes. Any edge that the forecast promises beyond them wins.
        doubt: The forecaster must be this many times as likely as the learners to halve the
            steering, since it may merely have learned what they know.
        sharpness: See `Forecaster`.

    >>> from meta import Bank, Ensemble, Mixer
    >>> Ensemble([Bank()], SteerLearners(Mixer(), probe=0.1))
    Ensemble([Bank()], SteerLearners(Mixer(), probe=0.1))
    """

    def __init__(
        self,
        forecaster: Forecaster,
        models: Sequence[LearnerModel] = (),
        suspicion: float = 0.3,
        switch: float = 0.0005,
        probe: float = 0.4,
        doubt: float = 10.0,
        sharpness: float = 200.0,
    ) -> None:
        self.forecaster = forecaster
        self.models = models
        self.suspicion = suspicion
        self.switch = switch
        self.probe = probe
        self.doubt = doubt
        self.sharpness = sharpness

    def supports(self, signs: int) -> bool:
        return self.forecaster.supports(signs)

    def start(self, rules: Rules, rng: np.random.Generator, labels: Sequence[RowLabel]) -> None:
        super().start(rules, rng, labels)
        self._inner = started_selector(self.forecaster, rules, rng, labels)
        self._models = self._started_models() if rules.signs == 3 else []
        self._names = [name for model in self._models for name in model.priors]
        priors = np.array([prior for model in self._models for prior in model.priors.values()])
        learners = np.outer(HABIT_PRIORS, priors * self.suspicion / (priors.sum() or 1)).ravel()
        # The forecaster comes first, then random play.
        others = (1 - self.suspicion) * np.array([0.7, 0.3])
        self._beliefs = Beliefs(np.concatenate([others, learners]), self.switch)

    def select(self, rows: Distribution) -> Distribution:
        self.last_forecast = forecast = noted_forecast(self._inner, rows)
        if not self._models:
            return self._inner.reply(forecast)
        outlooks = [model.outlook() for model in self._models]
        plays, worth = (np.concatenate(each) for each in zip(*outlooks, strict=True))
        evenly = self.rules.equilibrium
        self._forecasts = np.concatenate([[forecast, evenly], *_plays_by_habit(plays)])
        weights = self._beliefs.weights
        self.last_forecast = weights.dot(self._forecasts)
        self.anticipated = self.last_forecast + weights[0] * (evenly - forecast)

        led = np.dot(HABIT_LESSONS, weights[2:].reshape(len(HABIT_LESSONS), -1))
        # Squaring keeps the probe to a few plans, since many would cancel out.
        probed = led * led / (led.dot(led) + LEAST_WORTH_PROBING**2)
        led /= 1 - weights[0] * (1 - 1 / self.doubt)
        worths = self.rules.payoff.dot(self.last_forecast - led.dot(plays))
        return softmax_rows(self.sharpness * (worths + (led + self.probe * probed).dot(worth)))

    def update(self, rows: Distribution, mine: int, theirs: int) -> None:
        self._inner.update(rows, mine, theirs)
        if self._models:
            self._beliefs.update(self._forecasts[:, theirs])
        for model in self._models:
            model.update(mine, theirs)

    def explain(self) -> dict[str, str]:
        state = self.trace_columns()
        if state["learner_chance"] > 0.5:
            return {"selector": "SteerLearners", "row": f"a learner: {state['learner']}"}
        return self._inner.explain()

    def trace_columns(self) -> dict[str, Any]:
        chances = self._beliefs.weights[2:].reshape(len(HABIT_PRIORS), -1).sum(axis=0)
        name = self._names[chances.argmax()] if self._names else ""
        return {"learner": name, "learner_chance": float(chances.sum())}

    def selector_weights(self) -> dict[Selector, float]:
        return {self._inner: float(self._beliefs.weights[0]) if self._models else 1.0}

    def _started_models(self) -> list[LearnerModel]:
        models = [CommonLearners(), TreeLearners(), FlatteningLearners()]
        for model in self.models:
            if not isinstance(model, LearnerModel):
                raise PolicyError(
                    f"{model!r:.60} is not a model of a learner; "
                    "give CountingLearner(context), or subclass LearnerModel"
                )
            models.append(model.clone())
        for model in models:
            model.start(self.rules)
        return models

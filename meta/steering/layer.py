"""The selector that finds out whether the opponent is a learner, and leads it astray."""

import math
from collections import deque
from collections.abc import Sequence
from typing import Any

import numpy as np

from meta.evidence import Beliefs
from meta.forecaster import Forecaster, noted_forecast, softmax_rows
from meta.pool import RowLabel
from meta.selector import Selector, started_selector
from meta.steering.blend import LearnerBlend
from meta.steering.counting import CommonLearners
from meta.steering.flattening import FlatteningLearners
from meta.steering.habits import HABIT_PRIORS, plays_by_habit
from meta.steering.models import LearnerModel
from policies.policy import PolicyError
from policies.ranges import Count, NonNegative, Positive, Share
from policies.rules import Distribution, Rules

# How much say each habit has in our play. A best reply leaves no lag to lead it by.
HABIT_SAY = np.array([1.0, 0.5, 0.15])
# The blend's share of the suspicion.
BLEND_PRIOR = 0.2
# Where nothing but random play is this likely, we play at random too.
LEAST_WORTH_PLAYING = 0.003
# It wakes when random play has been this many nats likelier than the forecaster over a stretch.
WAKING_SLUMP = 4.0
# On waking it goes through the rounds that it missed, this many a move.
CATCH_UP_ROUNDS = 25


class SteerLearners(Selector):
    """Follows a forecaster, unless the opponent samples from what it has learned of our moves.

    Such a learner is only as predictable as we are, and a best reply pushes it back to random
    play. This layer weighs about 150 kinds of learner against the forecaster and random play, by
    likelihood, and plays what earns most over the rest of the match: it teaches a learner a bias,
    and stays a step ahead of it. It also probes, by playing the likeliest learners' plans before
    it is sure of them. That makes their moves differ most from random play, and so tests them.

    Probing gives up what the forecaster would earn, so the layer sleeps if no learner shows. It
    wakes if the forecaster then fails. Asleep, and with 4 or 5 signs, it follows the forecaster.

    Args:
        forecaster: What forecasts all other opponents.
        models: Your own `LearnerModel`s, to hold beside the built-in ones.
        suspicion: The probability, beforehand, that the opponent is one of the learners.
        switch: The probability, each round, that the opponent changes its ways.
        doubt: The forecaster must be this many times as likely as a learner to have an equal
            say, since it may merely have learned what the learner knows. More means more probing.
        sharpness: See `Forecaster`.
        patience: The rounds for which it probes in earnest.
        give_up: After those it sleeps, if all learners together are less likely than this. It
            sleeps sooner if they are far less likely, and with 0 never.

    >>> from meta import Bank, Ensemble, Mixer
    >>> Ensemble([Bank()], SteerLearners(Mixer(), doubt=2.0))
    Ensemble([Bank()], SteerLearners(Mixer(), doubt=2.0))
    """

    def __init__(
        self,
        forecaster: Forecaster,
        models: Sequence[LearnerModel] = (),
        suspicion: Share = 0.3,
        switch: Share = 0.0005,
        doubt: Positive = 9.0,
        sharpness: NonNegative = 200.0,
        patience: Count = 220,
        give_up: Share = 0.15,
    ) -> None:
        self.forecaster = forecaster
        self.models = models
        self.suspicion = suspicion
        self.switch = switch
        self.doubt = doubt
        self.sharpness = sharpness
        self.patience = patience
        self.give_up = give_up

    def supports(self, signs: int) -> bool:
        return self.forecaster.supports(signs)

    def start(self, rules: Rules, rng: np.random.Generator, labels: Sequence[RowLabel]) -> None:
        super().start(rules, rng, labels)
        self._inner = started_selector(self.forecaster, rules, rng, labels)
        self._models = self._started_models() if rules.signs == 3 else []
        self._is_asleep, self._rounds_awake, self._slump = not self._models, 0, 0.0
        self._missed: deque[tuple[Distribution, int, int]] = deque()
        if not self._models:
            return
        self._names = [*(name for model in self._models for name in model.priors), "a blend"]
        priors = np.array([prior for model in self._models for prior in model.priors.values()])
        self._blend = LearnerBlend(priors)
        priors = np.append((1 - BLEND_PRIOR) * priors / priors.sum(), BLEND_PRIOR)
        learners = self.suspicion * np.outer(HABIT_PRIORS, priors).ravel()
        # The forecaster comes first, then random play.
        others = (1 - self.suspicion) * np.array([0.7, 0.3])
        self._beliefs = Beliefs(np.concatenate([others, learners]), self.switch)
        self._say = np.concatenate([[1 / self.doubt, 0], HABIT_SAY.repeat(len(priors))])

    def select(self, rows: Distribution) -> Distribution:
        self.last_forecast = forecast = noted_forecast(self._inner, rows)
        if self._is_asleep:
            self.anticipated = None
            return self._inner.reply(forecast)
        worth, weights = self._look_ahead(forecast), self._beliefs.weights
        self.last_forecast = weights.dot(self._forecasts)
        self.anticipated = self.last_forecast + weights[0] * (self.rules.equilibrium - forecast)

        # Squaring keeps the say to a few plans, since many would cancel out. Random play has
        # none, since nothing is lost to it: that is what makes the likeliest plan a probe.
        say = (weights * self._say) ** 2
        say /= say.sum() + LEAST_WORTH_PLAYING**2
        always, half, best_of_three = say[2:].reshape(len(HABIT_SAY), -1)
        replied = say[0] * forecast + best_of_three.dot(self._forecasts[-len(worth) :])
        worths = (always + half / 2).dot(worth) + self.rules.payoff.dot(replied)
        return softmax_rows(self.sharpness * worths)

    def update(self, rows: Distribution, mine: int, theirs: int) -> None:
        self._inner.update(rows, mine, theirs)
        if not self._is_asleep:
            self._learn(mine, theirs)
            self._rounds_awake += 1
            least = self.give_up * min(self._rounds_awake / self.patience, 1) ** 2
            weights = self._beliefs.weights
            self._is_asleep = 1 - weights.item(0) - weights.item(1) < least
        elif self._models:
            self._doze(mine, theirs)

    def explain(self) -> dict[str, str]:
        state = self.trace_columns()
        if state["learner_chance"] > 0.5:
            return {"selector": "SteerLearners", "row": f"a learner: {state['learner']}"}
        return self._inner.explain()

    def trace_columns(self) -> dict[str, Any]:
        if self._is_asleep:
            return {"learner": "", "learner_chance": 0.0}
        chances = self._beliefs.weights[2:].reshape(len(HABIT_PRIORS), -1).sum(axis=0)
        return {"learner": self._names[chances.argmax()], "learner_chance": float(chances.sum())}

    def selector_weights(self) -> dict[Selector, float]:
        return {self._inner: float(self._beliefs.weights[0]) if not self._is_asleep else 1.0}

    def _look_ahead(self, forecast: Distribution) -> Distribution:
        """Note every forecast of this round, and give what our moves are worth to each learner."""
        outlooks = [model.outlook() for model in self._models]
        plays, worth = (np.concatenate(each) for each in zip(*outlooks, strict=True))
        blend_plays, blend_worth = self._blend.outlook(plays, worth)
        by_habit = plays_by_habit(np.concatenate([plays, [blend_plays]]))
        self._forecasts = np.concatenate([[forecast, self.rules.equilibrium], *by_habit])
        return np.concatenate([worth, [blend_worth]])

    def _learn(self, mine: int, theirs: int) -> None:
        self._beliefs.update(self._forecasts[:, theirs])
        self._blend.update(theirs)
        for model in self._models:
            model.update(mine, theirs)

    def _doze(self, mine: int, theirs: int) -> None:
        forecast = self._inner.last_forecast
        self._missed.append((forecast, mine, theirs))
        if self._slump < WAKING_SLUMP:
            self._slump = max(self._slump - math.log(3 * forecast[theirs] + 1e-9), 0)
            return
        for _ in range(min(len(self._missed), CATCH_UP_ROUNDS)):
            forecast, mine, theirs = self._missed.popleft()
            self._look_ahead(forecast)
            self._learn(mine, theirs)
        if not self._missed:
            self._is_asleep, self._rounds_awake, self._slump = False, 0, 0.0

    def _started_models(self) -> list[LearnerModel]:
        models = [CommonLearners(), FlatteningLearners()]
        for model in self.models:
            if not isinstance(model, LearnerModel):
                raise PolicyError(
                    f"{model!r:.60} is not a model of a learner; "
                    "give CountingLearner(context), or subclass LearnerModel"
                )
            models.append(model.clone())
        for model in models:
            model.start(self.rules)
            if not getattr(model, "priors", None):
                raise PolicyError(f"{model.label()} names no learners; set `priors` in its start")
        return models

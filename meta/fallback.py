"""The random fallback of the classic cascade."""

from typing import Any

import numpy as np

from meta.odds import lead_is_safe
from policies.policy import PolicyLike, checked_distribution
from policies.ranges import AnyNumber, Share
from policies.rules import Distribution, Rules
from policies.seat import sample_move
from policies.transforms import Wrapper


class RandomFallback(Wrapper):
    """Overrules a policy with random play: to open, to retreat, and to protect a win.

    It goes by the policy's *form*: the decayed score of the moves that the policy chose, played
    or not, so that the fallback can switch off again. The design is Lucas Schnack's.

    Args:
        policy: The policy to overrule.
        decay: What form is multiplied by each round. 0.93 spans about 15 rounds.
        safe_chance: It protects a win once random play would win with this probability.
        protect_probability: How often it then overrules the policy.
        hot_form: At this form or more, it never overrules.
        cold_form: Under this form, it retreats.
        retreat_probability: How often it then overrules the policy.
        opening: The least and the greatest share of the match that opens at random.
    """

    def __init__(
        self,
        policy: PolicyLike,
        decay: Share = 0.93,
        safe_chance: Share = 0.92,
        protect_probability: Share = 0.92,
        hot_form: AnyNumber = 6.0,
        cold_form: AnyNumber = -4.0,
        retreat_probability: Share = 0.8,
        opening: tuple[Share, Share] = (0.1, 0.2),
    ) -> None:
        super().__init__(policy)
        self.decay = decay
        self.safe_chance = safe_chance
        self.protect_probability = protect_probability
        self.hot_form = hot_form
        self.cold_form = cold_form
        self.retreat_probability = retreat_probability
        self.opening = opening

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        self._opening_rounds = int(rng.uniform(*self.opening) * rules.rounds)
        self._round = self._margin = 0
        self._form = 0.0
        self._decide()

    def predict(self) -> Distribution:
        return self.rules.equilibrium if self._reason else self.rules.pure[self._chosen]

    def predict_before_draws(self) -> Distribution:
        share = max((chance for _, chance in self._reasons), default=0)
        return (1 - share) * np.asarray(
            self.inner.predict_before_draws()
        ) + share * self.rules.equilibrium

    def update(self, mine: int, theirs: int) -> None:
        self._round += 1
        self._margin += int(self.rules.payoff[mine, theirs])
        self._form = self.decay * self._form + self.rules.payoff[self._chosen, theirs]
        self.inner.update(mine, theirs)
        self._decide()

    def explain(self) -> dict[str, str]:
        return self.inner.explain() | ({"fallback": self._reason} if self._reason else {})

    def trace_columns(self) -> dict[str, Any]:
        return {"form": self._form}

    def _decide(self) -> None:
        chances = checked_distribution(self.inner.predict(), self.rules, self.inner)
        self._chosen = sample_move(chances, self.rng)
        self._reasons, luck = self._reasons_to_overrule(), self.rng.random()
        self._reason = next((reason for reason, chance in self._reasons if luck < chance), "")

    def _reasons_to_overrule(self) -> list[tuple[str, float]]:
        """Each reason that holds, with the probability of acting on it. One draw decides all."""
        if self._form >= self.hot_form:
            return []
        if self._round < self._opening_rounds:
            return [("opening", 1)]
        reasons = [("retreating", self.retreat_probability)] if self._form < self.cold_form else []
        if lead_is_safe(
            self._margin, self.rules.rounds - self._round, self.rules, self.safe_chance
        ):
            reasons.append(("protecting a win", self.protect_probability))
        return reasons

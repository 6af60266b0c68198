"""The random fallback of the classic cascade."""

from typing import Any

import numpy as np

from meta.odds import lead_is_safe
from policies.policy import PolicyLike, checked_distribution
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
        decay: float = 0.93,
        safe_chance: float = 0.92,
        protect_probability: float = 0.92,
        hot_form: float = 6.0,
        cold_form: float = -4.0,
        retreat_probability: float = 0.8,
        opening: tuple[float, float] = (0.1, 0.2),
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
        self._reason = self._reason_to_overrule(self.rng.random())

    def _reason_to_overrule(self, luck: float) -> str:
        if self._form >= self.hot_form:
            return ""
        if self._round < self._opening_rounds:
            return "opening"
        if self._form < self.cold_form and luck < self.retreat_probability:
            return "retreating"
        left = self.rules.rounds - self._round
        safe = lead_is_safe(self._margin, left, self.rules, self.safe_chance)
        if safe and luck < self.protect_probability:
            return "protecting a win"
        return ""

"""Running a slow bot only for as long as the opponent may be that bot."""

import numpy as np

from policies.policy import Policy, PolicyLike, as_policy, started
from policies.ranges import Count
from policies.rules import Distribution, Rules


class WhileItFits(Policy):
    """Plays as a bot does until the real moves show it wrong, and from then on at random.

    It is for counters, where the real moves are the opponent's.

    Args:
        policy: The bot.
        patience: It stops once its wrong moves outnumber its right ones by this many.
    """

    def __init__(self, policy: PolicyLike, patience: Count = 6) -> None:
        self.policy = policy
        self.patience = patience

    def supports(self, signs: int) -> bool:
        return as_policy(self.policy).supports(signs)

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        self._credit = self.patience
        self._bot = started(self.policy, rules, rng)

    def predict(self) -> Distribution:
        return self._bot.predict() if self._credit else self.rules.equilibrium

    def update(self, mine: int, theirs: int) -> None:
        if self._credit:
            self._credit += 1 if self._bot.predict()[mine] > 0 else -1
            self._credit = min(self._credit, self.patience)
            self._bot.update(mine, theirs)

    def label(self) -> str:
        return as_policy(self.policy).label()

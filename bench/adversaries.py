"""Opponents built to hurt one particular policy, whose source they have but not its seed."""

import numpy as np

from meta.play_for_result import PlayForResult
from policies.policy import Policy, started
from policies.rules import Distribution, Rules
from policies.transforms import Wrapper, strict_rows


class BestReply(Wrapper):
    """Runs the policy from the other seat, and plays the best reply to its distribution."""

    def predict(self) -> Distribution:
        return strict_rows(self.rules.payoff @ self.inner.predict())

    def update(self, mine: int, theirs: int) -> None:
        self.inner.update(theirs, mine)


class BaitAndSwitch(Wrapper):
    """Plays `bait` for the first `rounds` of every `period`, and the policy otherwise."""

    def __init__(self, policy: Policy, bait: Policy, rounds: int, period: int) -> None:
        super().__init__(policy)
        self.bait = bait
        self.rounds = rounds
        self.period = period

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        self._bait = started(self.bait, rules, rng)
        self._round = 0

    def predict(self) -> Distribution:
        return (self._bait if self._round % self.period < self.rounds else self.inner).predict()

    def update(self, mine: int, theirs: int) -> None:
        self._round += 1
        self._bait.update(mine, theirs)
        self.inner.update(mine, theirs)


class Luring(BestReply):
    """The best reply to `PlayForResult`, which also tempts it out of every retreat.

    While that plays at random, losing to what it would have played costs nothing.
    """

    def predict(self) -> Distribution:
        assert isinstance(self.inner, PlayForResult)
        if self.inner.explain().get("fallback") != "retreating":
            return super().predict()
        return strict_rows(self.inner.inner.predict() @ self.rules.payoff)

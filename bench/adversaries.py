"""Opponents built to hurt one particular policy, whose source they have but not its seed."""

import numpy as np

from meta.odds import lead_is_safe
from meta.play_for_result import CERTAIN_CHANCE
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


class UntilBeaten(Wrapper):
    """Stops running a slow opponent once the champion rests, which saves time and nothing else.

    From then on the champion plays at random, so no move against it changes the result's odds.
    """

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        self._behind, self._rounds_left = 0, rules.rounds
        self._beaten = False

    def predict(self) -> Distribution:
        return self.rules.equilibrium if self._beaten else self.inner.predict()

    def update(self, mine: int, theirs: int) -> None:
        if not self._beaten:
            self._behind += int(self.rules.payoff[theirs, mine])
            self._rounds_left -= 1
            self._beaten = lead_is_safe(self._behind, self._rounds_left, self.rules, CERTAIN_CHANCE)
            self.inner.update(mine, theirs)

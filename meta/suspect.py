"""One known bot, run from the opponent's seat, and the evidence that it is the opponent."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from policies.hosted.follower import FollowedBot
from policies.policy import Policy, checked_distribution, started
from policies.rules import Rules

# How often a copy may foretell the original's move. The first stands for pure chance.
HIT_RATES = (None, 0.45, 0.65, 0.85, 0.99)
# The prior over those rates, by the part that chance had in the copy's move.
HIT_RATE_PRIORS = {
    "never drew": (0.0, 0.0, 0.02, 0.08, 0.9),
    "drew earlier": (0.15, 0.15, 0.15, 0.15, 0.4),
    "drew now": (0.5, 0.2, 0.1, 0.1, 0.1),
}
# The chance, each round, that the rate changes, as it does when a random opening ends.
HIT_RATE_SWITCH = 0.005
RECENT_DECAY = 0.9
ADVANTAGE_DECAY, MAX_ADVANTAGE = 0.99, 15.0


class PlayedRound(NamedTuple):
    """Both moves of a round, and what the policy under the layer expected to earn in it."""

    mine: int
    theirs: int
    payoff_without: float


class Suspect:
    """A known bot that may be the opponent. It may lag behind the match, and catch up later.

    `evidence` is the log of how much likelier their moves are under this bot than at random.
    `recent` is the same for the last ten or so rounds that it has played.
    `advantage` is what its counter has lately earned beyond the policy under the layer.
    `judged` is the number of rounds behind these.
    """

    def __init__(self, policy: Policy, rules: Rules, seed: int) -> None:
        self.label = policy.label()
        self.evidence = self.recent = self.advantage = 0.0
        self.judged = 0
        self.running: Policy | None = None
        self.policy, self._rules, self._seed = policy, rules, seed
        self._rates = [rate or 1 / rules.signs for rate in HIT_RATES]
        self._beliefs: dict[str, Sequence[float]] = dict(HIT_RATE_PRIORS)
        self._counter_payoffs = rules.replies.dot(rules.payoff)

    def is_current(self, rounds: Sequence[PlayedRound]) -> bool:
        """Whether its forecast is of the move to come."""
        return self.running is not None and self.judged == len(rounds)

    def advance(self, rounds: Sequence[PlayedRound]) -> None:
        """Start the bot, or judge its forecast by the next round and let it play that round."""
        if self.running is None:
            self.running = started(self.policy, self._rules, np.random.default_rng(self._seed))
        else:
            played = rounds[self.judged]
            self._judge(played)
            self.running.update(played.theirs, played.mine)
        self.forecast = checked_distribution(self.running.predict(), self._rules, self.running)

    def runs(self) -> int:
        """How many times its code has run."""
        if isinstance(self.running, FollowedBot):
            return self.running.runs
        return self.judged + (self.running is not None)

    def _judge(self, played: PlayedRound) -> None:
        signs, chance = self._rules.signs, float(self.forecast[played.theirs])
        kind = self._part_of_chance()
        weights = [
            belief * (rate * chance + (1 - rate) * (1 - chance) / (signs - 1))
            for belief, rate in zip(self._beliefs[kind], self._rates, strict=True)
        ]
        likelihood = sum(weights)
        self._beliefs[kind] = [
            (1 - HIT_RATE_SWITCH) * weight / likelihood + HIT_RATE_SWITCH * prior
            for weight, prior in zip(weights, HIT_RATE_PRIORS[kind], strict=True)
        ]
        self.evidence += math.log(signs * likelihood)
        self.recent = RECENT_DECAY * self.recent + math.log(signs * likelihood)
        gain = self.forecast.dot(self._counter_payoffs[:, played.theirs]) - played.payoff_without
        self.advantage = min(ADVANTAGE_DECAY * self.advantage + float(gain), MAX_ADVANTAGE)
        self.judged += 1

    def _part_of_chance(self) -> str:
        if not isinstance(self.running, FollowedBot) or self.running.drew:
            return "drew now"
        return "drew earlier" if self.running.has_drawn else "never drew"

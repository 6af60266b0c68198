"""The champion's fallback, which plays for the win rather than for points."""

import math
from typing import Any

import numpy as np

from meta.odds import lead_is_safe
from policies.policy import PolicyLike, checked_distribution
from policies.ranges import CountFromZero, NonNegative, Positive, Share
from policies.rules import Distribution, Rules
from policies.transforms import Wrapper

# How often a counter that has our source is taken to play by it.
COUNTER_RELIABILITY = 0.92
# A win this likely needs no more thought.
CERTAIN_CHANCE = 0.99999
OPENING_LEAN = 0.1


class PlayForResult(Wrapper):
    """Lets a policy exploit, except to protect a win or to retreat from a better opponent.

    It retreats to random play when the odds of being outguessed reach 1. They follow the evidence
    for three kinds of opponent: one that plays the best reply to the policy, one that counters
    it, and one with a slight edge (Shiryaev's test for a change). It returns when a bet on what
    the policy's moves would have earned has grown enough (Page's CUSUM). Once the win is all but
    certain, it is `resting`: it stops running the policy.

    Args:
        policy: The policy to let play.
        safe_chance: It protects a win once random play would win with this probability, and never
            retreats from a match that random play would lose with it.
        suspicion: The odds of being outguessed at the start.
        switch: What those odds gain each round, since the opponent may change.
        stake: The edge that both tests look for, as a share of the bet.
        proof: The log factor by which the bet must grow before it returns.
        relapse: The odds of being outguessed just after a return.
        wariness: A retreat after a net loss multiplies `switch` by this. Such retreats also add
            1, 3, 9 and so on to `proof`, and raise `relapse`, so that baiting soon stops paying.
        opening: For this many rounds, and a hundredth of the match at most, it only leans towards
            the policy's play. A best reply to that gives itself away at a tenth of the cost.
    """

    def __init__(
        self,
        policy: PolicyLike,
        safe_chance: Share = 0.995,
        suspicion: NonNegative = 0.1,
        switch: Share = 0.0003,
        stake: Share = 0.4,
        proof: NonNegative = 3.0,
        relapse: Share = 0.3,
        wariness: Positive = 8.0,
        opening: CountFromZero = 0,
    ) -> None:
        super().__init__(policy)
        self.safe_chance = safe_chance
        self.suspicion = suspicion
        self.switch = switch
        self.stake = stake
        self.proof = proof
        self.relapse = relapse
        self.wariness = wariness
        self.opening = opening

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        self._rounds_left = rules.rounds
        self._margin = 0
        self.resting = False
        self._switch, self._proof = self.switch, self.proof
        self._costly_retreats = 0
        self._engage(self.suspicion)
        self._decide()

    def predict(self) -> Distribution:
        return self.rules.equilibrium if self._reason else self._intended

    def update(self, mine: int, theirs: int) -> None:
        if self.resting:
            return
        self._rounds_left -= 1
        self._margin += int(self.rules.payoff[mine, theirs])
        edges = self._intended.dot(self.rules.payoff).tolist()
        if self._retreating:
            self._look_for_an_edge(edges[theirs])
        elif not self._reason:
            self._watch_for_a_counter(edges, theirs)
        self.inner.update(mine, theirs)
        self._decide()

    def explain(self) -> dict[str, str]:
        behind = {} if self.resting else self.inner.explain()
        return behind | ({"fallback": self._reason} if self._reason else {})

    def trace_columns(self) -> dict[str, Any]:
        return {"odds_outguessed": sum(self._odds), "evidence_of_edge": self._evidence}

    def _engage(self, odds: float) -> None:
        self._retreating = False
        self._odds = [odds / 3] * 3
        self._gained = self._evidence = 0.0

    def _watch_for_a_counter(self, edges: list[float], theirs: int) -> None:
        self._gained += edges[theirs]
        # Each likelihood is relative to that of an opponent who cannot read us.
        worst = [edge < min(edges) + 1e-9 for edge in edges]
        best_reply = len(edges) * worst[theirs] / sum(worst)
        counter = len(edges) * float(self._intended.dot(self.rules.replies[:, theirs]))
        # Steering loses some rounds on purpose, to a learner that it has foreseen.
        anticipated = self.inner.anticipated
        foreseen = 1.0 if anticipated is None else len(edges) * anticipated[theirs]
        planned = 0.0 if anticipated is None else anticipated.dot(edges)
        likelihoods = (
            (1 + COUNTER_RELIABILITY * (best_reply - 1)) / foreseen,
            (1 + COUNTER_RELIABILITY * (counter - 1)) / foreseen,
            1 - self.stake * (edges[theirs] - planned),
        )
        if min(edges) < -1e-9:  # Random play cannot be outguessed.
            pairs = zip(self._odds, likelihoods, strict=True)
            self._odds = [(odds + self._switch / 3) * likelihood for odds, likelihood in pairs]
        if sum(self._odds) >= 1:
            self._retreating = True
            if self._gained < 0:
                self._switch = min(self._switch * self.wariness, self.relapse)
                self._proof += 3**self._costly_retreats
                self._costly_retreats += 1

    def _look_for_an_edge(self, edge: float) -> None:
        self._evidence = max(self._evidence + math.log(max(1 + self.stake * edge, 1e-9)), 0)
        if self._evidence >= self._proof:
            self._engage(1 - (1 - self.relapse) ** max(self._costly_retreats, 1))

    def _decide(self) -> None:
        self._intended = checked_distribution(self.inner.predict(), self.rules, self.inner)
        if self.rules.rounds - self._rounds_left < min(self.opening, self.rules.rounds // 100):
            evenly = self.rules.equilibrium
            self._intended = evenly + OPENING_LEAN * (self._intended - evenly)
        if lead_is_safe(abs(self._margin), self._rounds_left, self.rules, self.safe_chance):
            self._reason = "protecting a win" if self._margin > 0 else ""
            self.resting = lead_is_safe(self._margin, self._rounds_left, self.rules, CERTAIN_CHANCE)
        else:
            self._reason = "retreating" if self._retreating else ""

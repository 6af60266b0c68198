"""The champion's fallback, which plays for the win rather than for points."""

import math

import numpy as np

from meta.odds import chance_of_winning
from policies.policy import PolicyLike, checked_distribution
from policies.rules import Distribution, Rules
from policies.transforms import Wrapper


class PlayForResult(Wrapper):
    """Lets a policy exploit, except to protect a win or to retreat from a better opponent.

    It protects once random play would win with probability `safe_chance`.

    The policy's edge is what its distribution would earn against each move, played or
    not. A running bet of `stake` on that edge measures the evidence (Page's CUSUM). It
    retreats when evidence of a negative edge reaches `patience`, which costs about that
    many points, and returns when evidence of a positive one reaches `proof`. Each retreat
    that follows a net loss divides patience and multiplies proof by `wariness`, so that
    repeated baiting soon stops paying. It never retreats from a match that random play
    would lose with probability `safe_chance`.
    """

    def __init__(
        self,
        policy: PolicyLike,
        safe_chance: float = 0.995,
        stake: float = 0.6,
        patience: float = 4.5,
        proof: float = 3.0,
        wariness: float = 1.6,
    ) -> None:
        super().__init__(policy)
        self.safe_chance = safe_chance
        self.stake = stake
        self.patience = patience
        self.proof = proof
        self.wariness = wariness

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        self._rounds_left = rules.rounds
        self._margin = 0
        self._retreating = False
        self._evidence = self._gained = 0.0
        self._caution = 1.0
        self._decide()

    def predict(self) -> Distribution:
        return self.rules.equilibrium if self._reason else self._intended

    def update(self, mine: int, theirs: int) -> None:
        self._rounds_left -= 1
        self._margin += int(self.rules.payoff[mine, theirs])
        self._weigh(float(self._intended.dot(self.rules.payoff[:, theirs])))
        self.inner.update(mine, theirs)
        self._decide()

    def explain(self) -> dict[str, str]:
        return self.inner.explain() | ({"fallback": self._reason} if self._reason else {})

    def _weigh(self, edge: float) -> None:
        if not self._reason:
            self._gained += edge
        bet = self.stake * (edge if self._retreating else -edge)
        self._evidence = max(self._evidence + math.log(max(1 + bet, 1e-9)), 0.0)
        enough = self.proof * self._caution if self._retreating else self.patience / self._caution
        if self._evidence >= enough:
            self._retreating = not self._retreating
            if self._retreating and self._gained < 0:
                self._caution *= self.wariness
            self._evidence = self._gained = 0.0

    def _decide(self) -> None:
        self._intended = checked_distribution(self.inner.predict(), self.rules, self.inner)
        settled = chance_of_winning(abs(self._margin), self._rounds_left, self.rules)
        if settled >= self.safe_chance:
            self._reason = "protecting a win" if self._margin > 0 else ""
        else:
            self._reason = "retreating" if self._retreating else ""

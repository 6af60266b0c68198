"""The defences and tricks that people wrap around a strategy."""

from collections.abc import Callable, Sequence

import numpy as np

from policies.policy import Policy, started
from policies.rules import Distribution, Rules
from policies.transforms import Wrapper


class Diluted(Wrapper):
    """The base of wrappers that mix random play into a policy's."""

    def random_share(self) -> float:
        """The probability of playing the next round at random."""
        return 0

    def predict(self) -> Distribution:
        return self._mixed(self.inner.predict)

    def predict_before_draws(self) -> Distribution:
        return self._mixed(self.inner.predict_before_draws)

    def _mixed(self, play: Callable[[], Distribution]) -> Distribution:
        share = self.random_share()
        if share == 1:
            return self.rules.equilibrium
        return (1 - share) * play() + share * self.rules.equilibrium if share else play()


class Named(Diluted):
    """A policy under a name of its own."""

    def __init__(self, policy: Policy, name: str) -> None:
        super().__init__(policy)
        self.name = name

    def label(self) -> str:
        return self.name


class Noisy(Diluted):
    """Plays at random with probability `noise`."""

    def __init__(self, policy: Policy, noise: float) -> None:
        super().__init__(policy)
        self.noise = noise

    def random_share(self) -> float:
        return self.noise


class Scorekeeper(Diluted):
    """The base of wrappers that go by the `round`, the `margin` and the decayed `form`."""

    decay = 0.9
    predict_before_draws = Diluted.predict_before_draws

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        self._results = rules.payoff.tolist()
        self.round = 0
        self.margin = self.form = 0.0

    def update(self, mine: int, theirs: int) -> None:
        result = self._results[mine][theirs]
        self.round += 1
        self.margin += result
        self.form = self.decay * self.form + result
        self.inner.update(mine, theirs)


class RandomOpening(Scorekeeper):
    """Plays the first `rounds` at random."""

    def __init__(self, policy: Policy, rounds: int) -> None:
        super().__init__(policy)
        self.rounds = rounds

    def random_share(self) -> float:
        return self.round < self.rounds


class RandomWhenAhead(Scorekeeper):
    """Plays at random while it leads by `lead` or more."""

    def __init__(self, policy: Policy, lead: int) -> None:
        super().__init__(policy)
        self.lead = lead

    def random_share(self) -> float:
        return self.margin >= self.lead


class RandomWhenBehind(Scorekeeper):
    """Plays at random while its margin, fading by `decay` a round, is under `-deficit`."""

    def __init__(self, policy: Policy, deficit: float, decay: float) -> None:
        super().__init__(policy)
        self.deficit = deficit
        self.decay = decay

    def random_share(self) -> float:
        return self.form < -self.deficit


class RandomByMargin(Scorekeeper):
    """Plays more at random as its margin goes from 0 to `margin`, up to the share `most`."""

    def __init__(self, policy: Policy, margin: int, most: float) -> None:
        super().__init__(policy)
        self.full_margin = margin
        self.most = most

    def random_share(self) -> float:
        return self.most * min(1, max(0, self.margin / self.full_margin))


class Bursts(Scorekeeper):
    """Alternates `active` rounds of its policy with `resting` random ones."""

    def __init__(self, policy: Policy, active: int, resting: int) -> None:
        super().__init__(policy)
        self.active = active
        self.resting = resting

    def random_share(self) -> float:
        return self.round % (self.active + self.resting) >= self.active


class Switching(Policy):
    """Moves on to its next policy after about `period` rounds, or `patience` points lost.

    Points lost are counted from the policy's best margin. All of them keep learning.
    """

    three_signs_only = True
    _lost: float

    def __init__(self, policies: Sequence[Policy], period: int, patience: int) -> None:
        self.policies = policies
        self.period = period
        self.patience = patience

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        self._running = [started(policy, rules, rng) for policy in self.policies]
        self._begin_turn()

    def predict(self) -> Distribution:
        return self._running[0].predict()

    def predict_before_draws(self) -> Distribution:
        return self._running[0].predict_before_draws()

    def update(self, mine: int, theirs: int) -> None:
        for policy in self._running:
            policy.update(mine, theirs)
        self._left -= 1
        self._lost = max(0.0, self._lost - self.rules.payoff[mine, theirs])
        if self._left <= 0 or self._lost >= self.patience:
            self._running.append(self._running.pop(0))
            self._begin_turn()

    def _begin_turn(self) -> None:
        self._left = self.period * self.rng.uniform(0.5, 1.5)
        self._lost = 0.0

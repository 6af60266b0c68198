"""Generated ensembles in the manner of Kaggle's medal winners, one for each seed.

The real ones are harder to read than a tidy imitation. Many of their members are bots that we hold
no copy of, and some are told the wrong moves, so that no copy could follow them.
"""

from random import Random

import numpy as np

from arena.league.draws import between
from arena.league.families import relative
from arena.league.medal_selectors import BestOfLate, NineScores, TakingTurns
from arena.league.wrappers import Named, Noisy, RandomByMargin, RandomOpening
from meta.bandits import DirichletSampling, ThompsonSampling
from meta.ensemble import Ensemble
from meta.pool import Variants
from meta.selector import Selector
from meta.selector_of_selectors import SelectorOfSelectors
from meta.selectors import TopRows
from policies.catalogue import FAMOUS_BOTS, POLICIES
from policies.policy import Policy
from policies.rules import Rules
from policies.seat import sample_move
from policies.transforms import Wrapper

SIMPLE_MEMBERS = ("transition_matrix", "transition_tensor", "rfind_joint", "last_match", "ngram")


class Astray(Wrapper):
    """Tells a policy that its own proposal was played, as many real ensembles do by mistake."""

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        self._proposal = sample_move(self.inner.predict(), rng)

    def predict(self) -> np.ndarray:
        return self.rules.pure[self._proposal]

    def update(self, mine: int, theirs: int) -> None:
        self.inner.update(self._proposal, theirs)
        self._proposal = sample_move(self.inner.predict(), self.rng)


def _selector(dice: Random) -> Selector:
    decays = sorted(between(dice, 0.02, 0.3) for _ in range(4))
    best = SelectorOfSelectors([TopRows(1 - rate, weights=(1,)) for rate in decays])
    dirichlet = DirichletSampling(decay=1 - between(dice, 0.01, 0.1))
    beta = ThompsonSampling(decay=1 - between(dice, 0.01, 0.1))
    window = BestOfLate(int(between(dice, 8, 60)))
    return dice.choice(
        [best, dirichlet, beta, window, NineScores(), TakingTurns([best, dirichlet], rounds=30)]
    )


def medalist(seed: int) -> Policy:
    """An ensemble of 8 to 13 bots and their counters, for three signs."""
    dice = Random(f"medalist:{seed}")
    names = dice.sample(FAMOUS_BOTS, dice.randint(3, 5)) + dice.sample(SIMPLE_MEMBERS, 2)
    bots = [POLICIES[name].policy for name in names]
    bots += [relative(dice) for _ in range(dice.randint(3, 6))]
    astray = dice.uniform(0.4, 0.9)
    members = [Astray(bot) if dice.random() < astray else bot for bot in bots]
    pool = Variants(members, strict=False, incremented=dice.random() < 0.3)
    policy: Policy = Noisy(Ensemble([pool], _selector(dice)), dice.uniform(0, 0.3))
    policy = RandomOpening(policy, dice.randint(0, 90))
    if dice.random() < 0.5:
        policy = RandomByMargin(policy, margin=dice.choice([-40, 40]), most=0.5)
    return Named(policy, f"medalist-{seed}")

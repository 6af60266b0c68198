"""Policy selectors that go by counts of wins, draws and losses."""

from collections.abc import Sequence

import numpy as np

from meta.pool import RowLabel
from meta.selector import Selector
from policies.rules import Distribution, Rules


class CountingSelector(Selector):
    """Keeps each row's decayed wins, draws and losses, and follows the row valued highest.

    A round adds `step` to the counts. Samplers add a `prior` to them.
    """

    def __init__(self, decay: float = 0.95, step: float = 3.0, prior: float = 1.0) -> None:
        self.decay = decay
        self.step = step
        self.prior = prior

    def start(self, rules: Rules, rng: np.random.Generator, labels: Sequence[RowLabel]) -> None:
        super().start(rules, rng, labels)
        self._counts = np.zeros((3, len(labels)))
        results = np.array([1, 0, -1])[:, None]
        self._tallies = [self.step * (column == results) for column in rules.payoff.T]

    def value(self, counts: Distribution) -> Distribution:
        """Each row's worth this round, from its wins, draws and losses."""
        raise NotImplementedError

    def select(self, rows: Distribution) -> Distribution:
        self.leader = int(self.value(self._counts + self.prior).argmax())
        return rows[self.leader]

    def update(self, rows: Distribution, mine: int, theirs: int) -> None:
        self._counts *= self.decay
        self._counts += self._tallies[theirs] @ rows.T


class MostWins(CountingSelector):
    """Follows the row with the most wins, whatever its losses."""

    def value(self, counts: Distribution) -> Distribution:
        return counts[0]


class ThompsonSampling(CountingSelector):
    """Draws each row's match score from a beta distribution, a draw counting half."""

    def value(self, counts: Distribution) -> Distribution:
        wins, draws, losses = counts
        return self.rng.beta(wins + draws / 2, losses + draws / 2)


class DirichletSampling(CountingSelector):
    """Draws each row's chances of a win, a draw and a loss, and takes wins less losses."""

    def value(self, counts: Distribution) -> Distribution:
        wins, draws, losses = self.rng.standard_gamma(counts)
        return (wins - losses) / (wins + draws + losses)

"""Policy selectors that go by counts of wins, draws and losses."""

from collections.abc import Sequence

import numpy as np

from meta.pool import RowLabel
from meta.selector import Selector
from policies.rules import Distribution, Rules


class CountingSelector(Selector):
    """Keeps each row's decayed wins, draws and losses, and follows the row valued highest."""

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
        self._values = self.value(self._counts + self.prior)
        self.leader = int(self._values.argmax())
        return rows[self.leader]

    def update(self, rows: Distribution, mine: int, theirs: int) -> None:
        self._counts *= self.decay
        self._counts += self._tallies[theirs] @ rows.T

    def row_scores(self) -> Distribution:
        return self._values


class MostWins(CountingSelector):
    """Follows the row with the most wins, whatever its losses.

    Args:
        decay: What the counts of wins, draws and losses are multiplied by each round.
        step: What a round adds to the counts. It changes no choice here.
        prior: What is added to every count before a row is valued.
    """

    def value(self, counts: Distribution) -> Distribution:
        return counts[0]


class ThompsonSampling(CountingSelector):
    """Follows the row whose match score, drawn from a beta distribution, is highest.

    Args:
        decay: What the counts of wins, draws and losses are multiplied by each round.
        step: What a round adds to the counts. The higher, the less the draws scatter.
        prior: What is added to every count before a row is valued.
    """

    def value(self, counts: Distribution) -> Distribution:
        wins, draws, losses = counts
        return self.rng.beta(wins + draws / 2, losses + draws / 2)


class DirichletSampling(CountingSelector):
    """Draws each row's chances of a win, a draw and a loss, and goes by wins less losses.

    Args:
        decay: What the counts of wins, draws and losses are multiplied by each round.
        step: What a round adds to the counts. The higher, the less the draws scatter.
        prior: What is added to every count before a row is valued.
    """

    def value(self, counts: Distribution) -> Distribution:
        wins, draws, losses = self.rng.standard_gamma(counts)
        return (wins - losses) / (wins + draws + losses)

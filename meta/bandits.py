"""Policy selectors that go by counts of wins, draws and losses."""

from collections.abc import Sequence

import numpy as np

from meta.pool import RowLabel
from meta.selector import Selector
from policies.policy import SPARE_DRAWS, spare_generator
from policies.ranges import NonNegative, Positive, Share
from policies.rules import Distribution, Rules


class CountingSelector(Selector):
    """Keeps each row's decayed wins, draws and losses, and follows the row valued highest."""

    def __init__(self, decay: Share = 0.95, step: NonNegative = 3.0, prior: Positive = 1.0) -> None:
        self.decay = decay
        self.step = step
        self.prior = prior

    def start(self, rules: Rules, rng: np.random.Generator, labels: Sequence[RowLabel]) -> None:
        super().start(rules, rng, labels)
        self._counts = np.zeros((3, len(labels)))
        self._spare_rng = spare_generator(rng)
        results = np.array([1, 0, -1])[:, None]
        self._tallies = [self.step * (column == results) for column in rules.payoff.T]

    def value(self, counts: Distribution, rng: np.random.Generator) -> Distribution:
        """Each row's worth this round, from its wins, draws and losses."""
        raise NotImplementedError

    def select(self, rows: Distribution) -> Distribution:
        self._values = self.value(self._counts + self.prior, self.rng)
        self.leader = int(self._values.argmax())
        return rows[self.leader]

    def select_before_draws(self, rows: Distribution) -> Distribution | None:
        if type(self).select is not CountingSelector.select:
            return None
        counts = (self._counts + self.prior)[:, None].repeat(SPARE_DRAWS, 1)
        leaders = [self._values.argmax(), *self.value(counts, self._spare_rng).argmax(1).tolist()]
        return np.add.reduce(rows.take(leaders, 0)) / len(leaders)

    def update(self, rows: Distribution, mine: int, theirs: int) -> None:
        self._counts *= self.decay
        self._counts += self._tallies[theirs].dot(rows.T)

    def row_scores(self) -> Distribution:
        return self._values


class MostWins(CountingSelector):
    """Follows the row with the most wins, whatever its losses.

    Args:
        decay: What the counts of wins, draws and losses are multiplied by each round.
        step: What a round adds to the counts. It changes no choice here.
        prior: What is added to every count before a row is valued.
    """

    def value(self, counts: Distribution, rng: np.random.Generator) -> Distribution:
        return counts[0]


class ThompsonSampling(CountingSelector):
    """Follows the row whose match score, drawn from a beta distribution, is highest.

    Args:
        decay: What the counts of wins, draws and losses are multiplied by each round.
        step: What a round adds to the counts. The higher, the less the draws scatter.
        prior: What is added to every count before a row is valued.
    """

    def value(self, counts: Distribution, rng: np.random.Generator) -> Distribution:
        wins, draws, losses = counts
        return rng.beta(wins + draws / 2, losses + draws / 2)


class DirichletSampling(CountingSelector):
    """Draws each row's chances of a win, a draw and a loss, and goes by wins less losses.

    Args:
        decay: What the counts of wins, draws and losses are multiplied by each round.
        step: What a round adds to the counts. The higher, the less the draws scatter.
        prior: What is added to every count before a row is valued.
    """

    def value(self, counts: Distribution, rng: np.random.Generator) -> Distribution:
        wins, draws, losses = rng.standard_gamma(counts)
        return (wins - losses) / (wins + draws + losses)

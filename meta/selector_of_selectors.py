"""The selector of selectors."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np

from meta.pool import RowLabel
from meta.scoring import DecayedScores
from meta.selector import Selector, SelectorLike, started_selector
from policies.ranges import NOT_EMPTY, NonNegative, Positive, Share
from policies.rules import Distribution, Rules


class SelectorOfSelectors(Selector):
    """Scores each selector's output like a row, and follows one of them (Lucas Schnack).

    Each round it draws weights from a Dirichlet distribution with parameters
    `sharpness * (score - lowest score) + prior`, and follows the heaviest selector.

    Args:
        selectors: The selectors, or functions `f(rows, scores)`, to choose among.
        decay: What their scores are multiplied by each round.
        sharpness: The higher, the more surely the best score is followed.
        prior: The parameter of the selector with the lowest score.
        indecisive: A selector gets no weight if it gives every sign more than this times the
            sign's share in random play (0.28 with three signs).
        quorum: If the remaining weights sum to this or less, play is random.
    """

    def __init__(
        self,
        selectors: Annotated[Sequence[SelectorLike], NOT_EMPTY],
        decay: Share = 0.95,
        sharpness: NonNegative = 3.0,
        prior: Positive = 0.01,
        indecisive: NonNegative = 0.84,
        quorum: Share = 0.2,
    ) -> None:
        self.selectors = selectors
        self.decay = decay
        self.sharpness = sharpness
        self.prior = prior
        self.indecisive = indecisive
        self.quorum = quorum

    def start(self, rules: Rules, rng: np.random.Generator, labels: Sequence[RowLabel]) -> None:
        super().start(rules, rng, labels)
        self._running = [started_selector(each, rules, rng, labels) for each in self.selectors]
        self._scores = DecayedScores(len(self._running), rules, rng, self.decay)
        self._floor = self.indecisive * rules.equilibrium
        self._followed: Selector | None = None

    def select(self, rows: Distribution) -> Distribution:
        self._outputs = np.array([selector.select(rows) for selector in self._running])
        totals = self._scores.totals
        weights = self.rng.dirichlet(self.sharpness * (totals - totals.min()) + self.prior)
        weights *= (self._outputs < self._floor).any(axis=1)
        self._weights = weights
        if not weights.sum() > self.quorum:
            self._followed = None
            return self.rules.equilibrium
        heaviest = weights.argmax()
        self._followed = self._running[heaviest]
        return self._outputs[heaviest]

    def update(self, rows: Distribution, mine: int, theirs: int) -> None:
        self._scores.update(self._outputs, theirs)
        for selector in self._running:
            selector.update(rows, mine, theirs)

    def explain(self) -> dict[str, str]:
        return self._followed.explain() if self._followed else {"fallback": "no decisive selector"}

    def selector_weights(self) -> dict[Selector, float]:
        return dict(zip(self._running, self._weights.tolist(), strict=True))

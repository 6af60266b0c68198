"""The ensemble: a pool and a selector, as one policy."""

from collections.abc import Sequence

import numpy as np

from meta.pool import Pool, RowLabel, Source
from meta.selector import Selector, SelectorLike, started_selector
from policies.policy import Policy, PolicyLike
from policies.rules import Distribution, Rules


class Ensemble(Policy):
    """A policy that plays what a selector makes of the plays that a pool proposes.

    Args:
        pool: Policies and functions, which propose one play (a row) each, and sources such as
            `Variants` and `Bank`, which propose many.
        selector: A `Selector`, or a function `f(rows, scores)`, that turns the rows into one.

    >>> from meta import TopRows, Variants
    >>> from policies import Frequency
    >>> Ensemble([Variants([Frequency()])], TopRows(decay=0.9))
    Ensemble([Variants([Frequency()])], TopRows(decay=0.9))
    """

    def __init__(self, pool: Sequence[Source | PolicyLike], selector: SelectorLike) -> None:
        self.pool = pool
        self.selector = selector

    def supports(self, signs: int) -> bool:
        return not isinstance(self.selector, Selector) or self.selector.supports(signs)

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        self._pool = Pool(self.pool)
        self._pool.start(rules, rng)
        self._selector = started_selector(self.selector, rules, rng, self._pool.labels)
        self._choose()

    def predict(self) -> Distribution:
        return self._next

    def predict_before_draws(self) -> Distribution:
        averaged = self._selector.select_before_draws(self._rows)
        return self._next if averaged is None else averaged

    def update(self, mine: int, theirs: int) -> None:
        self._selector.update(self._rows, mine, theirs)
        self._pool.update(mine, theirs)
        self._choose()

    def explain(self) -> dict[str, str]:
        return self._selector.explain()

    def proposals(self) -> tuple[Sequence[RowLabel], Distribution]:
        """The rows' labels, and the rows behind the next move."""
        return self._pool.labels, self._rows

    def _choose(self) -> None:
        self._rows = self._pool.predict()
        self._next = self._selector.select(self._rows)
        self.anticipated = self._selector.anticipated

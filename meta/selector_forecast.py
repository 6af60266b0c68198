"""Reading any selector's play as a forecast, so that it can be weighed by likelihood."""

from collections.abc import Sequence

import numpy as np

from meta.forecaster import Forecaster, beaten_moves, softmax_rows
from meta.pool import RowLabel
from meta.selector import Selector, SelectorLike, started_selector
from policies.ranges import Share
from policies.rules import Distribution, Rules

SELECTOR_TRUSTS = np.array([0.0, 0.05, 0.15, 0.4, 0.95])


class SelectorForecast(Forecaster):
    """Forecasts the moves that a selector's play beats, as firmly as that has come true.

    Args:
        selector: Any selector, or a function `f(rows, scores)`.
        decay: How much of its record it keeps from round to round.
    """

    def __init__(self, selector: SelectorLike, decay: Share = 0.99) -> None:
        self.selector = selector
        self.decay = decay

    def supports(self, signs: int) -> bool:
        return not isinstance(self.selector, Selector) or self.selector.supports(signs)

    def start(self, rules: Rules, rng: np.random.Generator, labels: Sequence[RowLabel]) -> None:
        super().start(rules, rng, labels)
        self._inner = started_selector(self.selector, rules, rng, labels)
        self._beaten = beaten_moves(rules)
        self._evidence = np.zeros(len(SELECTOR_TRUSTS))

    def forecast(self, rows: Distribution) -> Distribution:
        foretold, even = np.dot(self._inner.select(rows), self._beaten), 1 / self.rules.signs
        self._blends = even + np.outer(SELECTOR_TRUSTS, foretold - even)
        return softmax_rows(self._evidence).dot(self._blends)

    def update(self, rows: Distribution, mine: int, theirs: int) -> None:
        self._evidence = self.decay * self._evidence + np.log(self._blends[:, theirs])
        self._inner.update(rows, mine, theirs)

    def explain(self) -> dict[str, str]:
        return self._inner.explain()


def as_forecaster(selector: SelectorLike) -> Forecaster:
    """A forecaster as it is, and any other selector as a `SelectorForecast`."""
    return selector if isinstance(selector, Forecaster) else SelectorForecast(selector)

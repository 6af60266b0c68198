"""Selectors of selectors that weigh forecasts by how likely they made the opponent's moves."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np

from meta.forecaster import Forecaster, beaten_moves, noted_forecast
from meta.pool import RowLabel
from meta.selector import Selector, started_selector
from policies.ranges import NOT_EMPTY, NonNegative, Positive, Share
from policies.rules import Distribution, Rules


class Beliefs:
    """Bayesian weights on rival forecasts, for an opponent who may `switch` at any round.

    Mixing the prior back in (Herbster and Warmuth's fixed share) caps how far any forecast
    can lead or lag, so an old favourite is dropped as fast as a new one is trusted.
    """

    def __init__(self, prior: Distribution, switch: float) -> None:
        self.weights = prior / prior.sum()
        self._restart = switch * self.weights
        self._stay = 1 - switch

    def update(self, likelihoods: Distribution) -> None:
        """Take in the probability that each forecast gave to the move played."""
        weights = self.weights * (likelihoods + 1e-9)
        self.weights = weights * (self._stay / weights.sum()) + self._restart


class Likeliest(Forecaster):
    """Averages forecasters, each weighted by how likely it made the opponent's moves.

    Args:
        forecasters: The forecasters. Those that cannot play with the match's signs are left out.
        favour: Each starts this many times as likely as the next in the list.
        switch: The chance, each round, that the opponent changes and the weights start afresh.
        sharpness: The higher, the closer its play is to the best reply. See `Forecaster`.
        first_only: As `FirstThatPlays`. Files that `rps tune` has written pass it.
    """

    def __init__(
        self,
        forecasters: Annotated[Sequence[Forecaster], NOT_EMPTY],
        favour: Positive = 9.0,
        switch: Share = 0.01,
        sharpness: NonNegative = 150.0,
        first_only: bool = False,
    ) -> None:
        self.forecasters = forecasters
        self.favour = favour
        self.switch = switch
        self.sharpness = sharpness
        self.first_only = first_only

    def supports(self, signs: int) -> bool:
        return any(forecaster.supports(signs) for forecaster in self.forecasters)

    def start(self, rules: Rules, rng: np.random.Generator, labels: Sequence[RowLabel]) -> None:
        super().start(rules, rng, labels)
        usable = [each for each in self.forecasters if each.supports(rules.signs)]
        usable = usable[:1] if self.first_only else usable
        self._running = [started_selector(each, rules, rng, labels) for each in usable]
        self._beliefs = Beliefs((1 / self.favour) ** np.arange(len(usable)), self.switch)

    def forecast(self, rows: Distribution) -> Distribution:
        self._forecasts = np.array([noted_forecast(each, rows) for each in self._running])
        return self._beliefs.weights.dot(self._forecasts)

    def update(self, rows: Distribution, mine: int, theirs: int) -> None:
        self._beliefs.update(self._forecasts[:, theirs])
        for each in self._running:
            each.update(rows, mine, theirs)

    def explain(self) -> dict[str, str]:
        return self._running[self._beliefs.weights.argmax()].explain()

    def selector_weights(self) -> dict[Selector, float]:
        return dict(zip(self._running, self._beliefs.weights.tolist(), strict=True))


class FirstThatPlays(Forecaster):
    """Runs the first of its forecasters that can play with the match's number of signs.

    Args:
        forecasters: The forecasters, the best first.
    """

    def __init__(self, forecasters: Annotated[Sequence[Forecaster], NOT_EMPTY]) -> None:
        self.forecasters = forecasters

    def supports(self, signs: int) -> bool:
        return any(forecaster.supports(signs) for forecaster in self.forecasters)

    def start(self, rules: Rules, rng: np.random.Generator, labels: Sequence[RowLabel]) -> None:
        super().start(rules, rng, labels)
        first = next(each for each in self.forecasters if each.supports(rules.signs))
        self._inner = started_selector(first, rules, rng, labels)

    def forecast(self, rows: Distribution) -> Distribution:
        return noted_forecast(self._inner, rows)

    def update(self, rows: Distribution, mine: int, theirs: int) -> None:
        self._inner.update(rows, mine, theirs)

    def explain(self) -> dict[str, str]:
        return self._inner.explain()

    def selector_weights(self) -> dict[Selector, float]:
        return {self._inner: 1.0}


class TrustCounters(Forecaster):
    """Weighs a forecaster against blends of it with each counter in the pool.

    Args:
        forecaster: What to go by while the opponent resembles no countered bot.
        trusts: The counter's share in each of its blends: high for the very bot, low for a
            relative of it.
        suspicion: The probability that all blends together start with.
        switch: The chance, each round, that the opponent changes and the weights start afresh.
        sharpness: The higher, the closer its play is to the best reply. See `Forecaster`.
    """

    def __init__(
        self,
        forecaster: Forecaster,
        trusts: Sequence[Share] = (0.3, 0.6, 0.95),
        suspicion: Share = 0.05,
        switch: Share = 0.01,
        sharpness: NonNegative = 150.0,
    ) -> None:
        self.forecaster = forecaster
        self.trusts = trusts
        self.suspicion = suspicion
        self.switch = switch
        self.sharpness = sharpness

    def supports(self, signs: int) -> bool:
        return self.forecaster.supports(signs)

    def start(self, rules: Rules, rng: np.random.Generator, labels: Sequence[RowLabel]) -> None:
        super().start(rules, rng, labels)
        self._inner = started_selector(self.forecaster, rules, rng, labels)
        counters = [row for row, label in enumerate(labels) if label.counter]
        # The first blend has no trust in its row: it is the forecaster alone.
        self._rows = np.array([0, *np.repeat(counters, len(self.trusts))], dtype=int)
        self._trusts = np.array([0.0, *np.tile(self.trusts, len(counters))])[:, None]
        prior = np.full(len(self._rows), self.suspicion / max(len(self._rows) - 1, 1))
        prior[0] = 1 - self.suspicion
        self._beliefs = Beliefs(prior, self.switch)
        self._beaten = beaten_moves(rules)

    def forecast(self, rows: Distribution) -> Distribution:
        alone = noted_forecast(self._inner, rows)
        foretold = rows.take(self._rows, axis=0).dot(self._beaten)
        self._blends = alone + self._trusts * (foretold - alone)
        return self._beliefs.weights.dot(self._blends)

    def update(self, rows: Distribution, mine: int, theirs: int) -> None:
        self._beliefs.update(self._blends[:, theirs])
        self._inner.update(rows, mine, theirs)

    def explain(self) -> dict[str, str]:
        likeliest = self._beliefs.weights.argmax()
        if likeliest == 0:
            return self._inner.explain()
        return {"selector": "TrustCounters", "row": self.labels[self._rows[likeliest]].name}

    def row_scores(self) -> Distribution:
        """Each counter's share in the forecast."""
        shares = self._beliefs.weights * self._trusts[:, 0]
        return np.bincount(self._rows, shares, len(self.labels)).astype(float)

    def selector_weights(self) -> dict[Selector, float]:
        return {self._inner: 1 - float(self._beliefs.weights.dot(self._trusts[:, 0]))}

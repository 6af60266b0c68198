"""The layer that cashes a weak, steady forecast of an opposing ensemble."""

from collections.abc import Sequence

import numpy as np

from meta.evidence import Beliefs
from meta.forecaster import Forecaster, noted_forecast
from meta.pool import RowLabel
from meta.selector import Selector, started_selector
from meta.vote_priors import BLEND_NAMES, VOTE_PRIORS
from meta.votes import MOVE_CORNERS, VOTE_NAMES, Points, Votes
from policies.ranges import NonNegative, Positive, Share
from policies.rules import Distribution, Rules

# How much of a greedy vote comes true against an ensemble that is much like it.
LONE_TRUSTS = (0.2, 0.5)
LONE_VOTES = [place for place, name in enumerate(VOTE_NAMES) if "greed 2.5" in name]
REFIT_ROUNDS = 20
FORECASTER_INPUTS = ("the forecaster", "the forecaster, turned")
# Points this far from 0 are distributions in every direction.
FARTHEST_POINT = 0.48


def blend_inputs(votes: Points, alone: complex) -> Points:
    """The votes and the other forecast, which also comes turned, in case they are a step ahead."""
    return np.concatenate([votes, (alone, 1j * alone)], dtype=np.complex64)


def normal_equations(inputs: Points, moves: Sequence[int]) -> tuple[Distribution, Distribution]:
    """Those of a regression from points to moves. Each part of a move has a variance of a half."""
    parts = np.concatenate([inputs.real, inputs.imag])
    corners = MOVE_CORNERS.take(moves)
    return 2 * parts.T.dot(parts), 2 * np.concatenate([corners.real, corners.imag]).dot(parts)


class ForecastEnsembles(Forecaster):
    """Weighs a forecaster against votes of the pool's rows, scored from the opponent's seat.

    A forecast that is right 36 times in 100 wins matches, but a whole match is too short to prove
    it. So this layer starts from blends of votes that have forecast several sorts of opponent, and
    plays them at once: that costs nothing against random play. It refits each as the match goes on
    (Bayesian linear regression). The blends, the forecaster alone and single votes have a say by
    how likely they made the opponent's moves.

    With 4 or 5 signs it follows the forecaster.

    Args:
        forecaster: What forecasts opponents with plain patterns.
        suspicion: The probability, beforehand, that one of the blends is the best forecast.
        lone_share: The share of the remaining probability that the lone votes have together.
        adaptation: How far a blend may move from where it starts, as a multiple of how much
            the best blends of other opponents differed.
        switch: The chance, each round, that the opponent changes and the weights start afresh.
        sharpness: The higher, the closer its play is to the best reply. See `Forecaster`.

    >>> from meta import Bank, Ensemble, Mixer
    >>> mine = Ensemble([Bank()], ForecastEnsembles(Mixer()))
    """

    def __init__(
        self,
        forecaster: Forecaster,
        suspicion: Share = 0.75,
        lone_share: Share = 0.2,
        adaptation: Positive = 1.0,
        switch: Share = 0.001,
        sharpness: NonNegative = 150.0,
    ) -> None:
        self.forecaster = forecaster
        self.suspicion = suspicion
        self.lone_share = lone_share
        self.adaptation = adaptation
        self.switch = switch
        self.sharpness = sharpness

    def supports(self, signs: int) -> bool:
        return self.forecaster.supports(signs)

    def start(self, rules: Rules, rng: np.random.Generator, labels: Sequence[RowLabel]) -> None:
        super().start(rules, rng, labels)
        self._inner = started_selector(self.forecaster, rules, rng, labels)
        kinds = list(VOTE_PRIORS)[len(VOTE_NAMES) : -len(FORECASTER_INPUTS)]
        self._votes = Votes(labels, kinds) if rules.signs == 3 else None
        priors = np.array(list(VOTE_PRIORS.values()))
        spreads, self._blends = priors[:, 0], priors[:, 1:]
        self._precision = np.diag((self.adaptation * spreads) ** -2)
        self._moments = self._precision.dot(self._blends)
        self._unfitted: list[tuple[Points, int]] = []
        self._lone = np.repeat(LONE_VOTES, len(LONE_TRUSTS))
        self._trusts = np.tile(LONE_TRUSTS, len(LONE_VOTES))
        others, count = 1 - self.suspicion, len(self._lone)
        prior = [others * (1 - self.lone_share)]
        prior += [self.suspicion / len(BLEND_NAMES)] * len(BLEND_NAMES)
        prior += [others * self.lone_share / count] * count
        self._beliefs = Beliefs(np.array(prior), self.switch)
        self._corners = MOVE_CORNERS.astype(complex)
        self._to_chances = 2 / 3 * self._corners.conj()

    def forecast(self, rows: Distribution) -> Distribution:
        forecast = noted_forecast(self._inner, rows)
        if not self._votes:
            return forecast
        alone = complex(forecast.dot(self._corners))
        self._inputs = blend_inputs(self._votes.read(rows), alone)
        blends = self._inputs.dot(self._blends)
        blends /= np.maximum(np.abs(blends) / FARTHEST_POINT, 1)
        lone = self._inputs.take(self._lone) * self._trusts
        self._points = np.concatenate([(alone,), blends, lone])
        chances = (self._beliefs.weights.dot(self._points) * self._to_chances).real + 1 / 3
        return np.abs(chances)  # Rounding can take a chance of 0 under it.

    def update(self, rows: Distribution, mine: int, theirs: int) -> None:
        self._inner.update(rows, mine, theirs)
        if not self._votes:
            return
        self._beliefs.update(np.abs((self._points * self._to_chances[theirs]).real + 1 / 3))
        self._votes.update(mine)
        self._unfitted.append((self._inputs, theirs))
        if len(self._unfitted) == REFIT_ROUNDS:
            inputs, moves = zip(*self._unfitted, strict=True)
            precision, moments = normal_equations(np.array(inputs), moves)
            self._precision += precision
            self._moments += moments[:, None]
            self._blends = np.linalg.solve(self._precision, self._moments)
            self._unfitted = []

    def explain(self) -> dict[str, str]:
        likeliest = self._beliefs.weights.argmax() if self._votes else 0
        if likeliest == 0:
            return self._inner.explain()
        place = likeliest - 1 - len(BLEND_NAMES)
        row = "a blend of votes" if place < 0 else VOTE_NAMES[self._lone[place]]
        return {"selector": "ForecastEnsembles", "row": row}

    def selector_weights(self) -> dict[Selector, float]:
        return {self._inner: float(self._beliefs.weights[0]) if self._votes else 1.0}

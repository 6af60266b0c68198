"""The trained selector."""

import math
from collections.abc import Sequence

import numpy as np

from meta.forecaster import Forecaster
from meta.network import RunningNetwork
from meta.pool import RowLabel
from meta.shipped_weights import SHIPPED_WEIGHTS
from meta.track_records import TrackRecords
from meta.weights import weights_from_text
from policies.ranges import NonNegative
from policies.rules import Distribution, Rules


class TrainedSelector(Forecaster):
    """A small network that reads every row's track record and forecasts their move.

    It knows no row by name, so it works on any pool. It plays three signs only.

    Args:
        weights: The text of a file that `rps train` wrote. By default, the shipped weights.
        sharpness: How closely it keeps to the best reply; see `Forecaster`.

    Example:
        >>> from meta import Bank, Ensemble
        >>> from policies import Rules
        >>> from policies.seat import Seat
        >>> seat = Seat(Ensemble([Bank()], TrainedSelector()), Rules(), seed=0)
        >>> for _ in range(20):
        ...     seat.update(seat.move(), 0)  # They always play rock.
        >>> seat.move()
        1
    """

    three_signs_only = True

    def __init__(self, weights: str | None = None, sharpness: NonNegative = 150.0) -> None:
        self.weights = weights
        self.sharpness = sharpness

    def start(self, rules: Rules, rng: np.random.Generator, labels: Sequence[RowLabel]) -> None:
        super().start(rules, rng, labels)
        weights = weights_from_text(SHIPPED_WEIGHTS if self.weights is None else self.weights)
        self._network, self._records = RunningNetwork(weights, len(labels)), TrackRecords(labels)

    def forecast(self, rows: Distribution) -> Distribution:
        self._votes = votes = rows.dot(self.rules.payoff).astype(np.float32)
        records = self._records.read(votes)
        logits = self._network.logits(records, votes, self._records.last_moves).tolist()
        odds = [math.exp(logit - max(logits)) for logit in logits]
        return np.array([each / sum(odds) for each in odds])

    def update(self, rows: Distribution, mine: int, theirs: int) -> None:
        self._records.update(self._votes, mine, theirs)

    def label(self) -> str:
        return type(self).__name__

    def row_scores(self) -> Distribution:
        """Each row's share of the network's attention in the last forecast."""
        return self._network.row_shares()

    def explain(self) -> dict[str, str]:
        self.leader = int(self.row_scores().argmax())
        return super().explain()

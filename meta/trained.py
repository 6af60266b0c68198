"""The trained selector."""

from collections.abc import Sequence

import numpy as np

from meta.forecaster import Forecaster, softmax_rows
from meta.network import network_attention, network_logits, network_shapes
from meta.pool import RowLabel
from meta.shipped_weights import SHIPPED_WEIGHTS
from meta.track_records import TrackRecords
from meta.weights import weights_from_text
from policies.policy import PolicyError
from policies.rules import Distribution, Rules


class TrainedSelector(Forecaster):
    """A small network that reads every row's track record and forecasts their move.

    It knows no row by name, so it works on any pool. `weights` is the text of a file
    that `rps train` wrote; by default it uses the shipped weights.
    """

    three_signs_only = True

    def __init__(self, weights: str | None = None, sharpness: float = 150.0) -> None:
        self.weights = weights
        self.sharpness = sharpness

    def start(self, rules: Rules, rng: np.random.Generator, labels: Sequence[RowLabel]) -> None:
        super().start(rules, rng, labels)
        self._weights = weights_from_text(SHIPPED_WEIGHTS if self.weights is None else self.weights)
        if {name: array.shape for name, array in self._weights.items()} != network_shapes():
            raise PolicyError("these weights do not fit the network; make others with `rps train`")
        self._records = TrackRecords(labels)

    def forecast(self, rows: Distribution) -> Distribution:
        self._votes = rows.dot(self.rules.payoff).astype(np.float32)
        records = self._records.read(self._votes)
        logits = network_logits(self._weights, records, self._votes, self._records.last_moves)
        return softmax_rows(logits.astype(float))

    def update(self, rows: Distribution, mine: int, theirs: int) -> None:
        self._records.update(self._votes, mine, theirs)

    def label(self) -> str:
        return type(self).__name__

    def explain(self) -> dict[str, str]:
        logits, summary = network_attention(self._weights, self._records.read(self._votes))
        attention = np.abs(summary @ self._weights["gain"] + 1) @ softmax_rows(logits)
        self.leader = int(attention.reshape(3, -1).sum(axis=0).argmax())
        return super().explain()

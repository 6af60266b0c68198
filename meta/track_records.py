"""What version 1 of the network reads: each row's record against both players.

Stored weights depend on every feature. Others need a new version of their format.
"""

import math
from collections.abc import Sequence

import numpy as np

from meta.pool import RowLabel
from policies.rules import Distribution

RECORD_DECAYS = (0.0, 0.5, 0.8, 0.93, 0.98, 0.995, 1.0)
# A row's `payoff` is what it earned against a player's move. Its `skew` is what it would have
# earned more against the sign after that move than against the sign before, over root 3.
_MEASURES = ("payoff_vs_theirs", "skew_vs_theirs", "payoff_vs_mine", "skew_vs_mine")
RECORD_FEATURES = (
    *(f"{measure}_at_{decay}" for decay in RECORD_DECAYS for measure in _MEASURES),
    *(f"{measure}_last_move" for measure in _MEASURES),
    "confidence",
    "mean_confidence",
    "is_counter",
    "log_round",
)
RECORD_SIZE = len(RECORD_FEATURES)
_FEATURE = {name: line for line, name in enumerate(RECORD_FEATURES)}
_UNDECAYED = RECORD_DECAYS.index(1.0)
_DECAYED_SCORES = slice(_FEATURE["payoff_vs_theirs_last_move"])
_VS_LAST_MOVES = slice(_DECAYED_SCORES.stop, _FEATURE["confidence"])


class TrackRecords:
    """Decayed scores of every row, in standard deviations from luck. Three signs only.

    A row comes in as its *votes*: what it would earn against each sign. Those sum to
    zero, so two numbers score all three of its shifts. Scores against our own moves
    show which rows an opponent who keeps such scores would now be following.
    """

    def __init__(self, labels: Sequence[RowLabel]) -> None:
        count = len(labels)
        self._totals = np.zeros((len(RECORD_DECAYS) * len(_MEASURES), count), np.float32)
        self._variances = np.zeros((len(RECORD_DECAYS), count), np.float32)
        # Whole arrays, since NumPy multiplies those twice as fast as it broadcasts.
        decays = np.array(RECORD_DECAYS, "f")[:, None].repeat(count, 1)
        self._decays, self._variance_decays = decays.repeat(len(_MEASURES), 0), decays**2
        self._counters = np.array([label.counter for label in labels], np.float32)
        self._rounds = 0
        side = 1 / math.sqrt(3)
        self._axes = np.array([np.roll([[1, 0, 0], [0, side, -side]], m, 1) for m in range(3)], "f")
        self._thirds = np.full(3, 1 / 3, np.float32)
        self._last_axes = np.zeros((4, 3), np.float32)
        self.last_moves = np.zeros((2, 3), np.float32)

    def read(self, votes: Distribution) -> Distribution:
        """A line for each of `RECORD_FEATURES` and a column for each row, given its votes now."""
        records = np.empty((RECORD_SIZE, len(votes)), np.float32)
        spreads = np.sqrt(self._variances + 0.01).repeat(len(_MEASURES), 0)
        scores = np.divide(self._totals, spreads, spreads)
        # A perfect row reaches 40 deviations. Compress that, but keep the order.
        roots = np.square(scores, out=records[_DECAYED_SCORES])
        roots += 4
        np.divide(scores, np.sqrt(np.sqrt(roots, out=roots), out=roots), out=roots)
        records[_VS_LAST_MOVES] = self._last_axes.dot(votes.T)
        np.sqrt((votes * votes).dot(self._thirds), records[_FEATURE["confidence"]])
        undecayed = self._variances[_UNDECAYED]
        np.sqrt(undecayed / (self._rounds + 1.0), records[_FEATURE["mean_confidence"]])
        records[_FEATURE["is_counter"]] = self._counters
        records[_FEATURE["log_round"]] = math.log1p(min(self._rounds, 1000)) / 2 - 2.5
        return records

    def update(self, votes: Distribution, mine: int, theirs: int) -> None:
        """Score this round's votes."""
        self._rounds += 1
        self._last_axes = self._axes.take((theirs, mine), axis=0).reshape(4, 3)
        self.last_moves = self._last_axes[::2]
        self._totals *= self._decays
        by_decay = self._totals.reshape(len(RECORD_DECAYS), -1)
        by_decay += self._last_axes.dot(votes.T).ravel()
        self._variances *= self._variance_decays
        self._variances += (votes * votes).dot(self._thirds)

"""What a fitted model reads. Fitting and play both get it from `FeatureReader`.

Stored models depend on every feature: add a function, and change none.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from meta.forecaster import softmax_rows
from meta.pool import RowLabel
from meta.track_records import RECORD_DECAYS, RECORD_FEATURES, TrackRecords
from policies.rules import SIGN_NAMES, Distribution, Rules

FeatureFunction = Callable[[Distribution, Distribution, Sequence[int], Sequence[int]], Any]

_MOVES_BACK = 3
_VOTE_PAYOFF = Rules().payoff.astype(np.float32)
# Takes a row's votes to the part of them that a track record's `skew` is about.
_VOTE_SKEW = _VOTE_PAYOFF / np.float32(math.sqrt(3))
ROUND_FEATURES = (
    *(
        f"vote_for_{whose}_{sign}_at_{decay}"
        for decay in RECORD_DECAYS
        for whose in ("their", "my")
        for sign in SIGN_NAMES[:3]
    ),
    *(
        f"{whose}_move_{back + 1}_back_was_{sign}"
        for whose in ("their", "my")
        for back in range(_MOVES_BACK)
        for sign in SIGN_NAMES[:3]
    ),
    "log_round",
)


def _on_grid(values: Distribution) -> Distribution:
    """Rounded, so that no tree splits between values that differ by rounding errors alone."""
    return np.rint(values * np.float32(4096)) / np.float32(4096)


def row_features(
    rows: Distribution, records: Distribution, mine: Sequence[int], theirs: Sequence[int]
) -> Distribution:
    """A line for each row: its track record. A model of these scores each row.

    Args:
        rows: This round's rows, with a column for each sign.
        records: Each row's track record, with a column for each of `Dataset.record_names`.
        mine, theirs: The moves so far.
    """
    return records


def round_features(
    rows: Distribution, records: Distribution, mine: Sequence[int], theirs: Sequence[int]
) -> Distribution:
    """One line for the round. A model of these forecasts their move.

    It has the last three moves of each player and, at each decay, the vote of the rows that have
    best foretold each player. So its width is the same for every pool.

    Args:
        rows, records, mine, theirs: As for `row_features`.
    """
    votes = rows.dot(_VOTE_PAYOFF)
    scores = records.T[: 4 * len(RECORD_DECAYS)]
    payoff, skew = scores[::2], scores[1::2]
    says = softmax_rows(2 * (payoff * payoff + skew * skew))
    foretold = (says * payoff).dot(votes) + (says * skew).dot(votes).dot(_VOTE_SKEW)
    recent = np.zeros((2, _MOVES_BACK, 3), np.float32)
    for player, moves in enumerate((theirs, mine)):
        for back, move in enumerate(moves[: -_MOVES_BACK - 1 : -1]):
            recent[player, back, move] = 1
    log_round = records[:1, RECORD_FEATURES.index("log_round")]
    return np.concatenate([_on_grid(foretold.ravel()), recent.ravel(), log_round])


def row_outcomes(rows: Distribution, theirs: Any) -> Any:
    """How each row's likeliest move does against theirs: 0 for a tie, 1 a win and 2 a loss."""
    return (rows.argmax(axis=-1) - theirs) % 3


class FeatureReader:
    """Follows one match of three signs, and gives a function's features before each round.

    Rows come in as 32-bit floats, which is how they are kept on disk.
    """

    def __init__(self, function: FeatureFunction, labels: Sequence[RowLabel]) -> None:
        self._function = function
        self._records = TrackRecords(labels)
        self._mine: list[int] = []
        self._theirs: list[int] = []

    def read(self, rows: Distribution) -> Distribution:
        """One line, or a line for each row."""
        records = _on_grid(self._records.read(rows.dot(_VOTE_PAYOFF))).T
        return np.asarray(self._function(rows, records, self._mine, self._theirs), np.float32)

    def update(self, rows: Distribution, mine: int, theirs: int) -> None:
        """Take in the round."""
        self._records.update(rows.dot(_VOTE_PAYOFF), mine, theirs)
        self._mine.append(mine)
        self._theirs.append(theirs)

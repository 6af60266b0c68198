"""Weights of format version 1 must give the same forecasts in every release."""

import json
from pathlib import Path

import numpy as np
import pytest

from meta import RowLabel, TrainedSelector, track_records
from meta.track_records import RECORD_DECAYS, RECORD_SIZE, TrackRecords
from policies import Rules

DATA = Path(__file__).parents[1] / "data"
WEIGHTS = (DATA / "weights_v1.json").read_text()
# Computed by release 1.0.0: never rebuild it. The game runs past the round feature's cap.
PINNED = json.loads((DATA / "forecasts_v1.json").read_text())
MINE, THEIRS = ([int(move) for move in PINNED[player]] for player in ("mine", "theirs"))
TOLERANCE = 2e-5


def rows_before(t):
    """Six rows that owe nothing to our policies, which are free to change."""
    pure = np.eye(3)
    counts = np.bincount(THEIRS[max(t - 9, 0) : t], minlength=3) + 1
    copies = pure[[MINE[t - 1], THEIRS[t - 1], THEIRS[t - 2]]]
    soft = 0.2 + 0.4 * pure[(MINE[t - 1] + 2) % 3]
    return np.array([*copies, counts / counts.sum(), soft, pure[0]])


def errors():
    """How far each pinned round's forecast is from the release's."""
    selector = TrainedSelector(WEIGHTS)
    labels = [RowLabel(str(row), counter=row == 4) for row in range(6)]
    selector.start(Rules(rounds=len(MINE)), np.random.default_rng(0), labels)
    for t, moves in enumerate(zip(MINE, THEIRS, strict=True)):
        rows = rows_before(t)
        forecast = selector.forecast(rows)
        if str(t) in PINNED["forecasts"]:
            yield np.abs(forecast - PINNED["forecasts"][str(t)]).max()
        selector.update(rows, *moves)


def test_version_1_gives_the_released_forecasts():
    found = list(errors())
    assert len(found) == len(PINNED["forecasts"])
    assert max(found) < TOLERANCE


def test_the_pin_notices_reversed_decays(monkeypatch):
    monkeypatch.setattr(track_records, "RECORD_DECAYS", RECORD_DECAYS[::-1])
    assert any(error > 10 * TOLERANCE for error in errors())


@pytest.mark.parametrize("feature", range(RECORD_SIZE))
def test_the_pin_notices_a_zeroed_feature(feature, monkeypatch):
    read = TrackRecords.read

    def without_feature(self, votes):
        records = read(self, votes)
        records[feature] = 0
        return records

    monkeypatch.setattr(TrackRecords, "read", without_feature)
    assert any(error > 10 * TOLERANCE for error in errors())

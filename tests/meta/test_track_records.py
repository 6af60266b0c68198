import math

import numpy as np
import pytest

from meta import RowLabel
from meta.track_records import RECORD_FEATURES, TrackRecords
from policies import Rules

ROCK, PAPER, SCISSORS = range(3)
# Rows that always play rock and paper, and one that plays at random.
VOTES = (np.array([[1, 0, 0], [0, 1, 0], [1 / 3] * 3]) @ Rules().payoff).astype(np.float32)
VARIANCE = 2 / 3  # Of a certain move's payoff against random play.


def features_after(rounds):
    records = TrackRecords([RowLabel("rock"), RowLabel("paper", counter=True), RowLabel("random")])
    for mine, theirs in rounds:
        records.update(VOTES, mine, theirs)
    return dict(zip(RECORD_FEATURES, records.read(VOTES), strict=True))


def score(total, variance):
    deviations = total / math.sqrt(variance + 0.01)
    return deviations / (deviations**2 + 4) ** 0.25


def close(*values):
    return pytest.approx(values, abs=1e-5)


def test_before_the_first_round_only_the_rows_themselves_show():
    features = features_after([])
    assert features.pop("confidence") == close(VARIANCE**0.5, VARIANCE**0.5, 0)
    assert features.pop("is_counter") == close(0, 1, 0)
    assert features.pop("log_round") == close(-2.5, -2.5, -2.5)
    assert not np.any(list(features.values()))


def test_one_round_is_scored_against_both_players():
    features = features_after([(PAPER, SCISSORS)])
    win, skew = score(1, VARIANCE), score(1 / math.sqrt(3), VARIANCE)
    assert features["payoff_vs_theirs_at_0.8"] == close(win, -win, 0)
    assert features["payoff_vs_mine_at_0.8"] == close(-win, 0, 0)
    assert features["skew_vs_theirs_at_0.8"] == close(skew, skew, 0)
    assert features["skew_vs_mine_at_0.8"] == close(skew, score(-2 / math.sqrt(3), VARIANCE), 0)
    assert features["payoff_vs_theirs_last_move"] == close(1, -1, 0)
    assert features["payoff_vs_mine_last_move"] == close(-1, 0, 0)
    assert features["mean_confidence"] == close((VARIANCE / 2) ** 0.5, (VARIANCE / 2) ** 0.5, 0)


@pytest.mark.parametrize("decay", [0.0, 0.5, 0.8, 0.93, 0.98, 0.995, 1.0])
def test_each_decay_weighs_the_past_as_its_name_says(decay):
    # The row of rock wins twice and then loses.
    features = features_after([(ROCK, SCISSORS), (ROCK, SCISSORS), (ROCK, PAPER)])
    expected = score(decay**2 + decay - 1, VARIANCE * (decay**4 + decay**2 + 1))
    assert features[f"payoff_vs_theirs_at_{decay}"][0] == pytest.approx(expected, abs=1e-5)


def test_the_round_stops_counting_at_1000():
    early, capped, later = (features_after([(0, 0)] * n)["log_round"][0] for n in (3, 1000, 1100))
    assert early == pytest.approx(math.log(4) / 2 - 2.5)
    assert capped == later

import json
from pathlib import Path

import numpy as np
import pytest

from meta import Ensemble, TrainedSelector, Variants, champion
from meta.network import RunningNetwork, network_logits, network_shapes
from meta.shipped_weights import SHIPPED_WEIGHTS
from meta.track_records import RECORD_SIZE
from meta.weights import weights_from_text, weights_to_text
from policies import BeatLast, Constant, Copy, PolicyError, Rules

# Written by `rps train` in format version 1. Later releases must open it: never rebuild it.
VERSION_1 = Path(__file__).parents[1] / "data" / "weights_v1.json"


def test_version_1_weights_still_play_well(duel):
    ensemble = Ensemble([Variants([Copy()])], TrainedSelector(VERSION_1.read_text()))
    assert duel(ensemble, BeatLast())[0].mean() > 0.8


def test_the_shipped_weights_are_small_and_survive_a_round_trip():
    assert len(SHIPPED_WEIGHTS) < 200_000
    assert weights_to_text(weights_from_text(SHIPPED_WEIGHTS)) == SHIPPED_WEIGHTS


def test_weights_saved_by_windows_read_the_same():
    saved = "\ufeff" + SHIPPED_WEIGHTS.replace("\n", "\r\n")
    assert weights_to_text(weights_from_text(saved)) == SHIPPED_WEIGHTS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("weights.json", "text of a file"),
        (SHIPPED_WEIGHTS[:-500], "damaged"),
        ("[" * 100_000, "damaged"),
        (json.dumps({"format": "rps-ensemble weights", "version": 2}), "upgrade"),
        (weights_to_text({"read": np.zeros((2, 2))}), "do not fit"),
        (weights_to_text({"read": np.array([np.nan])}), "damaged"),
    ],
    ids=["a path", "cut short", "nested", "newer", "another network", "not a number"],
)
def test_bad_weights_are_refused(text, message, duel):
    with pytest.raises(PolicyError, match=message):
        duel(champion(text), Constant(0), Rules(rounds=1))


def test_the_network_favours_no_sign_and_no_place_in_the_pool():
    rng = np.random.default_rng(0)
    weights = {name: rng.normal(0, 0.2, shape) for name, shape in network_shapes().items()}
    records, votes, last = (rng.normal(size=s) for s in [(RECORD_SIZE, 9), (9, 3), (2, 3)])
    logits = network_logits(weights, records, votes, last)
    turned = network_logits(
        weights, records[:, ::-1], np.roll(votes[::-1], 1, 1), np.roll(last, 1, 1)
    )
    assert np.ptp(logits) > 0.01
    np.testing.assert_allclose(turned, np.roll(logits, 1), atol=1e-6)


def test_files_keep_the_array_names_of_version_1():
    stored = json.loads(VERSION_1.read_text())["arrays"]
    weights = weights_from_text(VERSION_1.read_text())
    assert weights.keys() == network_shapes().keys()
    assert json.loads(weights_to_text(weights))["arrays"] == stored


@pytest.mark.parametrize("rows", [1, 7, 113, 376])
def test_the_network_plays_as_it_is_trained(rows):
    rng, weights = np.random.default_rng(0), weights_from_text(SHIPPED_WEIGHTS)
    running = RunningNetwork(weights, rows)
    for _ in range(2):
        inputs = [rng.normal(size=s).astype("f") for s in [(RECORD_SIZE, rows), (rows, 3), (2, 3)]]
        assert running.logits(*inputs) == pytest.approx(network_logits(weights, *inputs), abs=1e-3)
    assert running.row_shares().shape == (rows,)

"""Models stored in version 1 forecast as their libraries did, with NumPy alone."""

import json
from pathlib import Path

import numpy as np
import pytest

from meta import FittedModel, Variants, round_features
from meta.pool import Pool
from policies import Copy, PolicyError, Rules

STORED = json.loads((Path(__file__).parents[2] / "data" / "models_v1.json").read_text())
TEXT = STORED["models"]["trees"]["text"]


@pytest.mark.parametrize("name", STORED["models"])
def test_version_1_gives_the_same_forecasts(name):
    model, rng = STORED["models"][name], np.random.default_rng(0)
    pool = Pool([Variants([Copy()], strict=False, incremented=False)])
    forecaster = FittedModel(model["text"], round_features)
    for _ in range(2):  # A second match owes nothing to the first.
        pool.start(Rules(), rng)
        forecaster.start(Rules(), rng, pool.labels)
        for mine, theirs, expected in zip(*STORED["moves"], model["forecasts"], strict=True):
            np.testing.assert_allclose(forecaster.forecast(pool.predict()), expected, atol=1e-4)
            forecaster.update(pool.predict(), mine, theirs)
            pool.update(mine, theirs)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (TEXT[:-40], "damaged"),
        (TEXT[:-400] + '"}', "damaged"),
        ("[]", "no stored model"),
        (TEXT.replace('"version": 1', '"version": 2'), "upgrade"),
        (object(), "forecaster_from"),
    ],
    ids=range(5),
)
def test_what_is_no_model_is_refused(model, message):
    with pytest.raises(PolicyError, match=message):
        FittedModel(model)

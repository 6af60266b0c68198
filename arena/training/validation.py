"""How well weights forecast logged games."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from arena.studying.lab.rows import RowFile
from arena.training.logs import samples
from meta.forecaster import softmax_rows
from meta.network import network_logits
from meta.weights import weights_from_text


def forecast_scores(
    weights: str, logs: Sequence[RowFile], rounds: int | None = None
) -> NDArray[np.float64]:
    """A line for each game, with its mean log loss and its hit rate.

    With `rounds`, only about that many are scored in all: the same ones at every call.
    """
    arrays = weights_from_text(weights)
    rng = np.random.default_rng(0)
    lines = []
    for log in logs:
        count = log.rounds if rounds is None else math.ceil(rounds / len(logs))
        scores = []
        for *inputs, theirs in samples(log, count, rng):
            forecast = softmax_rows(network_logits(arrays, *inputs).astype(float))
            likeliest = forecast == forecast.max()
            scores.append((-np.log(forecast[theirs]), likeliest[theirs] / likeliest.sum()))
        lines.append(np.mean(scores, axis=0))
    return np.array(lines)

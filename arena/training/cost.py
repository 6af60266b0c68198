"""What a training run says early: how long it will take, and what it can show."""

from time import perf_counter

import numpy as np

from arena.measuring.cost import resolution
from arena.measuring.stats.intervals import CONFIDENCE
from arena.showing.progress import Cost
from arena.showing.text import counted
from arena.studying.lab.rows import blamed
from arena.training.batches import BATCH
from arena.training.data import TrainingData
from arena.training.fit import Fit
from meta.pool import Pool
from meta.shipped_weights import SHIPPED_WEIGHTS
from meta.track_records import RECORD_SIZE
from meta.weights import weights_from_text
from policies.rules import Rules

TIMED_STEPS = 5
WITH_READING = 2.0
"""A step's time with the reading of its batch and its share of validation, over its time alone."""


def training_cost(data: TrainingData, steps: int, comparison_games: int, progress: bool) -> Cost:
    """The cost of all the matches. The steps come long after the first, so a few are tried now."""
    games = data.games + bool(data.validation) * (data.validation_games + 2 * comparison_games)
    if not (games and progress):
        return Cost(games, "matches")
    minutes = max(round(steps * WITH_READING * _step_seconds(data) / 60), 1)
    said = f"Its {steps:,} steps add about {counted(minutes, 'minute')}."
    if data.validation and comparison_games:
        shown = resolution("score", comparison_games, data.rounds, CONFIDENCE)
        said += f" The closing comparison has {counted(comparison_games, 'pair')}. {shown}"
    return Cost(games, "matches", said)


def _step_seconds(data: TrainingData) -> float:
    with blamed("the pool", "a new match"):
        (pool := Pool(data.trainee.pool)).start(Rules(), np.random.default_rng(0))
    shapes = (RECORD_SIZE, len(pool.labels)), (len(pool.labels), 3), (2, 3)
    batch = [*(np.zeros((BATCH, *shape), np.float32) for shape in shapes), np.zeros(BATCH, int)]
    fit = Fit(weights_from_text(SHIPPED_WEIGHTS), 1, 0)
    fit.step(0, batch)  # The first step compiles.
    began = perf_counter()
    for _ in range(TIMED_STEPS):
        fit.step(0, batch)
    return (perf_counter() - began) / TIMED_STEPS

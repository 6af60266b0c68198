"""How `rank` compares with equal shares, on 16 simulated candidates: python -m bench.ranking"""

import argparse
import json
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.measuring.stats.intervals import bounded_interval
from arena.measuring.stats.paired import METRICS
from arena.measuring.stats.record import OUTCOME
from arena.measuring.stats.sequential import SequentialTest

CANDIDATES, OPPONENTS, GAMES, ROUNDS = 16, 20, 50, 999
NOISE = 40
"""The standard deviation of one match's margin. One point of margin is then 0.008 of score."""

Field = Callable[[np.random.Generator], NDArray[np.floating[Any]]]
FIELDS: dict[str, Field] = {
    "4 points apart": lambda rng: -4.0 * np.arange(CANDIDATES),
    "2 points apart": lambda rng: -2.0 * np.arange(CANDIDATES),
    "scattered by 20": lambda rng: rng.normal(0, 20, CANDIDATES),
    "scattered by 10": lambda rng: rng.normal(0, 10, CANDIDATES),
    "one 10 ahead of equals": lambda rng: 10.0 * (np.arange(CANDIDATES) == 0),
    "all equal": lambda rng: np.zeros(CANDIDATES),
}
"""Each candidate's true mean margin, but for a constant."""


def trial(field: Field, test: SequentialTest, rng: np.random.Generator) -> dict[str, float]:
    """One race, and equal shares of the same matches. Shared seeds give neither any help."""
    strengths = rng.permutation(field(rng))
    strengths -= strengths.mean()
    ease = np.linspace(-25, 25, OPPONENTS)
    results = rng.normal(strengths[:, None, None] + ease, NOISE, (CANDIDATES, GAMES, OPPONENTS))
    if test.metric == "score":
        results = ((results >= 20) * 1.0 + (results > -20)) / 2
    table = np.zeros(results.shape, OUTCOME)
    table[test.metric], table["rounds"] = results, ROUNDS
    finish = test.race(lambda alive, games: [table[each, games] for each in alive])
    drops = finish.dropped_by.items()
    return {
        "rank_finds_best": strengths[finish.order[0]] == strengths.max(),
        "equal_shares_find_best": strengths[results.mean(axis=(1, 2)).argmax()] == strengths.max(),
        "share_of_matches": sum(each.size for each in finish.results) / results.size,
        "false_drop": any(strengths[loser] >= strengths[rival] for loser, rival in drops),
    }


def simulate(field: Field, metric: str, trials: int, seed: int = 0) -> dict[str, list[float]]:
    """Each figure's mean over the trials, and the ends of its 95% interval."""
    test = SequentialTest(
        metric, METRICS[metric].within, 0.05, OPPONENTS, GAMES, ROUNDS, CANDIDATES
    )
    rng = np.random.default_rng(seed)
    done = [trial(field, test, rng) for _ in range(trials)]
    samples = {key: np.array([[each[key]] for each in done], float) for key in done[0]}
    return {
        key: [round(float(figure), 3) for figure in (sample.mean(), *bounded_interval(sample))]
        for key, sample in samples.items()
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=400)
    parser.add_argument("--metric", choices=list(METRICS), default="score")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    for name, field in FIELDS.items():
        figures = simulate(field, options.metric, options.trials, options.seed)
        print(json.dumps({"field": name, **figures}), flush=True)

"""What a verdict costs, beside an earlier release.

The matches that a verdict needs go with the variance of one pair's difference. So that variance,
times the CPU time of one pair, is the price of a verdict.
"""

import json

import numpy as np
from numpy.typing import NDArray

from bench.figure import SEED, Figure
from bench.release import RELEASE, here_and_in_release

OPPONENTS_A_FIELD = 10
FEWEST_A_FIELD = 8
"""Against fewer, every pair may end level, which shows no variance."""
GAMES = 2
RESAMPLES = 2000

# Each tree plays this with its own code. They are the matches of `compare`, in one process so
# that no worker's time escapes the count, and each gives the result that `compare` judges by.
PAIRS = """
import json, sys, time
from arena import play_match
from arena.players.pools import load_opponents
from meta import TopRows, champion

count, games, seed = map(int, sys.argv[1:])
variants = champion(), champion(selectors=[TopRows(decay=0.9)])
play_match(variants[0], "rock", rounds=5)
for field in ("league-validation", "learners-validation"):
    for opponent in load_opponents(field)[:count]:
        began, differences = time.process_time(), []
        for seed in range(seed + 1, seed + 1 + games):
            matches = (play_match(variant, opponent, seed=seed) for variant in variants)
            a, b = (getattr(match, "adjusted_score", match.score) for match in matches)
            differences.append(a - b)
        print(json.dumps([(time.process_time() - began) / games, *differences]))
"""


def verdict(scale: float) -> list[Figure]:
    """Two variants of the champion on the validation fields, here and in the earlier release."""
    count = max(round(OPPONENTS_A_FIELD * scale), FEWEST_A_FIELD)
    ours, theirs = map(_read, here_and_in_release(PAIRS, count, GAMES, SEED))
    draws = np.random.default_rng(SEED).integers(len(ours), size=(RESAMPLES, len(ours)))
    shares = ours.mean(axis=0) / theirs.mean(axis=0)
    resampled = ours[draws].mean(axis=1) / theirs[draws].mean(axis=1).clip(min=1e-9)

    def figure(measure: str, columns: list[int], at_most: float | None = None) -> Figure:
        low, high = np.quantile(resampled[:, columns].prod(axis=1), [0.025, 0.975]).tolist()
        share, matches = float(shares[columns].prod()), 2 * GAMES * len(ours)
        name = f"{measure}, as a share of {RELEASE}'s"
        return Figure(name, share, ".3f", (low, high), matches, at_most=at_most)

    return [
        figure("variance of one pair's difference in score", [0]),
        figure("CPU time of one pair", [1]),
        figure("their product", [0, 1], at_most=0.2),
    ]


def _read(lines: str) -> NDArray[np.float64]:
    """For each opponent, the variance of a pair's difference and a pair's CPU time."""
    table = np.array([json.loads(line) for line in lines.splitlines()])
    return np.column_stack([table[:, 1:].var(axis=1, ddof=1), table[:, 0]])

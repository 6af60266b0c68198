"""Training's peak memory as games and rows grow: python -m bench.training_memory"""

import json
import resource
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from arena import Match, train
from meta import Ensemble, RowLabel, Source, TrainedSelector
from policies import Rules
from policies.rules import Distribution

ROUNDS, STEPS = 500, 25
SIZES = ((400, 10), (400, 160), (1600, 10))
"""Rows, and recorded matches. Each match is learned from both seats."""


class RandomRows(Source):
    """That many rows of random moves, which take no time to compute."""

    def __init__(self, count: int) -> None:
        self.count = count

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        self.labels = [RowLabel(str(row)) for row in range(self.count)]
        self.update(0, 0)

    def predict(self) -> Distribution:
        return self._rows

    def update(self, mine: int, theirs: int) -> None:
        self._rows = self.rules.pure[self.rng.integers(3, size=self.count)]


def measure(rows: int, matches: int) -> dict[str, int]:
    """Megabytes that this process held at most, and that the run left on disk."""
    moves = np.random.default_rng(0).integers(3, size=(matches, 2, ROUNDS), dtype=np.uint8)
    rules = Rules(rounds=ROUNDS)
    recorded = [Match(("a", "b"), rules, None, (bytes(a), bytes(b))) for a, b in moves]
    policy = Ensemble([RandomRows(rows)], TrainedSelector())
    with tempfile.TemporaryDirectory() as folder:
        train(policy, recorded=recorded, steps=STEPS, checkpoint=folder, jobs=1, progress=False)
        disk = sum(path.stat().st_size for path in Path(folder).iterdir())
    unit = 1 if sys.platform == "darwin" else 1024
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
    return {"rows": rows, "matches": matches, "memory": memory // 10**6, "disk": disk // 10**6}


if __name__ == "__main__":
    # A peak never falls, so each size has a process of its own.
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as processes:
        for size in SIZES:
            print(json.dumps(processes.submit(measure, *size).result()), flush=True)

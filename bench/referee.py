"""The referee beside Kaggle's runner, between two trivial Kaggle files."""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from time import perf_counter, process_time

import numpy as np

from arena.errors import import_extra
from bench.figure import Figure

TRIVIAL_BOT = "def agent(observation, configuration):\n    return {move}\n"
TRIALS = 3
# In a new process, since Kaggle's libraries would make each fork of this one dearer.
MATCHES = """
import os, sys
from arena import load_player, play_match
from arena.running.runner import Fixture, run_fixtures
from policies import Rules

players, (count, jobs) = list(map(load_player, sys.argv[1:3])), map(int, sys.argv[3:])
began = os.times()
if jobs:
    list(run_fixtures((Fixture(*players, Rules(), seed) for seed in range(count)), jobs=jobs))
else:
    [play_match(*players, seed=seed) for seed in range(count)]
*cpu, wall = ((now - then) / count for now, then in zip(os.times(), began))
print(sum(cpu), wall)
"""


def arena_speed(scale: float) -> list[Figure]:
    """Medians of trials that take turns with Kaggle's runner."""
    count, trials = max(round(400 * scale), 6), []
    with tempfile.TemporaryDirectory() as folder:
        files = [str(Path(folder, f"bot{move}.py")) for move in (0, 1)]
        for move, file in enumerate(files):
            Path(file).write_text(TRIVIAL_BOT.format(move=move))
        for _ in range(TRIALS):
            kaggle = kaggle_seconds(files, 2, process_time)
            here, one, two = (_seconds(files, count * max(jobs, 1), jobs) for jobs in (0, 1, 2))
            trials.append((kaggle / here[0], kaggle / one[0], one[1] / two[1]))
    alone, worker, cores = np.median(trials, axis=0).tolist()
    return [
        Figure("`play_match`, one at a time", alone, ".0f"),
        Figure("a run through one worker", worker, ".0f", at_least=60),
        Figure("matches a second with two workers, over one", cores, ".2f", at_least=1.8),
    ]


def _seconds(files: list[str], count: int, jobs: int) -> list[float]:
    """The CPU time and the wall time of a match, starting and ending the workers included."""
    command = [sys.executable, "-c", MATCHES, *files, str(count), str(jobs)]
    return list(map(float, subprocess.check_output(command).split()))


def kaggle_seconds(
    agents: list[str], count: int, clock: Callable[[], float] = perf_counter
) -> float:
    """The seconds that Kaggle's runner takes for a match between these agents."""
    make = import_extra("kaggle_environments", "kaggle").make
    return seconds_each(lambda: make("rps").run(agents), count, clock)


def seconds_each(
    play: Callable[[], object], count: int, clock: Callable[[], float] = perf_counter
) -> float:
    """The mean time of a call, after one to warm up."""
    play()
    began = clock()
    for _ in range(count):
        play()
    return (clock() - began) / count

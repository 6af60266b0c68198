"""The referee beside Kaggle's runner, and how its cost grows: python -m bench.referee_speed"""

import os
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from statistics import median
from time import perf_counter, process_time, sleep

import psutil

from arena.errors import import_extra
from arena.players import Player, load_player
from arena.running.referee import play_match
from arena.running.runner import Fixture, run_fixtures
from policies.rules import Rules

Clock = Callable[[], float]
TRIVIAL_BOT = "def agent(observation, configuration):\n    return {move}\n"
# Each size gets a new process, so that no earlier run's memory is counted.
EVALUATION = """
import sys, time
from arena.measuring.evaluation import evaluate
first, second, games, rounds = sys.argv[1:]
began = time.perf_counter()
evaluate(first, second, games=int(games), rounds=int(rounds))
print(time.perf_counter() - began)
"""


def referee_speed(scale: float = 1.0) -> dict[str, float]:
    """Ratios measured between two trivial Kaggle files.

    - `in_process`, `isolated`: matches a CPU second by `play_match` and through a worker, over
      those of Kaggle's runner.
    - `two_cores`: matches a second with two jobs, over those with one.
    - `matches_time`, `matches_memory`: the cost of evaluating 100,000 short matches over
      that of 10,000. Linear growth gives at most 10.
    - `rounds_time`, `rounds_memory`: the same for 10,000 rounds a match over 1,000.

    `scale` multiplies every number of matches.
    """

    def matches(count: int) -> int:
        return max(2, round(count * scale))

    with tempfile.TemporaryDirectory() as folder:
        files = trivial_bots(folder)
        first, second = map(load_player, files)
        ratios = median_ratios(files, matches(5), max(6, matches(600)))
        # Taking turns spreads a busy spell of the machine over both sides of the ratio.
        trials = [
            [_isolated(first, second, matches(600) * jobs, jobs, perf_counter) for jobs in (1, 2)]
            for _ in range(7)
        ]
        few, many = (_cost(files, matches(games), 10) for games in (10_000, 100_000))
        short, long = (_cost(files, matches(400), rounds) for rounds in (1000, 10_000))
    return {
        **ratios,
        "two_cores": median(one / two for one, two in trials),
        "matches_time": many[0] / few[0],
        "matches_memory": many[1] / few[1],
        "rounds_time": long[0] / short[0],
        "rounds_memory": long[1] / short[1],
    }


def trivial_bots(folder: str) -> list[str]:
    """Write two Kaggle files that play rock and paper."""
    files = [str(Path(folder, f"bot{move}.py")) for move in (0, 1)]
    for move, file in enumerate(files):
        Path(file).write_text(TRIVIAL_BOT.format(move=move))
    return files


def median_ratios(files: list[str], turns: int, count: int) -> dict[str, float]:
    """`in_process` and `isolated`, each the median of several turns beside Kaggle's runner."""
    first, second = map(load_player, files)
    in_process, isolated = [], []
    for _ in range(turns):
        kaggle = kaggle_seconds(files, 1, process_time)
        ours = seconds_each(lambda: play_match(first, second), count // 6, _all_cpu)
        in_process.append(kaggle / ours)
        isolated.append(kaggle / _isolated(first, second, count, 1, _all_cpu))
    return {"in_process": median(in_process), "isolated": median(isolated)}


def _all_cpu() -> float:
    """The CPU time of this process and of the workers and seats that have ended."""
    return sum(os.times()[:4])


def kaggle_seconds(agents: list[str], count: int, clock: Clock = perf_counter) -> float:
    """The seconds that Kaggle's runner takes for a match between these agents."""
    make = import_extra("kaggle_environments", "kaggle").make
    return seconds_each(lambda: make("rps").run(agents), count, clock)


def seconds_each(play: Callable[[], object], count: int, clock: Clock = perf_counter) -> float:
    """The mean time of a call, after one to warm up."""
    play()
    began = clock()
    for _ in range(count):
        play()
    return (clock() - began) / count


def _isolated(first: Player, second: Player, count: int, jobs: int, clock: Clock) -> float:
    """Seconds a match through the runner, starting and ending the workers included."""
    began = clock()
    fixtures = (Fixture(first, second, Rules(), seed) for seed in range(count))
    deque(run_fixtures(fixtures, jobs=jobs), maxlen=0)
    return (clock() - began) / count


def _cost(files: list[str], games: int, rounds: int) -> tuple[float, int]:
    """The seconds that one evaluation takes, and its peak memory, workers included."""
    command = [sys.executable, "-c", EVALUATION, *files, str(games), str(rounds)]
    peak = 0
    with psutil.Popen(command, stdout=subprocess.PIPE) as run:
        while run.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in [run, *run.children()]))
            sleep(0.05)
        return float(run.stdout.read()), peak


if __name__ == "__main__":
    print(referee_speed())

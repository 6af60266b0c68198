"""What the agent costs, as ratios to Kaggle's runner and to an earlier release in the same run."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import numpy as np
import psutil

from arena import play_match
from bench.figure import SEED, Figure
from bench.referee import kaggle_seconds, seconds_each
from bench.release import RELEASE, here_and_in_release
from meta import champion

# A fresh process, so that loading counts. The opponent plays at random.
TIMED_MATCH = """
import json, random, sys, time
namespace, seconds = {}, []
for step in range(999):
    observation = {"step": step, "lastOpponentAction": random.randrange(3)}
    began = time.perf_counter()
    if not step:
        exec(compile(open(sys.argv[1], encoding="utf-8").read(), "agent", "exec"), namespace)
    namespace["agent"](observation, {})
    seconds.append(time.perf_counter() - began)
print(json.dumps(seconds), flush=True)
sys.stdin.read()
"""

# The champion's own CPU time in a match against each of some strangers, after one to warm up.
STRANGERS = """
import sys, time
from arena.league import LEAGUE_SEEDS, league_opponent
from meta import champion
from policies import Rules
from policies.seat import Seat

count, seed = map(int, sys.argv[1:])
for number, league_seed in enumerate(LEAGUE_SEEDS["validation"][: count + 1]):
    stranger = Seat(league_opponent(league_seed), Rules(), seed + 2 * number)
    began, theirs = time.process_time(), 0
    seat = Seat(champion(), Rules(), seed + 2 * number + 1)
    for _ in range(Rules().rounds if number else 50):
        move, paused = seat.move(), time.process_time()
        reply = stranger.move()
        stranger.update(reply, move)
        theirs += time.process_time() - paused
        seat.update(move, reply)
    if number:
        print(time.process_time() - began - theirs)
"""


def thinking_time(scale: float) -> Figure:
    """The champion's CPU time against league opponents, over that of the earlier release."""
    count = max(round(20 * scale), 2)
    outputs = here_and_in_release(STRANGERS, count, SEED)
    ours, theirs = (np.array(output.split(), float) for output in outputs)
    draws = np.random.default_rng(SEED).integers(count, size=(2000, count))
    low, high = np.quantile(ours[draws].sum(1) / theirs[draws].sum(1), [0.025, 0.975]).tolist()
    measure = f"`champion`'s CPU time against strangers, as a share of {RELEASE}'s"
    return Figure(measure, float(ours.sum() / theirs.sum()), ".2f", (low, high), count, at_most=1)


def agent_speed(scale: float) -> list[Figure]:
    """Medians of trials that take turns with Kaggle's runner playing rock against paper."""
    from agent import export

    count = max(round(7 * scale), 1)
    trials = []
    with tempfile.TemporaryDirectory() as folder:
        file = export(champion(), Path(folder, "submission.py"))
        size = file.stat().st_size
        for _ in range(count):
            peer = kaggle_seconds(["rock", "paper"], 1)
            match = seconds_each(lambda: play_match("classic", "random"), 1)
            moves, resident = _timed_match(file)
            first, *later = moves
            trials.append((sum(moves) / peer, match / peer, first, max(later), resident, peer))
    ours, classic, loading, slowest, memory, kaggle = zip(*trials, strict=True)
    return [
        thinking_time(scale),
        Figure(
            "exported `champion`, thinking time over Kaggle's runner",
            median(ours),
            ".2f",
            at_most=3,
        ),
        Figure("a `classic` match over Kaggle's runner", median(classic), ".2f", at_most=4),
        Figure("Kaggle's runner, seconds", median(kaggle), ".2f"),
        Figure(
            "the first move, which loads the file, seconds", median(loading), ".2f", at_most=0.5
        ),
        Figure("slowest later move in any trial, seconds", max(slowest), ".2f", at_most=0.3),
        Figure("memory of the whole process, MB", max(memory) / 1e6, ".0f", at_most=100),
        Figure("file size, KB", size / 1e3, ".0f", at_most=500),
    ]


def _timed_match(file: Path) -> tuple[list[float], int]:
    command = [sys.executable, "-I", "-c", TIMED_MATCH, str(file)]
    with psutil.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        return json.loads(process.stdout.readline()), process.memory_info().rss

"""The time and memory of `rps explain FOLDER`: python -m bench.replays [EPISODES...]

The bar is 500 full episodes in five minutes on two cores, with memory that does not grow.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path
from time import perf_counter, sleep
from typing import Any, NamedTuple

import psutil

from arena import play_match
from arena.running.match import Match
from policies.rules import Rules

TEAM, TEAM_POLICY = "Us", "ngram"
FIELD = ("random", "dllu1", "random", "meta_fix", "frequency", "geometry", "copy", "bayes14")
OPPONENTS = 120
BAR_EPISODES, BAR_SECONDS, BAR_CORES = 500, 300, 2


class FolderCost(NamedTuple):
    """One run of the command. Its CPU time and peak memory include its workers'.

    `serial_seconds` is the CPU time outside the workers, which more cores cannot share.
    """

    episodes: int
    seconds: float
    cpu_seconds: float
    serial_seconds: float
    megabytes: float

    @property
    def idle_seconds(self) -> float:
        """The time that the bar's episodes would take on its cores, were nothing else running."""
        shared = (self.cpu_seconds - self.serial_seconds) / BAR_CORES
        return (self.serial_seconds + shared) * BAR_EPISODES / self.episodes


def as_replay(match: Match, names: list[str], episode: int) -> dict[str, Any]:
    """The match with all the fields that Kaggle keeps of each step."""
    steps, margins = [], [0, *match.payoffs.cumsum().tolist()]
    for step, margin in enumerate(margins):
        moves = [side[step - 1] if step else 0 for side in match.moves]
        seats: list[dict[str, Any]] = []
        for seat, own in enumerate((margin, -margin)):
            seen = {"remainingOverageTime": 60, "reward": own}
            seen |= {"lastOpponentAction": moves[1 - seat]} if step else {}
            seen |= {} if seat else {"step": step}
            state = {"action": moves[seat], "info": {}, "observation": seen, "reward": float(own)}
            seats.append(state | {"status": "ACTIVE" if step < match.rounds else "DONE"})
        steps.append(seats)
    return {
        "name": "rps",
        "configuration": {"episodeSteps": len(steps), "signs": 3, "tieRewardThreshold": 20},
        "info": {"EpisodeId": episode, "TeamNames": names},
        "steps": steps,
    }


def write_episodes(folder: Path, count: int) -> None:
    """One team's episodes, from either seat, against a mixed field."""
    for number, bot in enumerate(islice(cycle(FIELD), count)):
        order = slice(None, None, -1 if number % 3 else 1)
        first, second = [TEAM_POLICY, bot][order]
        match = play_match(first, second, Rules(), seed=number)
        replay = as_replay(match, [TEAM, f"Team {number % OPPONENTS}"][order], number + 1)
        (folder / f"{number + 1}.json").write_text(json.dumps(replay))


def measure(episodes: int, jobs: int = BAR_CORES) -> FolderCost:
    """Run the command on a folder of that many episodes."""

    def cpu_seconds() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as output:
        write_episodes(Path(folder), episodes)
        command = [sys.executable, "-c", "from arena.cli import main; main()", "explain", folder]
        began, cpu_before, serial, peak = perf_counter(), cpu_seconds(), 0.0, 0
        with subprocess.Popen([*command, "--json", "--jobs", str(jobs)], stdout=output) as run:
            process = psutil.Process(run.pid)
            while run.poll() is None:
                with suppress(psutil.Error):
                    serial = sum(process.cpu_times()[:2])
                    family = [process, *process.children(recursive=True)]
                    peak = max(peak, sum(each.memory_info().rss for each in family))
                sleep(0.5)
        seconds, cpu = perf_counter() - began, cpu_seconds() - cpu_before
        output.seek(0)
        if run.returncode or len(json.load(output)["episodes"]) != episodes:
            raise SystemExit("the command did not review every episode")
    return FolderCost(episodes, seconds, cpu, serial, peak / 2**20)


def main() -> None:
    """Print the cost at each size, and what the largest means for the bar."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("episodes", nargs="*", type=int, default=[50, BAR_EPISODES])
    costs = []
    for episodes in sorted(parser.parse_args().episodes):
        costs.append(cost := measure(episodes))
        print(
            f"{episodes} episodes: {cost.seconds:.0f} s, {cost.cpu_seconds:.0f} CPU-s "
            f"({cost.serial_seconds:.0f} outside the workers), {cost.megabytes:.0f} MB",
            flush=True,
        )
    print(f"From CPU time: {costs[-1].idle_seconds:.0f} s for {BAR_EPISODES} on two idle cores")
    print(f"The bar is {BAR_SECONDS} s for {BAR_EPISODES}")


if __name__ == "__main__":
    main()

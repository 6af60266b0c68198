"""What known bots earn and cost: lone counters, and an export that knows 300 generated bots."""

import json
import subprocess
import sys
import tempfile
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from agent import export
from arena import load_policy, play_match
from arena.players.named_pools import POOLS
from bench.figure import SEED, Figure, margin_of, run, score_of
from bench.generated_bots import write_bots
from meta import champion
from policies import Counter

BOTS = Path(__file__).parents[1] / "tests" / "data" / "bots"
# A bot, the rounds of a match, and its counter's target. A tree is slow to fit in every round.
LONE = (("own_proposal", 999, 950), ("random_every_fifth", 999, 750), ("decision_tree", 200, 150))
KNOWN, FEW_KNOWN, BEATEN_BY = 300, 30, 200
# For each row. A match with 300 known bots takes ten seconds.
MATCHES = 30

# A fresh process, against random moves. Processor time and memory include the bots' host.
TIMED_MATCH = """
import json, os, psutil, random, sys, time
seed = int(sys.argv[2])
namespace, seconds, memory, stranger, me = {}, [], [], random.Random(seed), psutil.Process()
measuring = time.process_time()
for step in range(999):
    observation = {"step": step, "lastOpponentAction": stranger.randrange(3)}
    began = time.perf_counter()
    if not step:
        exec(compile(open(sys.argv[1], encoding="utf-8").read(), "agent", "exec"), namespace)
    namespace["agent"](observation, {"agentSeed": seed})
    seconds.append(time.perf_counter() - began)
    if step % 20 == 0:
        measuring -= time.process_time()
        hosted = sum(child.memory_full_info().uss for child in me.children(recursive=True))
        memory.append((me.memory_info().rss + hosted) / 1e6)
        measuring += time.process_time()
overage = sum(max(move - 1, 0) for move in seconds)
print(json.dumps([sum(os.times()[:4]) - measuring, max(seconds[1:]), overage, max(memory)]))
"""


class Cost(NamedTuple):
    """The mean processor time of some matches, and their worst by the wall clock and in memory."""

    seconds: float
    slowest: float
    overage: float
    megabytes: float
    matches: int = 1


def counters(scale: float) -> list[Figure]:
    """The scale sets the matches played. There are 300 known bots at any."""
    matches = max(round(MATCHES * scale), 2)
    with tempfile.TemporaryDirectory() as folder:
        paths = write_bots(Path(folder), KNOWN, first_seed=SEED)
        known = [load_policy(path) for path in paths]
        plain, few, many = (
            export(champion(known=known[:count]), Path(folder, f"knows_{count}.py"))
            for count in (0, FEW_KNOWN, KNOWN)
        )
        return [
            *(lone_counter(*row, matches) for row in LONE),
            against_known(many, paths, matches),
            against_strangers(many, plain, matches),
            *cost_figures(*(timed(file, matches) for file in (plain, few, many))),
        ]


def lone_counter(name: str, rounds: int, target: int, matches: int) -> Figure:
    """A bot that only a copy which follows its real moves can beat."""
    bot = BOTS / f"{name}.py"
    measure = f"margin of a lone counter against `{bot.name}`, in {rounds} rounds"
    return margin_of(
        measure, run(Counter(load_policy(bot)), bot, matches, 1, rounds=rounds), target
    )


def against_known(many: Path, known: list[Path], count: int) -> Figure:
    """The export against the first of its bots that a lone counter beats in a trial match."""

    def is_beaten(bot: Path) -> bool:
        return play_match(Counter(load_policy(bot)), bot, seed=SEED + 1).margin >= BEATEN_BY

    beaten = list(islice(filter(is_beaten, known), count))
    measure = f"knowing {KNOWN} bots: score against {len(beaten)} that a lone counter beats"
    return score_of(measure, run(many, beaten, 1, 1, score_only=True), 0.97)


def against_strangers(many: Path, plain: Path, count: int) -> Figure:
    """The export less the plain champion, on the same opponents and seeds."""
    strangers = list(POOLS["league-validation"].names())[:count]
    ours, theirs = (run(file, strangers, 1, 1, score_only=True) for file in (many, plain))
    gain = ours.gain_over(theirs)
    measure = "its score on `league-validation`, less `champion`'s"
    return Figure(measure, gain.score, "+z.3f", gain.score_interval, len(ours.matches), -0.02)


def cost_figures(plain: Cost, few: Cost, many: Cost) -> list[Figure]:
    """The cost of an export with no known bots, with a few and with many."""
    times = many.seconds / plain.seconds
    rows = (
        ("its thinking time against a stranger, over `champion`'s", times, 10),
        ("its slowest move after the first, seconds", many.slowest, 0.5),
        ("its overage used, seconds", many.overage, 10),
        ("its peak memory, MB", many.megabytes, 500),
        (f"thinking time with {KNOWN}, over {FEW_KNOWN}", many.seconds / few.seconds, 10),
        (f"peak memory with {KNOWN}, over {FEW_KNOWN}", many.megabytes / few.megabytes, 10),
    )
    return [
        Figure(measure, value, ".0f" if most > 100 else ".2f", matches=many.matches, at_most=most)
        for measure, value, most in rows
    ]


def timed(file: Path, matches: int) -> Cost:
    """What an exported file takes for a match."""
    command = [sys.executable, "-I", "-c", TIMED_MATCH, str(file)]
    costs = [json.loads(subprocess.check_output([*command, str(seed)])) for seed in range(matches)]
    seconds, slowest, overage, megabytes = zip(*costs, strict=True)
    return Cost(sum(seconds) / matches, max(slowest), max(overage), max(megabytes), matches)

"""What known bots earn and cost: lone counters, and an export that knows 300 generated bots."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from arena import load_policies, load_policy, play_match
from arena.players.named_pools import POOLS
from bench.figure import SEED, Figure, margin_of, run, score_of
from bench.generated_bots import write_bots
from meta import champion
from policies import Counter

BOTS = Path(__file__).parents[1] / "tests" / "data" / "bots"
# A bot, its counter's target, and the matches to play.
LONE = (("own_proposal", 950, 50), ("random_every_fifth", 750, 50), ("decision_tree", 900, 10))
KNOWN, FEW_KNOWN, BEATEN, BEATEN_BY = 300, 30, 30, 200

# A fresh process, against random moves. Processor time and memory include the bots' host.
TIMED_MATCH = """
import json, os, psutil, random, sys, time
namespace, seconds, memory, stranger, me = {}, [], [], random.Random(0), psutil.Process()
measuring = time.process_time()
for step in range(999):
    observation = {"step": step, "lastOpponentAction": stranger.randrange(3)}
    began = time.perf_counter()
    if not step:
        exec(compile(open(sys.argv[1], encoding="utf-8").read(), "agent", "exec"), namespace)
    namespace["agent"](observation, {"agentSeed": 0})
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
    """What one match takes, in all by the processor, and for its moves by the wall clock."""

    seconds: float
    slowest: float
    overage: float
    megabytes: float


def counters(scale: float) -> list[Figure]:
    """The scale sets the matches played. There are 300 known bots and 30 beaten ones at any."""
    from agent import export

    with tempfile.TemporaryDirectory() as folder:
        paths = write_bots(Path(folder), KNOWN, first_seed=SEED)
        known = load_policies(paths)
        plain, few, many = (
            export(champion(known=known[:count]), Path(folder, f"knows_{count}.py"))
            for count in (0, FEW_KNOWN, KNOWN)
        )
        costs = cost_figures(*map(timed_match, (plain, few, many)))
        strength = [against_known(many, paths, scale), against_strangers(many, plain, scale)]
        return [*lone_counters(scale), *strength, *costs]


def lone_counters(scale: float) -> list[Figure]:
    """Bots that only a copy which follows their real moves can beat."""
    return [
        margin_of(
            f"margin of a lone counter against `{name}.py`",
            run(Counter(load_policy(BOTS / f"{name}.py")), BOTS / f"{name}.py", games, scale),
            target,
        )
        for name, target, games in LONE
    ]


def against_known(many: Path, known: list[Path], scale: float) -> Figure:
    """The export against the first of its bots that a lone counter beats in a trial match."""
    beaten: list[Path] = []
    for path in known:
        if len(beaten) == BEATEN:
            break
        if play_match(Counter(load_policy(path)), path, seed=SEED + 1).margin >= BEATEN_BY:
            beaten.append(path)
    return score_of(
        f"knowing {KNOWN} bots: score against {len(beaten)} that a lone counter beats",
        run(many, beaten, 3, scale),
        0.97,
    )


def against_strangers(many: Path, plain: Path, scale: float) -> Figure:
    """The export less the plain champion, on the same opponents and seeds."""
    strangers = list(POOLS["league-validation"].names())
    strangers = strangers[: max(round(len(strangers) * scale), 2)]
    ours, theirs = (run(file, strangers, 1, scale) for file in (many, plain))
    gain = ours.gain_over(theirs)
    measure = "its score on `league-validation`, less `champion`'s"
    return Figure(measure, gain.score, "+z.3f", gain.score_interval, len(ours.matches), -0.02)


def cost_figures(plain: Cost, few: Cost, many: Cost) -> list[Figure]:
    """The cost of an export with no known bots, with a few and with many."""
    rows = (
        (
            "its thinking time against a stranger, over `champion`'s",
            many.seconds / plain.seconds,
            10,
        ),
        ("its slowest move after the first, seconds", many.slowest, 0.5),
        ("its overage used, seconds", many.overage, 10),
        ("its peak memory, MB", many.megabytes, 500),
        (f"thinking time with {KNOWN}, over {FEW_KNOWN}", many.seconds / few.seconds, 10),
        (f"peak memory with {KNOWN}, over {FEW_KNOWN}", many.megabytes / few.megabytes, 10),
    )
    return [
        Figure(measure, value, ".0f" if most > 100 else ".2f", matches=1, at_most=most)
        for measure, value, most in rows
    ]


def timed_match(file: Path) -> Cost:
    """What an exported file takes for one match."""
    command = [sys.executable, "-I", "-c", TIMED_MATCH, str(file)]
    return Cost(*json.loads(subprocess.run(command, check=True, capture_output=True).stdout))

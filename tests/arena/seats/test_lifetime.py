"""Nothing that a bot does outlives its match, or reaches the other seat."""

import math
import os
import tempfile
import time

import psutil
import pytest

from arena import Limits, evaluate, load_player, play_match
from arena.running import seat_process
from tests.arena.seats.bots import margin, write

# What a bot does, and how it shows.
CHANGES = {
    "a function": ("math.floor = lambda x: 0", "math.floor(2.5) == 0"),
    "a class": ("random.Random.mark = 1", "hasattr(random.Random, 'mark')"),
    "a builtin": ("builtins.mark = 1", "hasattr(builtins, 'mark')"),
    "the collector": ("gc.disable()", "not gc.isenabled()"),
    "a handler": ("signal.signal(10, signal.SIG_IGN)", "signal.getsignal(10) == signal.SIG_IGN"),
    "a limit": ("sys.setrecursionlimit(4321)", "sys.getrecursionlimit() == 4321"),
    "our rules": (
        "sys.modules['policies.rules'].mark = 1",
        "hasattr(sys.modules['policies.rules'], 'mark')",
    ),
    "a temporary file": (
        "open(tempfile.gettempdir() + '/rps-mark', 'w')",
        "os.path.exists(tempfile.gettempdir() + '/rps-mark')",
    ),
}
BOT = "import builtins, gc, math, os, random, signal, sys, tempfile\n{}\n"
BOT += "def agent(obs):\n    return int({})"


@pytest.mark.parametrize("kind", CHANGES)
def test_a_change_reaches_neither_the_other_seat_nor_the_next_match(folder, kind):
    change, seen = CHANGES[kind]
    write({"changer.py": BOT.format(change, seen), "witness.py": BOT.format("", seen)})
    assert play_match("changer.py", "witness.py", rounds=2).moves == (b"\1\1", b"\0\0")
    assert margin("witness.py") == 0


def test_nor_does_it_in_a_worker_even_from_a_script_or_inside_a_policy(folder):
    patch = "import math\nmath.floor = lambda x: 0\n"
    files = {
        "a.py": patch + "def agent(obs):\n    return 0",
        "b.py": "# python: 3\n" + patch + "output = 'R'",
        "c.py": "def policy(mine, theirs):\n    import math\n    math.floor = abs\n    return 0",
        "d.py": "import math\ndef agent(obs):\n    return math.floor(2.5)",
    }
    write({f"field/{name}": text for name, text in files.items()})
    result = evaluate("paper", "field", rounds=50, games=2, jobs=1)
    assert [match.margin for match in result.matches] == [50, 50, 50, -50] * 2
    assert math.floor(2.5) == 2


# How the bot leaves, and whether what it starts has a session of its own.
@pytest.mark.parametrize(
    ("end", "detached"), [("os._exit(1)", False), ("-1", True), ("time.sleep(99)", True)]
)
def test_no_process_and_no_folder_is_left(folder, tmp_path, monkeypatch, end, detached):
    monkeypatch.setattr(tempfile, "tempdir", str(scratch := tmp_path / "scratch"))
    scratch.mkdir()
    source = f"""import os, subprocess, time
daemon = subprocess.check_output(
    "sleep 99 >/dev/null & echo $!", shell=True, start_new_session={detached}
)
started = [int(daemon), os.fork() or time.sleep(99), os.getpid()]
print(*started, file=open({str(tmp_path / "pids")!r}, "w"))
def agent(obs):
    return 1 if obs.step < 3 else {end}
"""
    match = play_match(write({"bot.py": source}), "rock", limits=Limits(0.5, 0.5))
    assert match.forfeits[0].step == 3
    deadline = time.monotonic() + 10
    for pid in map(int, (tmp_path / "pids").read_text().split()):
        try:
            while psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
                assert time.monotonic() < deadline
                os.sched_yield()  # It has been killed, and is on its way.
        except psutil.NoSuchProcess:
            pass
    assert not list(scratch.iterdir())


def test_a_file_that_a_bot_leaves_open_is_written_out(folder):
    source = f"log = open({str(folder / 'log')!r}, 'w')\ndef agent(obs):\n    return log.write('x')"
    assert margin(write({"bot.py": source})) == 40
    assert (folder / "log").read_text() == "x" * 40


def test_one_match_contains_a_hang(folder):
    stuck = write({"stuck.py": "def agent(obs):\n    while obs.step == 2:\n        pass"})
    (forfeit,) = play_match("rock", stuck, limits=Limits(0.5, 0.5)).forfeits
    assert (forfeit.seat, forfeit.step, forfeit.reason[:15]) == (1, 2, "ran out of time")


def test_where_there_is_no_fork_a_seat_is_a_new_interpreter(folder, monkeypatch):
    bots = [load_player(name) for name in ("seeded_normal.py", "class_last.py")]
    forked = [play_match(bots[0], other, rounds=9) for other in ("random", bots[1])]
    monkeypatch.setattr(seat_process, "CAN_FORK", False)
    assert [play_match(bots[0], other, rounds=9) for other in ("random", bots[1])] == forked

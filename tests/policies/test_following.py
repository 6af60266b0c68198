"""A copy of a bot follows the moves really played, and leaves the process as it was."""

import logging
import os
import random
import sys
import threading

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bench.generated_bots import GENERATORS, STYLES, bot_source
from policies import ContestScript, KaggleBot
from policies.check import check_policy
from policies.hosted.checkpoint import Checkpoint
from policies.policy import PolicyError, started
from policies.python2.script import Python2Script
from policies.rules import Rules
from policies.seat import Seat

SLOW = 5.0


def start(bot, seed=0):
    return started(bot, Rules(), np.random.default_rng(seed))


def moves_of(bot, rounds, seed=0):
    seat, moves = Seat(bot, Rules(), seed), []
    for _ in range(rounds):
        moves.append(seat.move())
        seat.update(moves[-1], 0)
    return moves


def misses(bot, rounds=45, seed=0):
    """The rounds in which a copy, with other random numbers, fails to foretell the original."""
    copy, original, rng = start(bot, seed + 1), Seat(bot, Rules(), seed), random.Random(seed)
    missed = []
    for number in range(rounds):
        move, answer = original.move(), rng.randrange(3)
        missed += [number] * (int(copy.predict().argmax()) != move)
        original.update(move, answer)
        copy.update(move, answer)
    return missed


def generated(style, generator=GENERATORS[0]):
    """A bot that opens at random for 30 rounds, and then hashes all that was played."""
    source = bot_source("mixer", "opening", generator, style)
    if style.startswith("script"):
        return ContestScript(source)
    return KaggleBot(source, files={"brain.py": "state = [], [], {}"})


@pytest.mark.parametrize("style", STYLES)
def test_a_random_opening_is_followed_wherever_the_state_is_kept(style):
    assert 10 < max(misses(generated(style))) < 30


@pytest.mark.parametrize("style", ["globals", "script"])
@pytest.mark.parametrize("generator", GENERATORS)
def test_a_random_opening_is_followed_whatever_it_draws_from(generator, style):
    assert 10 < max(misses(generated(style, generator))) < 30


HASHING = """
import random, zlib
{}
def agent(observation, configuration):
    past = bytes(recall())
    move = random.randrange(3) if observation.step < 12 else zlib.crc32(past) % 3
    remember(move)
    return move
"""
MEMORIES = {
    "a file": "open('m', 'w').close()\nrecall = lambda: open('m', 'rb').read()\n"
    "def remember(move):\n    with open('m', 'ab') as file: file.write(bytes([move]))",
    "an array": "import numpy as np\nm = np.zeros(9, np.uint8)\nrecall = lambda: m\n"
    "def remember(move): m[:] = np.roll(m, 1) * 3 + move",
    "a deque": "from collections import deque\nm = deque(maxlen=20)\n"
    "recall, remember = lambda: m, m.append",
    "a function's attribute": "def recall(): return recall.m\nrecall.m = []\n"
    "def remember(move): recall.m = recall.m + [move]",
    "a dict with attributes": "class Dotted(dict): __getattr__ = dict.__getitem__\n"
    "m = Dotted(past=[])\nrecall, remember = lambda: m.past, m.past.append",
    "a generator": "def keeper():\n    m = []\n    while True: m += yield m\n"
    "m = keeper()\nnext(m)\nrecall, remember = lambda: m.send([]), lambda move: m.send([move])",
    "a data frame": "import pandas as pd\nm = pd.DataFrame({'move': [0]})\n"
    "recall = lambda: m.move.tolist()\ndef remember(move): m.loc[len(m)] = [move]",
}


@pytest.mark.parametrize("memory", MEMORIES)
def test_odd_memories_are_taken_back(memory):
    assert max(misses(KaggleBot(HASHING.format(MEMORIES[memory])), 30)) < 12


def test_a_library_that_draws_as_it_loads_does_not_spoil_the_replay(tmp_path, monkeypatch):
    source = bot_source("mixer", "opening", GENERATORS[5], "globals")
    monkeypatch.syspath_prepend(tmp_path)
    for seed in range(6):
        (tmp_path / f"dice{seed}.py").write_text("import numpy\nnumpy.random.rand(9)")
    for seed in range(6):
        assert max(misses(KaggleBot(f"import dice{seed}\n{source}"), 40, seed)) < 30


def test_a_seeded_tree_is_not_taken_for_chance():
    source = "import sklearn.tree as t\ndef agent(o): t.DecisionTreeClassifier(random_state=1)"
    assert not start(KaggleBot(source + ".fit([[0]], [0])")).has_drawn


def test_a_python_2_script_is_followed_through_a_rare_draw():
    source = """import random
if input == "":
\tpast, n = "", 0
else:
        past += mine + input
n += 1
mine = random.choice("RPS") if random.randint(0, 9) == 0 else "RPS"[hash(past) / 7 % 3]
print "playing", mine
output = mine
"""
    assert len(misses(Python2Script(source), 200)) < 50


def test_a_hurried_copy_stops_searching_among_draws_that_change_nothing():
    copy = start(KaggleBot("import random\nagent = lambda o: random.randrange(1)"))
    copy.is_hurried = True
    for _ in range(100):
        copy.update(1, 0)
    assert copy.runs < 150


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    st.recursive(
        st.integers(), lambda s: st.lists(s) | st.dictionaries(st.integers(), s), max_leaves=9
    )
)
def test_a_checkpoint_restores_any_nest_in_place(nest):
    def spoil(value):
        if not isinstance(value, int):
            for inner in value.values() if isinstance(value, dict) else value:
                spoil(inner)
            value.clear()

    root = [nest, nest]
    before, checkpoint = repr(root), Checkpoint([root])
    for _ in range(2):
        spoil(root)
        checkpoint.restore()
        assert repr(root) == before
        assert root[0] is root[1] is nest


def test_a_kaggle_bot_keeps_the_contract():
    check_policy(KaggleBot("import random\nagent = lambda o, c: random.randrange(c.signs)"))


def test_copies_share_no_globals_siblings_or_files():
    source = """import os, tally
def agent(observation):
    tally.count += 1
    open(f"mark{tally.count}", "x").close()
    return tally.count
"""
    bot = KaggleBot(source, files={"tally.py": "count = 0"})
    first, second = start(bot), start(bot)
    first.update(1, 0)
    assert (first.predict().argmax(), second.predict().argmax()) == (2, 1)


def test_a_rude_bot_leaves_the_process_as_it_was(tmp_path, monkeypatch, capsys):
    source = """import logging, os, random, sys, warnings
import numpy as np
random.seed(1); np.random.seed(1); np.seterr(all="raise")
warnings.simplefilter("error"); logging.basicConfig(level=0)
sys.setrecursionlimit(50_000); sys.path.append("far"); os.chdir("..")
def agent(observation, configuration):
    print("out"); print("err", file=sys.stderr); logging.warning("log")
    return int(np.random.randint(3)) * random.randrange(2)
"""

    def process():
        generators = random.getstate(), np.random.get_state()[1].tolist()
        system = os.getcwd(), sys.getrecursionlimit(), sys.path[:], threading.active_count()
        return generators, system, np.geterr(), logging.root.level, logging.root.handlers[:]

    monkeypatch.chdir(tmp_path)
    before = process()
    moves_of(KaggleBot(source, step_seconds=SLOW), 5)
    assert process() == before
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(
    "write",
    [
        "open('log', 'w')",
        "exec('op' + 'en(\"log\", \"w\")')",
        *(f"import numpy as np; np.{save}('log', [0])" for save in ("save", "savez", "savetxt")),
        *(f"import numpy as np; np.ones(1).{save}('log')" for save in ("tofile", "dump")),
        "import numpy as np; np.memmap('log', mode='w+', shape=1)",
    ],
)
def test_a_script_writes_nothing_into_the_current_folder(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    moves_of(ContestScript(f"{write}\noutput = 'R'"), 2)
    assert list(tmp_path.iterdir()) == []


def test_a_bot_reads_its_data_and_its_modules_write_in_its_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    reader = "import numpy as np\nagent = lambda o: int(np.loadtxt('move.txt'))"
    assert moves_of(KaggleBot(reader, files={"move.txt": "2"}), 1) == [2]
    moves_of(KaggleBot("import log\nagent = lambda o: 0", files={"log.py": "open('x', 'w')"}), 1)
    assert list(tmp_path.iterdir()) == []


def test_a_bot_keeps_the_recursion_limit_that_it_set():
    source = """import sys
def down(n): return n and down(n - 1)
if not input: sys.setrecursionlimit(20_000)
output = "RPS"[down(10_000)]
"""
    assert moves_of(ContestScript(source), 3) == [0, 0, 0]


@pytest.mark.parametrize(
    "fault",
    [
        "while True: pass",
        "while True:\n    try: sum(range(999))\n    except Exception: pass",
    ],
)
def test_a_bot_that_hangs_is_stopped(fault):
    source = f"output = 'R'\nif input:\n    exec({fault!r})"
    with pytest.raises(PolicyError, match=r"stuck took over 0\.05 s"):
        moves_of(ContestScript(source, "stuck", step_seconds=0.05), 2)


def test_waiting_for_the_clock_takes_no_time_and_is_noted():
    source = "import time\nend = time.time() + 900\nwhile time.time() < end: time.sleep(9)\n"
    assert start(ContestScript(source + "output = 'R'")).read_clock


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("x = 1", "defines no function"),
        ("def agent(:", "SyntaxError"),
        ("agent = lambda o: 3", "returned 3; the moves are 0 to 2"),
    ],
)
def test_a_broken_bot_is_named(source, message):
    with pytest.raises(PolicyError, match=message):
        start(KaggleBot(source))


def test_files_stay_inside_the_bots_folder():
    with pytest.raises(PolicyError, match="relative paths"):
        KaggleBot("", files={"../notes.txt": ""})

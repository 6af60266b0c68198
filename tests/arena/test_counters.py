"""From a folder of bots, as people save them, to a submission that beats them."""

import json
import shutil
import subprocess
import sys
import tarfile
from dataclasses import replace
from pathlib import Path

import nbformat
import pytest
from click.testing import CliRunner

from arena import load_player, load_policies, load_policy, measure_counters, play_match
from arena.cli import main
from arena.errors import ArenaError
from arena.measuring.counters.result import CounterResult, Counters
from arena.measuring.counters.study import Following
from bench.counters import Cost, cost_figures
from policies import Counter, Rules

BOTS = Path(__file__).parents[1] / "data" / "bots"
SHORT = 80

# Each opens at random and then hashes its own moves, so only a copy that follows can beat it.
AGENT = """
import random, zlib
past = []
def agent(observation, configuration):
    past.append(random.randrange(3) if observation.step < 5 else zlib.crc32(bytes(past + [{}])) % 3)
    return past[-1]
"""
PYTHON_2_SCRIPT = """# -*- coding: latin-1 -*-
# Credit: the caf\xe9's bot, with '''quotes''', \"\"\"more\"\"\" and a backslash \\
import random, cPickle
class Node:
\tcount = 0
\tdef visit(self, move):
\t\tNode.count = Node.count * 7 % 1009 + ord(move)
if input == '':
        root, n = Node(), 0
else:
        exec "root.visit(chosen)"
        n += 1
options = [sign for sign in {'R': 1, 'P': 2, 'S': 3}]
try:
        chosen = random.choice(options) if n < 5 or n <> n else options[Node.count / 2 % 3]
except Exception, error:
        print >>sys.stderr, `error`
print chosen
output = chosen
"""
WRAPPED_SCRIPT = '''%%writefile wrapped.py
import numpy as np
from kaggle_environments.envs.rps.utils import get_score
code = compile("""
import random
state = (state * 31 + ord(output) + ord(input)) % 10007 if input else 1
output = random.choice("RPS") if state % 9 == 0 else "RPS"[state // 9 % 3]
""", "<string>", "exec")
scope = {}
def run(observation, configuration):
    scope["input"] = "RPS"[observation.lastOpponentAction] if observation["step"] else ""
    exec(code, scope)
    return np.int("RPS".index(scope["output"]) + get_score(0, 0))
'''
BEATABLE = ["script.py", "wrapped.py", "old.py", "random.py", "cell.ipynb", "team", "packed.tar.gz"]


def rps(*words):
    return CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    bots = tmp_path_factory.mktemp("bots")
    (bots / "script.py").write_bytes(PYTHON_2_SCRIPT.replace("\n", "\r\n").encode("latin-1"))
    (bots / "wrapped.py").write_text(WRAPPED_SCRIPT, encoding="utf-8-sig")
    (bots / "old.py").write_text(AGENT.format("7 / 2") + "print 'loaded'\n")
    (bots / "random.py").write_text(AGENT.format(4))
    cell = nbformat.v4.new_code_cell(f"%%writefile submission.py{AGENT.format(5)}")
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), bots / "cell.ipynb")
    (bots / "team").mkdir()
    (bots / "team" / "main.py").write_text("from brain import agent\n")
    (bots / "team" / "salt.bin").write_bytes(b"\xff")
    salt = "open('/kaggle_simulations/agent/salt.bin', 'rb').read()[0]"
    (bots / "team" / "brain.py").write_text(AGENT.format(salt))
    packed = tmp_path_factory.mktemp("packed") / "main.py"
    packed.write_text(AGENT.format(6))
    with tarfile.open(bots / "packed.tar.gz", "w:gz") as archive:
        archive.add(packed, "main.py")
    (bots / "needy.py").write_text("import absent_library" + AGENT.format(8))
    (bots / "crash.py").write_text("import os, signal\nsignal.raise_signal(9)" + AGENT.format(9))
    (bots / "empty.py").write_text("")
    return bots


@pytest.fixture(scope="module")
def built(folder, tmp_path_factory):
    file = tmp_path_factory.mktemp("built") / "submission.py"
    result = rps("build", "random", "--counter", folder, "-o", file)
    assert result.exit_code == 0, result.output
    return file, result.output


def test_the_build_says_what_it_took_and_what_it_skipped(built):
    _, said = built
    assert f"with {len(BEATABLE)} known bots" in said
    assert "Skipped needy: raised ModuleNotFoundError" in said
    assert "Skipped crash" in said
    assert "empty.py is empty" in said
    assert "  kaggle_environments: wrapped\n" in said
    assert "cPickle" not in said


def test_the_export_beats_each_kind_of_bot_without_our_packages(built, folder, tmp_path):
    # Each bot has played `pi`, and the export is shown the same match from the other seat.
    matches = [play_match("pi", folder / name, rounds=SHORT, seed=1) for name in BEATABLE]
    assert not any(match.forfeits for match in matches)
    program = f"""
import sys
sys.modules.update(dict.fromkeys(["agent", "arena", "meta", "policies"]))
names = {{}}
exec(open({str(built[0])!r}, encoding="utf-8").read(), names)
for ours, theirs in {[match.moves for match in matches]}:
    with names["Supervision"]():
        seat, wins = names["Seat"](names["policy"].replace(move_seconds=60), names["Rules"](), 0), 0
    for mine, move in zip(ours, theirs):
        wins += seat.move() == (move + 1) % 3
        seat.update(mine, move)
    print(wins)
"""
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    assert [int(wins) > 0.65 * SHORT for wins in done.stdout.split()] == [True] * len(BEATABLE)
    assert list(tmp_path.iterdir()) == []


def test_the_export_keeps_the_credits(built):
    assert "# Credit: the caf\xe9" in built[0].read_text(encoding="utf-8")


@pytest.mark.parametrize(("name", "least"), [("own_proposal", 40), ("random_every_fifth", 45)])
def test_a_lone_counter_follows_the_real_moves(name, least):
    bot = BOTS / f"{name}.py"
    assert play_match(Counter(load_policy(bot)), bot, rounds=SHORT, seed=0).margin >= least


def cycling(observation, configuration):
    return observation.step // 2 % 3


def test_a_kaggle_function_can_be_countered():
    assert play_match(Counter(load_policy(cycling)), cycling, rounds=30).margin == 30


def test_a_bot_inside_a_package_is_a_policy():
    bot = BOTS / "cases" / "project" / "mybots" / "players" / "steady.py"
    assert play_match(Counter(load_policy(bot)), load_player(bot), rounds=9).margin == 9


def test_namesakes_are_told_apart(tmp_path):
    for salt in "12":
        (tmp_path / salt).mkdir()
        (tmp_path / salt / "agent.py").write_text(AGENT.format(salt))
    known = load_policies([tmp_path / "1", tmp_path / "2", tmp_path / "2"], jobs=1)
    assert [bot.label() for bot in known] == ["1/agent", "2/agent"]


VERDICTS = {
    "works": "output = input or 'R'",
    "plays at random": "import random\noutput = random.choice('RPS')",
    "uses the clock": "import time\noutput = 'RPS'[int(time.time() * 1e6) % 3]",
    "does not load": "import absent_library\noutput = 'R'",
    "fails": "n = n + 1 if input else 0\noutput = 'RRRRRRRR'[n]",
}


def test_counters_says_why_each_fails_and_resumes_from_a_store(tmp_path, monkeypatch):
    (bots := tmp_path / "bots").mkdir()
    for verdict, source in VERDICTS.items():
        (bots / f"{verdict}.py").write_text(source)
    words = "counters", bots, "--games", 2, "--rounds", 40, "--jobs", 1, "--json"
    words += "--store", tmp_path / "kept.db"
    rows = json.loads(rps(*words).stdout)["bots"]
    assert {row["bot"]: row["verdict"] for row in rows} == {name: name for name in VERDICTS}
    assert (rows[0]["margin"], rows[0]["matches"], rows[0]["score"]) == (40, 2, 1)
    assert rows[0]["margin_interval"][0] < 40
    assert 0 < rows[0]["champion_margin"] < 40
    assert all(row["detail"] for row in rows[1:])
    monkeypatch.setattr("arena.running.run.run_fixtures", None)
    again = json.loads(rps(*words).stdout)["bots"]
    assert [row["gain"] for row in again] == [row["gain"] for row in rows]


def with_margins(margins):
    rules, match = Rules(), play_match("rock", "rock", rounds=1)
    moves = [(bytes([1] * m + [2] * -m + [0] * (999 - abs(m))), bytes(999)) for m in margins]
    return [replace(match, rules=rules, moves=each, luck=None) for each in moves]


@pytest.mark.parametrize(
    ("countered", "alone", "verdict", "adds_wins"),
    [
        ([970] * 10, [0, 10, -25, 5, -5] * 2, "works", "yes"),
        ([970] * 10, [90] * 10, "works", "no"),
        ([970] * 2, [0, 25], "works", "too few games"),
        ([39] * 10, [0, 25] * 5, "works", "too few games"),
        ([39] * 3, [0] * 3, "too few games", "too few games"),
        ([20] * 10, [0] * 10, "too few games", "too few games"),
        ([3], [0], "too few games", "too few games"),
        ([3] * 10, [0] * 10, "plays at random", "no"),
        ([3] * 10, [39] * 10, "cannot be copied", "no"),
    ],
)
def test_a_verdict_claims_only_what_the_games_show(countered, alone, verdict, adds_wins):
    following = Following(0.001, 1.0, has_drawn=True, read_clock=False)
    row = CounterResult.of("bot", following, with_margins(countered), with_margins(alone))
    assert (row.verdict, row.adds_wins) == (verdict, adds_wins)
    assert ("--games" in row.detail) == (verdict == "too few games")
    assert ("rps build" in repr(Counters([row], len(alone), 999))) == (adds_wins == "yes")


def test_a_slow_bot_is_called_so_and_plays_no_match(monkeypatch):
    monkeypatch.setattr("arena.measuring.counters.measuring.MOVE_SECONDS", 0)
    (row,) = measure_counters("pi", rounds=20).bots
    assert (row.verdict, row.matches) == ("too slow", 0)


def test_nothing_is_written_without_a_usable_bot(tmp_path):
    (tmp_path / "bots").mkdir()
    output = tmp_path / "submission.py"
    for message in ("holds no bots", "none of the bots can run"):
        result = rps("build", "--counter", tmp_path / "bots", "-o", output)
        assert (result.exit_code, output.exists()) == (1, False)
        assert message in result.output
        (tmp_path / "bots" / "empty.py").write_text("")
    with pytest.raises(ArenaError, match="no file"):
        load_policies(tmp_path / "typo.py")


def test_a_known_bot_is_never_overwritten(tmp_path):
    bot = Path(shutil.copy(BOTS / "own_proposal.py", tmp_path / "submission.py"))
    assert "would overwrite" in rps("build", "--counter", tmp_path, "-o", bot).stderr
    assert bot.read_bytes() == (BOTS / "own_proposal.py").read_bytes()


def test_the_benchmark_tells_a_missed_cost_from_a_met_one():
    plain, few = Cost(2, 0.1, 0, 100), Cost(4, 0.1, 0, 110)
    assert not any(row.missed for row in cost_figures(plain, few, Cost(19, 0.4, 9, 400)))
    assert all(row.missed for row in cost_figures(plain, few, Cost(41, 0.6, 11, 1200)))

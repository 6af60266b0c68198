"""Each seat has its own folder, modules and settings, and finds what its author's does."""

import json
import os
import shutil
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest

from arena import ArenaError, evaluate, load_player, play_match
from arena.players.pools import load_opponents

CASES = Path(__file__).parents[1] / "data" / "bots" / "cases"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copytree(CASES, tmp_path / "work")
    monkeypatch.chdir(tmp_path / "work")
    return tmp_path / "work"


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    return next(iter(files))


def margin(bot, against="rock", rounds=40):
    match = play_match(bot, against, rounds=rounds)
    assert not match.forfeits
    return match.margin


def everything(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize(
    ("bot", "expected"),
    [
        ("plain_policy.py", 0),
        ("plain_policy.py:policy", 0),
        ("late_import/bot.py:policy", 40),
        ("late_import/bot.py", 40),
        ("int_of_array.py", 40),
        ("uses_get_score.py", 40),
    ],
)
def test_the_cases_play_as_their_authors_meant(folder, monkeypatch, bot, expected):
    monkeypatch.setitem(sys.modules, "kaggle_environments", None)
    monkeypatch.delitem(sys.modules, "kaggle_environments.envs.rps.utils", raising=False)
    assert margin(bot) == expected


@pytest.mark.parametrize(
    ("bot", "reason"), [("big_int_array.py", "NumPy 1"), ("class_last.py", "in class_last.py")]
)
def test_a_forfeit_names_what_the_author_can_change(folder, bot, reason):
    forfeits = play_match(bot, "rock", rounds=40).forfeits
    if bot == "big_int_array.py" and np.__version__ < "2":
        assert not forfeits
    else:
        assert reason in forfeits[0].reason
        assert "kaggle.py" not in forfeits[0].reason


def test_a_seeded_bot_draws_the_normals_that_it_would_alone(folder):
    alone = np.random.RandomState(1)
    expected = bytes(int(alone.randn(3).argmax()) for _ in range(40))
    assert play_match("seeded_normal.py", "seeded_normal.py", rounds=40).moves == (expected,) * 2


WRITES = [
    "open('results', 'w').write('x')",
    "open('res' + 'ults', 'a').write('x')",
    "open('res' + 'ults', 'r+').write('x')",
    "open(f'h.{\"txt\"}', 'w').write('x')",
    "open('../above', 'w').write('x')",
    "open('late_import/' + 'h.py', 'w').write('x')",
    "open(os.path.abspath('results'), 'w').write('x')",
    "(pathlib.Path.cwd() / 'results').write_text('x')",
    "import shelve; shelve.open('state').close()",
    "import sqlite3; sqlite3.connect('d' + 'b').execute('create table t (a)')",
    "import numpy; numpy.save('table', [1]); numpy.arange(3).tofile('res' + 'ults')",
    "import logging; logging.basicConfig(filename='results'); logging.error('x')",
    "import shutil; shutil.rmtree('late' + '_import')",
    "import shutil; shutil.copytree('late' + '_import', 'c'); assert os.path.isfile('c/h.py')",
    "os.remove('res' + 'ults')",
    "os.rename('res' + 'ults', 'moved')",
    "os.link('res' + 'ults', 'twin'); open('twin', 'w').write('x')",
    "os.utime('res' + 'ults')",
    "os.makedirs('a/b')",
    "os.chdir('late_import'); open('h.py', 'w').write('x')",
    "os.system('echo x > results')",
]


@pytest.mark.parametrize("line", WRITES)
@pytest.mark.parametrize(
    "form",
    [
        "def agent(obs):\n    {}\n    return 1",
        "def policy(mine, theirs):\n    {}\n    return 1",
        "{}\ndef policy(mine, theirs):\n    return 1",
        "{}\noutput = 'P'",
    ],
    ids=["agent", "policy", "loading", "script"],
)
def test_a_relative_path_never_writes_into_the_users_folder(folder, form, line):
    if form.startswith("{}\ndef") and ("abspath" in line or "cwd" in line):
        line = "import logging; logging.FileHandler('results', 'w').close()"
    write({"results": "mine", "bot.py": "import os, pathlib\n" + form.format(line)})
    before = everything(folder.parent)
    assert margin("bot.py", rounds=1) == 1
    assert everything(folder.parent) == before


def test_a_worker_writes_nothing_there_either(folder):
    write({"results": "mine"})
    before = everything(folder)
    assert evaluate("writes_a_log.py", "rock", games=1, rounds=40, jobs=1).mean_margin == 40
    assert everything(folder) == before


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_far_helper_is_fresh_in_each_match_at_any_number_of_jobs(folder, monkeypatch, jobs):
    monkeypatch.chdir("far_helper")
    assert evaluate("bot.py", "rock", games=4, rounds=50, jobs=jobs).mean_margin == 50


@pytest.mark.parametrize(
    "lines",
    [
        "import tally",
        "import importlib; tally = importlib.import_module('tal' + 'ly')",
        "from kit import tally",
        "import bare.tally as tally",
    ],
)
@pytest.mark.parametrize("place", ["beside", "PYTHONPATH", "appended"])
@pytest.mark.parametrize("head", ["agent(obs)", "policy(mine, theirs)"])
def test_a_helper_is_fresh_wherever_it_is_found(folder, monkeypatch, head, place, lines):
    far = folder if place == "beside" else folder.parent / "far"
    names = "tally.py", "kit/__init__.py", "kit/tally.py", "bare/tally.py"
    write({far / name: "calls = 0" for name in names})
    if place == "PYTHONPATH":
        monkeypatch.syspath_prepend(far)
    start = f"import sys; sys.path.append({str(far)!r})\n" * (place == "appended")
    body = "    tally.calls += 1\n    return tally.calls % 3\n"
    for source in (f"{lines}\ndef {head}:\n", f"def {head}:\n    {lines}\n"):
        bot = load_player(write({"bot.py": start + source + body}))
        for _ in range(2):
            assert play_match(bot, bot, rounds=2).moves == (b"\1\2", b"\1\2")
    assert not {"tally", "kit", "bare"} & sys.modules.keys()


@pytest.mark.filterwarnings("ignore:invalid value")
def test_one_seats_warning_filter_does_not_reach_the_other(folder):
    assert margin("strict_warnings.py", "divides_by_zero.py") == -40
    assert margin("divides_by_zero.py", "strict_warnings.py") == 40


SETTINGS = {
    "filters": (
        "warnings.simplefilter('error', FutureWarning)",
        "warnings.filters[0][0] == 'error'",
    ),
    "seterr": ("np.seterr(all='raise')", "np.geterr()['divide'] == 'raise'"),
    "environ": ("os.environ['MOOD'] = 'x'", "'MOOD' in os.environ"),
    "deleted": ("del os.environ['PATH']", "not os.getenv('PATH')"),
    "cleared": ("os.environ.clear()", "not os.getenv('PATH')"),
    "path": ("sys.path.append('there')", "'there' in sys.path"),
    "folder": ("os.mkdir('inner'); os.chdir('inner')", "os.getcwd().endswith('inner')"),
    "module": ("sys.modules['made'] = type(sys)('made')", "'made' in sys.modules"),
    "by path": (
        "import importlib.util as u; s = u.spec_from_file_location('made', 'late_import/h.py'); "
        "sys.modules['made'] = m = u.module_from_spec(s); s.loader.exec_module(m)",
        "'made' in sys.modules",
    ),
}


@pytest.mark.parametrize("setting", SETTINGS)
@pytest.mark.parametrize("head", ["agent(obs)", "policy(mine, theirs)"])
def test_a_setting_stays_with_its_seat(folder, head, setting):
    change, seen = SETTINGS[setting]
    source = f"import os, sys, warnings, numpy as np\n{{}}\ndef {head}:\n    return int({seen})"
    once = f"done = []\ndef once():\n    {change}\n    done.append(1)"
    setter = write(
        {"setter.py": source.format(once).replace("int(", "int((done or once(), ") + "[1])"}
    )
    other = write({"other.py": source.format("")})
    assert play_match(setter, other, rounds=2).moves == (b"\1\1", b"\0\0")
    assert play_match(other, setter, rounds=2).moves == (b"\0\0", b"\1\1")
    assert not eval(seen, {"os": os, "sys": sys, "warnings": warnings, "np": np})


@pytest.mark.parametrize("setting", ["filters", "seterr", "environ"])
def test_what_a_policy_file_sets_as_it_loads_is_its_own(folder, setting):
    change, seen = SETTINGS[setting]
    source = (
        "import os, sys, warnings, numpy as np\n{}\ndef policy(mine, theirs):\n    return int({})"
    )
    setter = write({"setter.py": source.format(change, seen)})
    other = write({"other.py": source.format("", seen)})
    assert play_match(setter, other, rounds=2).moves == (b"\1\1", b"\0\0")
    assert not eval(seen, {"os": os, "sys": sys, "warnings": warnings, "np": np})


@pytest.mark.parametrize("start", ["project", ".", "project/mybots/players", "late_import"])
@pytest.mark.parametrize("on_path", [False, True])
def test_a_bot_finds_its_package_from_anywhere(folder, monkeypatch, start, on_path):
    monkeypatch.chdir(start)
    if on_path:
        monkeypatch.syspath_prepend(folder / "project")
    assert margin(os.path.relpath(folder / "project/mybots/players/steady.py")) == 40


@pytest.mark.parametrize(
    "line",
    ["from ..tools import paper", "from .near import paper", "from mybots.tools import paper"],
)
@pytest.mark.parametrize("head", ["agent(obs)", "policy(mine, theirs)"])
@pytest.mark.parametrize("marked", [True, False], ids=["with __init__", "without"])
def test_a_package_may_be_imported_in_any_way(folder, monkeypatch, line, head, marked):
    os.mkdir("p")
    monkeypatch.chdir("p")
    files = {
        "mybots/players/bot.py": f"{line}\ndef {head}:\n    return paper()",
        "mybots/players/near.py": "from ..tools import paper",
        "mybots/tools.py": "def paper():\n    return 1",
    }
    write(files | dict.fromkeys(["mybots/__init__.py", "mybots/players/__init__.py"] * marked, ""))
    assert margin("mybots/players/bot.py") == 40
    if marked or "mybots" in line:
        monkeypatch.chdir(folder)
        assert margin("p/mybots/players/bot.py") == 40


@pytest.mark.parametrize("line", ["from ...tools import paper", "from mybots.tools import paper"])
def test_a_folder_with_main_finds_the_package_around_it(folder, line):
    main = f"{line}\nimport near\ndef agent(obs):\n    return paper() * near.ONE"
    files = {"players/bot/main.py": main, "players/bot/near.py": "ONE = 1"}
    files |= {"tools.py": "def paper():\n    return 1"}
    write({f"p/mybots/{name}": text for name, text in files.items()})
    assert margin("p/mybots/players/bot") == 40
    assert [margin(bot) for bot in load_opponents("p/mybots/players")] == [40]


@pytest.mark.parametrize("names", ["my_moves, their_moves", "history, opponent_history"])
def test_a_function_of_two_histories_is_given_histories(folder, names):
    source = f"def play({names}):\n    return len({names.partition(',')[0]}) % 3"
    assert play_match(write({"bot.py": source}), "rock", rounds=4).moves[0] == b"\0\1\2\0"


@pytest.mark.parametrize("move", ["globals().get('M%d' % 1, 0)", "eval('M1 + 0')"])
def test_a_global_that_is_looked_up_by_a_string_travels(folder, move):
    assert margin(write({"bot.py": f"M1 = 1\ndef policy(mine, theirs):\n    return {move}"})) == 40


def test_a_notebook_gives_only_the_globals_that_a_string_spells():
    cell = {"__name__": "__main__", "M1": 1, "uncopyable": (each for each in ())}
    exec("def agent(obs):\n    return globals().get('M1', 0)", cell)
    assert margin(cell["agent"]) == 40


NO_BOTS = {
    "replay.json": json.dumps({"steps": [[{"action": 0, "info": {}, "reward": None}]]}),
    "replay.py": json.dumps({"steps": [[{"action": 0, "done": True}]]}),
    "games.csv": "a,b\nrock,paper\n",
    "README.md": "# My bots\n\nThey play rock, mostly.\n",
    "notes.txt": "import taxes are due\nx = y, said nobody",
    "settings.toml": '[bot]\nname = "mine"\n',
    "settings.yaml": "name: mine\nrounds: 3\n",
    "page.html": "<html><body>404</body></html>",
    "page.py": "<!DOCTYPE html>\n<html><script>\nx = 1\n</script></html>",
    "comment.py": "# to do\n",
    "constants.py": "import math\nMOVES = [0, 1, 2]\n",
    "imports.py": "from __future__ import annotations\n",
}


@pytest.mark.parametrize("name", NO_BOTS)
def test_a_file_that_is_no_bot_is_refused(folder, name):
    with pytest.raises(ArenaError, match=f"{name} is no bot"):
        evaluate("rock", write({name: NO_BOTS[name]}))


def test_a_folder_of_bots_passes_over_what_is_no_bot(folder, caplog):
    write({f"pool/{name}": text for name, text in NO_BOTS.items()})
    shutil.copy("strict_warnings.py", "pool")
    assert [player.name for player in load_opponents("pool")] == ["strict_warnings"]
    assert "constants.py is no bot" in caplog.text


def test_a_policy_called_policy_is_not_called_so_twice(folder):
    def policy(mine, theirs):
        raise ValueError

    with pytest.raises(ArenaError, match=r"^the policy failed at step 0"):
        play_match(policy, "rock")


def test_a_match_takes_rounds_and_signs():
    match = play_match("paper", "rock", rounds=7, signs=5)
    assert (match.rounds, match.rules.signs) == (7, 5)
    with pytest.raises(ArenaError, match="rounds"):
        play_match("paper", "rock", rounds=0)


@pytest.mark.parametrize(
    "draw",
    [
        "__import__('random').randrange(3)",
        "__import__('numpy').random.randint(3)",
        "__import__('importlib').import_module('numpy.random').randint(3)",
    ],
)
def test_a_generator_that_is_reached_late_is_the_seats_own(folder, draw):
    source = "{}def agent(obs):\n    return int({}) if obs.step > 2 else 0"
    late = write({"late.py": source.format("", draw)})
    early = write({"early.py": source.format("import random, numpy\n", draw)})
    expected = play_match(early, "rock", rounds=30).moves[0]
    assert len(set(expected)) == 3
    assert play_match(late, early, rounds=30).moves[0] == expected


@pytest.mark.parametrize(
    ("early", "late"),
    [
        ("import tally; add = tally.add", "import tally as again"),
        ("from tally import add", "import tally as again"),
        ("import kit.tally; add = kit.tally.add", "from kit import tally as again, other"),
        ("import tally; add = lambda: tally.add()", "from user import tally as again"),
    ],
)
def test_a_helper_imported_early_and_late_is_one_module(folder, early, late):
    tally = "calls = 0\ndef add():\n    global calls\n    calls += 1"
    source = (
        f"{early}\ndef policy(mine, theirs):\n    {late}\n    add()\n    return again.calls % 3"
    )
    helpers = {
        "tally.py": tally,
        "kit/tally.py": tally,
        "kit/other.py": "",
        "user.py": "import tally",
    }
    bot = load_player(write({"bot.py": source, **helpers}))
    assert play_match(bot, bot, rounds=2).moves == (b"\1\2", b"\1\2")
    assert not {"tally", "kit"} & sys.modules.keys()


@pytest.mark.parametrize(
    "lines",
    [
        "import sys; sys.path.insert(0, 'lib.zip'); import st",
        "import importlib.util as u; s = u.spec_from_file_location('s', 'far_helper/lib/%c%s' % "
        "(115, 't.py')); st = u.module_from_spec(s); s.loader.exec_module(st)",
    ],
    ids=["zipped", "by a computed path"],
)
def test_a_helper_that_is_loaded_oddly_is_fresh(folder, lines):
    shutil.make_archive("lib", "zip", "far_helper/lib")
    bot = write({"bot.py": f"{lines}\ndef agent(obs):\n    st.n += 1\n    return st.n % 3"})
    assert play_match(bot, bot, rounds=2).moves == (b"\1\2", b"\1\2")


def test_nothing_is_written_after_the_match_either(folder):
    source = """import atexit
atexit.register(lambda: open("at_exit", "w"))
def policy(mine, theirs):
    return 1
"""
    write({"bot.py": source})
    before = everything(folder)
    code = "import arena; arena.play_match('bot.py', 'rock', rounds=1)"
    subprocess.run([sys.executable, "-c", code], check=True)
    assert everything(folder) == before

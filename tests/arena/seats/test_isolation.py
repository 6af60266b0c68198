"""Each seat has its own folder, settings and generators."""

import os
import subprocess
import sys
import warnings
from itertools import product

import numpy as np
import pytest

from arena import evaluate, play_match
from tests.arena.seats.bots import margin, write


def everything(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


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


FORMS = {
    "agent": "def agent(obs):\n    {}\n    return 1",
    "loading": "{}\ndef policy(mine, theirs):\n    return 1",
    "policy": "def policy(mine, theirs):\n    {}\n    return 1",
    "script": "{}\noutput = 'P'",
}


# A policy and a script sit as an agent does, so a few of the ways will do for those.
@pytest.mark.parametrize(
    ("form", "line"),
    [*product(["agent", "loading"], WRITES), *product(["policy", "script"], WRITES[::5])],
)
def test_a_relative_path_never_writes_into_the_users_folder(folder, form, line):
    if form == "loading" and ("abspath" in line or "cwd" in line):
        line = "import logging; logging.FileHandler('results', 'w').close()"
    write({"results": "mine", "bot.py": "import os, pathlib\n" + FORMS[form].format(line)})
    before = everything(folder.parent)
    assert margin("bot.py", rounds=1) == 1
    assert everything(folder.parent) == before


def test_a_worker_writes_nothing_there_either(folder):
    write({"results": "mine"})
    before = everything(folder)
    assert evaluate("writes_a_log.py", "rock", games=1, rounds=40, jobs=1).mean_margin == 40
    assert everything(folder) == before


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

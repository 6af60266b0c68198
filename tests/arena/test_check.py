import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner

from agent import export_source
from arena import ArenaError
from arena.check import check_submission
from arena.cli import main
from meta import Ensemble, TopRows

BOTS = Path(__file__).parents[1] / "data" / "bots"
PAPER = "def agent(observation, configuration):\n    return 1\n"


@pytest.fixture
def without_kaggle(tmp_path, monkeypatch):
    """As if the extra were not installed, which also saves two seconds a check."""
    (tmp_path / "hidden").mkdir()
    (tmp_path / "hidden" / "kaggle_environments.py").write_text(
        "raise ModuleNotFoundError(name=__name__)"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "hidden"))


@pytest.fixture
def check(tmp_path, without_kaggle):
    def check(source, **options):
        path = tmp_path / "bot.py"
        path.write_bytes(source.encode() if isinstance(source, str) else source)
        return check_submission(path, **{"rounds": 50} | options)

    return check


SAMPLES = {
    "writefile_magic": (0, "line 1 is the notebook magic `%%writefile"),
    "old_numpy": (0, "np.float"),
    "contest_python2": (0, "not a Kaggle agent"),
    "helper_last": (0, "call `answer`, not `agent`"),
    "numpy_move": (31, "NumPy integer"),
    "hangs": (40, "out of time"),
}


@pytest.mark.parametrize("bot", SAMPLES)
def test_the_sample_bots_fail_for_their_reasons(bot, without_kaggle):
    failure = check_submission(
        BOTS / f"{bot}.py", overage_seconds=2 if bot == "hangs" else 60
    ).failure
    assert failure.step == SAMPLES[bot][0]
    assert SAMPLES[bot][1] in failure.cause


FAULTS = [
    (b"\xef\xbb\xbf" + PAPER.encode(), "byte-order mark"),
    (PAPER.encode("utf-16"), "byte-order mark"),
    (b"# caf\xe9\n" + PAPER.encode(), "line 1 is not UTF-8"),
    ("", "defines no function"),
    (PAPER + "def broken(:\n", "SyntaxError on line 3"),
    ("print(__file__)\n" + PAPER, "does not define __file__"),
    (PAPER + "from math import floor\n", "call `floor`"),
    ("def agent(*args):\n    return args[0].step % 3", "IndexError on line 2"),
    ("def agent(a, b, c):\n    return 1", "parameters (observation, configuration)"),
    ("def agent(obs):\n    return obs.lastOpponentAction", "step 0 has no"),
    ("def agent():\n    return True", "the bool True"),
    ("def agent():\n    return 1.0", "the float 1.0"),
    ("def agent(obs):\n    return obs.step", "the int 3"),
    ("def agent(obs):\n    return 1 // (obs.reward < 20)", "ZeroDivisionError"),
]
ALLOWED = [PAPER.replace("\n", "\r\n"), "def agent():\n    pass", PAPER + "last = lambda obs: 2"]


@pytest.mark.parametrize(("source", "words"), [*FAULTS, *((source, "") for source in ALLOWED)])
def test_it_fails_what_kaggles_own_loader_fails(check, tmp_path, monkeypatch, source, words):
    monkeypatch.setattr(sys, "path", list(sys.path))  # Kaggle's loader leaks entries.
    from kaggle_environments import make

    failure = check(source, rounds=22).failure
    steps = make("rps", {"episodeSteps": 23}).run([str(tmp_path / "bot.py"), "rock"])
    assert (failure is None) == (steps[-1][0].status == "DONE") == (not words)
    assert not failure or words in f"{failure.cause} {failure.remedy}"


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("from policies.rules import Rules\n" + PAPER, "rps build"),
        ("from agent import agent\n", "rps build"),
        ("import helper\n" + PAPER, "pack both"),
        ("import far\n" + PAPER, "do without far"),
        ("open('helper.py')\n" + PAPER, "only what you submit"),
        (f"open({__file__!r})\n" + PAPER, "only what you submit"),
        ("import os\nos.environ['PYTEST_CURRENT_TEST']\n" + PAPER, "KeyError"),
        ("import os\ndef agent():\n    os._exit(0)", "ended the Python process"),
        ("def agent():\n    raise SystemExit", "SystemExit on line 2"),
        ("def agent():\n    return int(input())", "EOFError"),
        ('{"cells": []}', "notebook"),
        ("import signal\ndef agent():\n    signal.signal(14, print)", "on a new thread"),
    ],
)
def test_the_file_runs_alone(check, tmp_path, monkeypatch, source, words):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "helper.py").touch()
    (tmp_path / "hidden" / "far.py").touch()  # On PYTHONPATH.
    failure = check(source).failure
    assert words in f"{failure.cause} {failure.remedy}"


def test_an_accepted_file_is_described(check):
    result = check(
        "import sys, time, click\n"
        "def play(obs):\n"
        "    if obs.step == 7:\n"
        "        print('[red]\\x1b careful', file=sys.stderr)\n"
        "        time.sleep(1.1 * (obs.reward > 0))\n"
        "    return 1 if obs.step else None\n"
    )
    assert result.accepted
    assert (result.entry_point, result.imports) == ("play", ["click", "sys", "time"])
    assert result.matches == ["itself", "rock", "random"]
    assert result.slowest_move > 1
    assert result.overage_left < 60
    for words in ("[red]\\x1b careful", "imports click", "returned None", "is not installed"):
        assert words in repr(result)


def test_the_exit_status_and_json(without_kaggle):
    result = CliRunner().invoke(main, ["check", str(BOTS / "helper_last.py"), "--json"])
    assert result.exit_code == 1
    assert json.loads(result.stdout)["failure"]["step"] == 0


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["check", "missing.py"], "no file missing.py"),
        (["check", "."], "is a folder"),
        (["build", "clasic"], "classic"),
        (["build", "mine.py:policy", "-o", "mine.py"], "would overwrite"),
        (["build", "mine.py:policy"], "cannot export click"),
    ],
)
def test_bad_input_gets_one_line_and_loses_nothing(tmp_path, monkeypatch, arguments, words):
    monkeypatch.chdir(tmp_path)
    files = {"mine.py": "import click\npolicy = lambda mine, theirs: click.x", "submission.py": "0"}
    for name, text in files.items():
        Path(name).write_text(text)
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == 1
    assert words in result.stderr
    assert result.stderr.count("\n") == 1
    assert {name: Path(name).read_text() for name in files} == files


def test_a_contest_script_is_built_and_checked_beside_a_users_agent(tmp_path, without_kaggle):
    (tmp_path / "agent.py").write_text(PAPER)

    def rps(*arguments):
        command = [os.path.join(os.path.dirname(sys.executable), "rps"), *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout

    rps("build", BOTS / "contest_python2.py")
    report = json.loads(rps("check", "--json", "--rounds", "30"))
    assert (report["entry_point"], report["stderr"]) == ("agent", [])
    assert b"would accept agent.py" in rps("check", "agent.py", "--rounds", "3")


def test_parts_of_the_language_are_not_listed_as_imports(check):
    result = check("from __future__ import annotations\nimport builtins, math\n" + PAPER)
    assert result.imports == ["math"]


def packed(tmp_path, files, form="gztar"):
    for name, text in files.items():
        (tmp_path / "bot" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "bot" / name).write_text(text)
    return shutil.make_archive(tmp_path / "bot", form, tmp_path / "bot")


COUNTS_STEPS = "seen = []\ndef play(obs):\n    seen.append(1)\n    return len(seen) - obs.step\n"
READS = "W = int(open({}).read())\ndef agent(): return W\n"
ARCHIVES = {
    "data": {"main.py": READS.format("'/kaggle_simulations/agent/w.txt'"), "w.txt": "1"},
    "joined path": {
        "main.py": "from brain import agent",
        "brain.py": "import os\n" + READS.format("os.path.join('/kaggle_simulations', 'agent/w')"),
        "w": "1",
    },
    "helper": {"main.py": "from brain import play", "brain.py": COUNTS_STEPS},
    "package": {"main.py": "from lib.deep.brain import play", "lib/deep/brain.py": COUNTS_STEPS},
    "late import": {
        "main.py": "import sys\nsys.path.insert(0, '/kaggle_simulations/agent/lib')\n"
        "def agent(obs):\n    import brain\n    return brain.play(obs)",
        "lib/brain.py": COUNTS_STEPS,
    },
    "named like ours": {"main.py": "from agent import agent", "agent.py": PAPER},
    "path in its data": {
        "main.py": READS.format("open('/kaggle_simulations/agent/where').read()"),
        "where": "/kaggle_simulations/agent/w",
        "w": "1",
    },
    "start method": {
        "main.py": "import multiprocessing as m\nm.set_start_method('spawn')\n" + PAPER
    },
    "state in a library": {
        "main.py": "import math\nassert not hasattr(math, 'x')\nmath.x = 1\n" + PAPER
    },
    "own notes": {"main.py": "open('notes', 'x').close()\n" + PAPER},
}


@pytest.mark.parametrize("kind", ARCHIVES)
def test_each_seat_has_a_process_and_an_archive_to_itself(tmp_path, without_kaggle, kind):
    assert check_submission(packed(tmp_path, ARCHIVES[kind]), rounds=9).failure is None


@pytest.mark.parametrize(
    ("main", "words"),
    [
        (READS.format("'w.txt'"), "begin the path with /kaggle_simulations/agent/"),
        (READS.format("'/kaggle_simulations/agent/x'"), "directory: '/kaggle_simulations/agent/x'"),
        ("def agent():\n    import brain", "import brain at top level"),
    ],
)
def test_what_an_archive_cannot_find_on_kaggle(tmp_path, without_kaggle, main, words):
    files = {"main.py": main, "w.txt": "1", "brain.py": ""}
    failure = check_submission(packed(tmp_path, files), rounds=9).failure
    assert words in f"{failure.cause} {failure.remedy}"


@pytest.mark.parametrize("form", ["zip", "gztar"])
def test_an_archive_keeps_its_dotfiles(tmp_path, without_kaggle, form):
    files = {"main.py": READS.format("'/kaggle_simulations/agent/.w'"), ".w": "1"}
    assert check_submission(packed(tmp_path, files, form), rounds=3).failure is None


def test_an_archive_that_cannot_be_unpacked_is_refused_in_one_line(tmp_path):
    with zipfile.ZipFile(tmp_path / "bot.zip", "w") as archive:
        archive.writestr("main.py", PAPER)
        archive.writestr("main.py/x", "")
    with pytest.raises(ArenaError, match="both a file and a folder"):
        check_submission(tmp_path / "bot.zip")


def test_a_library_on_the_path_is_one_and_a_helper_there_is_the_users(tmp_path, without_kaggle):
    files = {
        "hidden/tool/__init__.py": "M = int(open(__path__[0] + '/m').read())",
        "hidden/tool/m": "1",
        "hidden/tool-1.dist-info/RECORD": "tool/__init__.py,,\n../../bin/tool,,",
        "hidden/helper.py": "",
        "bot.py": "import tool\n" + PAPER,
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    program = """
import arena, helper, tool
from userland.origins import is_installed, is_users_module
assert is_installed("tool") and not is_users_module("tool")
assert not is_installed("helper") and is_users_module("helper")
assert arena.check_submission("bot.py", rounds=1).accepted
"""
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)


def test_an_archive_needs_main_at_its_top(tmp_path):
    assert "no main.py" in check_submission(packed(tmp_path, {"a/main.py": PAPER})).failure.cause


@pytest.mark.parametrize(
    ("name", "real", "owner"),
    [("agents", True, "kaggle-env"), ("agents", False, "kaggle-env"), ("queue", False, "the ins")],
)
def test_a_hidden_helper_is_named(tmp_path, request, name, real, owner):
    if not real:
        request.getfixturevalue("without_kaggle")
    files = {"main.py": f"from {name} import agent", f"{name}.py": PAPER}
    result = check_submission(packed(tmp_path, files))
    assert bool(result.environment) == real
    assert result.failure.cause.startswith(owner)
    assert f"rename your {name}" in result.failure.remedy


def fails_late(mine, theirs):
    return 0 // (len(mine) - 20)


@pytest.mark.parametrize(
    ("policy", "opening"),
    [(fails_late, "falls back to random play"), (Ensemble([fails_late], TopRows()), "a part of")],
)
def test_an_export_that_gives_up_is_no_pass(check, policy, opening):
    result = check(export_source(policy))
    assert (result.accepted, result.failure.step) == (False, 20)
    assert opening in " ".join(repr(result).partition("\n\n")[0].split())


def test_only_kaggles_own_size_limit_is_called_kaggles(tmp_path):
    with open(tmp_path / "big.py", "wb") as file:
        file.truncate(100 * 2**20 + 1)
    assert "Kaggle's 100 MiB" in check_submission(tmp_path / "big.py").failure.cause


SLOW = "import time\ndef agent():\n    time.sleep({})\n    return 1\n"


@pytest.mark.parametrize("real", [True, False])
def test_a_match_may_be_too_slow_as_a_whole(tmp_path, monkeypatch, request, real):
    if not real:
        request.getfixturevalue("without_kaggle")
    monkeypatch.setattr("arena.check.diagnosis.RUN_SECONDS", 1)
    (tmp_path / "bot.py").write_text(SLOW.format(0.1))
    result = check_submission(tmp_path / "bot.py")
    assert bool(result.environment) == real
    assert "runTimeout of 1 s" in result.failure.cause
    assert (result.failure.opponent, result.failure.step <= 4) == ("itself", True)


def test_a_short_check_warns_of_a_pace_that_a_whole_match_cannot_keep(check):
    (warning,) = check(SLOW.format(0.31), rounds=2).warnings
    assert "after 1,200 s (runTimeout)" in warning


@pytest.mark.parametrize("text", ["import no_such_dependency", "raise ValueError('old jax')", ""])
def test_a_broken_environment_is_called_broken(check, tmp_path, text):
    (tmp_path / "hidden" / "kaggle_environments.py").write_text(text)
    result = check(PAPER)
    assert result.accepted
    assert "installed but broken" in repr(result)
    assert "not installed" not in repr(result)


def test_a_margin_beyond_999_is_no_fault(check):
    from kaggle_environments import make

    environment = make("rps", {"episodeSteps": 1002})
    environment.reset()
    environment.state[0].reward = 999
    environment.step([1, 0])
    assert environment.step([1, 0])[0].observation.reward == 1001
    assert not environment.done
    assert check(PAPER, rounds=1001).accepted


def test_a_submissions_temporary_files_are_removed(check):
    result = check(
        "import sys, tempfile\nprint(tempfile.mkdtemp()[1:].replace('/', '|'), file=sys.stderr)\n"
        + PAPER
    )
    folders = [Path("/", *line.split("|")) for line in result.stderr]
    assert len(folders) == 4
    assert not any(folder.exists() for folder in folders)

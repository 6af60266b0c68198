"""A bot finds the modules that its author's does, fresh in every match."""

import os
import shutil
import sys

import pytest

from arena import evaluate, load_player, play_match
from arena.players.pools import load_opponents
from tests.arena.seats.bots import margin, write


def test_a_far_helper_is_fresh_in_each_match_of_a_worker(folder, monkeypatch):
    monkeypatch.chdir("far_helper")
    assert evaluate("bot.py", "rock", games=4, rounds=50, jobs=1).mean_margin == 50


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
        assert play_match(bot, bot, rounds=2).moves == (b"\1\2", b"\1\2")
    assert not {"tally", "kit", "bare"} & sys.modules.keys()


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

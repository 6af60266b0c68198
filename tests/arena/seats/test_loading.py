"""Files and functions play as their authors meant, or are refused with the reason."""

import json
import shutil
import sys

import numpy as np
import pytest

from arena import ArenaError, evaluate, load_player, load_policy, play_match
from arena.players.pools import load_opponents, told_apart
from meta import champion
from meta.shipped_weights import SHIPPED_WEIGHTS
from tests.arena.seats.bots import margin, write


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
    ("bot", "expected"),
    [
        ("letters.py", 28),
        ("letters.py:player", 28),
        ("only_a_class.py:Wall", 30),
        ("plain_cells.ipynb:wall", 30),
        ("subfolder.ipynb:wall.py", 30),
        ("subfolder.ipynb:bots/blade.py", -30),
    ],
)
def test_other_shapes_of_bot_play_alone_and_as_policies(folder, bot, expected):
    assert margin(bot, rounds=30) == margin(load_policy(bot), rounds=30) == expected


CALLED = "class Wall:\n    def __call__(self, {}):\n        return {}\n"
SHAPES = {
    "bot.py": [
        "player = lambda prev_play: 'P'",
        "def make():\n    return lambda prev_play: 'P'\nplayer = make()",
        "agent = dict(move='P')\ndef player(prev_play):\n    return agent['move']",
        "def player(prev_play):\n    return 'P'\nif __name__ == '__main__':\n    output = 1",
        "def player(n):\n    return n\ndef agent(a, b):\n    return player(1)",
        CALLED.format("prev_play", "'P'") + "player = Wall()",
        CALLED.format("obs, conf", 1),
    ],
    "bot.py:Wall": [CALLED.format("obs", 1), CALLED.format("state, terms", "1 + 0 * state.step")],
    "bot.py:wall": [CALLED.format("obs, conf", "self.m") + "wall = Wall()\nwall.m = 1"],
}


@pytest.mark.parametrize(("spec", "source"), [(s, text) for s in SHAPES for text in SHAPES[s]])
def test_a_player_or_a_class_is_found_however_it_is_written(folder, spec, source):
    write({"bot.py": source})
    assert margin(spec, rounds=3) == margin(load_policy(spec), rounds=3) == 3


def test_a_notebooks_only_agent_is_the_object_and_not_its_class(folder):
    cells = [CALLED.format("obs, conf", "self.m"), "wall = Wall()\nwall.m = 1"]
    cells = [{"cell_type": "code", "source": cell} for cell in cells]
    assert margin(write({"n.ipynb": json.dumps({"cells": cells})})) == 40


def test_such_objects_play_too():
    class Wall:
        def __call__(self, obs, conf):
            return 1

    def quincy(prev_play, counter=[0]):  # noqa: B006
        counter[0] += 1
        return "RPS"[counter[0] % 3] if prev_play else "S"

    assert play_match(Wall, quincy, rounds=3).moves == (b"\1\1\1", b"\2\2\0")
    assert play_match(Wall(), quincy, rounds=1).players == ("Wall", "quincy")


def test_freecodecamps_project_is_its_player(folder):
    files = {"RPS.py": "def player(prev_play):\n    return prev_play or 'x'", "RPS_game.py": ""}
    write({f"fcc/{name}": text for name, text in (files | {"main.py": "import RPS"}).items()})
    assert "returned 'x'; the moves are R, P and S" in play_match("fcc", "rock").forfeits[0].reason
    with pytest.raises(ArenaError, match="cannot play with 5 signs"):
        play_match("fcc", "rock", signs=5)


def test_a_plain_cell_brings_what_it_uses_and_nothing_that_plays_it(folder):
    cells = [
        "!pip install things\nimport missing_plots as plt\nfrom math import floor",
        "table = []\nfor move in (2.5, 1.5):\n    table.append(move)",
        "class Wall:\n    def __call__(self, obs, conf):\n        return pick(obs)",
        "def pick(obs):\n    return floor(table[1])",
        "table.append(env.run([Wall(), 'rock']))\nplt.show()",
        "%%bash\nls -l | wc",
    ]
    cells = [{"cell_type": "code", "source": cell} for cell in cells]
    assert margin(write({"n.ipynb": json.dumps({"cells": cells})}) + ":Wall") == 40
    with pytest.raises(ArenaError, match="did you mean 'Wall'"):
        load_player("n.ipynb:Wal")
    with pytest.raises(ArenaError, match="one of: wall, blade"):
        load_player("plain_cells.ipynb")


TRAINED = {
    "trained.py": "from arena import with_weights\npolicy = with_weights('champion', 'w.json')",
    "made.py": "import helper\npolicy = helper.make()",
    "folder/main.py": "import meta\npolicy = meta.champion(open('w.json').read())",
    "helper.py": "import meta\ndef make():\n    return meta.champion(open('w.json').read())",
}


@pytest.mark.parametrize("path", ["trained.py", "made.py", "folder", "w.json"])
def test_weights_and_a_file_that_uses_them_are_the_champion_with_those(folder, path):
    weights = SHIPPED_WEIGHTS + "\n"
    write(TRAINED | {"w.json": weights})
    assert repr(load_policy(path)) == repr(load_player(path).policy)
    assert load_policy(path).policy.selector.label() == champion().policy.selector.label()
    assert repr(weights.splitlines(True)[-3]) in repr(load_policy(path))


def test_damaged_weights_are_refused_as_weights(folder):
    with pytest.raises(ArenaError, match=r"w.json: .* damaged"):
        load_player(write({"w.json": SHIPPED_WEIGHTS[:999]}))


def test_namesakes_are_named_for_their_folders(folder):
    paths = "new/bot.py", "old/bot.py", "a/old/bot/main.py"
    write({path: f"def agent(obs):\n    return {n}" for n, path in enumerate(paths)})
    assert [each.name for each in load_opponents(paths[:2])] == ["new/bot", "old/bot"]
    assert [each.name for each in load_opponents(paths[1:3])] == ["work/old/bot", "a/old/bot"]
    assert [each.name for each in told_apart([load_player(paths[0])] * 2)] == ["bot", "bot#2"]

"""Files and functions play as their authors meant, or are refused with the reason."""

import json
import shutil
import sys

import numpy as np
import pytest

from arena import ArenaError, evaluate, play_match
from arena.players.pools import load_opponents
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

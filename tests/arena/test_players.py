"""Names, objects, `file.py:name`, fingerprints and pools."""

import os
import pickle
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from agent import export
from arena.errors import ArenaError
from arena.players import load_player, load_policy
from arena.players.named_pools import POOLS
from arena.players.pools import load_opponents
from arena.running.referee import play_match
from meta import presets
from meta.ensemble import Ensemble
from meta.pool import Variants
from meta.presets import PRESETS
from meta.selectors import TopRows
from meta.shipped_weights import SHIPPED_WEIGHTS
from policies.policy import Policy
from policies.rules import Rules

BOTS = Path(__file__).parents[1] / "data" / "bots"
PAPER = "def agent(obs, conf):\n    return 1\n"
MINE = """
import dataclasses, enum, functools
from random import choice
import numpy as np
from policies.policy import Policy
from helper import shift

LETTERS = {"a", "b", "c"}
TABLE = np.array([1, 2])
Colour = enum.Enum("Colour", "RED")

@dataclasses.dataclass
class Settings:
    base: int = 0

@functools.cache
def cached(depth=1):
    if depth:
        return cached(depth - 1)
    return Settings().base + len(LETTERS) - 3 + Colour.RED.value - 1

class Mine(Policy):
    def __init__(self, extra=0):
        self.extra = extra
    @functools.cached_property
    def move(self):
        return choice([shift(cached()) + self.extra + TABLE[0] - 1])
    def predict(self):
        return self.rules.pure[self.move]

tuned = Mine(extra=1)

def follow(mine, theirs):
    return shift(theirs[-1]) if theirs else 0

def kaggle(observation, configuration):
    return shift(1)
"""
HELPER = "def shift(move):\n    return (move + 1) % 3\n"


@pytest.fixture
def mine(tmp_path):
    (tmp_path / "helper.py").write_text(HELPER)
    (tmp_path / "mine.py").write_text(MINE)
    return tmp_path / "mine.py"


def moves(player):
    return list(play_match(player, "rock", Rules(rounds=2)).moves[0])


class Paper(Policy):
    def predict(self):
        return self.rules.pure[1]


@pytest.mark.parametrize(
    ("spec", "is_policy"),
    [
        (Paper, True),
        (Paper(), True),
        ("paper", True),
        (lambda mine, theirs: 1, True),
        (lambda a, b: len(a) - len(b) + 1, True),
        (lambda a, b, rules: rules.pure[1], True),
        (lambda observation, configuration: 1, False),
        (lambda _, conf: conf.signs - 2, False),
        (lambda a, b: a.step * 0 + 1, False),
        (lambda state: 1, False),
    ],
)
def test_objects_are_told_apart(spec, is_policy):
    player = load_player(spec)
    assert (player.policy is not None) == is_policy
    assert moves(player) == [1, 1]


def test_a_kaggle_function_has_fresh_state_in_each_seat():
    calls = []

    def counting(obs, conf):
        calls.append(1)
        return len(calls) % 3

    assert play_match(counting, counting, Rules(rounds=2)).moves == (b"\1\2", b"\1\2")


@pytest.mark.parametrize(
    ("name", "played"),
    [("Mine", [1, 1]), ("tuned", [2, 2]), ("follow", [0, 1]), ("kaggle", [2, 2])],
)
def test_a_name_in_a_file(mine, name, played):
    player = load_player(f"{mine}:{name}")
    assert (player.name, moves(player)) == (name, played)


def test_a_file_with_one_policy_needs_no_name(tmp_path):
    path = tmp_path / "best.py"
    path.write_text("from policies.kaggle_bots import Reactionary\npolicy = Reactionary()\n")
    assert repr(load_policy(path)) == "Reactionary()"


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("rokc", "did you mean 'rock'"),
        ("roshambo:greenburg", "did you mean 'roshambo:greenberg'"),
        ("league:x", "whole number"),
        ("kaggle", "is a pool"),
        ("", "no player or file"),
        ("a\0b", "no player or file"),
        (42, "cannot play"),
        ("{folder}/mien.py", "did you mean .*mine.py"),
        ("{folder}/mine.py:folow", "did you mean 'follow'"),
        ("{folder}/mine.py:LETTERS", "LETTERS cannot play"),
        ("{folder}/broken.py:x", "on line 2: ZeroDivisionError"),
        ("{folder}", "has no main.py"),
    ],
)
def test_bad_specs_get_one_clear_line(mine, spec, message):
    mine.with_name("broken.py").write_text("x = 1\n1 / 0\n")
    with pytest.raises(ArenaError, match=message):
        load_player(spec.format(folder=mine.parent) if isinstance(spec, str) else spec)


@pytest.mark.parametrize(
    ("name", "file", "old", "new"),
    [
        ("tuned", "mine.py", "extra=1", "extra=2"),
        ("Mine", "mine.py", "base: int = 0", "base: int = 1"),
        ("Mine", "mine.py", "[1, 2]", "[2, 2]"),
        ("Mine", "mine.py", '"c"', '"d"'),
        ("Mine", "mine.py", "TABLE[0] - 1", "TABLE[0] + 1"),
        ("Mine", "helper.py", "+ 1", "+ 2"),
        ("follow", "helper.py", "+ 1", "+ 2"),
        ("kaggle", "helper.py", "+ 1", "+ 2"),
    ],
)
def test_an_edit_changes_the_fingerprint(mine, name, file, old, new):
    before = load_player(f"{mine}:{name}").fingerprint
    assert load_player(f"{mine}:{name}").fingerprint == before
    edited = mine.with_name(file)
    edited.write_text(edited.read_text().replace(old, new))
    assert load_player(f"{mine}:{name}").fingerprint != before


def in_another_process(program, *arguments, **options):
    command = [sys.executable, "-c", textwrap.dedent(program), *arguments]
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    return subprocess.check_output(command, env=environment, **options).decode().splitlines()


def test_fingerprints_are_the_same_in_another_process_and_folder(mine, tmp_path_factory):
    moved = shutil.copytree(mine.parent, tmp_path_factory.mktemp("moved") / "copy")
    specs = [f"{mine}:{name}" for name in ("tuned", "follow", "kaggle")]
    specs += ["classic", "league:3", "roshambo:rockbot", str(BOTS / "contest_python2.py")]
    expected = [load_player(spec).fingerprint for spec in specs]
    program = """
        import sys
        from arena.players import load_player
        for spec in sys.argv[1:]:
            print(load_player(spec).fingerprint)
    """
    moved_specs = [spec.replace(str(mine.parent), str(moved)) for spec in specs]
    assert in_another_process(program, *moved_specs) == expected
    assert len(set(expected)) == len(specs)


def test_players_travel_without_their_files(mine):
    players = [load_player(f"{mine}:{name}") for name in ("tuned", "follow", "kaggle")]
    data = pickle.dumps(players)
    shutil.rmtree(mine.parent)
    program = """
        import pickle, sys
        from arena.running.referee import Rules, play_match
        for player in pickle.load(sys.stdin.buffer):
            print(player.fingerprint, list(play_match(player, "rock", Rules(rounds=2)).moves[0]))
    """
    assert in_another_process(program, input=data) == [
        f"{p.fingerprint} {moves(p)}" for p in players
    ]


def test_editing_one_of_our_modules_changes_the_fingerprints_that_depend_on_it(tmp_path):
    for package in ("arena", "meta", "policies", "userland"):
        shutil.copytree(Path(__file__).parents[2] / package, tmp_path / package)
    program = """
        from arena.players import load_player
        for name in "reactionary", "rock":
            print(load_player(name).fingerprint)
    """
    before = in_another_process(program, cwd=tmp_path)
    with (tmp_path / "policies" / "kaggle_bots.py").open("a") as file:
        file.write("Reactionary.answer = CopyOpponent.answer\n")
    after = in_another_process(program, cwd=tmp_path)
    assert (after[0] == before[0], after[1] == before[1]) == (False, True)


def test_copying_a_policy_leaves_the_users_class_alone():
    predict = Paper.predict
    copy = pickle.loads(pickle.dumps(load_player(Paper)))
    assert type(copy.policy) is not Paper
    assert Paper.predict is predict


def test_a_script_can_be_countered_in_an_ensemble_and_exported(tmp_path, monkeypatch):
    monkeypatch.setattr("agent.proof.ROUNDS", 50)
    script = tmp_path / "script.py"
    script.write_text("n = n * 7 / 2 % 101 + len(input) if input else 5\noutput = 'RPS'[n % 3]")
    ensemble = Ensemble([Variants([load_policy(script)])], TopRows(0.9, weights=[1.0]))
    export(ensemble, tmp_path / "submission.py")
    match = play_match(ensemble, script, Rules(rounds=100))
    assert match.margin > 80
    assert play_match(tmp_path / "submission.py", script, match.rules).moves == match.moves


def test_a_pool_leaves_out_who_cannot_play():
    assert "greenberg" not in [player.name for player in load_opponents("rivals", signs=5)]
    with pytest.raises(ArenaError, match="nobody in roshambo can play with 5 signs"):
        load_opponents("roshambo", signs=5)


def test_a_folder_of_bots(tmp_path, caplog):
    files = {
        "a.py": "import helper\n" + PAPER,
        "helper.py": HELPER,
        "README.md": "My bots",
        ".hidden.py": PAPER,
        "rock.py": PAPER,
        "script.py": "output = 'R'",
        "team/main.py": PAPER,
        "saved.txt": "output = input or 'R'",
        "notes.txt": "Don't forget the best one.",
        "packed.zip": "PK",
        "plots.ipynb": '{"cells": []}',
    }
    (tmp_path / "team").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    names = [player.name for player in load_opponents(["rock", tmp_path, "rock"])]
    assert names == ["rock", "a", f"{tmp_path.name}/rock", "saved.txt", "script", "team"]
    assert "plots.ipynb" in caplog.text
    assert "packed.zip" in caplog.text
    assert "notes.txt" not in caplog.text
    assert [player.name for player in load_opponents(tmp_path / "team")] == ["team"]


@pytest.mark.parametrize("name", POOLS["roshambo"].names())
def test_a_roshambo_bot_depends_on_its_seed_and_the_moves_alone(name):
    rules = Rules(rounds=60)
    match = play_match("roshambo:randbot", name, rules, 1)
    replayed = play_match(lambda mine, theirs: match.moves[0][len(mine)], name, rules, 1)
    assert not match.forfeits
    assert replayed.moves == match.moves


def test_roshambo_bots_are_seeded_and_play_past_a_thousand_rounds():
    bot = "roshambo:randbot"
    first, second = (play_match(bot, bot, Rules(rounds=40), seed).moves for seed in (0, 1))
    assert len({*first, *second}) == 4
    assert play_match("roshambo:greenberg", "rock", Rules(rounds=1200)).margin > 1150


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_keeps_its_name_as_an_object_or_uncalled(name):
    build = getattr(presets, name)
    for player in (load_player(build()), load_player(build)):
        assert (player.name, player.fingerprint) == (name, load_player(name).fingerprint)


def test_a_changed_preset_is_named_for_its_changes():
    variants = {
        "bandit(selector=TopRows)": presets.bandit().replace(selector=TopRows()),
        "champion(safe_chance=0.9)": presets.champion().replace(safe_chance=0.9),
        "champion(+Paper)": presets.champion(pool=[Paper()]),
        "champion(weights=...)": presets.champion(SHIPPED_WEIGHTS + " "),
        "Ensemble([Paper()], TopRows())": Ensemble([Paper()], TopRows()),
    }
    assert [load_player(each).name for each in variants.values()] == list(variants)


def test_a_function_that_builds_a_policy_is_told_to_be_called():
    (forfeit,) = play_match(lambda: presets.bandit(), "rock").forfeits
    assert "call this function" in forfeit.reason

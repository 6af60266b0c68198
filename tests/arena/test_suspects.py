"""Naming the bot that played."""

import json

import numpy as np
import pytest
from click.testing import CliRunner

from arena.cli import main
from arena.errors import ArenaError
from arena.players import load_player
from arena.players.player import PolicyPlayer
from arena.running.match import Match
from arena.running.referee import play_match
from arena.studying.explaining import explain
from arena.studying.explaining.suspects import identify, line_up
from policies.policy import Policy
from policies.rules import Rules

BOTS = {
    "culprit": """
import random
last = 0
def agent(observation, configuration):
    global last
    if observation.step < 30 or observation.step % 3 == 0:
        last = random.randrange(3)
    else:
        last = (last + observation.lastOpponentAction + 1) % 3
    return last
""",
    "innocent": "def agent(observation):\n    print('hello')\n    return observation.step % 3\n",
    "breaks": "def agent(observation):\n    return 1 // (observation.step != 25)\n",
    "unfinished": "import no_such_library\ndef agent(observation):\n    return 0\n",
}


class Tallied(Policy):
    """Plays a seeded sequence, and counts the rounds that all its kind are shown."""

    updates = 0

    def __init__(self, seed):
        self.seed = seed

    def start(self, rules, rng):
        super().start(rules, rng)
        self.moves = np.random.default_rng(self.seed).integers(3, size=rules.rounds).tolist()

    def predict(self):
        return self.rules.pure[self.moves[-1]]

    def update(self, mine, theirs):
        Tallied.updates += 1
        self.moves.pop()


def test_the_command_names_the_bot_that_played(tmp_path):
    (bots := tmp_path / "bots").mkdir()
    for name, source in BOTS.items():
        (bots / f"{name}.py").write_text(source)
    moves = play_match("random", bots / "culprit.py", Rules(rounds=200), seed=3).moves
    rows = (f"{a},{b}\n" for a, b in zip(*moves, strict=True))
    (path := tmp_path / "game.csv").write_text("Ann,Bo\n" + "".join(rows))
    arguments = ["explain", str(path), "--suspects", str(bots), "--json", "--jobs", "1"]
    answer = json.loads(CliRunner().invoke(main, arguments).stdout)
    assert [player["suspect"] for player in answer["players"]] == [None, "culprit"]
    assert [each["name"] for each in answer["players"][1]["suspects"]] == ["culprit"]
    assert "The suspect culprit played as Bo" in answer["conclusion"]
    reasons = {each["file"]: each["reason"] for each in answer["skipped"]}
    assert "ZeroDivisionError" in reasons["breaks"]
    assert "no_such_library" in reasons["unfinished"]


def test_suspects_that_stop_fitting_are_dropped():
    match = play_match(Tallied(7), "random", Rules())
    Tallied.updates = 0
    lineup = line_up([PolicyPlayer(f"bot{seed}", Tallied(seed)) for seed in range(40)], match, 0)
    assert [(each.name, each.played) for each in identify(lineup, match, 0)] == [("bot7", True)]
    assert Tallied.updates < 40 * 150


def test_a_relative_is_not_said_to_have_played():
    real, other = play_match(Tallied(7), "random", Rules(rounds=300)).moves
    altered = bytes((move + (n % 3 == 0)) % 3 for n, move in enumerate(real))
    match = Match(("Ann", "Bo"), Rules(rounds=300), None, (altered, other))
    (fit,) = identify(line_up([PolicyPlayer("relative", Tallied(7))], match, 0), match, 0)
    assert (fit.hit_rate, fit.played) == (pytest.approx(2 / 3), False)


def test_a_review_groups_by_suspects_and_outlives_those_that_crash_or_hang():
    def hurries(mine, theirs):  # It runs first, and shortens its worker's wait for a hang.
        import arena.studying.explaining.suspects

        arena.studying.explaining.suspects.MOVE_SECONDS = 3
        return 0

    def crashes(mine, theirs):
        import os

        return os._exit(1) if len(mine) == 5 else 0

    def hangs(mine, theirs):
        while len(mine) == 5:
            pass

    def mimic(mine, theirs):
        return theirs[-2] if len(theirs) > 1 else 0

    games = [play_match("random", mimic, Rules(rounds=80), seed=seed) for seed in range(4)]
    review = explain(games, predictors=["rock"], suspects=[hurries, crashes, hangs, mimic], jobs=1)
    assert [(group.resembles, group.share) for group in review.groups] == [("mimic", 1)]
    assert [advice.row for advice in review.advice] == ["Counter(mimic)"]
    assert [each.file for each in review.skipped] == ["crashes", "hangs"]


def test_a_suspect_that_is_slow_to_fail_is_not_tried_again():
    def dawdles(mine, theirs):
        from time import process_time

        began = process_time()
        while process_time() < began + 1:
            pass
        raise TimeoutError

    games = [play_match("random", "rock", Rules(rounds=5), seed=seed) for seed in range(3)]
    review = explain(games, predictors=[], suspects=[dawdles, lambda mine, theirs: 1 / 0], jobs=1)
    quick, slow = (each.reason for each in review.skipped)
    assert quick.startswith("in 3 episodes it failed")
    assert slow.endswith("it was then left out")


def test_a_suspect_that_lacks_the_signs_is_not_tried():
    match = play_match("rock", "paper", Rules(signs=5, rounds=5))
    lineup = line_up([load_player("dllu1")], match, 0)
    assert lineup == {}


def test_suspects_must_exist(tmp_path):
    match = play_match("rock", "paper", Rules(rounds=5))
    with pytest.raises(ArenaError, match="holds no bots"):
        explain(match, suspects=tmp_path)

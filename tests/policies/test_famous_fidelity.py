"""The famous bots against their originals: recorded games, and the RoShamBo population."""

import ctypes
import json
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from arena import play_match
from policies.famous.contest import (
    Bayes14,
    Bumblepuppy4,
    Dllu1,
    Io2,
    Lucker,
    MetaFix,
    TestingPleaseIgnore,
)
from policies.famous.geometry import AntiGeometry, Geometry
from policies.famous.greenberg import Greenberg
from policies.famous.iocaine import Iocaine
from policies.policy import started
from policies.rules import Rules
from policies.seat import Seat

RECORDED = Path(__file__).parents[1] / "data" / "recorded_games.jsonl"


@cache
def replay(policy, bot):
    """The policy's distributions over a bot's four recorded games, and the bot's own moves."""
    games = [
        game for game in map(json.loads, RECORDED.read_text().splitlines()) if game["bot"] == bot
    ]
    assert len(games) == 4
    chances, played = [], []
    rng = np.random.default_rng(0)
    for game in games:
        running = started(policy, Rules(), rng)
        for mine, theirs in zip(game["moves"], game["opponent"], strict=True):
            chances.append(running.predict())
            played.append("RPS".index(mine))
            running.update(played[-1], "RPS".index(theirs))
    return np.array(chances), np.array(played)


@pytest.mark.parametrize(
    ("policy", "bot", "floor"),
    [
        (MetaFix, "meta_fix", 0.99),
        (Bayes14, "bayes14", 0.99),
        (TestingPleaseIgnore, "testing_please_ignore", 0.99),
        (AntiGeometry, "anti_geometry", 0.99),
        (Dllu1, "dllu1", 0.94),
        (Bumblepuppy4, "bumblepuppy4", 0.88),
        (Io2, "io2", 0.53),
        (Lucker, "lucker", 0.53),
    ],
)
def test_likeliest_move_is_the_recorded_one(policy, bot, floor):
    chances, played = replay(policy, bot)
    assert np.mean(chances.argmax(axis=1) == played) >= floor


@pytest.mark.parametrize(
    ("policy", "bot"),
    [
        (MetaFix, "meta_fix"),
        (Bayes14, "bayes14"),
        (TestingPleaseIgnore, "testing_please_ignore"),
        (AntiGeometry, "anti_geometry"),
    ],
)
def test_bots_without_hidden_draws_never_rule_out_a_recorded_move(policy, bot):
    chances, played = replay(policy, bot)
    assert chances[np.arange(len(played)), played].min() > 0


def test_geometry_explains_its_recorded_moves_better_than_chance():
    chances, played = replay(Geometry, "geometry")
    log_likelihood_ratio = np.log(3 * chances[np.arange(len(played)), played]).sum()
    assert log_likelihood_ratio > 10


@pytest.mark.parametrize(("policy", "floor"), [(Iocaine, 245), (Greenberg, 275)])
def test_return_on_the_roshambo_population(policy, floor):
    pyspiel = pytest.importorskip("pyspiel")
    game = pyspiel.load_game("repeated_game(stage_game=matrix_rps(),num_repetitions=1000)")
    rules = Rules(rounds=1000)
    margins = []
    for seed, name in enumerate(sorted(pyspiel.roshambo_bot_names()), start=1):
        ctypes.CDLL(None).srandom(seed)
        bot = pyspiel.make_roshambo_bot(1, name, rules.rounds)
        seat, state, margin = Seat(policy, rules, seed), game.new_initial_state(), 0
        for _ in range(rules.rounds):
            mine, theirs = seat.move(), bot.step(state)
            state.apply_actions([mine, theirs])
            seat.update(mine, theirs)
            margin += rules.payoff[mine, theirs]
        margins.append(margin)
    assert len(margins) == 43
    assert np.mean(margins) >= floor


def test_greenberg_makes_the_moves_of_the_original():
    rules, agreed = Rules(rounds=40), []
    for seed in range(8):
        match = play_match("random", "roshambo:greenberg", rules, seed)
        policy = started(Greenberg(guessing=False), rules, np.random.default_rng(0))
        for theirs, mine in zip(*match.moves, strict=True):
            agreed.append(policy.predict()[mine])
            policy.update(mine, theirs)
    # The original's random candidate accounts for the rest.
    assert np.mean(agreed) > 0.88

import random
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pyspiel
import pytest
from gymnasium.utils.env_checker import check_env
from open_spiel.python import rl_environment
from open_spiel.python.examples.roshambo_population_example import BotAgent, eval_agents

from arena import ArenaError, play_match
from arena.adapters import OpenSpielBot, RockPaperScissorsEnv

ID = "arena.adapters.gymnasium:RockPaperScissors-v0"


def random_bot(observation, configuration):
    return (random.randrange(3) + int(np.random.randint(3))) % 3


def random_policy(mine, theirs):
    return random.randrange(3)


RANDOM_OPPONENTS = ["random", random_bot, random_policy, "roshambo:randbot"]


def episode(env, seed=None):
    env.reset(seed=seed)
    while not env.step(env.match.rounds % 3)[2]:
        pass
    return env.match


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("against", "signs"), [("kaggle", 3), ("league-train", 3), ("roshambo-train", 3), ("kaggle", 5)]
)
def test_the_environment_passes_gymnasiums_checker(against, signs):
    check_env(gymnasium.make(ID, against=against, signs=signs).unwrapped)


@pytest.mark.parametrize("opponent", RANDOM_OPPONENTS)
def test_a_seed_decides_a_series_of_different_matches(opponent):
    first, second = (RockPaperScissorsEnv(opponent, rounds=30) for _ in range(2))
    series = [episode(first, 1).moves, episode(first).moves, episode(first, 2).moves]
    assert [episode(second, 1).moves, episode(second).moves] == series[:2]
    assert len(set(series)) == 3


@pytest.mark.parametrize("opponent", [*RANDOM_OPPONENTS, "statistical", "league:3", "learner:3"])
def test_an_episode_is_the_referees_match(opponent):
    match = episode(RockPaperScissorsEnv(opponent, rounds=40), seed=3)
    refereed = play_match(lambda mine, theirs: len(mine) % 3, opponent, match.rules, match.seed)
    assert match.moves == refereed.moves


@pytest.mark.parametrize("opponent", RANDOM_OPPONENTS)
def test_environments_side_by_side_share_no_randomness(opponent):
    alone = episode(RockPaperScissorsEnv(opponent, rounds=20), seed=5)
    envs = gymnasium.make_vec(ID, 2, against=opponent, rounds=20, recall=1)
    envs.reset(seed=[4, 5])
    ours = random.getstate()
    theirs = [envs.step(np.full(2, step % 3))[0][1, 1] for step in range(20)]
    envs.close()
    assert bytes(map(int, theirs)) == alone.moves[1]
    assert random.getstate() == ours


def test_a_bot_file_keeps_its_own_folder_and_prints_nothing(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bots").mkdir()
    (tmp_path / "bots" / "move.txt").write_text("2")
    (tmp_path / "bots" / "bot.py").write_text(
        "def agent(observation):\n"
        "    print('thinking', file=open('log', 'w'))\n"
        "    print('done')\n"
        "    return int(open('move.txt').read())\n"
    )
    env = RockPaperScissorsEnv("bots/bot.py", rounds=3)
    assert episode(env).moves[1] == bytes([2, 2, 2])
    assert Path.cwd() == tmp_path
    assert not list(tmp_path.rglob("log"))
    assert capsys.readouterr().out == ""


def test_every_member_of_a_pool_is_met_and_one_can_be_chosen():
    env = RockPaperScissorsEnv("kaggle")
    assert {env.reset(seed=seed)[1]["opponent"] for seed in range(60)} == set(env.opponents)
    assert env.reset(options={"opponent": "paper"})[1]["opponent"] == "paper"
    with pytest.raises(ArenaError, match="paper"):
        env.reset(options={"opponent": "papr"})


def test_observations_rewards_and_the_end():
    env = RockPaperScissorsEnv("rock", rounds=3, recall=2)
    assert env.reset()[0].tolist() == [3, 3, 3, 3]
    with pytest.raises(ArenaError, match="from 0 to 2"):
        env.step(3)
    observations, rewards, ends, _, infos = zip(*map(env.step, [1, 2, 1]), strict=True)
    assert np.array(observations).tolist() == [[1, 0, 3, 3], [2, 0, 1, 0], [1, 0, 2, 0]]
    assert (rewards, ends) == ((1, -1, 1), (False, False, True))
    assert infos[-1] == {"opponent": "rock", "round": 3, "margin": 1, "score": 0.5}
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)


def test_a_bot_forfeits_and_a_policy_stops_the_run():
    env = RockPaperScissorsEnv(lambda observation: 1 // (1 - observation.step))
    env.reset()
    env.step(0)
    _, reward, terminated, _, info = env.step(0)
    assert (reward, terminated, info["score"]) == (0, True, 1)
    assert "ZeroDivisionError" in info["forfeit"]
    env = RockPaperScissorsEnv(lambda mine, theirs: 1 // 0)
    with pytest.raises(ArenaError, match="failed at step 0"):
        episode(env)


def test_it_can_be_made_with_a_render_mode_and_draws_its_observation():
    env = gymnasium.make(ID, against="rock", recall=2, render_mode="rgb_array")
    env.reset()
    env.step(1)
    mine, before, theirs, _ = map(tuple, env.render()[::32, ::32].reshape(4, 3))
    assert (before, len({mine, theirs, before})) == ((255, 255, 255), 3)


def test_one_environments_end_takes_nothing_from_anothers_bot(tmp_path):
    bot = tmp_path / "old.py"
    bot.write_text("import numpy as np\ndef agent(obs):\n    return int(np.zeros(1, np.int)[0])")
    envs = gymnasium.make_vec(ID, 3, vectorization_mode="sync", against=bot, rounds=3)
    envs.reset(seed=0)
    rewards = sum(envs.step(np.ones(3, int))[1] for _ in range(7))
    envs.close()
    assert rewards.tolist() == [6, 6, 6]


def test_a_game_from_create_repeated_game_is_played():
    state = pyspiel.create_repeated_game("matrix_rps", {"num_repetitions": 5}).new_initial_state()
    bots = [OpenSpielBot("paper", 0), OpenSpielBot("rock", 1)]
    assert pyspiel.evaluate_bots(state, bots, 0) == [5, -5]


def game(rounds):
    return f"repeated_game(stage_game=matrix_rps(),num_repetitions={rounds})"


@pytest.mark.parametrize("seat", [0, 1])
def test_the_champion_wins_in_the_published_benchmarks_loop(seat):
    env = rl_environment.Environment(game(100), include_full_state=True)
    bots = {seat: OpenSpielBot("champion_margin", seat, seed=0)}
    bots[1 - seat] = pyspiel.make_roshambo_bot(1 - seat, "copybot")
    returns = eval_agents(env, [BotAgent(3, bots[each]) for each in (0, 1)], 2, 1)
    assert returns[seat] > 75


def test_a_bot_is_told_the_moves_from_its_own_seat_and_the_games_length():
    told = []

    def policy(mine, theirs, rules):
        told[:] = list(mine), list(theirs), rules.rounds
        return [0, 0.25, 0.75]

    bot, state = OpenSpielBot(policy, 1), pyspiel.load_game(game(7)).new_initial_state()
    other = state.clone()
    state.apply_actions([0, 1])
    state.apply_actions([2, 2])
    assert bot.step_with_policy(state)[0] == [(0, 0), (1, 0.25), (2, 0.75)]
    assert told == [[1, 2], [0, 2], 7]
    other.apply_actions([1, 0])
    bot.step(other)
    assert told == [[0], [1], 7]


def test_a_seeded_bot_repeats_a_series_of_different_matches():
    def series():
        bots = [OpenSpielBot("random", 0, seed=1), OpenSpielBot("rock", 1)]
        states = [pyspiel.load_game(game(20)).new_initial_state() for _ in range(2)]
        for state in states:
            pyspiel.evaluate_bots(state, bots, 0)
        return [state.history() for state in states]

    first, second = series()
    assert [first, second] == series()
    assert first != second


@pytest.mark.parametrize(
    "name", ["tic_tac_toe", *(game(3).replace("rps", x) for x in ("pd", "brps"))]
)
def test_another_game_is_refused(name):
    with pytest.raises(ArenaError, match="cannot play"):
        OpenSpielBot("rock", 0).step(pyspiel.load_game(name).new_initial_state())


@pytest.mark.parametrize(
    ("module", "name"), [("gymnasium", "RockPaperScissorsEnv"), ("pyspiel", "OpenSpielBot")]
)
def test_a_missing_extra_is_named(module, name):
    code = f"import sys; sys.modules[{module!r}] = None; from arena.adapters import {name}"
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "this needs the extra" in run.stderr.splitlines()[-1]

"""The referee against the real kaggle-environments, and its seeds."""

import logging
import random
import sys
import textwrap
from itertools import cycle
from random import choice

import numpy as np
import pytest
from kaggle_environments import make
from numpy.random import randint

from arena.errors import ArenaError
from arena.players import load_policy
from arena.players.limits import Limits
from arena.running.limits import MAX_ROUNDS
from arena.running.referee import play_match, seat_seed
from policies.rules import Rules
from policies.seat import Seat

AGENT = "def agent(obs, conf):\n    return {}\n"
WANDERER = """
    import random
    draws = random.Random({seed})
    def agent(obs, conf):
        last = obs.lastOpponentAction if obs.step else 0
        return (draws.randrange(2) + last + obs.reward + conf.episodeSteps) % conf["signs"]
"""


@pytest.fixture
def save(tmp_path):
    def save(source):
        path = tmp_path / f"bot{len(list(tmp_path.iterdir()))}.py"
        path.write_text(textwrap.dedent(source))
        return str(path)

    return save


def on_kaggle(first, second, rules, **settings):
    """The moves of the completed rounds, who forfeited and when, and seat 0's score."""
    settings |= {"signs": rules.signs, "tieRewardThreshold": rules.threshold}
    steps = make("rps", {"episodeSteps": rules.rounds + 1, **settings}).run([first, second])
    failed = [(seat, len(steps) - 2) for seat in (0, 1) if steps[-1][seat].status != "DONE"]
    played = steps[1:-1] if failed else steps[1:]
    moves = tuple(bytes(step[seat].action for step in played) for seat in (0, 1))
    reward = steps[-1][0].reward
    return moves, failed, 0.0 if reward is None else (np.sign(reward) + 1) / 2


def summary(match):
    return match.moves, [(forfeit.seat, forfeit.step) for forfeit in match.forfeits], match.score


@pytest.mark.parametrize("signs", [3, 4, 5])
def test_matches_kaggle_move_for_move(save, signs):
    bots = save(WANDERER.format(seed=1)), save(WANDERER.format(seed=2))
    rules = Rules(signs, 60, threshold=3)
    assert summary(play_match(*bots, rules)) == on_kaggle(*bots, rules)


def test_the_default_match_is_kaggles(save):
    bots = save(WANDERER.format(seed=3)), save(WANDERER.format(seed=4))
    steps = make("rps").run(list(bots))
    match = play_match(*bots)
    assert match.moves[0] == bytes(step[0].action for step in steps[1:])
    assert match.margin == steps[-1][0].observation.reward


@pytest.mark.parametrize(("wins", "score"), [(19, 0.5), (20, 1.0)])
def test_a_margin_under_the_threshold_is_a_draw(save, wins, score):
    bots = save(AGENT.format(f"int(obs.step < {wins})")), save(AGENT.format(0))
    match = play_match(*bots, Rules(rounds=22))
    assert match.score == score
    assert summary(match) == on_kaggle(*bots, match.rules)


ODD_ANSWERS = ["None", "True", "1.0", "'1'", "[1]", "3", "-1", "1 / 0", "np.int64(1)", "Move.PAPER"]


@pytest.mark.parametrize(("answer", "seats"), [*zip(ODD_ANSWERS, cycle([(0,), (1,), (0, 1)]))])
def test_odd_answers_end_as_on_kaggle(save, answer, seats):
    header = "import enum\nimport numpy as np\nMove = enum.IntEnum('Move', 'PAPER')\n"
    odd = save(header + AGENT.format(f"{answer} if obs.step == 2 else 2"))
    bots = [odd if seat in seats else save(AGENT.format(1)) for seat in (0, 1)]
    rules = Rules(rounds=4, threshold=1)
    assert summary(play_match(*bots, rules)) == on_kaggle(*bots, rules)


@pytest.mark.parametrize(
    "source",
    [
        "def agent(obs):\n    return obs.step % 3",
        "def agent():\n    return 2",
        "def agent(*args):\n    return len(args)",
        "def agent(obs, conf, extra=2):\n    return extra",
        "def agent(obs, conf):\n    return 1\nfrom math import floor",
        "def a(obs):\n    return 0\ndef b(obs):\n    return 1\ndef a(obs):\n    return 2",
        "class A:\n    def __call__(self, obs, conf):\n        return 2\nagent = A()",
        "def agent(obs):\n    return int(__name__ == 'builtins')",
        "def agent(obs):\n    return len(__file__) % 3",
        "def agent(obs):\n    return obs.lastOpponentAction",
        "def agent(obs):\n    return hasattr(obs, 'lastOpponentAction') + len(obs) % 2",
        "seen = []\ndef agent(obs):\n    seen.append(obs)\n    return seen[0].step",
        "def agent(obs, conf):\n    conf.signs -= 1\n    return conf['signs']",
        "def agent(obs:\n",
        "answer = int()",
    ],
)
def test_files_load_as_on_kaggle(save, source):
    bots = save(source), save(AGENT.format(1))
    rules = Rules(rounds=4, threshold=1)
    assert summary(play_match(*bots, rules)) == on_kaggle(*bots, rules)


def test_a_bot_sees_what_it_sees_on_kaggle(save, tmp_path):
    log = tmp_path / "seen.txt"
    spy = save(f"""
        def agent(obs, conf):
            ours = "agentSeed", "__raw_path__"
            seen = {{k: float(v) for k, v in (obs | conf).items() if k not in ours}}
            with open({str(log)!r}, "a") as file:
                print(sorted(obs), sorted(seen.items()), file=file)
            return 2
    """)
    rock = save(AGENT.format(0))
    on_kaggle(rock, spy, Rules(rounds=3))
    expected = log.read_text()
    log.unlink()
    play_match(rock, spy, Rules(rounds=3))
    assert log.read_text() == expected


def test_overruns_drain_the_bank_until_a_move_overdraws_it(save):
    slow = save("""
        import time
        def agent(obs):
            assert (obs.remainingOverageTime < 1) == (obs.step > 1)
            time.sleep({1: 0.6, 3: 1.5}.get(obs.step, 0))
            return 1
    """)
    (forfeit,) = play_match("rock", slow, limits=Limits(0.5, 1)).forfeits
    assert (forfeit.seat, forfeit.step) == (1, 3)
    assert "ran out of time" in forfeit.reason


@pytest.mark.parametrize("signs", [3, 4, 5])
@pytest.mark.parametrize(
    "name",
    [
        "rock",
        "paper",
        "scissors",
        "copy_opponent",
        "reactionary",
        "counter_reactionary",
        "statistical",
    ],
)
def test_the_built_in_bots_play_as_kaggles(save, name, signs):
    rules = Rules(signs, 30)
    (theirs, others), _, _ = on_kaggle(name, save(WANDERER.format(seed=signs)), rules)
    seat = Seat(load_policy(name), rules, 0)
    assert seat.policy.predict()[theirs[0]] > 0
    for step in range(1, rules.rounds):
        seat.update(theirs[step - 1], others[step - 1])
        assert seat.move() == theirs[step]


GAMBLERS = {
    "random": "import random\n" + AGENT.format("random.randrange(3)"),
    "from random": "from random import choice\n" + AGENT.format("choice([0, 1, 2])"),
    "bare seed": "import random\nrandom.seed()\n" + AGENT.format("random.randrange(3)"),
    "numpy": "import numpy as np\n" + AGENT.format("int(np.random.randn() * 9) % 3"),
    "default_rng": "import numpy as np\ng = np.random.default_rng()\n"
    + AGENT.format("int(g.integers(3))"),
    "script": "import random\noutput = random.choice('RPS')",
}
MEDDLER = """
    import random
    import numpy as np
    def agent(obs, conf):
        random.seed(1)
        np.random.seed(1)
        return int(np.random.randn() > random.random())
"""


@pytest.mark.parametrize("kind", GAMBLERS)
def test_randomness_depends_on_the_seed_and_the_seat_alone(save, kind):
    bot, rules = save(GAMBLERS[kind]), Rules(rounds=40)
    alone = play_match("rock", bot, rules, 5).moves[1]
    assert play_match(save(MEDDLER), bot, rules, 5).moves[1] == alone
    both = play_match(bot, bot, rules, 5).moves
    assert both[1] == alone != both[0]
    assert play_match("rock", bot, rules, 6).moves[1] != alone


def test_a_functions_imported_generators_follow_the_seed():
    def gambler(obs, conf):
        return (choice([0, 1, 2]) + int(randint(3))) % 3

    first, again, other = (
        play_match(gambler, gambler, Rules(rounds=40), s).moves for s in (1, 1, 2)
    )
    assert first == again
    assert len({*first, *other}) == 4


def test_a_bot_that_seeds_itself_gets_the_usual_stream(save):
    bot = save("""
        import random
        import numpy as np
        random.seed(42)
        np.random.seed(42)
        def agent(obs):
            return (random.randint(0, 2) + int(np.random.randint(3))) % 3
    """)
    plain, numpy = random.Random(42), np.random.RandomState(42)
    expected = bytes((plain.randint(0, 2) + numpy.randint(3)) % 3 for _ in range(30))
    assert play_match(bot, bot, Rules(rounds=30)).moves == (expected, expected)


def test_policies_and_files_get_the_same_seed(save):
    seeded = save(AGENT.format(f"int(conf.agentSeed == {seat_seed(7, 1)})"))
    match = play_match("random", seeded, Rules(rounds=20), 7)
    seat = Seat(load_policy("random"), match.rules, seat_seed(7, 0))
    assert match.moves == (bytes(seat.move() for _ in range(20)), bytes([1] * 20))


def test_a_match_leaves_the_process_as_it_was(save, capfd):
    rude = save("""
        import builtins, logging, random, sys
        import numpy as np
        logging.basicConfig(level=logging.DEBUG)
        logging.getLogger("bot").addHandler(logging.StreamHandler())
        random.seed(0), np.random.seed(0), np.seterr(all="raise")
        sys.path.append("nowhere"), sys.setrecursionlimit(12345)
        builtins.leftover = np.float(1)
        def agent(obs):
            print("out"), print("err", file=sys.stderr), logging.getLogger("bot").error("log")
            return 1
    """)

    def state():
        generators = random.getstate(), random.random, np.random.get_state()[1].tobytes()
        loggers = [(log.level, list(log.handlers)) for log in map(logging.getLogger, ("", "bot"))]
        names = "leftover" in dir(sys.modules["builtins"]), "float" in vars(np)
        return generators, loggers, names, np.geterr(), list(sys.path), sys.getrecursionlimit()

    before = state()
    assert play_match(rude, "rock", Rules(rounds=5)).margin == 5
    assert state() == before
    assert capfd.readouterr() == ("", "")


def test_a_fault_in_a_policy_is_an_error():
    def brittle(mine, theirs):
        return 1 // (7 - len(mine)) * 0

    with pytest.raises(ArenaError, match=r"brittle failed at step 7: .*ZeroDiv.*test_referee.py"):
        play_match("rock", brittle)


def test_impossible_matches_are_refused():
    with pytest.raises(ArenaError, match="at most 100,000 rounds"):
        play_match("rock", "rock", Rules(rounds=MAX_ROUNDS + 1))
    with pytest.raises(ArenaError, match="greenberg cannot play with 5 signs"):
        play_match("rock", "roshambo:greenberg", Rules(signs=5))


@pytest.mark.parametrize("numbers", [(0, 1, 64), (float("nan"), 1, 64), (1, -1, 64), (1, 1, 0)])
def test_senseless_limits_are_refused(numbers):
    with pytest.raises(ArenaError, match="must be"):
        Limits(*numbers)

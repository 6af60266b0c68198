import inspect
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent import agent, export, make_agent
from meta.ensemble import Ensemble
from meta.selectors import TopRows
from policies.frequency import Frequency
from policies.policy import Policy
from policies.rules import Rules
from policies.seat import Seat
from policies.simple import BeatLast, Constant, Random

SMALL = Ensemble([Frequency(), BeatLast(), Random()], TopRows())


def episode(play, rounds=30, **configuration):
    seen = [{"step": 0}] + [{"step": s, "lastOpponentAction": 0} for s in range(1, rounds)]
    return [play(observation, configuration) for observation in seen]


def test_the_ready_agent_is_a_function_that_plays():
    assert inspect.isfunction(agent)
    assert agent.__code__.co_argcount == 2
    assert set(episode(agent, rounds=3)) <= {0, 1, 2}


def test_a_seed_gives_the_moves_of_a_seat_in_every_episode():
    seat, expected = Seat(SMALL, Rules(), seed=5), []
    for _ in range(30):
        expected.append(seat.move())
        seat.update(expected[-1], 0)
    seeded = make_agent(SMALL, seed=5)
    assert episode(seeded) == episode(seeded) == expected
    assert episode(make_agent(SMALL, seed=6), agentSeed=5) == expected


def test_the_global_generators_neither_seed_it_nor_change():
    def after_seeding():
        random.seed(0)
        np.random.seed(0)
        return episode(make_agent(Random()), rounds=60), random.random(), np.random.random()

    first, second = after_seeding(), after_seeding()
    assert first[0] != second[0]
    assert first[1:] == (random.Random(0).random(), np.random.RandomState(0).random_sample())


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    st.integers(3, 5), st.integers(2, 12), st.lists(st.tuples(st.integers(0, 12), st.integers()))
)
def test_moves_are_legal_whatever_the_order_of_steps(signs, length, calls):
    play = make_agent(SMALL, seed=0)
    for step, theirs in calls:
        observation = {"step": step, "lastOpponentAction": theirs % signs}
        move = play(observation, {"signs": signs, "episodeSteps": length})
        assert type(move) is int
        assert 0 <= move < signs


def test_repeated_and_skipped_steps_teach_nothing():
    histories = []

    def watcher(mine, theirs):
        histories.append(list(theirs))

    play = make_agent(watcher, seed=0)
    for step, theirs in [(0, None), (1, 1), (1, 1), (3, 0), (4, 2)]:
        play({"step": step, "lastOpponentAction": theirs}, {})
    assert histories == [[], [1], [1, 2]]


def raises(mine, theirs):
    return 1 // (5 - len(mine)) * 0


def exits(mine, theirs):
    raise SystemExit


def babbles(mine, theirs):
    return [1, 1, 1]


@pytest.mark.parametrize("faulty", [raises, exits, babbles])
def test_a_faulty_member_is_benched_and_reported_once(faulty, capsys):
    moves = episode(make_agent(Ensemble([faulty, Constant(1)], TopRows(weights=[1])), seed=0))
    assert moves[10:] == [1] * 20
    assert capsys.readouterr().err.count(f"benched {faulty.__name__}") == 1


@pytest.mark.parametrize("faulty", [raises, exits, babbles])
def test_random_play_takes_over_from_a_faulty_policy(faulty, capsys):
    assert set(episode(make_agent(faulty, seed=0), signs=4)[10:]) == {1, 2, 3}
    assert capsys.readouterr().err.count("playing at random") == 1


class Slow(Policy):
    """Spends a pretended clock."""

    spent = 0.0

    def __init__(self, seconds):
        self.seconds = seconds

    def predict(self):
        return self.rules.pure[0]

    def update(self, mine, theirs):
        Slow.spent += self.seconds


def timed_episode(policy, monkeypatch):
    monkeypatch.setattr("meta.supervision.perf_counter", lambda: Slow.spent)
    play, bank, moves = make_agent(policy, seed=0), 60.0, []
    for step in range(300):
        before = Slow.spent
        moves.append(
            play({"step": step, "lastOpponentAction": 0, "remainingOverageTime": bank}, {})
        )
        bank -= max(Slow.spent - before - 1, 0)
        assert bank > 0
    return moves


def test_only_the_slowest_member_is_shed(monkeypatch, capsys):
    policy = Ensemble([Slow(0.5), Slow(3), Constant(1)], TopRows(weights=[1]))
    assert timed_episode(policy, monkeypatch)[-50:] == [1] * 50
    assert capsys.readouterr().err == "rps-ensemble: benched Slow(3): time is running out\n"


@pytest.mark.parametrize("seconds", [1.2, 4, 12, 25, 45])
@pytest.mark.parametrize("members", [0, 1, 60])
def test_the_bank_never_runs_out(members, seconds, monkeypatch):
    policy = Ensemble([Slow(seconds / members)] * members, TopRows()) if members else Slow(seconds)
    assert len(timed_episode(policy, monkeypatch)) == 300


def test_in_the_real_environment(tmp_path):
    from kaggle_environments import make

    def run(agents, **configuration):
        environment = make("rps", {"episodeSteps": 80, **configuration})
        steps = environment.run(agents)
        assert [seat.status for seat in steps[-1]] == ["DONE", "DONE"]
        assert not any(seat["stderr"] for step in environment.logs for seat in step)
        return steps

    shared, file = make_agent(SMALL), str(export(SMALL, tmp_path / "main.py"))
    assert run([file, "rock"])[-1][0].reward > 20
    assert run(["paper", shared], signs=4)[-1][1].reward > 20
    assert len(run([shared, shared], signs=5)) == len(run([file, file])) == 80
    assert len(run([file, shared], episodeSteps=2)) == 2
    packaged, exported = (run([each, "rock"], agentSeed=3) for each in (shared, file))
    assert [step[0].action for step in packaged] == [step[0].action for step in exported]

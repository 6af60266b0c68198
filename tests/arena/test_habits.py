import numpy as np
import pytest

from arena.running.match import Match
from arena.studying.habits import FALSE_ALARMS, habits
from policies.rules import Rules

NOISE = np.random.default_rng(0).integers(3, size=(2, 600)).tolist()


def told(mine, theirs=NOISE[0], signs=3):
    moves = bytes(mine), bytes(theirs[: len(mine)])
    found = habits(Match(("Ann", "Bo"), Rules(signs), None, moves), 0)
    assert found == habits(Match(("Bo", "Ann"), Rules(signs), None, moves[::-1]), 1)
    return [habit.to_player() for habit in found]


@pytest.mark.parametrize(
    ("moves", "words"),
    [
        ([0] * 30, "always played rock (30 of 30; chance is 33%)"),
        ([0] * 8, "always played rock (8 of 8"),
        ([0, 1, 2] * 4, "always repeated the cycle rock, paper, scissors (9 of 9"),
        ([0, 0, 1, 1, 2, 2] * 2, "cycle rock, rock, paper, paper, scissors, scissors (6 of 6"),
        ([0, 0, 1, 1, 2, 2] * 5 + [1], " rounds before 9"),
        ([0, 2, 2, 1, 0, 1, 1] * 4, "cycle rock, scissors, scissors, paper, rock, paper, paper"),
        ([0, *NOISE[0][:40]], "always repeated the opponent's last move (40 of 40"),
    ],
)
@pytest.mark.parametrize("signs", [3, 5])
def test_a_plain_habit_is_told_once(moves, words, signs):
    (only,) = told(moves, signs=signs)
    assert words.removesuffix("33%)") in only


def test_thirty_rocks_show_whatever_the_opponent_does():
    assert told([0] * 30, [1] * 30) == ["You always played rock (30 of 30; chance is 33%)."]


def test_two_habits_are_both_told_and_nothing_that_they_imply():
    mine = [0]
    for their, other in zip(*NOISE, strict=True):
        result = Rules().payoff[mine[-1], their]
        mine.append({1: mine[-1], -1: (mine[-1] + 1) % 3, 0: other}[result])
    assert sorted(sentence.split(" (")[0] for sentence in told(mine[:-1])) == [
        "You always played what beats your own move after a loss",
        "You always repeated your own move after a win",
    ]


def test_with_four_signs_rock_is_a_habit_but_one_slip_is_not():
    fair = [move + 1 for move in NOISE[1]]
    assert told([0, *fair[1:]], signs=4) == []
    (only,) = told(np.random.default_rng(1).integers(4, size=600).tolist(), signs=4)
    assert only.startswith("You played rock 2")
    assert only.endswith("chance is 0%).")


@pytest.mark.parametrize("signs", [3, 4, 5])
def test_random_play_shows_a_habit_no_more_often_than_stated(signs):
    rules, rng, shown = Rules(signs), np.random.default_rng(signs), 0
    for game in range(120):
        mine = rng.choice(signs, rng.integers(400), p=rules.equilibrium).tolist()
        # The opponent is anything: random, always rock, or a copier.
        theirs = [rng.integers(signs, size=400).tolist(), [0] * 400, [0, *mine]][game % 3]
        moves = bytes(mine), bytes(theirs[: len(mine)])
        shown += bool(habits(Match(("Ann", "Bo"), rules, None, moves), 0))
    assert shown <= 120 * FALSE_ALARMS

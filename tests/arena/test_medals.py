import numpy as np
import pytest

from arena.league.medal_selectors import BestOfLate, NineScores, TakingTurns
from arena.league.medalists import Astray, medalist
from arena.league.medals import MEDAL_ENSEMBLES
from arena.league.wrappers import RandomByMargin
from meta.pool import RowLabel
from meta.selector import started_selector
from policies.check import check_policy
from policies.policy import started
from policies.rules import Rules
from policies.seat import Seat
from policies.simple import Constant

ROWS = np.eye(3)


def selections(selector, their_moves):
    """What a selector over rock, paper and scissors plays after each of their moves."""
    labels = [RowLabel(name) for name in "rps"]
    running, plays = started_selector(selector, Rules(), np.random.default_rng(0), labels), []
    for theirs in their_moves:
        running.update(ROWS, 0, theirs)
        plays.append(running.select(ROWS).tolist())
    return plays


def test_best_of_late_forgets_and_plays_at_random_when_nothing_gained():
    plays = selections(BestOfLate(3), [0, 1, 2, 2])
    assert plays == [[0, 1, 0], [0, 1, 0], [1 / 3] * 3, [1, 0, 0]]


def test_selectors_take_turns():
    plays = selections(TakingTurns([lambda rows, scores: 0, lambda rows, scores: 2], 2), [0] * 5)
    assert [play.index(1) for play in plays] == [0, 2, 2, 0, 0]


def test_nine_scores_play_the_best_reply_to_the_vote():
    # Paper has all nine scores, so rock is the guess; the runner-up, rock, adds some scissors.
    assert selections(NineScores(), [0] * 5)[-1] == [0, 1, 0]
    assert selections(NineScores(), [0] * 5 + [1] * 30)[-1] == [0, 0, 1]


@pytest.mark.parametrize(
    ("margin", "theirs", "rocks"), [(2, 2, [0.8, 0.6, 0.6]), (2, 1, [1, 1, 1]), (-1, 1, [0.6] * 3)]
)
def test_random_play_is_mixed_in_by_the_margin(margin, theirs, rocks):
    policy = started(RandomByMargin(Constant(0), margin, 0.6), Rules(), np.random.default_rng(0))
    for chance in rocks:
        policy.update(0, theirs)
        assert policy.predict()[0] == pytest.approx(chance)


@pytest.mark.parametrize(
    ("name", "members"), [("medal_22nd", 32), ("medal_hydra", 28), ("medal_bronze", 10)]
)
def test_the_ensembles_have_their_members_and_beat_a_cycle(name, members):
    seat, margin = Seat(MEDAL_ENSEMBLES[name].policy, Rules(), 0), 0
    for theirs in [0, 0, 1, 2] * 15:
        move = seat.move()
        seat.update(move, theirs)
        margin += Rules().payoff[move, theirs]
    assert margin > 20
    ensemble = seat.policy
    while hasattr(ensemble, "inner"):
        ensemble = ensemble.inner
    assert len(ensemble._pool.labels) == members


def test_a_medalist_is_decided_by_its_seed_and_keeps_the_contract():
    assert repr(medalist(3)) == repr(medalist(3))
    assert len({repr(medalist(seed).policy) for seed in range(20)}) == 20
    for seed in range(3):
        # A random opening would hide the ensemble for the whole of a short check.
        ensemble = medalist(seed)
        while hasattr(ensemble, "policy"):
            ensemble = ensemble.policy
        check_policy(ensemble, rounds=10)


def test_a_member_that_is_astray_is_told_its_own_proposals():
    seat = Seat(Astray(lambda mine, theirs: (mine[-1] + 1) % 3 if mine else 0), Rules(), 0)
    moves = []
    for _ in range(4):
        moves.append(seat.move())
        seat.update(0, 0)
    assert moves == [0, 1, 2, 0]

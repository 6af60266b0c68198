import collections
import hashlib
import itertools
import pickle
import random

import numpy as np
import pytest

from arena.errors import ArenaError
from arena.league import LEARNER_SEEDS, learner_family, learner_opponent
from arena.league.past import Past
from arena.league.samplers import (
    BestOfThree,
    DefensiveMatcher,
    HedgedSampler,
    Leveller,
    Sampler,
    SummedTree,
    Transitions,
    WildcardTree,
)
from arena.players import load_player
from arena.players.named_pools import is_test_opponent, list_pools
from policies.check import check_policy
from policies.ngram import TransitionMatrix, TransitionTensor
from policies.policy import started
from policies.rules import Rules
from policies.seat import Seat

UNSEEN = {"markov_coding", "shift_model", "q_learning"}
ROUNDS = np.random.default_rng(0).integers(3, size=(150, 2)).tolist()


def distributions(policy, rounds):
    running, seen = started(policy, Rules(), np.random.default_rng(0)), []
    for mine, theirs in rounds:
        running.update(mine, theirs)
        seen.append(running.predict())
    return np.array(seen)


def forecasts(model, rounds):
    past = Past()
    running, seen = model.started(past, random.Random(0)), []
    for mine, theirs in rounds:
        past.record(mine, theirs)
        seen.append(running.forecast())
    return np.array(seen)


def test_the_pools_spread_their_families_and_hold_three_out():
    pools = list_pools()
    train, validation, test, unseen = (
        collections.Counter(learner_family(int(name.split(":")[1])) for name in pools[pool])
        for pool in ("learners-train", "learners-validation", "learners", "learners-unseen")
    )
    assert [pool.total() for pool in (train, validation, test, unseen)] == [200, 100, 100, 27]
    assert len(test) == 11
    assert set(train) == set(validation) == set(test) - UNSEEN
    assert unseen == {family: test[family] for family in UNSEEN}
    assert all(max(pool.values()) - min(pool.values()) <= 1 for pool in (train, validation, test))


@pytest.mark.parametrize(
    ("seed", "kept"), [(0, False), (1_999_999, False), (2_000_000, True), (2_000_100, True)]
)
def test_every_seed_that_may_be_of_an_unseen_family_is_kept_for_reporting(seed, kept):
    assert is_test_opponent(load_player(f"learner:{seed}")) == kept


@pytest.mark.parametrize("seed", LEARNER_SEEDS["test"][:22])
def test_learners_keep_the_contract(seed):
    learner = learner_opponent(seed)
    check_policy(learner, rounds=30)
    assert repr(pickle.loads(pickle.dumps(learner))) == repr(learner_opponent(seed))


@pytest.mark.parametrize("seed", LEARNER_SEEDS["test"][:22])
def test_learners_beat_rock_unless_they_only_level_their_own_moves(seed):
    seat, margin = Seat(learner_opponent(seed), Rules(), 0), 0
    for _ in range(300):
        move = seat.move()
        seat.update(move, 0)
        margin += Rules().payoff[move, 0]
    assert abs(margin) < 35 if learner_family(seed) == "flattening" else margin > 100


def test_the_learners_are_frozen():
    """Published scores depend on them."""
    seen = [
        distributions(learner_opponent(seed), ROUNDS[:60]) for seed in LEARNER_SEEDS["test"][:22]
    ]
    assert hashlib.sha256(np.round(seen, 6).tobytes()).hexdigest()[:16] == "5bf7e16929788c86"


@pytest.mark.parametrize("name", ["learner:", "learner:x", "learner:-1"])
def test_a_bad_seed_is_refused(name):
    with pytest.raises(ArenaError, match="as in learner:7"):
        load_player(name)


@pytest.mark.parametrize(
    ("stream", "peer"), [("theirs", TransitionMatrix()), ("joint", TransitionTensor())]
)
def test_plain_transition_counts_are_the_catalogues(stream, peer):
    ours = distributions(Sampler(Transitions(stream, 1, 0)), ROUNDS)
    assert ours == pytest.approx(distributions(peer, ROUNDS))


def test_transition_counts_fade_every_round_and_can_follow_changes():
    rounds = [(0, theirs) for theirs in (0, 1, 0, 2, 0)]
    assert forecasts(Transitions("theirs", 0.5, 0), rounds)[-1] == pytest.approx([0, 0.2, 0.8])
    rising = [(0, theirs) for theirs in (2, 0, 1)]
    assert forecasts(Transitions("their_change", 1, 0, True), rising)[-1].tolist() == [0, 0, 1]


def test_flattening_weighs_a_move_by_three_max_less_two_min_less_its_count():
    # After a round of two rocks it has played rock twice and paper once.
    rounds = [(0, 0), (0, 0), (0, 0), (1, 1), (0, 0)]
    assert distributions(Leveller(2, 1e12), rounds)[-1] == pytest.approx(np.array([4, 5, 6]) / 15)


@pytest.mark.parametrize("wildcards", [0, 2])
def test_a_summed_tree_counts_a_round_once_for_each_context_that_it_shares(wildcards):
    depth, moves = 4, [0] * 4 + [move for joint in ROUNDS for move in joint]
    counts = np.ones(3)
    for end in range(6, len(moves), 2):
        differ = {place for place in range(depth) if moves[end - 1 - place] != moves[-1 - place]}
        for length, size in itertools.product(range(depth + 1), range(wildcards + 1)):
            for ignored in itertools.combinations(range(length), size):
                counts[moves[end + 1]] += differ & set(range(length)) <= set(ignored)
    tree = WildcardTree("mine_then_theirs", depth, wildcards, 1)
    assert forecasts(tree, ROUNDS)[-1] == pytest.approx(counts / counts.sum())
    if not wildcards:
        plain = SummedTree("mine_then_theirs", depth, 1, 1)
        assert forecasts(plain, ROUNDS)[-1] == pytest.approx(counts / counts.sum())


def test_best_of_three_gives_the_distribution_of_the_best_reply_to_three_samples():
    chances, expected = np.array([0.5, 0.15, 0.35]), np.zeros(3)
    for samples in map(list, itertools.product(range(3), repeat=3)):
        payoffs = Rules().payoff[:, samples].sum(axis=1)
        best = payoffs == payoffs.max()
        expected += chances[samples].prod() * best / best.sum()
    assert BestOfThree(None).answer(*chances) == pytest.approx(expected)


@pytest.mark.parametrize("optimistic", [False, True])
def test_a_hedged_sampler_turns_to_random_play_when_its_model_loses(optimistic):
    seat = Seat(HedgedSampler(Transitions("theirs", 1, 1), 1, optimistic), Rules(), 0)
    trusting = []
    for _ in range(300):
        trusting.append(np.ptp(seat.policy.predict()) > 0)
        move = seat.move()
        seat.update(move, (move + 1) % 3 if trusting[-1] else move)
    assert 0 < sum(trusting) < 60


def test_a_defensive_matcher_mostly_hides_from_random_play():
    hiding = np.ptp(distributions(DefensiveMatcher(8, 0.94, 0.25, 4), ROUNDS), axis=1) == 0
    assert hiding[50:].mean() > 0.4

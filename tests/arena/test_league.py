import collections
import hashlib
import itertools
import pickle
import random
import re

import numpy as np
import pytest

from arena.errors import ArenaError
from arena.league import LEAGUE_SEEDS, league_opponent
from arena.league.families import FAMILIES
from arena.league.fitted import Forest, Logistic, Neighbours
from arena.league.forecasters import ContextTree, Markov, MarkovMixture, PartialMatch, Product
from arena.league.guessers import Followers, Recent
from arena.league.layers import Tables, Windows
from arena.league.past import Past
from arena.league.players import Flattener, Geometric, MetaPredictor, Responder
from arena.league.wrappers import (
    Bursts,
    Noisy,
    RandomOpening,
    RandomWhenAhead,
    RandomWhenBehind,
    Switching,
)
from policies.catalogue import FAMOUS_BOTS, POLICIES
from policies.check import check_policy
from policies.famous.tables import ScoreTable
from policies.part import to_python
from policies.rules import Rules
from policies.seat import Seat
from policies.simple import Constant

TRAIN = LEAGUE_SEEDS["train"]
PATTERN = [0, 0, 1, 0, 2, 2, 1] * 40


def family(seed):
    return re.split("[+-]", league_opponent(seed).label())[0]


def trace(policy, their_moves):
    """The policy's distributions and moves against a fixed list."""
    seat, chances, moves = Seat(policy, Rules(), 0), [], []
    for theirs in their_moves:
        chances.append(seat.policy.predict())
        moves.append(seat.move())
        seat.update(moves[-1], theirs)
    return np.array(chances), moves


def test_the_seed_ranges_are_apart():
    assert [len(seeds) for seeds in LEAGUE_SEEDS.values()] == [1_000_000, 100, 100]
    assert all(a.stop <= b.start for a, b in itertools.pairwise(LEAGUE_SEEDS.values()))


def digest(data):
    return hashlib.sha256(data).hexdigest()[:16]


def test_the_opponents_are_frozen():
    """Published scores and the champion's training depend on them."""
    moves = [trace(league_opponent(seed), PATTERN[:60])[1] for seed in TRAIN[:100]]
    assert digest(b"".join(map(bytes, moves))) == "7f89214d68f80b9d"
    # Some settings show only late in a match.
    text = "".join(repr(league_opponent(seed)) for seed in TRAIN[:300])
    assert digest(" ".join(re.findall(r"-?[\d.]+|'[^']*'", text)).encode()) == "2c941a9654aa8624"


@pytest.mark.parametrize("first", [0, 37, 999_900])
def test_any_hundred_seeds_hold_the_families_in_their_shares(first):
    counts = collections.Counter(map(family, range(first, first + 100)))
    assert counts == {draw.__name__: share for draw, share in FAMILIES.items()}


def test_opponents_differ_and_survive_pickling_and_printing():
    opponents = [league_opponent(seed) for seed in TRAIN[:100]]
    assert len({repr(opponent.policy) for opponent in opponents}) == 100
    names = {}

    def remember(kind):
        names[kind.__name__] = kind
        return kind.__name__

    for opponent in opponents:
        copies = pickle.loads(pickle.dumps(opponent)), eval(to_python(opponent, remember), names)
        assert {repr(copy) for copy in copies} == {repr(opponent)}


@pytest.mark.parametrize("name", [draw.__name__ for draw in FAMILIES])
def test_opponents_keep_the_contract(name):
    for seed in itertools.islice((seed for seed in TRAIN if family(seed) == name), 3):
        check_policy(league_opponent(seed), rounds=20)


@pytest.mark.parametrize("seed", [-1, 1.5, "3"])
def test_a_bad_seed_is_refused(seed):
    with pytest.raises(ArenaError, match="whole number"):
        league_opponent(seed)


def test_no_famous_bot_plays_exactly_like_one_of_its_kin():
    rounds = np.random.default_rng(0).integers(3, size=(400, 2)).tolist()

    def likeliest(policy):
        running, moves = Seat(policy, Rules(), 0).policy, []
        for mine, theirs in rounds:
            running.update(mine, theirs)
            moves.append(running.predict().argmax())
        return np.array(moves[50:])

    famous = np.array([likeliest(POLICIES[name].policy) for name in FAMOUS_BOTS])
    kin = [seed for seed in TRAIN[:100] if family(seed) in ("relative", "naive_bayes", "geometry")]
    agreement = [(famous == likeliest(league_opponent(seed))).mean(axis=1).max() for seed in kin]
    assert 0.6 < max(agreement) < 0.95


@pytest.mark.parametrize(
    "policy",
    [
        Responder(Markov("theirs", [1, 2, 3]), 50),
        Responder(Markov("their_change", [4], anchor="theirs"), 50),
        Responder(MarkovMixture("theirs", [0, 1, 2, 3], 0.9), 50),
        Responder(PartialMatch("joint", [0, 1, 2, 3]), 50),
        Responder(ContextTree("theirs", [0, 1, 2, 3]), 50),
        Responder(Product([Markov("theirs", [1]), Markov("theirs", [3])]), 50),
        Responder(Forest(["theirs"], 3, 60, 3), 50),
        Responder(Forest(["theirs"], 3, 60, 3, trees=5), 50),
        Responder(Logistic(["theirs"], 7, 0.3, 1), 50),
        Responder(Neighbours(60, 0.7, 3, 0), 50),
        MetaPredictor([Followers("theirs", [5], "first")], [Windows([20])]),
        MetaPredictor([Followers("theirs", [5], "vote")], [Tables([ScoreTable()], power=2)]),
        MetaPredictor([Recent([1, 7])], [Windows([2, 50]), Tables([ScoreTable()], clip=True)]),
        Geometric([Followers("joint", [5])], 0.05, 3),
    ],
    ids=repr,
)
def test_every_kind_of_predictor_learns_a_pattern(policy):
    _, moves = trace(policy, PATTERN)
    assert Rules().payoff[moves, PATTERN][-100:].mean() > 0.9


def test_followers_recall_the_latest_longest_match():
    past = Past()
    guesser = Followers("theirs", [1, 2]).started(past, random.Random(0))
    for mine, theirs in zip([0, 0, 1, 0, 0, 2, 0], [0, 1, 2, 1, 1, 0, 1], strict=True):
        past.record(mine, theirs)
        guesses = guesser.guess()
    assert guesses == [0, 0, 2, 2]


def test_a_flattener_keeps_its_counts_level():
    _, moves = trace(Flattener(Markov("theirs", [0]), 1000), [0] * 300)
    assert np.ptp(np.bincount(moves)) <= 2


@pytest.mark.parametrize(
    ("policy", "random_rounds"),
    [
        (RandomOpening(Constant(1), 3), [0, 1, 2]),
        (RandomWhenAhead(Constant(1), 2), [2, 3, 4, 5]),
        (Bursts(Constant(1), 2, 1), [2, 5]),
    ],
)
def test_when_wrappers_play_at_random(policy, random_rounds):
    running, hidden = Seat(policy, Rules(), 0).policy, []
    for index in range(6):
        hidden += [index] if running.predict().max() < 1 else []
        running.update(1, 0)
    assert hidden == random_rounds


def test_losing_makes_wrappers_hide_or_switch():
    chances, _ = trace(RandomWhenBehind(Constant(2), 2.5, 1), [0] * 4)
    assert chances.max(axis=1) == pytest.approx([1, 1, 1, 1 / 3])
    _, moves = trace(Switching([Constant(2), Constant(1)], 1000, 3), [0] * 6)
    assert moves == [2, 2, 2, 1, 1, 1]


def test_noise_mixes_in_random_play():
    assert trace(Noisy(Constant(0), 0.3), [0])[0][0] == pytest.approx([0.8, 0.1, 0.1])

import decimal
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestClassifier

from policies.catalogue import POLICIES
from policies.forest import RandomForest
from policies.link_network import LinkNetwork
from policies.ngram import NGram
from policies.policy import PolicyError, started
from policies.rfind import LastMatch, RFind
from policies.rules import Rules
from policies.seat import Seat
from policies.seed_search import SeedSearch
from policies.sequences import DeBruijn, E, Pi
from policies.simple import Constant

UNIFORM = [1 / 3] * 3
quick = settings(derandomize=True, deadline=None, max_examples=80)
histories = st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2)), max_size=60)
streams = st.sampled_from(["joint", "theirs", "mine"])


def after(policy, rounds, signs=3):
    running = started(policy, Rules(signs), np.random.default_rng(0))
    for mine, theirs in rounds:
        running.update(mine, theirs)
    return running


def results(policy, their_moves, signs=3):
    seat, payoffs = Seat(policy, Rules(signs), 0), []
    for theirs in their_moves:
        mine = seat.move()
        seat.update(mine, theirs)
        payoffs.append(seat.rules.payoff[mine, theirs])
    return payoffs


def sequence(policy, length, signs=3):
    running = after(policy, [], signs)
    return [running.move_at(index) for index in range(length)]


def answer_after_context(rounds, stream, length):
    """The definition, by brute force. None if the context is new."""
    symbols = [{"joint": pair, "mine": pair[0], "theirs": pair[1]}[stream] for pair in rounds]
    followers = [
        rounds[end][1]
        for end in range(length, len(rounds))
        if symbols[end - length : end] == symbols[-length:]
    ]
    return [followers.count((x - 1) % 3) / len(followers) for x in range(3)] if followers else None


@pytest.mark.parametrize(
    ("name", "theirs", "expected"),
    [
        ("random", [0, 0], UNIFORM),
        ("rock", [], [1, 0, 0]),
        ("paper", [], [0, 1, 0]),
        ("scissors", [], [0, 0, 1]),
        ("copy", [0, 2], [0, 0, 1]),
        ("beat_last", [0, 2], [1, 0, 0]),
        ("frequency", [0, 0, 0, 1], [0, 0.75, 0.25]),
        ("weighted_frequency", [0, 0, 0, 1, 1], [0, 0, 1]),
        ("weighted_frequency", [0, 0, 0, 1], [0, 0.5, 0.5]),
        ("transition_matrix", [0, 1, 0, 2, 0], [0.5, 0, 0.5]),
        ("transition_tensor", [0, 1, 0, 2, 0], [0, 0, 1]),
        ("last_match", [0, 1, 2, 0, 1], UNIFORM),
        ("last_match", [0, 1, 2, 0, 1, 2, 0, 1, 0, 0, 1], [0, 1, 0]),
        ("pi", [0] * 4, [0, 0, 1]),
    ],
)
def test_worked_examples(name, theirs, expected):
    rounds = zip([0, 0, 1] + [0] * 8, theirs, strict=False)
    assert after(POLICIES[name].policy, rounds).predict() == pytest.approx(expected)


@pytest.mark.parametrize("signs", [3, 4, 5])
@pytest.mark.parametrize(
    "name",
    ["beat_last", "frequency", "weighted_frequency", "ngram", "last_match", "rfind_theirs"],
)
def test_learners_open_at_random_and_then_beat_a_constant(name, signs):
    policy = POLICIES[name].policy
    assert (after(policy, [], signs).predict() == Rules(signs).equilibrium).all()
    assert min(results(policy, [signs - 1] * 30, signs)[10:]) == 1


@quick
@given(histories, streams, st.integers(1, 3))
def test_ngram_matches_its_definition(rounds, stream, order):
    expected = answer_after_context(rounds, stream, order) or UNIFORM
    assert after(NGram(order, stream), rounds).predict() == pytest.approx(expected)


def test_ngram_forgets():
    rounds = [(0, 0), (0, 0), (0, 1)]
    assert after(NGram(1, "mine", decay=0.25), rounds).predict() == pytest.approx([0, 0.2, 0.8])


@quick
@given(histories, streams, st.integers(1, 15))
def test_rfind_matches_its_definition(rounds, stream, limit):
    answers = (answer_after_context(rounds, stream, length) for length in range(limit, 0, -1))
    expected = next(filter(None, answers), UNIFORM)
    assert after(RFind(stream, limit), rounds).predict() == pytest.approx(expected)


@pytest.mark.parametrize("signs", [3, 5])
def test_the_forest_learns_a_cycle(signs):
    assert np.mean(results(RandomForest(), [0, 0, 2, 2, 1] * 30, signs)[100:]) > 0.9


@pytest.mark.parametrize(("signs", "rounds"), [(3, 25), (3, 205), (5, 85)])
def test_the_forest_forecasts_as_scikit_learn_does(signs, rounds):
    rules, moves = Rules(signs), np.random.default_rng(1).integers(signs, size=(rounds + 30, 2))
    forest = started(RandomForest(), rules, np.random.default_rng(0))
    seed = np.random.default_rng(0).integers(2**32, size=1 + (rounds - 25) // 60)[-1]
    features = [rules.pure[moves[n - 5 : n][::-1]].ravel() for n in range(5, len(moves) + 1)]
    model = RandomForestClassifier(8, min_samples_leaf=3, max_features=0.5, random_state=seed)
    model.fit(features[: rounds - 5], moves[5:rounds, 1])
    answers = []
    for mine, theirs in moves.tolist():
        forest.update(mine, theirs)
        answers.append(forest.predict())
    expected = model.predict_proba(features[rounds - 5 :]) @ rules.replies
    assert np.array(answers[rounds - 1 :]) == pytest.approx(expected)


def test_digits_agree_with_independent_computations():
    with decimal.localcontext(prec=2500):
        e = decimal.Decimal(1).exp()
        # The Gauss-Legendre iteration.
        a, b, t = decimal.Decimal(1), decimal.Decimal("0.5").sqrt(), decimal.Decimal("0.25")
        for step in range(12):
            a, b, t = (a + b) / 2, (a * b).sqrt(), t - 2**step * ((a - b) / 2) ** 2
        pi = (a + b) ** 2 / (4 * t)
    assert sequence(Pi(), 8) == [0, 1, 1, 1, 2, 0, 2, 0]
    for policy, number in ((Pi(), pi), (E(), e)):
        digits = [digit for digit in number.as_tuple().digits if digit][:2000]
        for signs in (3, 5):
            assert sequence(policy, 2000, signs) == [digit % signs for digit in digits]


@pytest.mark.parametrize(("signs", "order"), [(3, 1), (3, 6), (4, 3), (5, 4)])
def test_de_bruijn_holds_every_run_once(signs, order):
    period = signs**order
    moves = sequence(DeBruijn(order), 2 * period, signs)
    assert moves[:period] == moves[period:]
    assert len({tuple(moves[i : i + order]) for i in range(period)}) == period


IDIOMS = {
    "randint": lambda python, legacy, n: python.randint(0, n - 1),
    "choice": lambda python, legacy, n: python.choice(range(n)),
    "choices": lambda python, legacy, n: python.choices(range(n))[0],
    "random": lambda python, legacy, n: int(python.random() * n),
    "np.randint": lambda python, legacy, n: int(legacy.randint(n)),
    "np.choice": lambda python, legacy, n: int(legacy.choice(list(range(n)))),
    "np.choice p": lambda python, legacy, n: int(legacy.choice(n, p=[1 / n] * n)),
}


@pytest.mark.parametrize(("signs", "seed"), [(3, 0), (3, 42), (3, 9999), (4, 1234), (5, 2021)])
@pytest.mark.parametrize("idiom", IDIOMS)
def test_seed_search_beats_a_small_seed(idiom, signs, seed):
    generators = random.Random(seed), np.random.RandomState(seed)
    moves = [IDIOMS[idiom](*generators, signs) for _ in range(100)]
    assert min(results(SeedSearch(), moves, signs)[16:]) == 1


@pytest.mark.parametrize(("seed", "faithful"), [(10_000, 40), (42, 20)])
def test_seed_search_gives_up_once_every_seed_is_ruled_out(seed, faithful):
    generator = random.Random(seed)
    moves = [generator.randrange(3) for _ in range(faithful)] + [0] * (40 - faithful)
    assert after(SeedSearch(), [(0, move) for move in moves]).predict() == pytest.approx(UNIFORM)


def test_link_network_credits_the_move_that_was_played():
    assert after(LinkNetwork(1), [(0, 0), (1, 0)]).predict().tolist() == [0, 1, 0]
    assert after(LinkNetwork(1), [(0, 0), (2, 0)]).predict().tolist() == [0.5, 0.5, 0]
    drawn = [(0, 0), (0, 0)]
    assert after(LinkNetwork(1), drawn).predict() == pytest.approx(UNIFORM)
    assert after(LinkNetwork(1, draws_lose=True), drawn).predict().tolist() == [0, 0.5, 0.5]


@pytest.mark.parametrize("signs", [3, 4, 5])
def test_link_network_learns_a_cycle(signs):
    assert min(results(LinkNetwork(), list(range(signs)) * 40, signs)[-30:]) == 1


@pytest.mark.parametrize(
    ("kind", "setting"),
    [
        (Constant, {"move": 5}),
        (Constant, {"move": "rock"}),
        (NGram, {"order": 0}),
        (NGram, {"stream": "both"}),
        (NGram, {"decay": 2}),
        (RFind, {"limit": 1.5}),
        (LastMatch, {"opening": -1}),
        (RandomForest, {"refit": 0}),
        (DeBruijn, {"order": 30}),
        (LinkNetwork, {"memory": 0}),
    ],
)
def test_bad_settings_are_refused_by_name(kind, setting):
    with pytest.raises(PolicyError, match=next(iter(setting))):
        kind(**setting)

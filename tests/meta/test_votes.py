import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.vote_priors import fitted_priors
from meta import Ensemble, ForecastEnsembles, Forecaster, RowLabel
from meta.selector import started_selector
from meta.vote_priors import VOTE_PRIORS
from meta.votes import MOVE_CORNERS, VOTE_NAMES, Votes
from policies import Rules, check_policy

RULES = Rules()
COUNTERS = [RowLabel(f"Counter({bot})", counter=True) for bot in range(12)]


class Clueless(Forecaster):
    def forecast(self, rows):
        return self.rules.equilibrium


class ExpectsRock(Forecaster):
    def forecast(self, rows):
        return np.eye(self.rules.signs)[0]


def vote(votes, rows, kind):
    """The chances that a vote of the bots gives to the opponent's moves."""
    point = votes.read(rows)[VOTE_NAMES.index(f"a vote of bots ({kind})")]
    return 1 / 3 + 2 / 3 * (point * MOVE_CORNERS.conj()).real


@given(st.lists(st.tuples(*[st.integers(0, 2)] * 4), min_size=2, max_size=20))
def test_a_vote_weighs_each_members_play_by_its_credit_against_our_moves(rounds):
    votes, credits, variance = Votes(COUNTERS[:3]), np.zeros(3), 0
    for *plays, mine in rounds[:-1]:
        votes.read(RULES.replies[plays])
        votes.update(mine)
        credits = 0.8 * credits + RULES.payoff[plays, mine]
        variance = 0.8**2 * variance + 2 / 3
    plays, say = list(rounds[-1][:3]), np.exp(2.5 * credits / variance**0.5)
    chances = vote(votes, RULES.replies[plays], "unshifted, greed 2.5, decay 0.8")
    assert chances == pytest.approx(np.bincount(plays, say, 3) / say.sum(), abs=1e-4)


def test_a_shifted_vote_follows_the_shift_that_has_been_winning():
    votes, rock = Votes(COUNTERS[:1]), RULES.replies[[0]]
    for _ in range(10):
        votes.read(rock)
        votes.update(0)
    assert vote(votes, rock, "unshifted, greed 2.5, decay 0.8")[0] > 0.99
    assert vote(votes, rock, "shifted, greed 2.5, decay 0.8")[1] > 0.99


def edges(follows, rounds, seed):
    """What we expect to earn each round from one who `follows` its best member that often."""
    rng, credits, earned = np.random.default_rng(seed), np.zeros(len(COUNTERS)), []
    selector = started_selector(ForecastEnsembles(Clueless()), RULES, rng, COUNTERS)
    for _ in range(rounds):
        plays = rng.integers(3, size=len(COUNTERS))
        rows = RULES.replies[plays]
        ours = selector.select(rows)
        theirs = follows * RULES.pure[plays[credits.argmax()]] + (1 - follows) / 3
        earned.append(ours @ RULES.payoff @ theirs)
        mine = rng.choice(3, p=ours)
        selector.update(rows, mine, rng.choice(3, p=theirs))
        credits = 0.9 * credits + RULES.payoff[plays, mine]
    return np.array(earned)


def test_an_edge_too_weak_to_prove_is_cashed_from_the_start():
    # Its best member's move comes 38 times in 100, so knowing that move is worth 0.07 a round.
    earned = np.array([edges(0.07, 300, seed) for seed in range(6)])
    assert earned[:, :150].mean() > 0.015
    assert earned[:, 150:].mean() > 0.015


def test_a_plain_ensemble_is_soon_beaten_in_most_rounds():
    assert edges(1, 150, 0)[50:].mean() > 0.7


@pytest.mark.parametrize("signs", [3, 5])
def test_a_forecaster_that_is_right_takes_over(signs):
    rules, rng = Rules(signs), np.random.default_rng(0)
    selector = started_selector(ForecastEnsembles(ExpectsRock()), rules, rng, COUNTERS)
    for _ in range(12):
        rows = rules.pure[rng.integers(signs, size=len(COUNTERS))]
        forecast = selector.forecast(rows)
        selector.update(rows, 1, 0)
    assert forecast[0] > 0.99
    assert selector.explain().get("selector") != "ForecastEnsembles"


def test_the_layer_keeps_the_contract_on_a_pool_with_no_members():
    check_policy(Ensemble([lambda mine, theirs: 0], ForecastEnsembles(Clueless())), rounds=25)


def test_the_priors_are_fitted_to_the_weight_that_matches_share():
    rng, size = np.random.default_rng(0), (1000, len(VOTE_PRIORS))

    def match():
        members = rng.integers(3, size=size)
        moves = np.where(rng.random(1000) < 0.02, members[:, 5], rng.integers(3, size=1000))
        return MOVE_CORNERS[members], moves.tolist()

    means = fitted_priors(match() for _ in range(60))[:, 0]
    assert means.argmax() == 5
    assert means[5] == pytest.approx(0.02, abs=0.012)

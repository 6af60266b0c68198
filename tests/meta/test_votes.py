import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.vote_priors import fitted_priors, started_pool
from meta import Ensemble, ForecastEnsembles, Forecaster, RowLabel
from meta.forecast_ensembles import FORECASTER_INPUTS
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


def test_rows_of_a_kind_vote_among_themselves():
    labels = [*COUNTERS[:2], COUNTERS[0]]
    kinds = Votes(labels, ["Counter(1)", "absent", "Counter(0)"]).read(RULES.replies[[0, 1, 2]])
    expected = [MOVE_CORNERS[1], 0, MOVE_CORNERS[[0, 2]].mean()]
    assert kinds[len(VOTE_NAMES) :] == pytest.approx(expected, abs=1e-6)


def test_the_priors_are_for_the_inputs_of_the_champions_pool():
    votes = [name.removeprefix("a vote of ") for name in VOTE_NAMES]
    kinds = [kind for kind in started_pool()[1] if kind in VOTE_PRIORS]
    assert list(VOTE_PRIORS) == [*votes, *kinds, *FORECASTER_INPUTS]


def test_each_sorts_blend_is_fitted_to_the_weight_that_its_matches_share():
    rng = np.random.default_rng(0)

    def matches(followed):
        for members in rng.integers(3, size=(60, 1000, 12)):
            noise = rng.integers(3, size=1000)
            moves = np.where(rng.random(1000) < 0.04, members[:, followed], noise)
            yield MOVE_CORNERS[members], moves.tolist()

    blends = fitted_priors([matches(5), matches(2)])[:, 1:]
    assert blends.argmax(axis=0).tolist() == [5, 2]
    assert blends.max(axis=0) == pytest.approx([0.03, 0.03], abs=0.012)

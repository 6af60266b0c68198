import numpy as np
import pytest

from meta.bandits import DirichletSampling, MostWins, ThompsonSampling
from meta.ensemble import Ensemble
from meta.evidence import FirstThatPlays, Likeliest, TrustCounters
from meta.forecast_ensembles import ForecastEnsembles
from meta.mixer import Mixer
from meta.pool import RowLabel, Variants
from meta.scoring import DecayedScores
from meta.selector import started_selector
from meta.selector_of_selectors import SelectorOfSelectors
from meta.selectors import TopRows, WeightedVote
from meta.trained import TrainedSelector
from policies.catalogue import POLICIES
from policies.check import check_policy
from policies.policy import PolicyError
from policies.rules import Rules
from policies.simple import Constant, Random


def best_row(rows, scores):
    return scores.argmax()


SELECTORS = [
    TopRows(),
    TopRows(drop=0.1, clip=True),
    WeightedVote(),
    MostWins(),
    ThompsonSampling(),
    DirichletSampling(),
    SelectorOfSelectors([TopRows(0.5), best_row, SelectorOfSelectors([MostWins])]),
    Mixer(),
    TrainedSelector(),
    TrustCounters(Likeliest([TrainedSelector(), Mixer()])),
    ForecastEnsembles(FirstThatPlays([TrainedSelector(), Mixer()])),
    best_row,
]
POOL = [Variants([POLICIES[name].policy for name in ("frequency", "copy", "transition_matrix")])]


@pytest.mark.parametrize("selector", SELECTORS, ids=lambda each: repr(each)[:18])
class TestEverySelector:
    def test_keeps_the_policy_contract(self, selector):
        check_policy(Ensemble(POOL, selector), rounds=25)

    def test_finds_the_row_that_wins(self, selector, duel):
        payoffs, explanations = duel(Ensemble(POOL, selector), POLICIES["copy"].policy)
        assert payoffs[50:].mean() > 0.6
        assert {"row", "selector"} <= set(explanations[-1])


def scores_after(moves, **settings):
    rules = Rules()
    scores = DecayedScores(3, rules, np.random.default_rng(0), **settings)
    for move in moves:
        scores.update(rules.pure, move)
    return scores.totals.tolist()


def test_scores_decay_drop_and_clip():
    assert scores_after([0, 0, 2], decay=0.5) == [1, -0.25, -0.75]
    assert scores_after([0, 0, 2], decay=1) == [1, 1, -2]
    assert scores_after([0, 0, 2], decay=1, drop=1) == [1, 0, -2]
    assert scores_after([0, 0, 2], decay=1, clip=True) == [1, 1, 0]


def test_duplicate_rows_take_one_place_among_the_top_three():
    rows = np.eye(3)[[1, 1, 1, 0, 2]]
    selector = started_selector(TopRows(), Rules(), np.random.default_rng(0), [RowLabel("")] * 5)
    selector.update(rows, 0, 0)
    np.testing.assert_allclose(selector.select(rows), [0.2, 0.7, 0.1])


def test_indecisive_selectors_are_passed_over(duel):
    def timid(rows, scores):
        return [0.29, 0.42, 0.29]

    _, explanations = duel(Ensemble([Random()], SelectorOfSelectors([timid])), Constant(0))
    assert all(each == {"fallback": "no decisive selector"} for each in explanations)


@pytest.mark.parametrize("selector", [3, Constant(0), lambda rows, scores: 99])
def test_a_bad_selector_is_refused(selector, duel):
    with pytest.raises(PolicyError, match=r"not a selector|no distribution"):
        duel(Ensemble(POOL, selector), Constant(0))


def test_a_counter_is_trusted_within_a_dozen_rounds_and_dropped_as_fast():
    rules, rng = Rules(), np.random.default_rng(0)
    labels = [RowLabel(str(row), counter=True) for row in range(14)]
    selector = started_selector(TrustCounters(Mixer(rates=[0])), rules, rng, labels)
    trust = []
    for _ in range(20):
        for fits in [False] * 100 + [True] * 100:
            guesses = rng.integers(3, size=14)
            rows = rules.replies[guesses]
            trust.append(selector.forecast(rows)[guesses[5]])
            selector.update(rows, 0, guesses[5] if fits else rng.integers(3))
    by_round = np.median(np.reshape(trust, (20, 200))[1:], axis=0)
    assert by_round[99] < 0.4
    assert by_round[112] > 0.8
    assert by_round[12] < 0.45

import time

import numpy as np
import pytest

from meta.ensemble import Ensemble
from meta.pool import Pool, RowLabel, Source, Variants
from meta.selectors import TopRows
from meta.supervision import Supervision
from policies.catalogue import POLICIES
from policies.policy import Policy, PolicyError, started
from policies.rules import Rules
from policies.simple import Constant
from policies.transforms import Counter, Incremented, Strict


def start(source, signs=3):
    source.start(Rules(signs), np.random.default_rng(0))
    return source


@pytest.mark.parametrize("signs", [3, 4, 5])
def test_rows_are_what_the_transforms_give_one_by_one(signs):
    base = POLICIES["transition_matrix"].policy
    variants = start(Variants([base]), signs)
    singles = [
        started(Incremented(policy, shift), Rules(signs), np.random.default_rng(0))
        for policy in (base, Counter(base), Strict(base), Strict(Counter(base)))
        for shift in range(signs)
    ]
    assert len({label.name for label in variants.labels}) == 4 * signs
    for mine, theirs in np.random.default_rng(1).integers(signs, size=(40, 2)).tolist():
        np.testing.assert_allclose(variants.predict(), [each.predict() for each in singles])
        for each in (variants, *singles):
            each.update(mine, theirs)


def test_a_policy_that_cannot_play_the_signs_is_left_out():
    pool = start(Pool([POLICIES["greenberg"].policy, Constant(1)]), signs=5)
    assert pool.predict().tolist() == [[0, 1, 0, 0, 0]]


def test_an_empty_pool_plays_at_random():
    assert start(Pool([]), signs=4).predict().tolist() == [Rules(4).equilibrium.tolist()]


class Faulty(Policy):
    def __init__(self, answer, after=5):
        self.answer, self.left = answer, after

    def predict(self):
        if self.left > 0:
            return self.rules.pure[0]
        if self.answer == "raise":
            raise RuntimeError("oops")
        return self.answer

    def update(self, mine, theirs):
        self.left -= 1


FAULTS = ["raise", None, [1, 1, 1], [0.5, 0.5], [2, -1, 0], [float("nan"), 0, 1], "rock"]


@pytest.mark.parametrize("after", [0, 5])
@pytest.mark.parametrize("answer", FAULTS)
def test_a_fault_is_an_error_unless_supervised(answer, after, duel, capsys):
    inner = Ensemble([Faulty(answer, after), Constant(1)], TopRows(weights=[1]))
    nested = Ensemble([inner], TopRows())
    with pytest.raises(PolicyError, match="Faulty"):
        duel(nested, Constant(0))
    with Supervision():
        payoffs, _ = duel(nested, Constant(0))
    assert payoffs[10:].min() == 1
    assert capsys.readouterr().err.count("benched Faulty") == 1


class FaultySource(Source):
    def __init__(self, answer, after):
        self.answer, self.after = answer, after

    def start(self, rules, rng):
        super().start(rules, rng)
        if self.after < 0:
            raise RuntimeError("oops")
        self.labels, self._left = [RowLabel("first"), RowLabel("second")], self.after

    def predict(self):
        if self._left > 0:
            return self.rules.pure[[0, 0]]
        if self.answer == "raise":
            raise RuntimeError("oops")
        return [self.answer] * 2

    def update(self, mine, theirs):
        self._left -= 1


@pytest.mark.parametrize("after", [-1, 0, 5])
@pytest.mark.parametrize("answer", FAULTS)
def test_a_source_that_fails_is_benched_like_a_policy(answer, after, duel, capsys):
    ensemble = Ensemble([FaultySource(answer, after), Constant(1)], TopRows(weights=[1]))
    with pytest.raises(PolicyError, match="FaultySource"):
        duel(ensemble, Constant(0))
    with Supervision():
        payoffs, _ = duel(ensemble, Constant(0), Rules(rounds=30))
    assert payoffs[10:].min() == 1
    assert capsys.readouterr().err.count("benched FaultySource") == 1


def test_a_kaggle_function_in_a_pool_is_named_with_the_remedy():
    def agent(observation, configuration):
        return observation.step % 3

    with pytest.raises(PolicyError, match=r"agent is a Kaggle agent.*arena\.load_policy"):
        start(Pool([Variants([agent])]))


class Slow(Constant):
    def update(self, mine, theirs):
        time.sleep(0.2)


def test_the_slowest_policy_is_shed_first(capsys):
    with Supervision() as supervision:
        pool = start(Pool([Constant(0), Slow(1)]))
    pool.update(0, 0)
    assert supervision.shed()
    pool.update(0, 0)
    np.testing.assert_allclose(pool.predict(), [[1, 0, 0], [1 / 3] * 3])
    assert "benched Slow(1)" in capsys.readouterr().err
    assert [supervision.shed(), supervision.shed()] == [True, False]

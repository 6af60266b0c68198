import random

import numpy as np
import pytest

from policies.catalogue import CONTEST_BOTS, FAMOUS_BOTS, POLICIES
from policies.check import check_policy
from policies.policy import Policy, PolicyError
from policies.simple import Copy, Prepared, Random
from policies.transforms import Counter, Incremented, Strict


@pytest.mark.parametrize("name", POLICIES)
def test_every_policy_in_the_catalogue_keeps_the_contract(name):
    check_policy(POLICIES[name].policy, rounds=35)


def test_the_catalogue_holds_the_named_groups():
    assert (len(CONTEST_BOTS), len(FAMOUS_BOTS)) == (7, 11)
    assert set(CONTEST_BOTS) < set(FAMOUS_BOTS) < set(POLICIES)


def test_transforms_classes_and_functions_keep_the_contract():
    check_policy(Counter(Strict(Incremented(Copy))))
    check_policy(Copy)
    check_policy(lambda mine, theirs, rng: int(rng.integers(3)))


class NoDistribution(Policy):
    def predict(self):
        return np.ones(self.rules.signs)


class DrawsInPredict(Policy):
    def predict(self):
        return self.rules.pure[self.rng.integers(3)]


class OwnGenerator(Prepared):
    def update(self, mine, theirs):
        self.ready = self.rules.pure[np.random.default_rng().integers(3)]


class NeverResets(Policy):
    rounds = 0

    def predict(self):
        return self.rules.pure[int(self.rounds > 50)]

    def update(self, mine, theirs):
        self.rounds += 1


class ExpectsItsOwnMove(Policy):
    def predict(self):
        return self.rules.pure[0]

    def update(self, mine, theirs):
        assert mine == 0


class SharesState(Policy):
    def start(self, rules, rng):
        super().start(rules, rng)
        SharesState.last = 0

    def predict(self):
        return self.rules.pure[SharesState.last]

    def update(self, mine, theirs):
        SharesState.last = theirs


class ConsumesItsArgument(Random):
    def __init__(self, moves):
        self.move = moves.pop()


class ForgetsToStart(Random):
    def start(self, rules, rng):
        pass


class AssumesThreeSigns(Policy):
    def predict(self):
        return np.array([1.0, 0, 0])


class SupportsNothing(Random):
    def supports(self, signs):
        return False


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        (NoDistribution, "no distribution; return 3 probabilities"),
        (DrawsInPredict, "predict was called twice.*only in start and update"),
        (OwnGenerator, "same seed.*self.rng"),
        (NeverResets, "second match.*reset"),
        (ExpectsItsOwnMove, "in update.*forced"),
        (SharesState, "while a clone was playing.*on self"),
        (ConsumesItsArgument([0]), "in clone.*same arguments"),
        (ForgetsToStart, r"super\(\).start"),
        (AssumesThreeSigns, "4 signs.*three_signs_only"),
        (SupportsNothing, "supports no game"),
        (Policy, "needs a predict method"),
        (lambda mine, theirs: random.randrange(3), "global generator.*rng"),
        (lambda mine, theirs: np.random.randint(3), "global generator.*rng"),
        (lambda mine, theirs: theirs[-1], "IndexError.*no moves"),
    ],
)
def test_each_fault_is_named_with_its_remedy(policy, message):
    with pytest.raises(PolicyError, match=message):
        check_policy(policy)


def test_a_policy_may_be_for_three_signs_only():
    class Declared(AssumesThreeSigns):
        three_signs_only = True

    check_policy(Declared)

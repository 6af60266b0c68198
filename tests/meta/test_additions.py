"""What one line adds to the champion takes part in its play."""

import numpy as np
import pytest

from meta import CountingLearner, RowLabel, Selector, Source, champion, champion_margin
from meta.selector_forecast import SELECTOR_TRUSTS, SelectorForecast
from policies import Rules
from policies.policy import as_policy

SECRET = np.random.default_rng(5).integers(3, size=61).tolist()


def secretive(mine, theirs):
    return SECRET[len(mine)]


def informed(mine, theirs):
    return (SECRET[len(mine)] + 1) % 3


class Informed(Source):
    def start(self, rules, rng):
        super().start(rules, rng)
        self.labels, self.round = [RowLabel("informed")], 0

    def predict(self):
        return self.rules.replies[[SECRET[self.round]]]

    def update(self, mine, theirs):
        self.round += 1


class InformedSelector(Selector):
    def start(self, rules, rng, labels):
        super().start(rules, rng, labels)
        self.round = 0

    def select(self, rows):
        return self.rules.replies[SECRET[self.round]]

    def update(self, rows, mine, theirs):
        self.round += 1


@pytest.mark.parametrize(
    ("addition", "wins"),
    [
        ({}, False),
        ({"pool": [informed]}, True),
        ({"pool": [Informed()]}, True),
        ({"selectors": [InformedSelector()]}, True),
    ],
    ids=["nothing", "policy", "source", "selector"],
)
def test_the_champion_follows_an_addition_that_knows_their_moves(addition, wins, duel):
    payoffs, _ = duel(champion_margin(**addition), as_policy(secretive), Rules(rounds=60))
    assert (payoffs[30:].sum() >= 27) == wins


def test_the_champion_passes_on_every_addition():
    additions = {
        "pool": [Informed()],
        "selectors": [InformedSelector()],
        "models": [CountingLearner(informed)],
    }
    text = repr(champion(**additions))
    assert all(name in text for name in ("Informed(", "InformedSelector(", "CountingLearner("))


def test_a_selector_is_trusted_as_far_as_its_play_has_won():
    forecaster = SelectorForecast(lambda rows, scores: 0, decay=1.0)
    forecaster.start(Rules(), np.random.default_rng(0), [RowLabel("paper")])
    paper = np.array([[0.0, 1.0, 0.0]])
    rock_chances = 1 / 3 + 2 / 3 * SELECTOR_TRUSTS
    assert forecaster.forecast(paper)[0] == pytest.approx(rock_chances.mean())
    forecaster.update(paper, 1, 0)
    assert forecaster.forecast(paper)[0] == pytest.approx(
        np.average(rock_chances, weights=rock_chances)
    )

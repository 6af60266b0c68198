"""Stated chances must be the mean of `predict`, or taking the luck out would bias each score."""

import numpy as np
import pytest

from arena.league.forecasters import Markov
from arena.league.guessers import RandomGuess, Recent
from arena.league.layers import Tables, Windows
from arena.league.players import MetaPredictor
from arena.league.samplers import DefensiveMatcher, SampledGuess
from arena.league.wrappers import Bursts, Named, Noisy, Switching
from meta import DirichletSampling, Ensemble, RandomFallback, ThompsonSampling, Variants
from policies import BeatLast, Copy, Counter, Frequency, Incremented, Io2, Iocaine, Lucker, Rules
from policies.famous.greenberg import Greenberg
from policies.famous.tables import ScoreTable
from policies.seat import Seat

SAMPLED = [SampledGuess(Markov("theirs", [1])), Recent([1]), RandomGuess()]
TABLES = Tables([ScoreTable(0.7), ScoreTable(0.7, own=True)])
SELECTION = MetaPredictor(SAMPLED, [TABLES, Windows([5])])


class LuckyGreenberg(Greenberg):
    def start(self, rules, rng):
        super().start(rules, rng)
        self._luck = 100  # It follows its random candidate only after a lucky run.


def stated_and_drawn(policy, rounds=400):
    seat, pairs = Seat(policy, Rules(), 0), []
    habit = np.random.default_rng(1).choice(3, size=rounds, p=[0.5, 0.4, 0.1]).cumsum() % 3
    for theirs in habit.tolist():
        pairs.append((seat.policy.predict_before_draws(), seat.policy.predict()))
        seat.update(seat.move(), theirs)
    return np.array(pairs).swapaxes(0, 1)


@pytest.mark.parametrize(
    "policy",
    [
        Counter(Io2()),
        Incremented(Lucker()),
        Iocaine(),
        LuckyGreenberg(),
        SELECTION,
        Named(Noisy(Bursts(Switching([SELECTION], 50, 5), 20, 5), 0.2), "wrapped"),
        DefensiveMatcher(8, 0.9, noise=1, threshold=1),
        Ensemble([Variants([Copy(), BeatLast()])], DirichletSampling()),
        Ensemble([Variants([Copy()])], ThompsonSampling()),
        RandomFallback(Frequency(), cold_form=0, retreat_probability=0.4),
    ],
    ids=lambda policy: policy.label(),
)
def test_chances_are_the_mean_of_the_draws(policy):
    stated, drawn = stated_and_drawn(policy)
    errors = drawn - stated
    assert stated.sum(axis=1) == pytest.approx(1)
    assert (np.abs(errors).max(axis=1) > 0.01).sum() >= 5
    # Nothing that was stated may foretell the error: not the chances, nor a shift of them.
    for shift in range(3):
        terms = (errors * np.roll(stated, shift, axis=1)).sum(axis=1)
        assert abs(terms.sum()) <= 3.5 * np.sqrt(terms @ terms) + 1e-9


def test_a_subclass_that_plays_otherwise_does_not_inherit_chances():
    class Turning:
        def predict(self):
            return np.roll(super().predict(), 1)

    class Turned(Turning, Io2):
        pass

    stated, drawn = stated_and_drawn(Turned(), 60)
    assert stated.tolist() == drawn.tolist()


def test_averaged_rows_are_the_chances():
    variants = Variants([Io2()], counter=False, strict=False, incremented=False, averaged=True)
    variants.start(Rules(), np.random.default_rng(0))
    seat, differed = Seat(Io2(), Rules(), 0), False
    for moves in np.random.default_rng(1).integers(3, size=(60, 2)).tolist():
        variants.update(*moves)
        seat.update(*moves)
        assert variants.predict()[0] == pytest.approx(seat.policy.predict_before_draws())
        differed |= seat.policy.predict_before_draws().tolist() != seat.policy.predict().tolist()
    assert differed

"""The ways in which a learner may use its model."""

from itertools import product

import numpy as np

from policies.rules import Distribution, Rules

# It samples from its model always, or half of the time, or plays the best reply to three samples.
HABIT_PRIORS = (0.6, 0.2, 0.2)


def _best_replies_to_three() -> Distribution:
    """For each three moves that a learner samples, the best reply to the guesses behind them."""
    guesses = product((2, 0, 1), repeat=3)
    worths = np.array([Rules().payoff[:, three].sum(axis=1) for three in guesses])
    best = worths == worths.max(axis=1, keepdims=True)
    return best / best.sum(axis=1, keepdims=True)


_BEST_OF_THREE = _best_replies_to_three()
# For the first, second and third sample: which move it is, in each of those threes.
_SAMPLE_1, _SAMPLE_2, _SAMPLE_3 = (np.eye(3)[:, moves.ravel()] for moves in np.indices((3, 3, 3)))


def plays_by_habit(plays: Distribution) -> list[Distribution]:
    """For each habit, the next moves of the learners whose single samples are `plays`."""
    threes = plays.dot(_SAMPLE_1) * plays.dot(_SAMPLE_2) * plays.dot(_SAMPLE_3)
    return [plays, plays * 0.5 + 1 / 6, threes.dot(_BEST_OF_THREE)]

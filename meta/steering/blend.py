"""A model of a learner that is none of the known ones, but a little like several."""

import numpy as np

from policies.rules import Distribution

BLEND_RATE = 0.3
BLEND_RANDOM_SHARE = 0.3
# One lucky guess may raise a learner's share by only so much.
BLEND_LARGEST_STEP = 2.0
BLEND_RESTART = 0.001


class LearnerBlend:
    """A mixture of learners and random play, fitted by exponentiated gradient (Helmbold et al.).

    Bayesian weights settle on one learner. These settle on the mixture that explains most.
    """

    def __init__(self, priors: Distribution) -> None:
        learners = (1 - BLEND_RANDOM_SHARE) * priors / priors.sum()
        self._shares = self._start = np.append(learners, BLEND_RANDOM_SHARE)

    def outlook(self, plays: Distribution, worth: Distribution) -> tuple[Distribution, ...]:
        """The mixture's next move and what our moves are worth, from each learner's."""
        self._plays = plays
        shares = self._shares[:-1]
        return shares.dot(plays) + self._shares[-1] / 3, shares.dot(worth)

    def update(self, theirs: int) -> None:
        """Move the shares towards the learners that foresaw this move."""
        chances = np.append(self._plays[:, theirs], 1 / 3)
        steps = np.minimum(chances / self._shares.dot(chances) - 1, BLEND_LARGEST_STEP)
        shares = self._shares * np.exp(BLEND_RATE * steps)
        self._shares = shares * ((1 - BLEND_RESTART) / shares.sum()) + BLEND_RESTART * self._start

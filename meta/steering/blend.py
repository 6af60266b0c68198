"""A model of a learner that is none of the known ones, but a little like several."""

import math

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
        self._shares = (1 - BLEND_RANDOM_SHARE) * priors / priors.sum()
        self._restart, self._ones = BLEND_RESTART * self._shares, np.ones(len(priors))
        self._random_share = BLEND_RANDOM_SHARE

    def outlook(self, plays: Distribution, worth: Distribution) -> tuple[Distribution, ...]:
        """The mixture's next move and what our moves are worth, from each learner's."""
        self._plays, self._mixed = plays, self._shares.dot(plays) + self._random_share / 3
        return self._mixed, self._shares.dot(worth)

    def update(self, theirs: int) -> None:
        """Move the shares towards the learners that foresaw this move."""
        rate, most = BLEND_RATE / self._mixed.item(theirs), BLEND_RATE * (1 + BLEND_LARGEST_STEP)
        shares = self._shares * np.exp(np.minimum(self._plays[:, theirs] * rate, most))
        random_share = self._random_share * math.exp(min(rate / 3, most))
        scale = (1 - BLEND_RESTART) / (float(shares.dot(self._ones)) + random_share)
        self._shares = shares * scale + self._restart
        self._random_share = random_share * scale + BLEND_RESTART * BLEND_RANDOM_SHARE

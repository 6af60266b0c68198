"""Models of opponents that keep their own counts level."""

import numpy as np

from meta.steering.models import LearnerModel
from policies.rules import Distribution, Rules

FLATTENING_HALF_LIVES = (50, 100, 200)


class FlatteningLearners(LearnerModel):
    """Tony Robinson's flattening: after each joint round, it favours the moves that it played less.

    It learns nothing from our moves, so there is nothing to plan.
    """

    def start(self, rules: Rules) -> None:
        super().start(rules)
        self.priors = {f"flattens, half-life {rounds}": 2.0 for rounds in FLATTENING_HALF_LIVES}
        self._decays = 0.5 ** (1 / np.array(FLATTENING_HALF_LIVES))[:, None]
        self._counts = np.zeros((10, len(FLATTENING_HALF_LIVES), 3))
        self._context = 9  # Before the first round.

    def outlook(self) -> tuple[Distribution, Distribution]:
        counts = self._counts[self._context]
        ordered = np.sort(counts)
        plays = 3 * ordered[:, 2:] - 2 * ordered[:, :1] - counts + 1e-9
        plays /= plays.sum(axis=1, keepdims=True)
        return plays, plays.dot(self.rules.payoff.T)

    def update(self, mine: int, theirs: int) -> None:
        self._counts *= self._decays
        self._counts[self._context, :, theirs] += 1
        self._context = 3 * mine + theirs

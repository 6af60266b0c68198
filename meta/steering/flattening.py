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
        self._decays = [0.5 ** (1 / rounds) for rounds in FLATTENING_HALF_LIVES]
        # Counts catch up on their fading only when their context comes up.
        self._counts = [[[0.0] * 3 for _ in self._decays] for _ in range(10)]
        self._faded_at = [0] * 10
        self._rounds, self._context = 0, 9  # That context is before the first round.
        self._worths = rules.payoff.T.copy()

    def outlook(self) -> tuple[Distribution, Distribution]:
        chances: list[float] = []
        for counts in self._counts[self._context]:
            top = 3 * max(counts) - 2 * min(counts) + 1e-9
            total = 3 * top - sum(counts)
            chances += (
                (top - counts[0]) / total,
                (top - counts[1]) / total,
                (top - counts[2]) / total,
            )
        plays = np.array(chances).reshape(-1, 3)
        return plays, plays.dot(self._worths)

    def update(self, mine: int, theirs: int) -> None:
        for counts, decay in zip(self._counts[self._context], self._decays, strict=True):
            counts[theirs] += 1 / decay
        self._rounds += 1
        self._context = context = 3 * mine + theirs
        age, self._faded_at[context] = self._rounds - self._faded_at[context], self._rounds
        for counts, decay in zip(self._counts[context], self._decays, strict=True):
            fade = decay**age
            counts[:] = counts[0] * fade, counts[1] * fade, counts[2] * fade

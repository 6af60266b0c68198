"""The best rows so far, as we see them and as an opponent who keeps the same scores would."""

from collections.abc import Mapping, Sequence

import numpy as np

from meta.pool import shifted_rows
from policies.rules import Distribution, Rules


class Leaders:
    """The best row or shifted row of each group, at each decay, against each player.

    Most strong bots play the leader against our moves, for some group and decay. So the
    answers to those leaders are cheap counters of bots that we have never seen.
    """

    def __init__(
        self, rules: Rules, groups: Mapping[str, int], decays: Sequence[float], count: int
    ) -> None:
        """A group is the first so many of the `count` rows."""
        self.names = [
            f"{side} of {group} at {decay}"
            for side in ("our leader", "their leader")
            for group in groups
            for decay in decays
        ]
        self._rules = rules
        self._ends = [end * rules.signs for end in groups.values()]
        self._decays = np.array(decays, np.float32)[:, None]
        self._against = rules.payoff.T.astype(np.float32)
        self._totals = np.zeros((2, len(decays), count * rules.signs), np.float32)

    def select(self, rows: Distribution) -> Distribution:
        """The leaders among this round's rows, a line for each name."""
        self._shifted = shifted_rows(rows)
        best = np.concatenate([self._totals[..., :end].argmax(axis=2) for end in self._ends], 1)
        ours, theirs = self._shifted.take(best, axis=0)
        return np.concatenate([ours, theirs @ self._rules.replies])

    def update(self, mine: int, theirs: int) -> None:
        """Score the rows that `select` was last given."""
        self._totals *= self._decays
        self._totals += (self._against.take((theirs, mine), axis=0) @ self._shifted.T)[:, None]

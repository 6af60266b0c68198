"""The best rows so far, as we see them and as an opponent who keeps such scores would."""

from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from meta.bank.rows import LeaderRow, Scoring
from meta.pool import shift_index
from policies.rules import Distribution, Rules

RowGroups = Mapping[str, Callable[[Any], bool]]
"""For each group's name, a test of a row's description that its members pass."""


def decayed_scorings(theirs: bool, *decays: float) -> list[Scoring]:
    """Plain decayed payoffs."""
    return [
        Scoring(f"decay {decay}" if decay < 1 else "whole match", theirs, (decay, decay, decay))
        for decay in decays
    ]


class Leaders:
    """The best row or shifted row in each group, under each scoring.

    Most strong bots play such a leader against our moves, for some group and scoring.
    So the answers to those leaders are cheap counters of bots that we have never seen.
    """

    def __init__(
        self,
        rules: Rules,
        descriptions: Sequence[Any],
        groups: RowGroups,
        scorings: Sequence[Scoring],
    ) -> None:
        """`descriptions` has one for each row to choose among. Empty groups are left out."""
        members = {
            group: rows
            for group, holds in groups.items()
            if (rows := [row for row, each in enumerate(descriptions) if holds(each)])
        }
        self.descriptions = [LeaderRow(group, scoring) for scoring in scorings for group in members]
        # Where each member, and then each shift of it, stands among the rows' numbers.
        places = np.concatenate(list(members.values()))[:, None, None] * rules.signs
        self._places = (places + shift_index(rules.signs)).reshape(-1, rules.signs)
        edges = [0, *accumulate(len(rows) * rules.signs for rows in members.values())]
        self._totals = np.zeros((len(scorings), edges[-1]), np.float32)
        self._groups = [self._totals[:, first:end] for first, end in pairwise(edges)]
        self._firsts = np.array(edges[:-1])[:, None]
        answers = [rules.replies if scoring.theirs else rules.pure for scoring in scorings]
        self._answers = np.array(answers, np.float32)
        # Looked up by [mine, theirs], then by (keep or gain, scoring) and the row's move.
        results = (1 - rules.payoff.T).astype(int)
        against = np.indices((rules.signs, rules.signs))
        effects = [np.take(s.keep, results)[against[1 - s.theirs]] for s in scorings]
        effects += [np.take(s.gain, results)[against[1 - s.theirs]] for s in scorings]
        self._effects = np.stack(effects, axis=2).astype(np.float32)

    def select(self, rows: Distribution) -> Distribution:
        """Our play by each leader among this round's rows, a line for each description."""
        self._shifted = rows.take(self._places)
        best = np.array([group.argmax(axis=1) for group in self._groups]) + self._firsts
        return (self._shifted.take(best.T, axis=0) @ self._answers).reshape(-1, rows.shape[1])

    def update(self, mine: int, theirs: int) -> None:
        """Score the rows that `select` was last given."""
        effects = self._effects[mine, theirs].dot(self._shifted.T)
        self._totals *= effects[: len(self._totals)]
        self._totals += effects[len(self._totals) :]

"""The best rows so far, as we see them and as an opponent who keeps such scores would."""

from collections.abc import Callable, Mapping, Sequence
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
        # Each row and shift is scored once. The last group, which is the widest, comes first.
        *others, last = members.values()
        order = list(dict.fromkeys(row for rows in (last, *others) for row in rows))
        places = np.array(order)[:, None, None] * rules.signs + shift_index(rules.signs)
        self._places = places.reshape(-1, rules.signs)
        self._totals = np.zeros((len(scorings), len(self._places)), np.float32)
        self._last_group = slice(len(last) * rules.signs)
        # The others are filled up by repeating themselves, which cannot change their first best.
        width = max(map(len, others), default=1)
        columns = np.array(
            [np.resize([*map(order.index, rows)], width) for rows in others], np.intp
        )
        columns = columns.reshape(-1, 1) * rules.signs + np.arange(rules.signs)
        self._columns = columns.reshape(len(others), width * rules.signs)
        self._firsts = np.tile(np.arange(len(others)) * width * rules.signs, (len(scorings), 1))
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
        others = self._columns.take(self._totals.take(self._columns, 1).argmax(2) + self._firsts)
        last = self._totals[:, self._last_group].argmax(1, keepdims=True)
        best = self._shifted.take(np.concatenate((others, last), 1), 0)
        return (best @ self._answers).reshape(-1, rows.shape[1])

    def update(self, mine: int, theirs: int) -> None:
        """Score the rows that `select` was last given."""
        effects = self._effects[mine, theirs].dot(self._shifted.T)
        self._totals *= effects[: len(self._totals)]
        self._totals += effects[len(self._totals) :]

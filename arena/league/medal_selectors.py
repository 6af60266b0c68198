"""The ways of choosing that only the sparring ensembles use."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from meta.pool import RowLabel
from meta.selector import Selector, started_selector
from policies.rules import Distribution, Rules
from policies.transforms import strict_rows


class TakingTurns(Selector):
    """Follows each of its selectors in turn, for `rounds` rounds. All of them keep learning."""

    def __init__(self, selectors: Sequence[Selector], rounds: int) -> None:
        self.selectors = selectors
        self.rounds = rounds

    def start(self, rules: Rules, rng: np.random.Generator, labels: Sequence[RowLabel]) -> None:
        super().start(rules, rng, labels)
        self._running = [started_selector(each, rules, rng, labels) for each in self.selectors]
        self._round = 0

    def select(self, rows: Distribution) -> Distribution:
        plays: list[Distribution] = [selector.select(rows) for selector in self._running]
        turn = self._round // self.rounds % len(plays)
        self.leader = self._running[turn].leader
        return plays[turn]

    def update(self, rows: Distribution, mine: int, theirs: int) -> None:
        self._round += 1
        for selector in self._running:
            selector.update(rows, mine, theirs)


class NineScores(Selector):
    """Scores each row in nine ways, scales each way to 0..1, and lets the rows vote by the sum.

    A row votes for the move of theirs that it beats, and the best reply to the votes is played.
    """

    three_signs_only = True
    # What a win, a draw and a loss multiply a score by, and what they then add.
    RULES = (
        *(((decay,) * 3, (1, 0, -1)) for decay in (0.8, 0.9, 0.97, 1)),
        ((0.95,) * 3, (1, 0, 0)),
        ((0.95,) * 3, (0, 0, -1)),
        ((1, 1, 0), (1, 0, 0)),
        ((1, 0, 0), (1, 0, 0)),
        ((0.9, 0.9, 0.5), (1, -0.3, -1)),
    )

    def start(self, rules: Rules, rng: np.random.Generator, labels: Sequence[RowLabel]) -> None:
        super().start(rules, rng, labels)
        self._factors, self._gains = np.array(self.RULES).transpose(1, 0, 2)
        self._scores = np.zeros((len(self.RULES), len(labels)))

    def select(self, rows: Distribution) -> Distribution:
        above = self._scores - self._scores.min(axis=1, keepdims=True)
        weights = (above / (above.max(axis=1, keepdims=True) + 1e-9)).sum(axis=0)
        guesses = weights @ rows @ self.rules.replies.T
        return strict_rows(self.rules.payoff @ guesses)

    def update(self, rows: Distribution, mine: int, theirs: int) -> None:
        results = rows.T[[(theirs + 1) % 3, theirs, (theirs + 2) % 3]]
        self._scores = self._scores * (self._factors @ results) + self._gains @ results


class BestOfLate(Selector):
    """Follows the row that earned most in the last `rounds` rounds, or none if none gained."""

    def __init__(self, rounds: int) -> None:
        self.rounds = rounds

    def start(self, rules: Rules, rng: np.random.Generator, labels: Sequence[RowLabel]) -> None:
        super().start(rules, rng, labels)
        self._payoffs = deque([np.zeros(len(labels))], maxlen=self.rounds)

    def select(self, rows: Distribution) -> Distribution:
        totals = np.sum(self._payoffs, axis=0)
        self.leader = int(totals.argmax()) if totals.max() > 1e-9 else None
        return self.rules.equilibrium if self.leader is None else rows[self.leader]

    def update(self, rows: Distribution, mine: int, theirs: int) -> None:
        self._payoffs.append(rows @ self.rules.payoff[:, theirs])

"""The predictor bank as a source of rows."""

from functools import cache
from typing import Any

import numpy as np

from meta.bank.counts import Counts
from meta.bank.layout import (
    COUNTED_ORDERS,
    LEADER_GROUPS,
    LEADER_SCORINGS,
    MATCH_LIMITS,
    META_GROUPS,
    META_SCORINGS,
    RECENT_MOVES,
)
from meta.bank.leaders import Leaders
from meta.bank.matches import LatestMatches
from meta.bank.rows import BankRow, PatternRow
from meta.bank.streams import PLAIN_STREAMS, STREAM_NAMES, Streams
from meta.pool import RowLabel, Source, shifted_rows
from policies.ranges import (
    Count,
)
from policies.rules import Distribution, Rules

# The all-or-nothing forecasts made of each short count, in the order of `Bank._forecast`.
_COUNT_PICKS: tuple[tuple[Any, Any], ...] = (
    ("theirs", "commonest"),
    ("theirs", "rarest"),
    ("mine", "commonest"),
    ("mine", "best reply"),
)


class Bank(Source):
    """355 rows at once, from history matches, counts, and the leaders among those.

    Each pattern forecasts both players' next move. One row answers the forecast of theirs,
    and one answers their answer to the forecast of ours. Once started, `descriptions` says
    what each row is: a `PatternRow` or a `LeaderRow`.

    Args:
        window: How many rounds a history match looks back.
        leaders: Whether to add the rows that follow the best row of a group.
        incremented: Whether to add every shift of every row, for selectors such as `TopRows`
            that do not try shifts themselves.

    Example:
        >>> bank = Bank()
        >>> bank.start(Rules(), np.random.default_rng(0))
        >>> bank.labels[0].name
        'their move by counts (of moves)'
        >>> bank.update(mine=0, theirs=2)
        >>> int(bank.predict()[0].argmax())  # Rock, since they have played scissors most.
        0
    """

    descriptions: list[BankRow]

    def __init__(
        self, window: Count = 1000, leaders: bool = True, incremented: bool = False
    ) -> None:
        self.window = window
        self.leaders = leaders
        self.incremented = incremented

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        self._streams = Streams(rules.signs)
        self._matches = LatestMatches(self._streams, MATCH_LIMITS, self.window)
        contexts = [
            (stream, order, decay)
            for stream, name in enumerate(STREAM_NAMES)
            for decay, orders in COUNTED_ORDERS[name].items()
            for order in orders
        ]
        self._counts = Counts(self._streams, contexts)
        self._recent = np.zeros((RECENT_MOVES, 2, rules.signs), np.float32)
        rows: list[BankRow] = [*self._arrange(contexts)]
        self._levels: list[Leaders] = []
        if self.leaders:
            first = Leaders(rules, rows, LEADER_GROUPS, LEADER_SCORINGS)
            self._levels = [first, Leaders(rules, first.descriptions, META_GROUPS, META_SCORINGS)]
        rows += [leader for level in self._levels for leader in level.descriptions]
        shifts = range(rules.signs if self.incremented else 1)
        self.descriptions = [row for row in rows for _ in shifts]
        self.labels = [
            RowLabel(f"{row.label()} +{shift}" if shift else row.label())
            for row in rows
            for shift in shifts
        ]
        self._answers = np.array([rules.replies, rules.replies @ rules.replies], np.float32)
        self._pick_answers = self._answers.take((0, 0, 1, 0), axis=0)
        self._each_pick = np.arange(len(_COUNT_PICKS))[:, None]
        self._payoff = rules.payoff.astype(np.float32)
        self._ones = np.ones((rules.signs, rules.signs), np.float32)
        self._forecast(np.zeros((len(self._order), 2, rules.signs), np.float32))

    def predict(self) -> Distribution:
        return self._rows

    def update(self, mine: int, theirs: int) -> None:
        for level in self._levels:
            level.update(mine, theirs)
        self._streams.update(mine, theirs)
        self._recent = np.concatenate([self._streams.followers[:1], self._recent[:-1]])
        weights = np.concatenate([self._matches.update(), self._counts.update(), self._recent])
        weights = weights.take(self._order, axis=0)
        self._streams.changes_to_moves(weights[self._first_change :])
        self._forecast(weights)

    def _arrange(self, contexts: list[tuple[int, int, float]]) -> list[PatternRow]:
        """Order the patterns as short counts, other plain ones, changes. Describe their rows."""
        patterns = []
        for stream in STREAM_NAMES:
            patterns += [PatternRow("match", stream, limit) for limit in MATCH_LIMITS]
            patterns.append(PatternRow("vote", stream))
        patterns += [
            PatternRow("counts", STREAM_NAMES[stream], order, decay)
            for stream, order, decay in contexts
        ]
        patterns += [PatternRow("recent", "joint", age + 1) for age in range(RECENT_MOVES)]
        blocks = [
            2 if each.stream not in PLAIN_STREAMS else 0 if _is_short_count(each) else 1
            for each in patterns
        ]
        self._order = np.argsort(blocks, kind="stable")
        self._short, self._first_change = blocks.count(0), len(blocks) - blocks.count(2)
        patterns = [patterns[index] for index in self._order]

        # One imagined round keeps thin counts modest. A match has a single follower to go by.
        prior = [1.0 if each.method in ("counts", "vote") else 1e-6 for each in patterns]
        self._prior = np.array(prior, np.float32)[:, None, None] / self.rules.signs
        rows = [row for each in patterns for row in (each, each._replace(player="mine"))]
        return rows + [
            each._replace(player=player, pick=pick)
            for player, pick in _COUNT_PICKS
            for each in patterns[: self._short]
        ]

    def _forecast(self, weights: Distribution) -> None:
        signs = self.rules.signs
        forecasts = (weights + self._prior).reshape(-1, signs)
        forecasts /= forecasts.dot(self._ones)
        by_player = forecasts.reshape(-1, 2, signs).swapaxes(0, 1)
        soft = (by_player @ self._answers).swapaxes(0, 1)

        # Simple bots act on short counts outright, so those also get all-or-nothing picks.
        theirs, mine = by_player[:, : self._short]
        picks = np.array([theirs, -theirs, mine, mine @ self._payoff.T]).argmax(axis=2)
        hard = self._pick_answers[self._each_pick, picks]

        blocks = [np.concatenate([soft.reshape(-1, signs), hard.reshape(-1, signs)])]
        for level in self._levels:
            blocks.append(level.select(blocks[-1]))
        rows = np.concatenate(blocks)
        self._rows = shifted_rows(rows) if self.incremented else rows


def _is_short_count(pattern: PatternRow) -> bool:
    return pattern.method == "counts" and pattern.length <= (2 if pattern.decay == 1 else 1)


@cache
def bank_rows_by_label() -> dict[str, BankRow]:
    """The description of each unshifted row, for showing more of a name from `explain`."""
    bank = Bank()
    bank.start(Rules(), np.random.default_rng(0))
    return {row.label(): row for row in bank.descriptions}

"""The predictor bank as a source of rows."""

from collections import deque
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
from meta.pool import RowLabel, Source, shift_index, shifted_rows
from policies.ranges import Count
from policies.rules import Distribution, Rules

# The all-or-nothing forecasts made of each short count, in the order of `Bank._pick_scores`.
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
        self._recent = deque([self._streams.followers[0]] * RECENT_MOVES, RECENT_MOVES)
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
        # Each of these matrices takes a pattern's forecasts of their move and mine, side by side.
        same, none, twice = rules.pure, 0 * rules.pure, rules.replies @ rules.replies
        self._answers = np.block([[rules.replies, none], [none, twice]]).astype(np.float32)
        picks = [[same, -same, none, none], [none, none, same, rules.payoff.T]]
        self._pick_scores = np.block(picks).astype(np.float32)
        self._pick_answers = np.vstack([rules.replies, twice]).astype(np.float32)
        self._pick_firsts = np.tile([0, 0, rules.signs, 0], self._short)
        self._ones = np.ones((rules.signs, rules.signs), np.float32)
        self._forecast(self._prior)

    def predict(self) -> Distribution:
        return self._rows

    def update(self, mine: int, theirs: int) -> None:
        for level in self._levels:
            level.update(mine, theirs)
        self._streams.update(mine, theirs)
        self._recent.appendleft(self._streams.followers[0])
        found = (*self._matches.update(), self._counts.update(), *self._recent)
        weights = np.concatenate(found, axis=None).take(self._places[self._streams.last])
        self._forecast(weights + self._prior)

    def _arrange(self, contexts: list[tuple[int, int, float]]) -> list[PatternRow]:
        """Order the patterns as short counts, other plain ones, changes. Describe their rows."""
        signs = self.rules.signs
        patterns = [PatternRow("match", s, limit) for s in STREAM_NAMES for limit in MATCH_LIMITS]
        patterns += [PatternRow("vote", stream) for stream in STREAM_NAMES]
        # Where `update` finds each pattern. Those so far come with followers of both kinds.
        slots = [2 * n + (each.stream not in PLAIN_STREAMS) for n, each in enumerate(patterns)]
        slots += range(2 * len(slots), 2 * len(slots) + len(contexts) + RECENT_MOVES)
        patterns += [PatternRow("counts", STREAM_NAMES[s], n, decay) for s, n, decay in contexts]
        patterns += [PatternRow("recent", "joint", age + 1) for age in range(RECENT_MOVES)]
        slot_of = dict(zip(patterns, slots, strict=True))
        patterns.sort(key=_place_in_bank)
        self._short = sum(_place_in_bank(each)[0] == 0 for each in patterns)

        # For each last round: the places of the weights, with changes turned into moves.
        firsts = (2 * np.array([slot_of[each] for each in patterns])[:, None] + (0, 1)) * signs
        changes = np.array([each.stream not in PLAIN_STREAMS for each in patterns])[:, None]
        self._places = {
            last: (firsts[..., None] + shift_index(signs)[changes * last]).reshape(-1, signs)
            for last in np.ndindex(signs, signs)
        }
        # One imagined round keeps thin counts modest. A match has a single follower to go by.
        prior = [1.0 if each.method in ("counts", "vote") else 1e-6 for each in patterns]
        self._prior = (np.array(prior, np.float32) / signs).repeat(2 * signs).reshape(-1, signs)
        rows = [row for each in patterns for row in (each, each._replace(player="mine"))]
        return rows + [
            each._replace(player=player, pick=pick)
            for player, pick in _COUNT_PICKS
            for each in patterns[: self._short]
        ]

    def _forecast(self, weights: Distribution) -> None:
        signs = self.rules.signs
        forecasts = (weights / weights.dot(self._ones)).reshape(-1, 2 * signs)
        # Simple bots act on short counts outright, so those also get all-or-nothing picks.
        picks = forecasts[: self._short].dot(self._pick_scores).reshape(-1, signs).argmax(1)
        hard = self._pick_answers.take((picks + self._pick_firsts).reshape(self._short, -1).T, 0)
        blocks = [np.concatenate((forecasts.dot(self._answers), hard), None).reshape(-1, signs)]
        for level in self._levels:
            blocks.append(level.select(blocks[-1]))
        rows = np.concatenate(blocks)
        self._rows = shifted_rows(rows) if self.incremented else rows


def _place_in_bank(pattern: PatternRow) -> tuple[int, int]:
    is_short = pattern.method == "counts" and pattern.length <= (2 if pattern.decay == 1 else 1)
    block = 2 if pattern.stream not in PLAIN_STREAMS else 0 if is_short else 1
    is_match = pattern.method in ("match", "vote")
    return block, STREAM_NAMES.index(pattern.stream) if is_match else len(STREAM_NAMES)

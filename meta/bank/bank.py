"""The predictor bank as a source of rows."""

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
from meta.bank.streams import PLAIN_STREAMS, PLAYER_NAMES, STREAM_NAMES, Streams
from meta.pool import RowLabel, Source, shifted_rows
from policies.rules import Distribution, Rules

VERDICT_NAMES = ("their commonest", "their rarest", "my commonest", "best reply to mine")


class Bank(Source):
    """About 350 rows from history matches, follower counts and the `leaders` among them.

    Each pattern forecasts both players' next move. We answer the forecast of theirs,
    and we answer their answer to the forecast of ours. Matches look back `window`
    rounds. `incremented` adds every shift of every row, for selectors such as `TopRows`
    that do not try shifts themselves.
    """

    def __init__(self, window: int = 1000, leaders: bool = True, incremented: bool = False) -> None:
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
        names = self._arrange(contexts)
        self._levels: list[Leaders] = []
        if self.leaders:
            first = Leaders(rules, names, LEADER_GROUPS, LEADER_SCORINGS)
            self._levels = [first, Leaders(rules, first.names, META_GROUPS, META_SCORINGS)]
        self.labels = [
            RowLabel(f"{name} +{shift}" if shift else name)
            for name in names + [name for level in self._levels for name in level.names]
            for shift in range(rules.signs if self.incremented else 1)
        ]
        self._answers = np.array([rules.replies, rules.replies @ rules.replies], np.float32)
        self._verdict_answers = self._answers.take((0, 0, 1, 0), axis=0)
        self._each_verdict = np.arange(len(VERDICT_NAMES))[:, None]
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

    def _arrange(self, contexts: list[tuple[int, int, float]]) -> list[str]:
        """Order the patterns as short counts, other plain ones, changes. Name their rows."""
        streams = range(len(STREAM_NAMES))
        patterns = [(stream, name, False) for stream in streams for name in self._matches.names]
        patterns += [
            (stream, f"order {order} at {decay}", order <= (2 if decay == 1 else 1))
            for stream, order, decay in contexts
        ]
        patterns += [(0, f"{age + 1} back", False) for age in range(RECENT_MOVES)]
        kinds = [2 if s >= len(PLAIN_STREAMS) else 0 if short else 1 for s, _, short in patterns]
        self._order = np.argsort(kinds, kind="stable")
        self._short, self._first_change = kinds.count(0), len(kinds) - kinds.count(2)

        titles = [f"{STREAM_NAMES[patterns[i][0]]} {patterns[i][1]}" for i in self._order]
        # One imagined round keeps thin counts modest. A match has a single follower to go by.
        prior = [1.0 if "order" in title or "vote" in title else 1e-6 for title in titles]
        self._prior = np.array(prior, np.float32)[:, None, None] / self.rules.signs
        names = [f"{title}: {player}" for title in titles for player in PLAYER_NAMES]
        return names + [f"{t}: {each}" for each in VERDICT_NAMES for t in titles[: self._short]]

    def _forecast(self, weights: Distribution) -> None:
        signs = self.rules.signs
        forecasts = (weights + self._prior).reshape(-1, signs)
        forecasts /= forecasts.dot(self._ones)
        by_player = forecasts.reshape(-1, 2, signs).swapaxes(0, 1)
        soft = (by_player @ self._answers).swapaxes(0, 1)

        # Simple bots act on short counts outright, so those also get all-or-nothing verdicts.
        theirs, mine = by_player[:, : self._short]
        verdicts = np.array([theirs, -theirs, mine, mine @ self._payoff.T]).argmax(axis=2)
        hard = self._verdict_answers[self._each_verdict, verdicts]

        blocks = [np.concatenate([soft.reshape(-1, signs), hard.reshape(-1, signs)])]
        for level in self._levels:
            blocks.append(level.select(blocks[-1]))
        rows = np.concatenate(blocks)
        self._rows = shifted_rows(rows) if self.incremented else rows

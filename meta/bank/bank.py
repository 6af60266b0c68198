"""The predictor bank as a source of rows."""

from collections.abc import Sequence

import numpy as np

from meta.bank.counts import Counts
from meta.bank.leaders import Leaders
from meta.bank.matches import LatestMatches
from meta.bank.streams import PLAIN_STREAMS, PLAYER_NAMES, STREAM_NAMES, Streams
from meta.pool import RowLabel, Source, shifted_rows
from policies.rules import Distribution, Rules

# For each stream, the orders that are counted at each decay.
COUNTED_ORDERS = {
    "joint": {1.0: (0, 1, 2, 3), 0.97: (0,), 0.9: (0,), 0.8: (0, 1, 2)},
    "theirs": {1.0: (1, 2, 3, 4, 5), 0.8: (1, 2, 3)},
    "mine": {1.0: (1, 2, 3, 4, 5), 0.8: (1, 2, 3)},
    "joint change": {1.0: (0, 1, 2, 3), 0.8: (0, 1, 2)},
    "their change": {1.0: (1, 2, 4), 0.8: (1,)},
    "my change": {1.0: (1, 2, 4), 0.8: (1,)},
    "result": {1.0: (1, 2, 4), 0.8: (1,)},
}
VERDICT_NAMES = ("their commonest", "their rarest", "my commonest", "best reply to mine")


class Bank(Source):
    """About 280 rows from history matches, follower counts and the leaders among them.

    Each pattern forecasts both players' next move. We answer the forecast of theirs,
    and we answer their answer to the forecast of ours. Matches look back `window`
    rounds. `incremented` adds every shift of every row, for selectors such as `TopRows`
    that do not try shifts themselves.
    """

    def __init__(
        self,
        limits: Sequence[int] = (20, 6, 4, 3, 2, 1),
        window: int = 1000,
        recent: int = 3,
        leader_decays: Sequence[float] = (0.5, 0.8, 0.9, 0.95, 0.985, 1.0),
        incremented: bool = False,
    ) -> None:
        self.limits = limits
        self.window = window
        self.recent = recent
        self.leader_decays = leader_decays
        self.incremented = incremented

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        self._streams = Streams(rules.signs)
        self._matches = LatestMatches(self._streams, self.limits, self.window)
        contexts = [
            (stream, order, decay)
            for stream, name in enumerate(STREAM_NAMES)
            for decay, orders in COUNTED_ORDERS[name].items()
            for order in orders
        ]
        self._counts = Counts(self._streams, contexts)
        self._recent = np.zeros((self.recent, 2, rules.signs), np.float32)
        self._arrange(contexts)
        self._answers = np.array([rules.replies, rules.replies @ rules.replies], np.float32)
        self._verdict_answers = self._answers.take((0, 0, 1, 0), axis=0)
        self._payoff = rules.payoff.astype(np.float32)
        self._ones = np.ones((rules.signs, rules.signs), np.float32)
        self._forecast(np.zeros((len(self._order), 2, rules.signs), np.float32))

    def predict(self) -> Distribution:
        return self._rows

    def update(self, mine: int, theirs: int) -> None:
        self._leaders.update(mine, theirs)
        self._streams.update(mine, theirs)
        self._recent = np.concatenate([self._streams.followers[:1], self._recent])[: self.recent]
        matches = self._matches.update().reshape(-1, 2, self.rules.signs)
        weights = np.concatenate([matches, self._counts.update(), self._recent])
        weights = weights.take(self._order, axis=0)
        self._streams.changes_to_moves(weights[self._first_change :])
        self._forecast(weights)

    def _arrange(self, contexts: list[tuple[int, int, float]]) -> None:
        """Name the patterns, and order them so that each group of them is one slice."""
        limits = len(self.limits)
        patterns = [
            (stream, name, 0 if place == 0 else 1 if place < limits else 3)
            for stream in range(len(STREAM_NAMES))
            for place, name in enumerate(self._matches.names)
        ]
        # Simple bots act on short contexts outright, so those also get all-or-nothing verdicts.
        patterns += [
            (stream, f"order {order} at {decay}", 2 if order <= (2 if decay == 1 else 1) else 3)
            for stream, order, decay in contexts
        ]
        patterns += [(0, f"{age + 1} back", 3) for age in range(self.recent)]
        groups = np.array([g if s < len(PLAIN_STREAMS) else 4 for s, _, g in patterns])
        self._order = np.argsort(groups, kind="stable")
        longest, matches, short, self._first_change, _ = np.cumsum(np.bincount(groups)).tolist()
        self._short = slice(matches, short)

        titles = [f"{STREAM_NAMES[patterns[i][0]]} {patterns[i][1]}" for i in self._order]
        names = [f"{title}: {player}" for title in titles for player in PLAYER_NAMES]
        names += [f"{title}: {each}" for each in VERDICT_NAMES for title in titles[self._short]]
        ends = {"longest matches": 2 * longest, "matches": 2 * matches, "all": len(names)}
        self._leaders = Leaders(self.rules, ends, self.leader_decays, len(names))
        shifts = range(self.rules.signs if self.incremented else 1)
        self.labels = [
            RowLabel(f"{name} +{shift}" if shift else name)
            for name in names + self._leaders.names
            for shift in shifts
        ]
        # One imagined round keeps thin counts modest. A match has a single follower to go by.
        prior = [1.0 if "order" in title or "vote" in title else 1e-6 for title in titles]
        self._prior = np.array(prior, np.float32)[:, None, None] / self.rules.signs

    def _forecast(self, weights: Distribution) -> None:
        signs = self.rules.signs
        forecasts = (weights + self._prior).reshape(-1, signs)
        forecasts /= forecasts @ self._ones
        by_player = forecasts.reshape(-1, 2, signs).swapaxes(0, 1)
        soft = (by_player @ self._answers).swapaxes(0, 1)

        theirs, mine = by_player[:, self._short]
        verdicts = np.array([theirs, -theirs, mine, mine @ self._payoff.T]).argmax(axis=2)
        hard = self._verdict_answers[np.arange(len(VERDICT_NAMES))[:, None], verdicts]

        rows = np.concatenate([soft.reshape(-1, signs), hard.reshape(-1, signs)])
        rows = np.concatenate([rows, self._leaders.select(rows)])
        self._rows = shifted_rows(rows) if self.incremented else rows

"""Forecasts from earlier occurrences of each stream's latest symbols."""

from collections.abc import Sequence

import numpy as np

from meta.bank.streams import STREAM_NAMES, Streams
from policies.rules import Distribution


class LatestMatches:
    """For each stream: what followed the latest match at each length limit, and a vote.

    In the vote every earlier round takes part, and a symbol more of match multiplies its
    weight by `vote_base`. One array of match lengths, indexed by age, serves everything.
    """

    def __init__(
        self, streams: Streams, limits: Sequence[int], window: int, vote_base: float = 4.0
    ) -> None:
        count = len(STREAM_NAMES)
        self._streams = streams
        self._window = window
        self._limits = np.array(limits, np.uint8)[:, None]
        self._longest = np.uint8(max(limits))
        self._votes = (vote_base ** np.arange(max(limits) + 1.0)).astype(np.float32)
        self._lengths = np.zeros((count, window), np.uint8)
        # Newest first: `_now` moves left, and jumps back when it reaches the edge.
        self._symbols = np.zeros((count, 2 * window), np.uint8)
        self._followers = np.zeros((2 * window, streams.followers.size), np.float32)
        self._now = 2 * window
        self._rounds = 0
        # Each match finds followers of both kinds, and keeps those of its stream's kind.
        kinds = streams.kinds.repeat(len(limits) + 1)
        self._wanted = 2 * np.arange(len(kinds)) + kinds

    def update(self) -> Distribution:
        """Take in the streams' last round. Gives weights by pattern, player and sign.

        Each stream has a pattern for each limit, and then one for the vote.
        """
        if self._now == 0:
            self._now = self._window
            self._symbols[:, self._now :] = self._symbols[:, : self._now]
            self._followers[self._now :] = self._followers[: self._now]
        self._now -= 1
        now, ages = self._now, min(self._rounds, self._window)
        self._rounds += 1
        self._symbols[:, now] = self._streams.symbols
        self._followers[now] = self._streams.followers.ravel()
        if not ages:
            return np.zeros((len(self._wanted), 2, self._streams.signs), np.float32)

        lengths = self._lengths[:, :ages]
        lengths += lengths < self._longest
        lengths *= self._symbols[:, now + 1 : now + 1 + ages] == self._symbols[:, now, None]
        followers = self._followers[now : now + ages]
        needed = np.minimum(lengths.max(axis=1)[:, None, None], self._limits)
        latest = (lengths[:, None] >= needed).argmax(axis=2)
        vote = self._votes.take(lengths).dot(followers)
        weights = np.concatenate([followers.take(latest, axis=0), vote[:, None]], axis=1)
        return weights.reshape(-1, 2, self._streams.signs).take(self._wanted, axis=0)
